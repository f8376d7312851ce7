//! Declarations that nothing uses. One with a doc comment is taken to be for hosts or other packs.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Database as Db;
use turnwright_grammar::ast::{self, DeclarationKind::*};

use super::report::report;
use super::situational::{Situations, never_counting};
use crate::check::{Finding, Unit};
use crate::database::{self, File, Project};
use crate::diagnostic::Code;
use crate::outline::name_of;
use crate::symbols::{Layer, Origin, Symbol, Symbols};

/// What one file uses, and what in it ought to be used.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Usage {
    used: FxHashSet<Symbol>,
    private: Vec<(Origin, ast::Name, Vec<Symbol>)>,
    pub situations: Situations,
}

impl Usage {
    pub fn add(&mut self, symbols: &Symbols, origin: Origin, syntax: &ast::Declaration, unit: &Unit) {
        let own = symbols.declared.get(&origin);
        for &(_, symbol) in unit.references.iter().filter(|(_, symbol)| Some(symbol) != own) {
            self.used.insert(symbol);
            self.used.extend(symbols.as_variant(symbol).map(|(family, _)| Symbol::Enum(family)));
        }
        let names = match &syntax.kind {
            _ if !syntax.docs.is_empty() => return,
            Category(names) | Bonus(names) => names.clone(),
            Function(_) | Const(_) | TokenVar(_) | SceneVar(_) | Enum { .. } | Record { .. } => {
                Vec::from_iter(name_of(&syntax.kind))
            }
            _ => return,
        };
        for name in names.into_iter().filter(|name| !name.text.starts_with('_')) {
            let own = symbols.declarations(&name.text).filter(|it| it.origin == Some(origin));
            let own = own.map(|it| it.symbol).collect();
            self.private.push((origin, name, own));
        }
    }
}

#[salsa::tracked]
fn usage(db: &dyn Db, project: Project, file: File, layer: Layer) -> Arc<Usage> {
    report(db, project, file, layer).usage.clone()
}

#[salsa::tracked]
pub fn unused(db: &dyn Db, project: Project) -> Vec<(Origin, Finding)> {
    let files = database::layers(db, project).each_file();
    let usages: Vec<_> = files.map(|(file, layer)| usage(db, project, file, layer)).collect();
    let used: FxHashSet<_> = usages.iter().flat_map(|usage| &usage.used).collect();
    let warn = |(origin, name, _): &(Origin, ast::Name, _)| {
        let mut finding = Finding::new(Code::Unused, name.span, format!("`{}` is never used", name.text));
        finding.help("remove it, or if it is for hosts or other packs, describe it in a `///` comment");
        (*origin, finding)
    };
    let private = usages.iter().flat_map(|usage| &usage.private);
    let unused = private.filter(|(.., own)| !own.iter().any(|symbol| used.contains(symbol))).map(warn);
    unused.chain(never_counting(&Vec::from_iter(usages.iter().map(|usage| &usage.situations)))).collect()
}
