//! Times applying a buff, reading a stat and ending a turn among 100 and among 10,000 unrelated
//! effects, and weighs tokens and effects.

use std::alloc::System;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use cap::Cap;
use turnwright_runtime::*;
use turnwright_tests::table::Table;

#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, usize::MAX);

const RULES: &str = r#"
category magic
enum Ability { str, dex, con, int, wis, cha }
stat ability[Ability] = 10
stat mod[a: Ability] = (ability[a] - 10) / 2
stat ac.base = 10 + mod.dex
stat ac = ac.base
stat speed.walk = 30
stat speed.fly = 0
stat luck = 0
stat max_hp = 20
pool hp up to max_hp
pool reaction up to 1, refills on turn_start
condition marked
event damage(source: Token, target: Token)

buff grace(size: Int) {
  positive magic
  lasts 1 minute
  add size to ability.dex
  multiply speed.* by 2
}

kind Unrelated is Effect { stacks freely }
buff lucky is Unrelated {
  lasts 10000 hours
  add 1 to luck when in_combat()
}
buff mark is Unrelated {
  lasts until end of bearer's 9999999th turn
  grant marked
}
buff doze is Unrelated { lasts until damage by anyone against self }
buff bold is Unrelated {
  lasts while bearer.hp > 0
  add 1 to luck when bearer.hp < 10
}
"#;

const UNRELATED: [&str; 4] = ["lucky", "mark", "doze", "bold"];
const ALLOWED_RATIO: f64 = 2.0;
const SAMPLES: usize = 15;

/// Everyone is in the combat. The first token is the one that is buffed and read.
struct Scene {
    table: Table,
    buff: NewEffect,
    ac: ColumnId,
}

const SUBJECT: TokenId = TokenId(0);

/// Who bears the unrelated effects, given how many there are.
type Layout = (&'static str, fn(usize) -> std::ops::Range<usize>);

const LAYOUTS: [Layout; 2] =
    [("on 100 other tokens", |_| 1..101), ("10 on each other token", |effects| 1..effects / 10 + 1)];

/// What a token bears does count, as working out one of its stats looks through it all.
const OWN: Layout = ("the token's own", |_| 0..1);

type Operation = (&'static str, fn(&mut Scene));

const OPERATIONS: [Operation; 4] = [
    ("apply and end a buff", |scene| {
        let id = scene.table.start(scene.buff.clone());
        scene.table.send(Command::EndEffect(id));
    }),
    ("read a stat", |scene| _ = black_box(scene.table.world.get(black_box(SUBJECT), scene.ac))),
    ("break a stat down", |scene| _ = black_box(scene.table.world.breakdown(SUBJECT, scene.ac, None))),
    ("end a turn", |scene| scene.table.end_turns(1)),
];

fn add_tokens(table: &mut Table, count: usize) -> Vec<TokenId> {
    (0..count).map(|_| table.token("token", None)).collect()
}

fn add_effects(table: &mut Table, bearers: &[TokenId], buffs: &[&str], count: usize) {
    for (index, &bearer) in bearers.iter().cycle().take(count).enumerate() {
        table.start(table.buff(buffs[(index + index / bearers.len()) % buffs.len()], bearer, &[]));
    }
}

fn scene(rules: &Rules, layout: Layout, effects: usize) -> Scene {
    let (mut table, bearers) = (Table::on(rules), layout.1(effects));
    let tokens = add_tokens(&mut table, bearers.end.max(2));
    table.fight(&tokens);
    add_effects(&mut table, &tokens[bearers], &UNRELATED, effects);
    Scene { buff: table.buff("grace", SUBJECT, &[("size", 4)]), ac: table.column("ac"), table }
}

/// Nanoseconds for one, on average over enough to take in whole rounds.
fn time(scene: &mut Scene, operation: Operation) -> f64 {
    const REPEATS: u32 = 2_002;
    let start = Instant::now();
    (0..REPEATS).for_each(|_| operation.1(scene));
    start.elapsed().as_secs_f64() * 1e9 / f64::from(REPEATS)
}

fn bytes_each(count: usize, work: impl FnOnce()) -> usize {
    let before = MEMORY.allocated();
    work();
    (MEMORY.allocated() - before) / count
}

fn weigh(rules: &Rules) {
    let forgetful = || {
        let mut table = Table::on(rules);
        table.world.set_history(0);
        table
    };
    let mut table = forgetful();
    let bytes = bytes_each(1_000, || drop(add_tokens(&mut table, 1_000)));
    println!("\n{bytes} bytes for a token of {} columns", rules.pack().columns.len());
    for (buffs, what) in [(&UNRELATED[..2], "a deadline"), (&UNRELATED[2..], "an `until` or a `while`")] {
        let mut table = forgetful();
        let tokens = add_tokens(&mut table, 1_000);
        let bytes = bytes_each(10_000, || add_effects(&mut table, &tokens, buffs, 10_000));
        println!("{bytes} bytes for an effect with {what}");
    }
}

/// Prints a row for each operation, and returns the worst ratio.
fn compare(rules: &Rules, layout: Layout, sizes: [usize; 2]) -> f64 {
    let mut scenes = sizes.map(|effects| scene(rules, layout, effects));
    println!("\n| Effects: {} | ns among {} | ns among {} | Ratio |\n|---|--:|--:|--:|", layout.0, sizes[0], sizes[1]);
    let ratios = OPERATIONS.map(|operation| {
        // The sizes take turns, and the best of each counts, so that a busy machine tells on neither.
        let samples = (0..SAMPLES).map(|_| scenes.each_mut().map(|scene| time(scene, operation)));
        let [few, many] = samples.fold([f64::MAX; 2], |best, new| [best[0].min(new[0]), best[1].min(new[1])]);
        println!("| {} | {few:.0} | {many:.0} | {:.2} |", operation.0, many / few);
        many / few
    });
    ratios.into_iter().fold(0.0, f64::max)
}

fn main() -> ExitCode {
    let [_, (_, rules)] = turnwright_tests::engines(turnwright_tests::pack(RULES));
    let worst = LAYOUTS.into_iter().map(|layout| compare(&rules, layout, [100, 10_000])).fold(0.0, f64::max);
    compare(&rules, OWN, [10, 100]);
    weigh(&rules);
    if worst > ALLOWED_RATIO {
        eprintln!("\nThe worst ratio is {worst:.2}, and the most allowed is {ALLOWED_RATIO}.");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
