//! Declarations that nothing uses. One with a doc comment is taken to be for hosts or other packs.

use rustc_hash::FxHashSet;
use turnwright_grammar::ast::DeclarationKind::*;

use super::Linker;
use crate::diagnostic::Code;
use crate::symbols::Symbol;

impl Linker<'_> {
    pub(super) fn warn_of_unused(&mut self) {
        let mut used = FxHashSet::default();
        for declaration in self.declarations.iter().filter(|declaration| declaration.is_root) {
            let own = self.symbols.declared.get(&declaration.origin);
            for &(_, symbol) in declaration.unit.references.iter().filter(|(_, symbol)| Some(symbol) != own) {
                used.insert(symbol);
                used.extend(self.symbols.as_variant(symbol).map(|(family, _)| Symbol::Enum(family)));
            }
        }
        for declaration in self.declarations.iter().filter(|it| it.is_root && it.syntax.docs.is_empty()) {
            let names = match &declaration.syntax.kind {
                Category(names) | Bonus(names) => names.clone(),
                Function(_) | Const(_) | TokenVar(_) | SceneVar(_) | Enum { .. } | Record { .. } => {
                    vec![declaration.name()]
                }
                _ => continue,
            };
            for name in names.iter().filter(|name| !name.text.starts_with('_')) {
                let mut own =
                    self.symbols.meanings(&name.text, u32::MAX).filter(|it| it.origin == Some(declaration.origin));
                if !own.any(|it| used.contains(&it.symbol)) {
                    self.report(Code::Unused, declaration.place(name.span), format!("`{}` is never used", name.text))
                        .help =
                        Some("remove it, or if it is for hosts or other packs, describe it in a `///` comment".into());
                }
            }
        }
    }
}
