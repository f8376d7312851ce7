//! Any text as a `.rules` file.

use std::cell::RefCell;

use turnwright_compiler::{Compiler, Sources};
use turnwright_grammar::{Rule, SyntaxNode, format, parse, sections, tokens};
use turnwright_runtime::Rules;

use super::play;
use crate::samples;

pub fn seeds() -> Vec<Vec<u8>> {
    samples::alone().map(String::into_bytes).collect()
}

/// The tree keeps every byte, and a layout keeps the words and the comments, and stays as it is.
pub fn parse_and_format(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let parsed = parse(text);
    assert!(SyntaxNode::new_root(parsed.tree.clone()).text() == text, "the tree lost some text");
    assert!(parsed.declarations.iter().all(|(offset, it)| text[*offset as usize..].starts_with(&it.text)));
    let errors = parsed.errors.iter().map(|error| error.span.range());
    let mut places = errors.chain(tokens(text).into_iter().map(|token| token.span.range())).chain(sections(text));
    assert!(places.all(|place| text.get(place).is_some()), "a place is outside the text");

    let Ok(tidy) = format(text) else { return false };
    assert_eq!(meaning(&tidy), meaning(text));
    assert_eq!(format(&tidy).as_ref(), Ok(&tidy));
    // The formatter gives a text back untouched if its layout would read differently.
    assert_eq!(format(&format!("{text} ")).as_ref(), Ok(&tidy), "the text was not laid out");
    true
}

/// The nodes of the tree, and its tokens other than spacing.
fn meaning(text: &str) -> (Vec<(Rule, usize)>, Vec<String>) {
    let root = SyntaxNode::new_root(parse(text).tree);
    let tokens = root.descendants_with_tokens().filter_map(|element| element.into_token());
    let words = tokens.filter(|token| !matches!(token.kind(), Rule::space | Rule::newline));
    let nodes = root.descendants().map(|node| (node.kind(), node.ancestors().count()));
    (nodes.collect(), words.map(|token| token.text().trim_end().into()).collect())
}

/// Diagnostics point into their files, an editor is told the same ones, and what is accepted verifies and plays.
pub fn check_and_play(input: &[u8]) -> bool {
    thread_local!(static COMPILER: RefCell<Option<(Compiler, u32)>> = const { RefCell::new(None) });
    let Ok(text) = str::from_utf8(input) else { return false };
    // It keeps its work on the prelude, but also every name that it has seen.
    let (mut compiler, uses) = COMPILER.take().filter(|(_, uses)| *uses < 500).unwrap_or_default();
    let sources = Sources::single("mutant.rules", text);
    let (checked, compilation) = (compiler.check(&sources), compiler.compile(&sources));
    COMPILER.set(Some((compiler, uses + 1)));
    assert_eq!(checked, compilation.diagnostics);
    for label in compilation.diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
        assert!(compilation.texts[&label.file].get(label.bytes.clone()).is_some(), "{label:?} is not in its file");
    }
    let Some(pack) = compilation.pack else { return false };
    let rules = Rules::load(pack).expect("the compiler's packs verify");
    play::through(&rules, input).iter().for_each(play::assert_saves);
    true
}
