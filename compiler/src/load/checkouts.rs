//! Decides which commit each dependency from git means, and keeps its paths inside that commit's files.

use std::path::{Component, Path, PathBuf};

use super::git::{self, Commit, Reference, Source};
use super::lock::{Lock, Pin};

/// The files of one commit, in the cache.
#[derive(Clone)]
pub(super) struct Checkout {
    pub folder: PathBuf,
    pub source: Source,
}

pub(super) struct Checkouts {
    /// The commits to keep to.
    locked: Lock,
    /// The commits that have been asked for so far.
    pub used: Lock,
    may_fetch: bool,
}

impl Checkouts {
    pub fn fetching(locked: Lock) -> Checkouts {
        Checkouts { locked, used: Lock::default(), may_fetch: true }
    }

    pub fn offline(locked: Lock) -> Checkouts {
        Checkouts { may_fetch: false, ..Checkouts::fetching(locked) }
    }

    /// `folder` is that of the manifest which names the source.
    pub fn get(&mut self, name: &str, source: Source, folder: &Path) -> Result<Checkout, String> {
        let known = self.used.commit(name, &source).or(self.locked.commit(name, &source)).cloned();
        let commit = match known.or_else(|| source.reference.commit()) {
            Some(commit) if git::cached(&commit).is_some() => commit,
            _ if !self.may_fetch => return Err(format!("{source} is not fetched yet; run `turnwright check`")),
            known => fetch(&source, known, folder)?,
        };
        let folder = git::cached(&commit).ok_or(format!("{source} cannot be read from the cache"))?;
        self.used.pins.insert(Pin { name: name.into(), source: source.clone(), commit });
        Ok(Checkout { folder, source })
    }
}

fn fetch(source: &Source, known: Option<Commit>, folder: &Path) -> Result<Commit, String> {
    let url = if source.is_folder() { folder.join(&source.url).display().to_string() } else { source.url.clone() };
    let reference = known.as_ref().map_or(source.reference.clone(), |commit| Reference::Rev(commit.as_str().into()));
    git::fetch(&url, &reference).map_err(|cause| match known {
        Some(commit) if !matches!(source.reference, Reference::Rev(_)) => format!(
            "cannot fetch {source} as it is locked, at {}: {cause}; if that commit is gone, run `turnwright update`",
            commit.short()
        ),
        _ => format!("cannot fetch {source}: {cause}"),
    })
}

impl Checkout {
    /// Follows a path from a folder of the checkout. There are no links in it, so the path's text tells where it leads.
    pub fn follow(&self, from: &Path, written: &str) -> Result<PathBuf, String> {
        let mut path = from.to_owned();
        for part in Path::new(written).components() {
            match part {
                Component::CurDir => {}
                Component::Normal(name) => path.push(name),
                Component::ParentDir if path != self.folder => _ = path.pop(),
                _ => return Err(format!("`{written}` leads out of {}", self.source)),
            }
        }
        if path.exists() { Ok(path) } else { Err(format!("there are no rules at `{written}` in {}", self.source)) }
    }

    /// Refuses a repository on this machine, unless this one is too and names it in full.
    pub fn may_name(&self, other: &Source) -> Result<(), String> {
        let is_relative = other.is_folder() && Path::new(&other.url).is_relative();
        if is_relative || other.is_local() && !self.source.is_local() {
            return Err(format!("`{}` leads out of {}, to a folder on this machine", other.url, self.source));
        }
        Ok(())
    }
}
