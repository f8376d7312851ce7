//! Names between packs: those that are ambiguous, private or taken over.

use turnwright_grammar::ast::{DeclarationKind, Span};
use turnwright_runtime::pack::PACK_SEPARATOR;

use super::Checker;
use crate::diagnostic::Code;
use crate::outline::{self, name_of};
use crate::symbols::{Origin, Symbol, bare};

impl Checker<'_> {
    /// Records a use of a symbol, and reports it if it is written bare and could as well be another pack's.
    pub(super) fn refer(&mut self, span: Span, symbol: Symbol) {
        let written = self.source(span);
        let prefix = (written.len() - bare(written).len()) as u32;
        self.unit.references.push((Span { start: span.start + prefix, ..span }, symbol));
        if let Some(name) = self.symbols.shared.get(&symbol).filter(|_| prefix == 0) {
            // Activations have no ids to tell them apart by.
            let name = if let Symbol::Activation { .. } = symbol { written } else { name };
            self.refuse_ambiguity(name, span, symbol);
        }
    }

    fn refuse_ambiguity(&mut self, name: &str, span: Span, symbol: Symbol) {
        let (symbols, layer) = (self.symbols, self.layer);
        let mut chosen = symbols.meanings(name, layer).filter(|it| it.symbol == symbol && it.layer != layer);
        let Some(pair) = chosen.find_map(|it| Some([symbols.rival(name, it, layer)?, it])) else { return };
        let [first, second] = pair.map(|it| &symbols.packs[it.layer as usize].name);
        let [one, other] = pair.map(|it| symbols.full_name(name, it.layer));
        let help = format!("write `{one}` or `{other}`");
        self.report(Code::Ambiguous, span, format!("both `{first}` and `{second}` declare `{name}`")).help(help).fix =
            Some(one);
    }

    /// Says of each unknown name that a pack keeps it private, if one does.
    pub(super) fn explain_private_names(&mut self) {
        for finding in self.unit.findings.iter_mut().filter(|finding| finding.code == Code::UnknownName) {
            let name = self.declaration.text.get(finding.span.range()).unwrap_or_default();
            if let Some(hidden) = self.symbols.declarations(name).find(|it| it.is_private && it.layer < self.layer) {
                let pack = &self.symbols.packs[hidden.layer as usize].name;
                finding.help(format!("`{}` is private to `{pack}`", bare(name))).fix = None;
            }
        }
    }

    /// Checks the names that a declaration brings in. Returns whether they can be declared.
    pub(super) fn check_own_names(&mut self, origin: Origin) -> bool {
        let (symbols, kind) = (self.symbols, &self.declaration.kind);
        let own = name_of(kind).filter(|_| symbols.declared.contains_key(&origin));
        if let (Some(name), Some(theirs)) = (&own, symbols.shadowed.get(&origin)) {
            let pack = &symbols.packs[theirs.layer as usize].name;
            self.report(
                Code::Shadows,
                name.span,
                format!("`{pack}` has its own `{}`, and its rules go on using that one", name.text),
            )
            .help("remove this to share theirs, or give it another name")
            .related = theirs.origin.map(|origin| (origin, "declared here".into()));
        }
        let listed = match kind {
            DeclarationKind::Enum { variants: names, .. }
            | DeclarationKind::Category(names)
            | DeclarationKind::Bonus(names) => names.clone(),
            DeclarationKind::Class(class) => outline::actions(class).filter_map(|it| it.name.clone()).collect(),
            _ => Vec::new(),
        };
        let full = own.iter().chain(&listed).find(|name| name.text.contains(PACK_SEPARATOR));
        if let Some(name) = full {
            self.report(Code::Misplaced, name.span, "a declaration's name is written without a pack")
                .help("to change what another pack declares, `override` it");
        }
        if let Some(clashes) = symbols.clashes.get(&origin) {
            for (name, earlier) in clashes {
                let written = listed.iter().rfind(|it| it.text == *name).cloned().or_else(|| name_of(kind));
                let span = written.map(|it| it.span).unwrap_or_default();
                let finding = self.report(Code::Duplicate, span, format!("`{name}` is already declared"));
                finding.related = earlier.filter(|&it| it != origin).map(|it| (it, "first declared here".into()));
                if earlier.is_none() {
                    finding.help("the engine has something of that name");
                }
            }
            return false;
        }
        full.is_none()
    }
}
