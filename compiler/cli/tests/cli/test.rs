//! `turnwright test`.

use crate::{Folder, folder, has};

fn game() -> Folder {
    let rules = r#"stat armour = 10
buff ward "Ward" { add 2 to armour }

test "Armour starts at ten" { expect token().armour == 10 }

test "A <ward> & more" {
  let mage = token()
  apply ward to mage
  expect mage.armour == 13
}
"#;
    folder(&[("game.rules", rules)])
}

#[test]
fn a_failure_shows_its_log_and_its_line_on_either_engine() {
    let out = game().run("test game.rules").exits(1);
    assert_eq!(out, game().run("test game.rules --engine interpreter").exits(1));
    assert_eq!(out, game().run("test game.rules --engine jit").exits(1));
    insta::assert_snapshot!(out);
}

#[test]
fn a_filter_picks_tests_and_must_pick_one() {
    assert!(game().run("test --filter TEN").exits(0).ends_with("\n1 passed, 0 failed\n"));
    game().run("test --filter eleven").refuses("no test has `eleven`");
}

#[test]
fn the_seed_decides_the_dice() {
    let folder = folder(&[("a.rules", "test \"Roll\" { expect roll(d1000) == 0 }")]);
    let out = |seed| folder.run(&format!("test --seed {seed}")).exits(1);
    assert_eq!(out(1), out(1));
    assert_ne!(out(1), out(2));
}

#[test]
fn a_pack_with_errors_is_a_failure() {
    let folder = game();
    folder.write("broken.rules", "stat a = b");
    let out = folder.run("test broken.rules game.rules").exits(1);
    has(&out, "E0203");
    assert!(out.ends_with("\n1 passed, 2 failed\n"));
    insta::assert_snapshot!(folder.run("test broken.rules game.rules --format junit").exits(1));
}

#[test]
fn a_long_story_is_cut_to_its_end_unless_it_is_asked_for() {
    let folder =
        folder(&[("a.rules", "test \"Long\" {\nfor n in range(1, 99) { say \"Line {n}.\" }\nexpect false\n}")]);
    let out = folder.run("test").exits(1);
    has(&out, "what came before.)\n    Line 80.");
    assert!(!out.contains("Line 79."));
    has(&folder.run("test --story").exits(1), "Line 1.");
}
