//! Each fuzz target, on its seeds and a few mutants of them.

use std::panic::catch_unwind;

use turnwright_tests::fuzz::{self, Chance};

fn try_mutants(name: &str, count: usize) {
    let (target, mut chance) = (fuzz::target(name).unwrap(), Chance::new(0));
    let run = |input: &[u8]| {
        catch_unwind(|| (target.run)(input)).unwrap_or_else(|_| panic!("on:\n{}", String::from_utf8_lossy(input)))
    };
    let seeds = (target.seeds)();
    let mutants = (0..count).map(|index| (target.mutate)(&seeds[index * 7919 % seeds.len()], &mut chance));
    let accepted = mutants.filter(|mutant| run(mutant)).count();
    assert!(accepted * 20 > count, "only {accepted} of {count} mutants were tried in depth");
}

#[test]
fn syntax() {
    try_mutants("syntax", 400);
}

#[test]
fn checker() {
    try_mutants("checker", 400);
}

#[test]
fn pack() {
    try_mutants("pack", 150);
}

#[test]
fn save() {
    try_mutants("save", 400);
}

#[test]
fn protocol() {
    let target = fuzz::target("protocol").unwrap();
    for seed in (target.seeds)() {
        assert!((target.run)(&seed), "a message is refused among:\n{}", String::from_utf8_lossy(&seed));
    }
    try_mutants("protocol", 300);
}

#[test]
fn engines() {
    try_mutants("engines", 10);
}

#[test]
fn import() {
    try_mutants("import", 24);
}

#[test]
fn notation() {
    try_mutants("notation", 400);
}
