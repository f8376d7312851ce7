//! The rule packs that ship with Turnwright, embedded so that `use` finds them anywhere.

type File = (&'static str, &'static str);

static PACKS: &[(&str, &[File])] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));

/// Each pack's name, and the path and text of its `.rules` files in order of path.
pub fn packs() -> impl Iterator<Item = (&'static str, &'static [File])> {
    PACKS.iter().copied()
}
