//! `turnwright check --plan`.

use crate::{folder, has};

const RULES: &str = "stat might = 1
event shout(source: Token)
activation near {
  on shout by other
  when distance <= 3 and self.might > source.might
}
activation brag {
  on shout by other
  when self.might * source.might > 4
}
";

#[test]
fn names_only_what_falls_off_the_indexes() {
    let report = folder(&[("game.rules", RULES)]).run("check --plan").exits(0);
    has(&report, "game.rules:9: `self.might * source.might > 4` in brag is not indexed\n");
    has(&report, "  It does more arithmetic than adding up small multiples.\n");
    has(&report, "  On each `shout`, it may run for every token.\n");
    has(&report, "1 of 2 activations with checks off the indexes\n");
    assert!(!report.contains("in near"), "{report}");
}

#[test]
fn is_only_for_people() {
    folder(&[("game.rules", RULES)]).run("check --plan --format json").refuses("cannot be used with");
}
