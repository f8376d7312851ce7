//! Follows a name that now has to be written in full, as another pack has taken it over, or that no longer has to be.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use turnwright_pack::{Origins, PACK_SEPARATOR, Rename};

use super::snapshot::Snapshot;
use crate::api::json::to_json;
use crate::program::Program;

/// What a save records of the pack's origins: the bare names that its state may mention, and every full name.
pub(super) fn origins_in_use(program: &Program, state: &Snapshot) -> Origins {
    let mut in_use = Origins::from_iter(program.pack.origins.keys().map(|pack| (pack.clone(), BTreeSet::new())));
    if in_use.is_empty() {
        return in_use;
    }
    let json = to_json(state);
    let words = FxHashSet::from_iter(json.get().split(|it: char| !it.is_alphanumeric() && it != '_'));
    let index = program.origins();
    for (pack, name) in index.full.iter().chain(index.bare_names_of(&words)) {
        in_use.entry(pack.clone()).or_default().insert(name.clone());
    }
    in_use
}

/// The `renamed` lines that keep each saved name with the pack that declared it.
pub(super) fn implied_renames(saved: &Origins, now: &Origins) -> Vec<Rename> {
    let mut lines = Vec::new();
    for (pack, old) in saved {
        let Some(new) = now.get(pack) else { continue };
        let prefix = format!("{pack}{PACK_SEPARATOR}");
        for name in old {
            let other = match name.strip_prefix(&prefix) {
                Some(bare) => Some(bare.to_owned()).filter(|_| !new.contains(name)),
                None => Some(format!("{prefix}{name}")).filter(|full| !old.contains(full.as_str())),
            };
            let to = other.and_then(|other| new.get(other.as_str()));
            lines.extend(to.map(|to| Rename { from: name.clone(), to: Some(to.clone()) }));
        }
    }
    lines
}
