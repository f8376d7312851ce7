//! `turnwright simulate`, against odds that are known in closed form.

use serde_json::Value;

use crate::{Folder, folder};

/// Each hits on a `need` or better, and one hit ends it. With 50% each, the first to strike wins 2 in 3.
const DUEL: &str = r#"
side first "<First>"
side second
stat need = 11
pool hp up to 1
pool actions up to 1, refills on turn_start
/// For simulations.
fn is_defeated(token: Token) -> Bool { token.hp == 0 }
action strike(target: Token in tokens()) "Strike" {
  default
  costs actions
  do { if roll(d20) >= need { target.hp -= 1 } }
}
scene duel "Duel" { start combat token(side: first), token(side: second) }
scene keen "Keen" { start combat token(side: first, need: 6), token(side: second) }
"#;

fn study(folder: &Folder, options: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("simulate --format json {options}")).exits(0)).unwrap()
}

#[track_caller]
fn assert_near(count: &Value, fights: f64, chance: f64) {
    let (rate, deviation) = (count.as_f64().unwrap() / fights, (chance * (1.0 - chance) / fights).sqrt());
    assert!((rate - chance).abs() < 3.5 * deviation, "{rate} is not near {chance}");
}

#[test]
fn the_odds_are_those_of_the_closed_form() {
    let folder = folder(&[("duel.rules", DUEL)]);
    let study = study(&folder, "--scene duel --against-scene keen --fights 1500");
    let [even, keen] = [0, 1].map(|index| &study["variants"][index]);
    assert_near(&even["wins"]["<First>"], 1500.0, 2.0 / 3.0);
    assert_near(&even["rounds"]["1"], 1500.0, 0.75);
    assert_near(&keen["wins"]["<First>"], 1500.0, 0.75 / (1.0 - 0.25 * 0.5));
    assert_eq!(even["losses"]["hp"]["second"]["1"], even["wins"]["<First>"]);
    // On the same dice, a keener blade never turns a win into a loss.
    assert!(study["won_only"][0]["<First>"].is_null() && study["won_only"][1]["<First>"].is_u64());
}

#[test]
fn results_depend_on_the_seeds_alone() {
    let folder = folder(&[("duel.rules", DUEL)]);
    let whole = study(&folder, "--scene duel --fights 60 --threads 1");
    assert_eq!(study(&folder, "--scene duel --fights 60 --threads 3 --engine interpreter"), whole);
    assert_eq!(study(&folder, "--scene duel --fights 60 --threads 3 --engine jit"), whole);
    folder.write("a.json", study(&folder, "--scene duel --fights 25").to_string());
    folder.write("b.json", study(&folder, "--scene duel --fights 35 --seed 25").to_string());
    folder.write("c.json", study(&folder, "--scene keen --fights 5 --seed 60").to_string());
    assert_eq!(study(&folder, "--merge b.json a.json"), whole);
    assert!(folder.run("simulate --merge a.json a.json").error.contains("seed 0 would be counted twice"));
    assert!(folder.run("simulate --merge a.json c.json").error.contains("it is of another scene"));

    for seed in 0..3 {
        let alone = study(&folder, &format!("--scene duel --fights 1 --seed {seed}"));
        let winner = alone["variants"][0]["wins"].as_object().unwrap().keys().next().unwrap().clone();
        let story = folder.run(&format!("run --scene duel --fight --seed {seed}")).exits(0);
        assert!(story.contains("Strike") && story.contains(&format!("Won by {winner}")), "{story}");
    }
}

#[test]
fn a_pack_gives_tactics_and_answers() {
    let cunning = r#"
      event tactics(source: Token)
      scene activation { on tactics
        when source.side == second
        do { for foe in tokens().where(it => it != source) { offer strike(source, foe) } } }
      /// For simulations.
      fn will_accept(_who: Token, offer: Text) -> Bool { offer != "Strike" }"#;
    let folder = folder(&[("duel.rules", &format!("{DUEL}{cunning}"))]);
    assert_eq!(study(&folder, "--scene duel --fights 20")["variants"][0]["wins"]["<First>"], 20);
}

#[test]
fn reports_keep_names_as_text() {
    let folder = folder(&[("duel.rules", DUEL)]);
    insta::assert_snapshot!(
        folder.run("simulate --scene duel --against-scene keen --fights 40 --html odds.html").exits(0)
    );
    let page = folder.read("odds.html");
    assert!(page.contains("&lt;First&gt;") && !page.contains("<First>"));
}

#[test]
fn a_fault_names_the_first_seed_that_meets_it() {
    let folder = folder(&[("duel.rules", &DUEL.replace("roll(d20) >= need", "20 / (roll(d20) - 1) < 2"))]);
    let told = folder.run("simulate --scene duel --fights 200").exits(1);
    assert!(told.contains("stopped: division by zero at duel.rules:12"), "{told}");
    assert_eq!(folder.run("simulate --scene duel --fights 200 --threads 1").exits(1), told);
}
