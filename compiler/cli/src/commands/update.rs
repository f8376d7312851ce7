//! `turnwright update`: moves dependencies from git to the commits that their tags and branches now name.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use turnwright_compiler::load::{self, Lock, Pin};

use crate::Verdict;
use crate::terminal::{plain, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file or a folder of rules
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Update only this dependency; it may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

pub fn run(Arguments { path, only }: Arguments) -> Result<Verdict> {
    let (mut folders, mut names) = (BTreeSet::new(), BTreeSet::new());
    for home in load::find(&path)? {
        // The packs under a `standalone` manifest share one lock file.
        let Some(folder) = home.manifest_folder().filter(|&it| folders.insert(it.to_owned())) else { continue };
        // A lock file that cannot be read, as after a bad merge, is replaced unless part of it must be kept.
        let before = if only.is_empty() { Lock::read(folder).unwrap_or_default() } else { Lock::read(folder)? };
        let mut kept = before.clone();
        kept.pins.retain(|pin| !only.is_empty() && !only.contains(&pin.name));
        for pin in home.update(kept)?.pins {
            say!("{}", plain(describe(&pin, &before)))?;
            names.insert(pin.name);
        }
    }
    if let Some(name) = only.iter().find(|name| !names.contains(*name)) {
        bail!("there is no dependency from git called `{name}`");
    } else if names.is_empty() {
        say!("There are no dependencies from git.")?;
    }
    Ok(Verdict::Sound)
}

fn describe(Pin { name, source, commit }: &Pin, before: &Lock) -> String {
    let change = match before.commit(name, source) {
        Some(old) if old == commit => "stays at".into(),
        Some(old) => format!("moves from {} to", old.short()),
        None => "is locked at".into(),
    };
    format!("`{name}` {change} {} ({source})", commit.short())
}
