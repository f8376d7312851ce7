//! The rows of `packs/field-faults/faults.tsv` that need a host or the checker.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use turnwright_compiler::{Sources, compile};
use turnwright_runtime::backend::{Backend, Caller, Stop};
use turnwright_runtime::pack::{FunctionId, Word};
use turnwright_runtime::*;
use turnwright_tests::map::add_token;
use turnwright_tests::table::{Table, player};

const RULES: &str = r#"
stat armour = 14
stat pace = 25
stat max_hp = 40
pool hp up to max_hp
pool reaction up to 2

buff ward { add 1 to armour }
buff quick "Quick" { add 5 to pace }
buff bleed {
  activation {
    on turn_start by self
    do { self.hp -= 4 }
  }
}

event attack(source: Token, target: Token, total: Int) {
  if total >= target.armour { target.hp -= 5 }
}
event swing(source: Token, target: Token) { attack(source, target, roll(d20)) }
buff shield {
  activation {
    before attack by anyone against self
    costs reaction
    offer "Raise the shield?"
    do { apply "Shielded" to self until end of this event { add 20 to armour } }
  }
}
buff riposte {
  activation {
    on attack by anyone against self
    once per turn
    offer "Riposte?"
    do { source.hp -= 3 }
  }
}

movement walk
buff embers {
  area blast((3, 0), 1)
  inside anyone { add 1 to armour }
  activation {
    on area_enter by anyone using this
    do { source.hp -= 2 }
  }
}

stat poise = armour * armour + pace
buff beacon {
  area burst(bearer, 18)
  inside anyone { add 2 to armour }
  activation {
    on area_enter by anyone using this
    when line_of_sight(self, source)
    do { source.hp -= 1 }
  }
}
"#;

fn table() -> (Table, TokenId, TokenId) {
    let mut table = Table::new(RULES);
    let (ash, birch) = (table.token("Ash", Some("Ann")), table.token("Birch", Some("Bob")));
    (table, ash, birch)
}

fn walk(token: TokenId, x: i16) -> Command {
    Command::Move(Box::new(Move::new(token, vec![Cell { x, y: 0 }])))
}

fn accept(table: &Table) -> Command {
    Command::Answer { prompt: table.world.prompts().next().expect("a prompt is open").id, value: true.into() }
}

#[test]
fn f10_rewinding_a_turn_takes_back_its_damage_and_its_deadlines() {
    let (mut table, ash, birch) = table();
    table.fight(&[ash, birch]);
    table.start(table.buff("bleed", birch, &[]));
    let duration = Some(Duration::Turn { token: birch, edge: Edge::Start, nth: 1 });
    table.start(NewEffect {
        terms: EffectPatch { duration, ..EffectPatch::default() },
        ..table.buff("ward", birch, &[])
    });
    let seen = [Command::EndTurn, Command::Undo, Command::EndTurn].map(|command| {
        table.send(command);
        (table.number(birch, "hp"), table.number(birch, "armour"))
    });
    assert_eq!(seen, [(36, 14), (40, 15), (36, 14)]);
}

#[test]
fn f21_an_offer_cannot_be_answered_twice() {
    let (mut table, ash, birch) = table();
    table.start(table.buff("riposte", ash, &[]));
    table.fight(&[birch, ash]);
    let swing = table.event("swing", &[("source", birch.into()), ("target", ash.into())]);
    assert_eq!(table.world.send(swing.clone()), Ok(Status::Waiting));
    let answer = accept(&table);
    table.send(answer.clone());
    table.send(swing);
    assert!(matches!(table.world.send(answer), Err(Refusal::NotOpen(_))));
    assert_eq!(table.number(birch, "hp"), 37);
}

#[test]
fn f23_a_prompt_and_its_roll_survive_a_restart() {
    let (mut table, ash, birch) = table();
    table.start(table.buff("shield", birch, &[]));
    table.send(Command::Set { token: birch, column: table.column("armour"), value: 1.into() });
    let swing = table.event("swing", &[("source", ash.into()), ("target", birch.into())]);
    assert_eq!(table.world.send(swing), Ok(Status::Waiting));

    let mut loaded = Table { world: World::load(table.world.rules(), &table.world.save()).unwrap().0 };
    assert!(loaded.world.prompts().eq(table.world.prompts()));
    for table in [&mut table, &mut loaded] {
        table.world.send_as(&player("Bob"), accept(table)).unwrap();
        assert_eq!((table.number(birch, "hp"), table.number(birch, "reaction")), (40, 1));
    }
    // The same dice were rolled, and no others.
    assert_eq!(loaded.world.state_hash(), table.world.state_hash());
}

