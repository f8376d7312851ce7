//! The salsa queries: text, tree, declarations, outlines, symbols, and each declaration's code.
//!
//! A declaration's spans count from its own start and its outline has none, so editing one body
//! checks that one declaration again, and moving text checks none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use salsa::Database as Db;
use salsa::plumbing::AsId;
use turnwright_grammar::{Parse, ast};

use crate::check::{self, Unit};
use crate::diagnostic::nearest;
use crate::outline::{Form, Outline, name_of};
use crate::symbols::{Layer, Origin, Symbols};

#[salsa::input(debug)]
pub struct File {
    pub path: Arc<str>,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackFiles {
    pub name: Arc<str>,
    pub files: Vec<File>,
}

#[salsa::input(debug)]
pub struct Project {
    #[returns(copy)]
    pub prelude: File,
    pub root: PackFiles,
    /// The packs that `use` can name. Of two with one name, the first is meant.
    pub available: Vec<PackFiles>,
}

#[salsa::tracked(debug)]
pub struct Declaration<'db> {
    #[returns(copy)]
    pub file: File,
    /// Keeps its identity when others come and go around it.
    pub key: String,
    #[tracked]
    pub syntax: ast::Declaration,
    #[tracked]
    #[returns(copy)]
    pub offset: u32,
}

impl Declaration<'_> {
    pub fn origin(self) -> Origin {
        Origin(self.as_id())
    }
}

#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    turnwright_grammar::parse(file.text(db))
}

#[salsa::tracked]
pub fn declarations<'db>(db: &'db dyn Db, file: File) -> Vec<Declaration<'db>> {
    let declare = |(offset, syntax): &(u32, ast::Declaration)| {
        let key = match &syntax.kind {
            ast::DeclarationKind::Test { label, .. } => label.clone(),
            kind => name_of(kind).map(|name| name.text).unwrap_or_default(),
        };
        Declaration::new(db, file, key, syntax.clone(), *offset)
    };
    parse(db, file).declarations.iter().map(declare).collect()
}

#[salsa::tracked]
pub fn outline<'db>(db: &'db dyn Db, declaration: Declaration<'db>) -> Outline {
    Outline::of(declaration.syntax(db))
}

/// The packs in use, each after those that it uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layers {
    /// The prelude is first, and the root is last.
    pub files: Vec<Vec<File>>,
    /// Each name that is no pack's, with the nearest that is.
    pub lost: BTreeMap<String, Option<String>>,
    /// The `use`s that lead back to the pack they are in.
    pub circular: Vec<Origin>,
}

#[salsa::tracked]
pub fn layers(db: &dyn Db, project: Project) -> Layers {
    let uses = |pack: &PackFiles| {
        let all = pack.files.iter().flat_map(|&file| declarations(db, file));
        all.copied().filter(|&it| outline(db, it).form == Form::Use).rev().collect::<Vec<_>>()
    };
    let (root, available) = (project.root(db), project.available(db));
    let mut layers = Layers { files: vec![vec![project.prelude(db)]], ..Layers::default() };
    let (mut seen, mut path) = (BTreeSet::new(), vec![(root, uses(root))]);
    while let Some((pack, pending)) = path.last_mut() {
        let Some(declaration) = pending.pop() else {
            layers.files.push(pack.files.clone());
            path.pop();
            continue;
        };
        let name = &outline(db, declaration).name;
        match available.iter().find(|pack| *pack.name == **name) {
            None => {
                let near = nearest(name, available.iter().map(|pack| &*pack.name));
                layers.lost.insert(name.clone(), near.map(str::to_owned));
            }
            Some(used) if path.iter().any(|(open, _)| open.files == used.files) => {
                layers.circular.push(declaration.origin())
            }
            Some(used) => path.extend(seen.insert(name).then(|| (used, uses(used)))),
        }
    }
    layers
}

/// Every declaration in use, in order.
pub fn program(db: &dyn Db, project: Project) -> impl Iterator<Item = (Declaration<'_>, Layer)> {
    let files = layers(db, project)
        .files
        .iter()
        .zip(0..)
        .flat_map(|(files, layer)| files.iter().map(move |&file| (file, layer)));
    files.flat_map(move |(file, layer)| declarations(db, file).iter().map(move |&declaration| (declaration, layer)))
}

#[salsa::tracked]
pub fn symbols(db: &dyn Db, project: Project) -> Symbols {
    let outlines =
        program(db, project).map(|(declaration, layer)| (declaration.origin(), layer, outline(db, declaration)));
    let mut symbols = Symbols::collect(outlines);
    symbols.lost_packs = layers(db, project).lost.clone();
    symbols
}

#[salsa::tracked]
pub fn unit<'db>(db: &'db dyn Db, project: Project, declaration: Declaration<'db>, layer: Layer) -> Unit {
    check::check(symbols(db, project), declaration.syntax(db), declaration.origin(), layer)
}
