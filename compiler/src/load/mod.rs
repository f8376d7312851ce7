//! Finds packs on disk and reads them. No other part of the compiler touches a file.
//!
//! [`find`] gives the packs at a path, [`Home::of`] the pack of a file, and [`Home::load`] reads one.

mod files;
mod manifest;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Package, SourceFile, Sources};
use files::Listing;
pub use files::{is_rules, read};
pub use manifest::MANIFEST;
use manifest::Manifest;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read `{path}`: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("there are no `.rules` files at `{0}`")]
    NoRules(PathBuf),
    #[error("{path}:{line}: {message}")]
    Invalid { path: PathBuf, line: usize, message: String },
}

/// Where a pack lives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Home {
    /// Every `.rules` file under a folder, but for those under a deeper manifest.
    Folder(PathBuf),
    /// One file, with the folder of the `standalone` manifest that it lies under, if any.
    File { path: PathBuf, manifest: Option<PathBuf> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loaded {
    pub sources: Sources,
    /// The path on disk of each file of `sources`, by the name that it has there.
    pub paths: BTreeMap<std::sync::Arc<str>, PathBuf>,
    /// Where the pack and each of its dependencies live.
    pub homes: Vec<Home>,
}

/// The packs that hold the `.rules` files at or under `path`, in a stable order. There is at least one.
pub fn find(path: &Path) -> Result<Vec<Home>, Error> {
    let mut place = resolve(path)?;
    if place.ends_with(MANIFEST) {
        place.pop();
    }
    let mut homes = Vec::new();
    if place.is_dir() {
        let mut folders = vec![place];
        while let Some(folder) = folders.pop() {
            let Listing { rules, nested } = files::list(&folder)?;
            match Manifest::above(&folder)? {
                Some(manifest) if manifest.standalone => {
                    homes.extend(
                        rules.into_iter().map(|path| Home::File { path, manifest: Some(manifest.folder.clone()) }),
                    );
                }
                _ if rules.is_empty() => {}
                Some(manifest) if manifest.folder != folder && holds(&manifest, &rules[0])? => {
                    homes.push(Home::Folder(manifest.folder));
                }
                _ => homes.push(Home::Folder(folder)),
            }
            folders.extend(nested.into_iter().rev());
        }
    } else if is_rules(&place) {
        homes.push(Home::of(&place)?);
    }
    if homes.is_empty() { Err(Error::NoRules(path.into())) } else { Ok(homes) }
}

/// The one absolute spelling of a path that exists. A link to a file stays in the folder that it is in.
pub fn resolve(path: &Path) -> Result<PathBuf, Error> {
    let resolve = || {
        let absolute = std::path::absolute(path)?;
        match (path.metadata()?.is_dir(), absolute.parent(), absolute.file_name()) {
            (false, Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
            _ => absolute.canonicalize(),
        }
    };
    resolve().map_err(|cause| Error::Unreadable { path: path.into(), cause })
}

/// False for a file that is hidden or ignored. One that is yet to be saved is taken to belong.
fn holds(manifest: &Manifest, file: &Path) -> Result<bool, Error> {
    Ok(!file.exists() || files::list(&manifest.folder)?.rules.iter().any(|member| member == file))
}

impl Home {
    /// The pack of the nearest manifest above an absolute path, or else the file on its own. The file need not exist.
    pub fn of(file: &Path) -> Result<Home, Error> {
        Ok(match Manifest::above(file.parent().unwrap_or(file))? {
            Some(manifest) if manifest.standalone => Home::File { path: file.into(), manifest: Some(manifest.folder) },
            Some(manifest) if holds(&manifest, file)? => Home::Folder(manifest.folder),
            _ => Home::File { path: file.into(), manifest: None },
        })
    }

    pub fn path(&self) -> &Path {
        let (Home::Folder(path) | Home::File { path, .. }) = self;
        path
    }

    /// The pack's own `.rules` files, in declaration order.
    pub fn files(&self) -> Result<Vec<PathBuf>, Error> {
        match self {
            Home::Folder(folder) => Ok(files::list(folder)?.rules),
            Home::File { path, .. } => Ok(vec![path.clone()]),
        }
    }

    /// Whether a pack that depends on this one gets one of its files. Those in its `tests` folder it does not.
    pub fn publishes(&self, file: &Path) -> bool {
        !file.starts_with(self.path().join("tests"))
    }

    /// Reads the pack and all that it depends on. Files under `base` are named from there, and others in full.
    pub fn load(&self, base: &Path) -> Result<Loaded, Error> {
        self.load_with(base, &read)
    }

    /// As [`load`](Home::load), with each `.rules` file's text from `read`, which may know of unsaved edits.
    pub fn load_with(&self, base: &Path, read: &dyn Fn(&Path) -> Result<String, Error>) -> Result<Loaded, Error> {
        let mut loader = Loader { base, read, paths: BTreeMap::new(), dependencies: Vec::new() };
        let manifest = self.manifest()?;
        let name = match (self, &manifest.name) {
            (Home::Folder(_), Some(name)) => name.into(),
            (Home::Folder(path), None) => path.file_name().unwrap_or_default().to_string_lossy(),
            (Home::File { path, .. }, _) => path.file_stem().unwrap_or_default().to_string_lossy(),
        };
        let root = loader.package(&name, self.files()?)?;
        loader.follow(&manifest, &mut vec![(name.into(), self.clone())])?;
        let (mut homes, dependencies): (Vec<_>, _) = loader.dependencies.into_iter().unzip();
        homes.insert(0, self.clone());
        Ok(Loaded { sources: Sources { root, dependencies, lints: manifest.lints()? }, paths: loader.paths, homes })
    }

    fn manifest(&self) -> Result<Manifest, Error> {
        match self {
            Home::Folder(folder) | Home::File { manifest: Some(folder), .. } => {
                Ok(Manifest::within(folder)?.unwrap_or_default())
            }
            Home::File { manifest: None, .. } => Ok(Manifest::default()),
        }
    }
}

struct Loader<'a> {
    base: &'a Path,
    read: &'a dyn Fn(&Path) -> Result<String, Error>,
    paths: BTreeMap<std::sync::Arc<str>, PathBuf>,
    dependencies: Vec<(Home, Package)>,
}

impl Loader<'_> {
    fn package(&mut self, name: &str, paths: Vec<PathBuf>) -> Result<Package, Error> {
        let mut files = Vec::new();
        for path in paths {
            let shown = path.strip_prefix(self.base).unwrap_or(&path).to_string_lossy();
            let file = SourceFile { path: shown.into(), text: (self.read)(&path)?.into() };
            self.paths.insert(file.path.clone(), path);
            files.push(file);
        }
        Ok(Package { name: name.into(), files })
    }

    /// Adds a manifest's dependencies, and theirs. `chain` holds the packs that led to it.
    fn follow(&mut self, manifest: &Manifest, chain: &mut Vec<(String, Home)>) -> Result<(), Error> {
        for (name, dependency) in &manifest.dependencies {
            let refuse = |why: String| manifest.error(dependency.span().start, format!("dependency `{name}`: {why}"));
            let written = &dependency.get_ref().path;
            let path = resolve(&manifest.folder.join(written)).map_err(|error| refuse(error.to_string()))?;
            let home = if path.is_dir() { Home::Folder(path) } else { Home::File { path, manifest: None } };
            if let Some(start) = chain.iter().position(|(_, open)| *open == home) {
                let circle: Vec<_> = chain[start..].iter().map(|(name, _)| &**name).collect();
                return Err(refuse(format!("packs depend on one another: {} -> {}", circle.join(" -> "), circle[0])));
            }
            match self.dependencies.iter().find(|(other, package)| *other == home || *package.name == **name) {
                Some((other, _)) if *other != home => {
                    return Err(refuse(format!("that name is already given to `{}`", other.path().display())));
                }
                Some((_, package)) if *package.name != **name => {
                    return Err(refuse(format!("`{written}` is already called `{}`", package.name)));
                }
                Some(_) => continue,
                None => {}
            }
            let own = home.manifest()?;
            let files: Vec<_> = home.files()?.into_iter().filter(|file| home.publishes(file)).collect();
            if own.standalone {
                return Err(refuse(format!("each file in `{written}` is a pack, so name one of them")));
            } else if files.is_empty() {
                return Err(refuse(Error::NoRules(written.into()).to_string()));
            } else if let Some(shared) = files.iter().find(|file| self.paths.values().any(|known| known == *file)) {
                let shared = shared.display();
                return Err(refuse(format!("`{shared}` is in two packs; give each a folder with a `{MANIFEST}`")));
            }
            let package = self.package(name, files)?;
            self.dependencies.push((home.clone(), package));
            chain.push((name.clone(), home));
            self.follow(&own, chain)?;
            chain.pop();
        }
        Ok(())
    }
}