#[test]
fn f24_a_command_that_is_sent_twice_happens_once() {
    let (mut table, ash, birch) = table();
    table.start(table.buff("embers", ash, &[]));
    let stamp = Stamp { sequence: Some(41), epoch: None };
    let command = walk(birch, 3);
    table.world.send_stamped(&Sender::Gm, stamp, command.clone()).unwrap();
    assert_eq!(table.world.send_stamped(&Sender::Gm, stamp, command), Err(Refusal::Repeated { last: 41 }));
    assert_eq!((table.number(birch, "armour"), table.number(birch, "hp")), (15, 38));
}

#[test]
fn f25_a_save_whose_stat_has_gone_is_refused_by_name() {
    let (mut table, ash, _) = table();
    let modifier =
        HostModifier { target: table.column("pace"), operation: Operation::Add, amount: 5.into(), bonus: None };
    let details = Details { name: Some("Tailwind".into()), ..Details::default() };
    let terms = EffectPatch { details, modifiers: Some(vec![modifier]), ..EffectPatch::default() };
    table.start(NewEffect { bearer: Some(ash), terms, ..NewEffect::default() });
    let renamed = Table::new(&RULES.replace("pace", "pace.walk"));
    let error = World::load(renamed.world.rules(), &table.world.save()).err().expect("the save is refused").to_string();
    assert!(error.contains("Tailwind") && error.contains("`pace`"), "{error}");
}

#[test]
fn f25_a_declared_buff_follows_its_rules_to_a_renamed_stat() {
    let (mut table, ash, _) = table();
    table.start(table.buff("quick", ash, &[]));
    let mut renamed = Table::new(&RULES.replace("pace", "pace.walk"));
    renamed.world = World::load(renamed.world.rules(), &table.world.save()).unwrap().0;
    assert_eq!(renamed.number(ash, "pace.walk"), 30);
}

#[test]
fn f26_a_misspelt_stat_is_refused_with_the_real_name() {
    let text = "stat health.max = 20\nbuff vigour { add 2 to helth.max }\n";
    let compilation = compile(&Sources::single("test.rules", text));
    let [mistake] = &compilation.diagnostics[..] else { panic!("{:?}", compilation.diagnostics) };
    assert_eq!((&text[mistake.labels[0].bytes.clone()], mistake.fix.as_deref()), ("helth.max", Some("health.max")));
    assert!(compilation.pack.is_none());
}

/// The interpreter, counting the formulas, conditions and bodies that it runs.
struct Counting(Arc<AtomicUsize>);

impl Backend for Counting {
    fn run(&self, mut caller: Caller, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        self.0.fetch_add(1, Relaxed);
        caller.interpret(function, arguments)
    }
}

#[test]
fn f28_a_step_far_from_an_aura_runs_no_rule_of_it_or_of_the_crowd() {
    let runs = Arc::new(AtomicUsize::new(0));
    let rules = Rules::load_with(turnwright_tests::pack(RULES), |_| Ok(Box::new(Counting(runs.clone())))).unwrap();
    let (mut alone, mut crowded) = (Table::on(&rules), Table::on(&rules));
    let add = |table: &mut Table, x, y| add_token(&mut table.world, None, [("at", Cell { x, y }.into())]).unwrap();
    let ash = add(&mut alone, 40, 0);
    assert_eq!(add(&mut crowded, 40, 0), ash);
    let crowd = Vec::from_iter((0..199).map(|index| add(&mut crowded, -(index % 25), index / 25)));
    crowded.start(crowded.buff("beacon", crowd[0], &[]));

    let poises = |table: &mut Table| {
        Vec::from_iter(Vec::from_iter(table.world.tokens()).into_iter().map(|token| table.number(token, "poise")))
    };
    let runs_for_a_step = |table: &mut Table| {
        poises(table);
        runs.store(0, Relaxed);
        table.send(walk(ash, 39));
        poises(table);
        runs.load(Relaxed)
    };
    assert_eq!(runs_for_a_step(&mut crowded), runs_for_a_step(&mut alone));

    let armours = [14].into_iter().chain((0..199).map(|index| if index % 25 <= 18 { 16 } else { 14 }));
    assert_eq!(poises(&mut crowded), Vec::from_iter(armours.map(|armour| armour * armour + 25)));

    // The count does see a stat that is worked out again.
    runs.store(0, Relaxed);
    crowded.send(Command::Set { token: crowd[1], column: crowded.column("pace"), value: 0.into() });
    assert_eq!(crowded.number(crowd[1], "poise"), 16 * 16);
    assert!(runs.load(Relaxed) > 0);
}
