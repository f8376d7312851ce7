//! No text panics, loses a byte, overflows the stack or takes more than linear time.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use turnwright_grammar::ErrorKind;

use crate::{EVERYTHING, checked};

/// Openers that nest, each with its closer.
const NESTING: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("f(", ")"),
    ("a[", "]"),
    ("a.f(n: x => 1 + -", ")"),
    ("\"{", "}\""),
    ("if a { ", " }"),
    ("if ", " { 1 }"),
    ("if a { 1 } else { for x in xs { let y = ", " } }"),
    ("match a { b => ", " }"),
    ("return ", ""),
    ("ask ", ""),
    ("choose ", ""),
    ("until end of ", "'s next turn"),
    ("apply a to b until hit when ", ""),
    ("apply a to b { activation { do { x = ", " } } }"),
];

fn error_kinds(text: String) -> Vec<ErrorKind> {
    let run = move || checked(&text).errors.iter().map(|error| error.kind).collect();
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("const a = {}1{}\n", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_up_to_the_limit_parses() {
    for (open, close) in NESTING {
        let depth = 64 / open.matches(['{', '=']).count().max(1);
        let depth = if open.contains("=>") { 30 } else { depth };
        assert_eq!(error_kinds(nested(open, close, depth)), [], "{open}");
        error_kinds(nested(open, "", depth));
    }
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    for (open, close) in NESTING {
        for depth in [65, 5000] {
            assert_eq!(error_kinds(nested(open, close, depth)), [ErrorKind::Limit], "{open}");
            assert_eq!(error_kinds(nested(open, "", depth)), [ErrorKind::Limit], "{open}");
        }
    }
    assert_eq!(error_kinds(format!("const a: {}", "[".repeat(5000))), [ErrorKind::Limit]);
    assert_eq!(error_kinds("{(".repeat(5000)), [ErrorKind::Unexpected]);
}

#[test]
fn the_declaration_after_deep_nesting_survives() {
    assert_eq!(checked(&(nested("(", ")", 100) + "const b = 1")).declarations.len(), 2);
}

#[test]
fn long_chains_are_limited() {
    for (before, after) in [("", " + 1"), ("", ".f"), ("", "[0]"), ("", "%"), ("not ", ""), ("-", "")] {
        assert_eq!(error_kinds(nested(before, after, 190)), []);
        assert_eq!(error_kinds(nested(before, after, 5000)), [ErrorKind::Limit]);
    }
    assert_eq!(error_kinds(nested("(", ")+1+1+1+1+1+1", 60)), [ErrorKind::Limit]);
}

#[test]
fn else_if_chains_are_flat() {
    assert_eq!(error_kinds(format!("const a = {}{{ 2 }}", "if a { 1 } else ".repeat(2000))), []);
}

#[test]
fn huge_files_are_refused() {
    assert_eq!(error_kinds(" ".repeat((16 << 20) + 1)), [ErrorKind::Limit]);
}

#[test]
fn repetition_takes_linear_time() {
    let pieces = ["f(a\n", "\"{(a\"\"\n", "\\\"", "/* ", "'‘,", "a; ", "\n", "/// a\n", "} ", "a b\n", "a, ", "{a "];
    for start in ["", "fn f() {\n", "const a = [", "const a = \"", "item a {"] {
        for piece in pieces {
            let time = |count| {
                let began = Instant::now();
                checked(&(start.to_owned() + &piece.repeat(count)));
                began.elapsed()
            };
            // A busy machine may spoil one measurement, but hardly three.
            let is_linear = (0..3).any(|_| time(1600) < time(100) * 64 + Duration::from_millis(20));
            assert!(is_linear, "{start:?} then {piece:?}");
        }
    }
}

#[test]
fn every_unfinished_declaration_parses() {
    for (_, declaration) in checked(EVERYTHING).declarations {
        let word_breaks = declaration.text.match_indices(|character: char| !character.is_alphanumeric());
        for (end, _) in word_breaks {
            checked(&declaration.text[..end]);
        }
    }
}

fn fragment() -> impl Strategy<Value = String> {
    let words: Vec<_> = EVERYTHING.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
    let oddities = ["", "\n", "\r", "“", "”", "’s", "−", "\u{a0}", "/*", "*/", ";", "\\", "1.5", "é", "&&", "!"];
    prop_oneof![select(words), select(oddities.to_vec()), select(vec!["(", ")", "[", "]", "{", "}", "\"", ","])]
        .prop_map(str::to_owned)
}

fn valid_declaration() -> impl Strategy<Value = String> {
    select(checked(EVERYTHING).declarations.into_iter().map(|(_, found)| found.text).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_characters(characters in prop::collection::vec(any::<char>(), 0..60)) {
        checked(&String::from_iter(characters));
    }

    #[test]
    fn jumbled_words(
        start in select(vec!["", "fn f() {\n", "item a {\n", "activation {\n", "const a = "]),
        fragments in prop::collection::vec(fragment(), 0..40),
    ) {
        checked(&(start.to_owned() + &fragments.concat()));
    }

    #[test]
    fn mutated_declarations(
        mut text in valid_declaration(),
        edits in prop::collection::vec((any::<Index>(), 0..8usize, fragment()), 1..6),
    ) {
        for (place, length, fragment) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &fragment);
        }
        checked(&text);
    }
}
