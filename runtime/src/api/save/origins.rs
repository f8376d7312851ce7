//! Follows a name that now has to be written in full, as another pack has taken it over, or that no longer has to be.

use rustc_hash::FxHashSet;
use turnwright_pack::{Origins, PACK_SEPARATOR, Pack, Rename};

use super::snapshot::Snapshot;
use crate::api::json::to_json;

/// What a save records of the pack's origins: the bare names that its state may mention, and every full name.
pub(super) fn origins_in_use(pack: &Pack, state: &Snapshot) -> Origins {
    if pack.origins.is_empty() {
        return Origins::new();
    }
    let json = to_json(state);
    let words = FxHashSet::from_iter(json.get().split(|it: char| !it.is_alphanumeric() && it != '_'));
    let is_needed = |name: &str| name.contains(PACK_SEPARATOR) || name.split('.').all(|part| words.contains(part));
    let needed = pack
        .origins
        .iter()
        .map(|(pack, names)| (pack.clone(), names.iter().filter(|it| is_needed(it)).cloned().collect()));
    needed.collect()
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
