//! No question about a half-written file panics, or points outside it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use turnwright_compiler::load;
use turnwright_compiler::{Compiler, Sources};
use turnwright_tests::repository;

/// The texts of the standard library, and of the packs that test the language.
pub fn samples() -> Vec<String> {
    let homes =
        ["stdlib", "tests/packs/language"].into_iter().flat_map(|folder| load::find(&repository(folder)).unwrap());
    let others = ["compiler/src/prelude.rules", "grammar/tests/parse/everything.rules"].map(repository);
    let paths = homes.flat_map(|home| home.files().unwrap()).chain(others);
    paths.map(|path| load::read(&path).unwrap()).filter(|text| text.len() > 200).collect()
}

/// Each of this many offsets before the cut is asked about, and as many spread through the rest.
const OFFSETS: usize = 16;

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(8), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn truncated_files_can_be_asked_anything(sample in any::<prop::sample::Index>(), cut in any::<prop::sample::Index>()) {
        let samples = samples();
        let whole = sample.get(&samples);
        let text = &whole[..whole.floor_char_boundary(cut.index(whole.len()))];
        let mut compiler = Compiler::new();
        compiler.check(&Sources::single("test.rules", text));
        let document = compiler.document("test.rules").unwrap();
        let mut ranges: Vec<_> = document.styles(0..text.len()).into_iter().map(|style| style.bytes).collect();
        prop_assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
        ranges.extend(document.folds().into_iter().map(|fold| fold.bytes));
        ranges.extend(document.outline().into_iter().flat_map(|entry| [entry.bytes, entry.name_bytes]));
        ranges.extend(document.hints(0..text.len()).into_iter().map(|hint| hint.offset..hint.offset));
        prop_assert!(document.formatted().is_none_or(|formatted| turnwright_grammar::format(&formatted) == Ok(formatted)));
        let spread = (0..text.len()).step_by(text.len() / OFFSETS + 1);
        for offset in spread.chain(text.len().saturating_sub(OFFSETS)..text.len() + 2) {
            ranges.push(document.completions(offset).bytes);
            ranges.extend(document.hover(offset).map(|hover| hover.bytes));
            ranges.extend(document.highlights(offset).into_iter().map(|it| it.location.bytes));
            ranges.extend(document.prepare_rename(offset));
            document.signature_help(offset);
        }
        prop_assert!(ranges.into_iter().all(|range| text.get(range).is_some()));
    }
}
