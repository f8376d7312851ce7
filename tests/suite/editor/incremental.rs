//! An edit costs only what it touches, and gives what a fresh start would.

use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use turnwright_compiler::{Compiler, Sources, compile};

use super::robustness::samples;
use super::sources;

#[test]
fn editing_one_body_checks_only_that_body() {
    let ran = Arc::new(Mutex::new(Vec::new()));
    let log = ran.clone();
    let mut compiler = Compiler::observed(move |query| log.lock().unwrap().push(query));
    // How many times each of these queries runs for a text.
    let mut cost = |body: &str| {
        let text =
            format!("/// A.\nfn a() -> Int {{ 1 }}\nactivation {{\n  on rest\n  do {{ {body} }}\n}}\nstat b = a()\n");
        compiler.check(&sources(&text));
        let ran = std::mem::take(&mut *ran.lock().unwrap());
        ["parse_section(", "unit(", "symbols(", "links_cleanly("]
            .map(|it| ran.iter().filter(|query| query.starts_with(it)).count())
    };
    assert!(cost("self.hp = 1")[1] > 30);
    assert_eq!(cost("self.hp = 1"), [0, 0, 0, 0]);
    assert_eq!(cost("self.hp += doubled(roll(d6))"), [1, 1, 0, 0]);
    assert_eq!(cost("self.hp += (1 +"), [1, 1, 0, 0]);
    assert_eq!(cost("self.hp = 2"), [1, 1, 0, 0]);
}

/// Each line is followed by one that only linking can fault.
#[test]
fn mistakes_that_span_declarations_come_and_go() {
    let pairs = [
        ("fn a() -> Int { 1 }\nstat s = a()", "fn a() -> Int { roll(d6) }\nstat s = a()"),
        ("activation { on rest\n when 1 > 0 }", "activation { on rest\n when roll(d6) > 0 }"),
        ("stat s = 1\nstat t = s", "stat s = t\nstat t = s"),
        ("buff b { add speed.fly to speed.walk }", "buff b { add speed.walk to speed.walk }"),
        ("stat s = speed.fly\nbuff b { add s to speed.walk }", "stat s = speed.fly\nbuff b { add s to speed.fly }"),
        (
            "host fn h() -> Int\nfn a() -> Int { 1 }\nstat s = a()",
            "host fn h() -> Int\nfn a() -> Int { h() }\nstat s = a()",
        ),
        ("const c: Int = abs(1)", "const c: Int = abs(c)"),
        ("item i is Weapon(1)", "item i is Weapon"),
        (
            "activation a { on rest\n offer \"?\" }\ntest \"t\" { gm accepts a }",
            "activation a { on rest\n do {} }\ntest \"t\" { gm accepts a }",
        ),
    ];
    for (sound, faulty) in pairs {
        let mut compiler = Compiler::new();
        let moved = format!("\n{faulty}");
        for (text, has_errors) in [(sound, false), (faulty, true), (&moved, true), (sound, false)] {
            let diagnostics = compiler.check(&sources(text));
            assert_eq!(diagnostics, compile(&sources(text)).diagnostics, "{text}");
            assert_eq!(diagnostics.iter().any(|it| it.is_error()), has_errors, "{text}");
        }
    }
}

const SCRAPS: [&str; 14] = [
    "",
    "",
    "\n",
    "\r\n",
    "{",
    "}",
    "(",
    "\"",
    "é",
    " + roll(d6)",
    " + ac",
    "\nfn extra() {}\n",
    "\nactivation {\n",
    "\n/// Docs.\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(8), failure_persistence: None, max_shrink_iters: 50, ..Default::default() })]

    #[test]
    fn after_random_edits_diagnostics_equal_a_cold_check(
        sample in any::<prop::sample::Index>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, 0..SCRAPS.len(), any::<bool>()), 12),
    ) {
        let samples = samples();
        let (mut compiler, mut text) = (Compiler::new(), sample.get(&samples).clone());
        compiler.check(&Sources::single("test.rules", &text));
        for (place, length, scrap, is_kept) in edits {
            let (start, mut edited) = (text.floor_char_boundary(place.index(text.len() + 1)), text.clone());
            edited.replace_range(start..text.floor_char_boundary(start + length), SCRAPS[scrap]);
            let sources = Sources::single("test.rules", &edited);
            prop_assert_eq!(compiler.check(&sources), compile(&sources).diagnostics);
            prop_assert_eq!(in_sections(&edited), parsed(&edited, 0));
            text = if is_kept { edited } else { text };
        }
    }
}

/// Every declaration and syntax error, with its place.
fn parsed(text: &str, shift: usize) -> Vec<(usize, String)> {
    let parse = turnwright_grammar::parse(text);
    let declarations = parse.declarations.iter().map(|(start, it)| (*start, format!("{it:?}")));
    let errors = parse
        .errors
        .iter()
        .map(|it| (it.span.start, format!("{} {:?} {}", it.message, it.help, it.span.range().len())));
    let mut all: Vec<_> = declarations.chain(errors).map(|(start, it)| (shift + start as usize, it)).collect();
    all.sort();
    all
}

fn in_sections(text: &str) -> Vec<(usize, String)> {
    turnwright_grammar::sections(text).into_iter().flat_map(|range| parsed(&text[range.clone()], range.start)).collect()
}
