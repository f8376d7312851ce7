//! Reads a pack's files, and follows its manifest to those of every dependency.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkouts::{Checkout, Checkouts};
use super::manifest::{Dependency, Manifest};
use super::{Error, Home, Loaded, MANIFEST, resolve};
use crate::{Package, SourceFile, Sources};

/// What the name of each file of a dependency starts with, in a compiled pack.
const DEPENDENCY_PREFIX: &str = "<dependencies>/";

pub(super) type Read<'a> = &'a dyn Fn(&Path) -> Result<String, Error>;

/// A pack that has been found.
#[derive(Clone)]
struct Found {
    name: String,
    home: Home,
    /// The checkout that it lies in, if it is from git.
    checkout: Option<Checkout>,
}

struct Loader<'a> {
    base: &'a Path,
    read: Read<'a>,
    checkouts: &'a mut Checkouts,
    paths: BTreeMap<Arc<str>, PathBuf>,
    names: BTreeMap<Arc<str>, Arc<str>>,
    dependencies: Vec<(Found, Package)>,
}

pub(super) fn load(home: &Home, base: &Path, read: Read, checkouts: &mut Checkouts) -> Result<Loaded, Error> {
    let manifest = home.manifest()?;
    let name = match (home, &manifest.name) {
        (Home::Folder(_), Some(name)) => name.into(),
        (Home::Folder(path), None) => path.file_name().unwrap_or_default().to_string_lossy(),
        (Home::File { path, .. }, _) => path.file_stem().unwrap_or_default().to_string_lossy(),
    };
    let found = Found { name: name.into(), home: home.clone(), checkout: None };
    let mut loader =
        Loader { base, read, checkouts, paths: BTreeMap::new(), names: BTreeMap::new(), dependencies: Vec::new() };
    let root = loader.package(&found, home.files()?, "")?;
    loader.follow(&manifest, &mut vec![found])?;
    let Loader { paths, names, dependencies, .. } = loader;
    let (mut homes, dependencies): (Vec<_>, _) =
        dependencies.into_iter().map(|(it, package)| (it.home, package)).unzip();
    homes.insert(0, home.clone());
    Ok(Loaded { sources: Sources { root, dependencies, lints: manifest.lints()?, names }, paths, homes })
}

impl Loader<'_> {
    fn package(&mut self, pack: &Found, paths: Vec<PathBuf>, prefix: &str) -> Result<Package, Error> {
        let mut files = Vec::new();
        for path in paths {
            let shown = path.strip_prefix(self.base).unwrap_or(&path).to_string_lossy();
            let file = SourceFile { path: shown.into(), text: (self.read)(&path)?.into() };
            self.names.insert(file.path.clone(), format!("{prefix}{}", pack.home.name_of(&path)).into());
            self.paths.insert(file.path.clone(), path);
            files.push(file);
        }
        Ok(Package { name: pack.name.as_str().into(), files })
    }

    /// Adds a manifest's dependencies, and theirs. `chain` holds the packs that led to it, and then its own.
    fn follow(&mut self, manifest: &Manifest, chain: &mut Vec<Found>) -> Result<(), Error> {
        for (name, dependency) in &manifest.dependencies {
            let refuse = |why: String| manifest.error(dependency.span().start, format!("dependency `{name}`: {why}"));
            let within = chain.last().and_then(|pack| pack.checkout.as_ref());
            let found = self.find(name, dependency.get_ref(), &manifest.folder, within).map_err(refuse)?;
            let (home, written) = (&found.home, dependency.get_ref().written());
            if let Some(start) = chain.iter().position(|open| open.home == *home) {
                let circle: Vec<_> = chain[start..].iter().map(|pack| &*pack.name).collect();
                return Err(refuse(format!("packs depend on one another: {} -> {}", circle.join(" -> "), circle[0])));
            }
            match self.dependencies.iter().map(|(it, _)| it).find(|other| other.home == *home || other.name == *name) {
                Some(other) if other.home != *home => {
                    return Err(refuse(format!("that name is already given to {}", other.origin())));
                }
                Some(other) if other.name != *name => {
                    return Err(refuse(format!("`{written}` is already called `{}`", other.name)));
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
            let package = self.package(&found, files, &format!("{DEPENDENCY_PREFIX}{name}/"))?;
            self.dependencies.push((found.clone(), package));
            chain.push(found);
            self.follow(&own, chain)?;
            chain.pop();
        }
        Ok(())
    }

    /// Where a dependency lives. Its manifest is in `folder`, which lies `within` a checkout if it came from git.
    fn find(
        &mut self,
        name: &str,
        dependency: &Dependency,
        folder: &Path,
        within: Option<&Checkout>,
    ) -> Result<Found, String> {
        let written = dependency.path.as_deref().unwrap_or_default();
        let (path, checkout) = match (dependency.source()?, within) {
            (Some(source), _) => {
                within.map_or(Ok(()), |outer| outer.may_name(&source))?;
                let checkout = self.checkouts.get(name, source, folder)?;
                (checkout.follow(&checkout.folder, written)?, Some(checkout))
            }
            (None, Some(checkout)) => (checkout.follow(folder, written)?, Some(checkout.clone())),
            (None, None) => (resolve(&folder.join(written)).map_err(|error| error.to_string())?, None),
        };
        let home = if path.is_dir() { Home::Folder(path) } else { Home::File { path, manifest: None } };
        Ok(Found { name: name.into(), home, checkout })
    }
}

impl Found {
    fn origin(&self) -> String {
        self.checkout.as_ref().map_or_else(|| format!("`{}`", self.home.path().display()), |it| it.source.to_string())
    }
}
