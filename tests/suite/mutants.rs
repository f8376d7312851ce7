//! Real rules with slips made in them never panic the compiler, and what it accepts verifies and runs.
//!
//! `MUTANTS=500` in the environment makes that many of each pack.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use turnwright_compiler::{Code, Compiler, SourceFile, Sources, load};
use turnwright_grammar::{TokenKind, tokens};
use turnwright_runtime::Rules;
use turnwright_tests::repository;

use crate::docs::{examples, files};

const STRANGERS: [&str; 16] = [
    "none",
    "[]",
    "return",
    "break",
    "self",
    "this",
    "event",
    "d6",
    "0",
    "2147483647",
    "\"é{1}\"",
    "(1, 1)",
    "50%",
    "[none]",
    "tokens()",
    "token()",
];

/// Words, and single characters between them.
fn pieces(text: &str) -> Vec<&str> {
    let is_break = |character: char| !character.is_alphanumeric() && character != '_';
    let runs = text.split_inclusive(is_break).map(|run| run.split_at(run.trim_end_matches(is_break).len()));
    runs.flat_map(<[&str; 2]>::from).filter(|piece| !piece.is_empty()).collect()
}

fn mutate(text: String, &(slip, here, there): &(u8, Index, Index)) -> String {
    let mut parts = if slip < 3 { text.split_inclusive('\n').collect() } else { pieces(&text) };
    let is_candidate =
        |part: &str| if slip < 6 { !part.trim().is_empty() } else { part.contains(char::is_alphanumeric) };
    let candidates: Vec<_> = (0..parts.len()).filter(|&index| is_candidate(parts[index])).collect();
    if candidates.is_empty() {
        return text;
    }
    let (at, other) = (*here.get(&candidates), *there.get(&candidates));
    match slip {
        0 | 3 => parts[at] = "",
        1 | 4 => parts.insert(at, parts[other]),
        2 => parts.swap(at, other),
        5 => parts.truncate(at),
        6..9 => parts[at] = *there.get(&STRANGERS),
        _ => parts[at] = parts[other],
    }
    parts.concat()
}

/// Whether the text was accepted.
fn exercise(compiler: &mut Compiler, text: &str) -> bool {
    let compilation = compiler.compile(&Sources::single("mutant.rules", text));
    for label in compilation.diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
        assert!(compilation.texts[&label.file].get(label.bytes.clone()).is_some(), "{label:?} is not in its file");
    }
    let Some(pack) = compilation.pack else { return false };
    let rules = Rules::load(pack).expect("the compiler's packs verify");
    rules.pack().scripts.ids().for_each(|script| _ = rules.run_test(script, 0));
    true
}

fn count() -> usize {
    std::env::var("MUTANTS").map_or(3, |count| count.parse().unwrap())
}

/// Each pack with a seed of its own, so that adding a page changes no other's mutants.
fn originals() -> impl Iterator<Item = (String, TestRunner)> {
    let pages = files("md").into_iter().flat_map(|(_, page)| examples(&page));
    let packs = files("rules").into_iter().filter(|(path, _)| !path.starts_with("stdlib")).map(|(_, text)| text);
    // The standard library would be checked again for each mutant that uses it.
    let alone = pages.chain(packs).filter(|text| !text.lines().any(|line| line.starts_with("use ")));
    alone.map(|text| {
        let text = text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        let rng_seed = RngSeed::Fixed(BuildHasherDefault::<DefaultHasher>::new().hash_one(&text));
        (text, TestRunner::new(ProptestConfig { rng_seed, ..ProptestConfig::default() }))
    })
}

#[test]
fn a_misspelt_name_is_one_error_nine_times_in_ten() {
    let (mut caught, mut failures) = (0, Vec::new());
    for (original, mut runner) in originals() {
        let mut compiler = Compiler::new();
        let mut check = |text: &str| compiler.compile(&Sources::single("mutant.rules", text)).diagnostics;
        if !check(&original).is_empty() {
            continue;
        }
        let is_inside = |&at: &usize| original.as_bytes()[at - 1..=at].iter().all(u8::is_ascii_lowercase);
        let places: Vec<_> = (1..original.len()).filter(is_inside).collect();
        for _ in 0..count() {
            let at = *any::<Index>().new_tree(&mut runner).unwrap().current().get(&places);
            let text = format!("{}q{}", &original[..at], &original[at..]);
            let diagnostics = check(&text);
            // A slip in a declaration's own name rightly shows at each use, and not here.
            if diagnostics.iter().any(|it| it.code == Code::UnknownName && it.labels[0].bytes.contains(&at)) {
                caught += 1;
                let messages: Vec<_> = diagnostics.iter().map(|it| &it.message).collect();
                let line = text.lines().nth(text[..at].matches('\n').count()).unwrap();
                failures.extend((messages.len() > 1).then(|| format!("{line}\n    {messages:?}")));
            }
        }
    }
    println!("{} of {caught} gave more:\n{}", failures.len(), failures.join("\n"));
    assert!(failures.len() * 10 < caught);
}

