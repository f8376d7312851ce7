//! Finds the names that other packs declare by their words, so that a save need not go through them all.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use turnwright_pack::{Origins, PACK_SEPARATOR};

/// A pack, and a name that it declares.
type Origin = (Arc<str>, Arc<str>);

#[derive(Default)]
pub(crate) struct OriginIndex {
    /// The names that are written in full.
    pub full: Vec<Origin>,
    /// The rest, by what comes before any dot.
    bare: FxHashMap<Box<str>, Vec<Origin>>,
}

impl OriginIndex {
    pub(super) fn new(origins: &Origins) -> OriginIndex {
        let mut index = OriginIndex::default();
        for (pack, name) in origins.iter().flat_map(|(pack, names)| names.iter().map(move |name| (pack, name))) {
            let list = match name.split('.').next() {
                Some(first) if !name.contains(PACK_SEPARATOR) => index.bare.entry(first.into()).or_default(),
                _ => &mut index.full,
            };
            list.push((pack.clone(), name.clone()));
        }
        index
    }

    /// The bare names that are made of these words alone.
    pub fn bare_names_of(&self, words: &FxHashSet<&str>) -> impl Iterator<Item = &Origin> {
        let candidates = words.iter().filter_map(|&word| self.bare.get(word)).flatten();
        candidates.filter(|(_, name)| name.split('.').all(|part| words.contains(part)))
    }
}
