//! The rule packs that ship with Turnwright, embedded so that `use` finds them anywhere.

use include_dir::{Dir, include_dir};

static PACKS: [(&str, Dir); 1] = [("lancer", include_dir!("$CARGO_MANIFEST_DIR/lancer"))];

/// Each pack's name, and the path and text of its `.rules` files in order of name.
pub fn packs() -> impl Iterator<Item = (&'static str, Vec<(String, &'static str)>)> {
    PACKS.iter().map(|(name, folder)| {
        let rules = folder.files().filter(|file| file.path().extension().is_some_and(|extension| extension == "rules"));
        let read = |file: &'static include_dir::File| {
            Some((format!("{name}/{}", file.path().display()), file.contents_utf8()?))
        };
        let mut files: Vec<_> = rules.filter_map(read).collect();
        files.sort();
        (*name, files)
    })
}