#[test]
fn a_misspelt_use_in_the_real_packs_is_one_error_at_that_word() {
    let (base, mut runner) = (load::resolve(&repository("")).unwrap(), TestRunner::deterministic());
    let (mut tried, mut suggested, mut failures) = (0, 0, Vec::new());
    for folder in ["stdlib/lancer", "stdlib/srd5e", "tests/packs/lancer-npcs"] {
        let home = load::find(&repository(folder)).unwrap().remove(0);
        let (mut sources, mut compiler) = (home.load(&base).unwrap().sources, Compiler::new());
        for _ in 0..count() * 4 {
            compiler.check(&sources);
            let mut pick = |count| any::<Index>().new_tree(&mut runner).unwrap().current().index(count);
            let index = pick(sources.root.files.len());
            let SourceFile { path, text } = sources.root.files[index].clone();
            let document = compiler.document(&path).unwrap();
            let names = tokens(&text).into_iter().filter(|it| it.kind == TokenKind::Name).map(|it| it.span.range());
            let names: Vec<_> = names.filter(|name| name.len() > 3).collect();
            let is_use = |name: &&Range<usize>| document.definition(name.start).is_some_and(|it| it.bytes != **name);
            // Misspelling a name in a signature changes that signature, as a slip in a declared name does.
            let is_in_body = |name: &&Range<usize>| text[..name.start].rsplit('\n').next().unwrap().starts_with(' ');
            let Some(name) = names.iter().skip(pick(names.len().max(1))).filter(is_in_body).find(is_use) else {
                continue;
            };
            sources.root.files[index].text = format!("{}q{}", &text[..name.end - 1], &text[name.end - 1..]).into();
            match &compiler.check(&sources)[..] {
                [only] if only.labels[0].bytes.contains(&(name.end - 1)) => {
                    suggested += usize::from(only.fix.as_ref().is_some_and(|fix| fix.contains(&text[name.clone()])));
                }
                all => failures.push(format!(
                    "{path}, `{}`: {:?}",
                    &text[name.clone()],
                    Vec::from_iter(all.iter().map(|it| &it.message))
                )),
            }
            (sources.root.files[index].text, tried) = (text, tried + 1);
        }
    }
    println!("{tried} misspelt, {suggested} with the right suggestion");
    assert!(failures.is_empty() && tried > 0 && suggested * 10 >= tried * 9, "{}", failures.join("\n"));
}

#[test]
fn no_slip_panics() {
    let slips = proptest::collection::vec((0..14u8, any::<Index>(), any::<Index>()), 1..3);
    let (mut accepted, mut failures) = (0, Vec::new());
    for (original, mut runner) in originals() {
        let mut compiler = Compiler::new();
        for _ in 0..count() {
            let text = slips.new_tree(&mut runner).unwrap().current().iter().fold(original.clone(), mutate);
            match catch_unwind(AssertUnwindSafe(|| exercise(&mut compiler, &text))) {
                Ok(is_accepted) => accepted += usize::from(is_accepted),
                Err(_) => {
                    let changed: Vec<_> = text.lines().filter(|&line| !original.lines().any(|it| it == line)).collect();
                    eprintln!("The changed lines: {changed:#?}");
                    failures.push(text);
                    break;
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} panicked. The shortest:\n{}", failures.len(), shortest(&failures));
    assert!(accepted > 0, "no mutant got as far as running");
}

fn shortest(texts: &[String]) -> &str {
    texts.iter().min_by_key(|text| text.len()).map_or("", String::as_str)
}

#[test]
fn code_that_would_grow_without_bound_is_one_error() {
    let nested = |open: &str, close: &str| format!("{}apply b to t{}", open.repeat(20), close.repeat(20));
    let bodies = [
        nested("apply b to t until turn_end by self when 1 < (", ").charges_left"),
        nested("apply b to t { activation {\non turn_start by self\non turn_end by self\ndo { ", " } } }"),
        "let t = [t]\n".repeat(5_000),
    ];
    for body in bodies {
        let text = format!("buff b {{}}\nfn f(t: Token) {{\n{body}\n}}");
        let diagnostics = Compiler::new().compile(&Sources::single("big.rules", &text)).diagnostics;
        assert_eq!(diagnostics.iter().filter(|it| it.code == Code::Limit).count(), 1, "{}", &text[..80]);
    }
}
