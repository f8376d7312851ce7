//! The open files, and the packs that they belong to, each with its own compiler.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use turnwright_compiler::editor::{Document, TestRun};
use turnwright_compiler::load::{self, Home};
use turnwright_compiler::{Compiler, Diagnostic, LIBRARY_PREFIX, Package, SourceFile, Sources};

use crate::files::{self, Name};

/// An open file, whose text is the editor's and not the disk's.
pub struct Buffer {
    /// Its URI, as the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: Arc<str>,
    key: Key,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Home(Home),
    /// A file with no place on disk.
    Loose(Name),
}

pub struct Pack {
    pub compiler: Compiler,
    sources: Sources,
    /// Why it could not be read. Its open files then stand alone, and their mistakes go unreported.
    pub error: Option<load::Error>,
    /// Whether it is one file, with no manifest, beside others that its author may think it can see.
    pub has_neighbours: bool,
    /// None until it is checked again after a change.
    diagnostics: Option<Vec<Diagnostic>>,
    /// The failures since it last changed, each with the file of its test.
    pub failures: Vec<(Name, TestRun)>,
}

#[derive(Default)]
pub struct Workspace {
    pub folders: BTreeSet<PathBuf>,
    pub buffers: BTreeMap<Name, Buffer>,
    packs: BTreeMap<Key, Pack>,
}

impl Pack {
    fn new() -> Pack {
        Pack {
            compiler: Compiler::new(),
            sources: Sources::default(),
            error: None,
            has_neighbours: false,
            diagnostics: None,
            failures: Vec::new(),
        }
    }

    fn set(&mut self, sources: Sources) {
        if sources != self.sources {
            self.compiler.update(&sources);
            (self.sources, self.diagnostics, self.failures) = (sources, None, Vec::new());
        }
    }

    pub fn check(&mut self) {
        if self.diagnostics.is_none() && self.error.is_none() {
            self.diagnostics = Some(self.compiler.check(&self.sources));
        }
    }

    /// Empty until it is checked.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.as_deref().filter(|_| self.error.is_none()).unwrap_or_default()
    }

    /// The files that are its own, and not those of a pack that it uses.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        self.sources.root.files.iter().filter_map(|file| self.compiler.document(&file.path))
    }
}

impl Workspace {
    pub fn open(&mut self, uri: Uri, version: i32, text: Arc<str>) {
        let name = files::name_of(&uri);
        self.buffers.insert(name.clone(), Buffer { uri, version, text, key: Key::Loose(name) });
        self.reload();
    }

    pub fn edit(&mut self, name: &Name, version: i32, text: Arc<str>) {
        let Some(buffer) = self.buffers.get_mut(name) else { return };
        (buffer.version, buffer.text) = (version, text.clone());
        for pack in self.packs.values_mut() {
            let mut sources = pack.sources.clone();
            let files = [&mut sources.root].into_iter().chain(&mut sources.dependencies).flat_map(|it| &mut it.files);
            files.filter(|file| file.path == *name).for_each(|file| file.text = text.clone());
            pack.set(sources);
        }
    }

    /// Reads the disk again, and keeps only the packs that have an open file.
    pub fn reload(&mut self) {
        let mut errors = BTreeMap::new();
        for (name, buffer) in &mut self.buffers {
            let home = Path::new(&**name).is_absolute().then(|| Home::of(Path::new(&**name))).transpose();
            buffer.key = home.as_ref().ok().cloned().flatten().map_or(Key::Loose(name.clone()), Key::Home);
            errors.insert(buffer.key.clone(), home.err());
        }
        self.packs.retain(|key, _| errors.contains_key(key));
        errors.into_iter().for_each(|(key, error)| self.load(key, error));
    }

    /// Adds the other packs that have a manifest in the editor's folders, until the next reload.
    pub fn discover(&mut self) {
        let found: Vec<_> = self.folders.iter().flat_map(|folder| load::find(folder).unwrap_or_default()).collect();
        let has_manifest = |home: &Home| matches!(home, Home::File { .. }) || home.path().join(load::MANIFEST).exists();
        for key in found.into_iter().filter(has_manifest).map(Key::Home) {
            if !self.packs.contains_key(&key) {
                self.load(key, None);
            }
        }
    }

    /// Finds a file that need not be open.
    pub fn include(&mut self, name: &Name) {
        if let Some(key) = self.key_of(name).filter(|key| !self.packs.contains_key(key)) {
            self.load(key, None);
        }
    }

    fn load(&mut self, key: Key, mut error: Option<load::Error>) {
        let read = |path: &Path| match self.buffers.get(&*path.to_string_lossy()) {
            Some(buffer) => Ok(buffer.text.to_string()),
            None => load::read(path),
        };
        let loaded = match &key {
            Key::Home(home) => home.load_with(Path::new(""), &read).map_err(|cause| error = Some(cause)).ok(),
            Key::Loose(_) => None,
        };
        let mut sources = loaded.map_or_else(|| bare_sources(&key), |loaded| loaded.sources);
        // A file that is yet to be saved is not in the folder's listing.
        for (name, buffer) in self.buffers.iter().filter(|(name, it)| it.key == key && !files::is_embedded(name)) {
            let files = &mut sources.root.files;
            if files.iter().all(|file| file.path != *name) {
                let position = files.partition_point(|file| Path::new(&*file.path) < Path::new(&**name));
                files.insert(position, SourceFile { path: name.clone(), text: buffer.text.clone() });
            }
        }
        let has_neighbours = matches!(&key, Key::Home(Home::File { path, manifest: None }) if has_neighbours(path));
        let pack = self.packs.entry(key).or_insert_with(Pack::new);
        pack.set(sources);
        (pack.error, pack.has_neighbours) = (error, has_neighbours);
    }

    fn key_of(&self, name: &Name) -> Option<Key> {
        match self.buffers.get(name) {
            Some(buffer) => Some(buffer.key.clone()),
            None if files::is_embedded(name) => Some(Key::Loose(name.clone())),
            None => Home::of(Path::new(&**name)).ok().map(Key::Home),
        }
    }

    pub fn pack_of(&self, name: &Name) -> Option<&Pack> {
        self.packs.get(&self.key_of(name)?)
    }

    pub fn pack_of_mut(&mut self, name: &Name) -> Option<&mut Pack> {
        let key = self.key_of(name)?;
        self.packs.get_mut(&key)
    }

    pub fn packs(&self) -> impl Iterator<Item = &Pack> {
        self.packs.values()
    }

    /// Checks the packs that have an open file.
    pub fn check(&mut self) {
        for buffer in self.buffers.values() {
            self.packs.get_mut(&buffer.key).into_iter().for_each(Pack::check);
        }
    }
}

fn has_neighbours(file: &Path) -> bool {
    let entries = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).any(|path| load::is_rules(&path) && path != file)
}

/// What a pack has besides its open files, when nothing comes from disk. A file of the standard
/// library is reached through a pack that uses it.
fn bare_sources(key: &Key) -> Sources {
    let standard = match key {
        Key::Loose(name) => name.strip_prefix(LIBRARY_PREFIX).and_then(|path| path.split('/').next()),
        Key::Home(_) => None,
    };
    let files = standard.map(|pack| SourceFile { path: "<viewer>".into(), text: format!("use {pack}").into() });
    Sources { root: Package { name: "".into(), files: files.into_iter().collect() }, ..Sources::default() }
}
