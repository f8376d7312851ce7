//! `turnwright new`: starts a pack.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use turnwright_compiler::load::MANIFEST;

use crate::terminal::{plain, say};
use crate::{Verdict, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make it in
    path: PathBuf,
}

pub fn run(Arguments { path }: Arguments) -> Result<Verdict> {
    let absolute = std::path::absolute(&path)?;
    let name = toml::Value::from(&*absolute.file_name().unwrap_or_default().to_string_lossy());
    let manifest = format!("name = {name}\n");
    let contents = [
        (MANIFEST, &*manifest),
        ("game.rules", include_str!("../../template/game.rules")),
        ("tests/game.rules", include_str!("../../template/tests/game.rules")),
    ];
    let contents = contents.map(|(file, text)| (path.join(file), text));
    if let Some((taken, _)) = contents.iter().find(|(file, _)| file.symlink_metadata().is_ok()) {
        bail!("`{}` already exists, so nothing was written", taken.display());
    }
    fs::create_dir_all(path.join("tests")).with_context(|| format!("cannot make `{}`", path.display()))?;
    if let Err(error) = contents.iter().try_for_each(|(file, text)| files::replace(file, text.as_bytes())) {
        // Half a pack would stop the next try.
        contents.iter().for_each(|(file, _)| drop(fs::remove_file(file)));
        return Err(error);
    }
    say!("Made a pack in `{}`. In there, try `turnwright test` and `turnwright run`.", plain(path.display()))?;
    Ok(Verdict::Sound)
}
