//! Writes files so that a failure leaves what was there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Writes a whole file beside `path`, and only then puts it in its place.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&path).ok();
        // A device or a pipe has nothing to lose, and must not be swapped for a file.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fs::write(path, contents);
        }
        let mut draft =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
        draft.as_file_mut().write_all(contents)?;
        existing.map_or(Ok(()), |existing| draft.as_file().set_permissions(existing.permissions()))?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}
