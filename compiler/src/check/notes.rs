//! What the checker records for an editor: names, types, calls and completions. An ordinary check records nothing.
//!
//! A construct that finds its names through `refer`, `lookup`, `bind` and `name`, and offers
//! `suggest` when one is unknown, has hover, definition, rename and completion with no more work.

use rustc_hash::FxHashMap;
use turnwright_grammar::ast::{self, Argument, Name, Span};
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;

use super::lvalues::Lvalue;
use super::{Checker, Value};
use crate::symbols::{Layer, Origin, Signature, Symbol, Symbols};

/// A placeholder name, inserted where completion is asked for. The checker's suggestions for it are the completions.
pub const CURSOR: &str = "zz_cursor_zz";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Symbol(Symbol),
    /// Declared at this span of the same declaration.
    Local(Span),
    /// A parameter, a field or a stage of this symbol, or of one of its ancestors.
    Member(Symbol),
    Intrinsic(Intrinsic),
    /// An activation with an offer, or its item.
    Offer,
    /// A name that the language provides, such as `self`.
    Provided,
}

pub struct Call {
    pub callee: Span,
    pub signature: Signature,
    /// How many parameters the value before the dot fills.
    pub skipped: usize,
    /// Each argument that has no name, and its parameter's.
    pub positional: Vec<(Span, String)>,
}

#[derive(Default)]
pub struct Notes {
    pub mentions: Vec<(Span, Target)>,
    /// The type of each expression. An inline class shows as its nearest named ancestor.
    pub types: FxHashMap<Span, Type>,
    pub calls: Vec<Call>,
    /// What can stand at the [`CURSOR`].
    pub choices: Vec<String>,
    /// Whether the [`CURSOR`] stands where any value can.
    pub wants_value: bool,
    /// Whether the [`CURSOR`] is the name of an argument.
    pub names_argument: bool,
    /// The names in scope at the [`CURSOR`].
    pub scope: Vec<(String, Type)>,
    /// What each name meant when it was last read, for the effects that capture it.
    captured: FxHashMap<String, Target>,
}

pub fn annotate(symbols: &Symbols, declaration: &ast::Declaration, origin: Origin, layer: Layer) -> Notes {
    let mut checker = Checker { notes: Some(Notes::default()), ..Checker::new(symbols, declaration, layer) };
    checker.declaration(origin);
    let (unit, mut notes) = (checker.unit, checker.notes.unwrap_or_default());
    notes.mentions.extend(unit.references.iter().map(|&(span, symbol)| (span, Target::Symbol(symbol))));
    notes.mentions.extend(unit.offers.iter().map(|offer| (offer.span, Target::Offer)));
    notes.choices.extend(unit.findings.into_iter().flat_map(|finding| finding.choices));
    notes
}

impl Checker<'_> {
    /// Records what a name refers to, unless the checker made the name up.
    pub(super) fn note(&mut self, name: &Name, target: Target) {
        let written = self.source(name.span);
        if let Some(notes) = self.notes.as_mut().filter(|_| written == name.text && !written.is_empty()) {
            notes.mentions.push((name.span, target));
        }
    }

    pub(super) fn note_type(&mut self, span: Span, value: &Value) {
        if self.notes.is_some() && !self.is_dry_run && value.ty != Type::Unknown {
            let ty = self.shared_type(&value.ty);
            self.notes.iter_mut().for_each(|notes| _ = notes.types.insert(span, ty.clone()));
        }
    }

    pub(super) fn shared_type(&self, ty: &Type) -> Type {
        match ty {
            &Type::Instance(class) => {
                let shared = self.lineage(class).find(|&it| self.symbols.classes.get(it).is_some());
                shared.map_or(Type::Unknown, Type::Instance)
            }
            Type::List(element) => self.shared_type(element).list(),
            Type::Optional(inner) => Type::Optional(self.shared_type(inner).into()),
            _ => ty.clone(),
        }
    }

    /// Marks the latest local as declared by this name.
    pub(super) fn note_binding(&mut self, name: &Name) {
        let Some(local) = self.body.scope.last_mut().filter(|_| self.notes.is_some()) else { return };
        local.declared = Some(name.span);
        if let Lvalue::Value(value) | Lvalue::Mutable(value) = local.lvalue.clone() {
            self.note_type(name.span, &value);
        }
        self.note(name, Target::Local(name.span));
    }

    /// Notes what a bare name is, if it is in scope.
    pub(super) fn note_local(&mut self, name: &Name) {
        if self.notes.is_some() && name.text == CURSOR {
            let names: Vec<_> = self.body.scope.iter().map(|local| local.name.clone()).collect();
            let typed = |text: String| {
                let ty = self.dry_run(|it| it.read_name(&text, name.span).ty);
                (text, self.shared_type(&ty))
            };
            let scope = names.into_iter().map(typed).collect();
            let notes = self.notes.get_or_insert_default();
            (notes.scope, notes.wants_value) = (scope, true);
        }
        let Some(notes) = &self.notes else { return };
        let Some(local) = self.body.scope.iter().rfind(|local| local.name == name.text) else { return };
        let target = match (local.declared, &local.lvalue) {
            (Some(span), _) => Target::Local(span),
            (_, Lvalue::Captured { .. }) => notes.captured.get(&name.text).cloned().unwrap_or(Target::Provided),
            (_, lvalue) => self.owner(lvalue),
        };
        self.notes.get_or_insert_default().captured.insert(name.text.clone(), target.clone());
        self.note(name, target);
    }

    pub(super) fn note_member(&mut self, name: &Name, lvalue: &Lvalue) {
        if let Some(target @ Target::Member(_)) = self.notes.is_some().then(|| self.owner(lvalue)) {
            self.note(name, target);
        }
    }

    fn owner(&self, lvalue: &Lvalue) -> Target {
        match *lvalue {
            Lvalue::Field { record: Value { ty: Type::Record(id), .. }, .. } => Target::Member(Symbol::Record(id)),
            Lvalue::Field { record: Value { ty: Type::Event(id), .. }, .. } => Target::Member(Symbol::Event(id)),
            Lvalue::Variable { variable: Variable::Instance(id, _), .. } if self.symbols.classes.get(id).is_some() => {
                Target::Member(Symbol::Class(id))
            }
            _ => Target::Provided,
        }
    }

    pub(super) fn note_call(&mut self, signature: &Signature, skipped: usize, arguments: &[Argument]) {
        let Some(notes) = &self.notes else { return };
        let symbols = self.unit.references.iter().map(|&(span, symbol)| (span, Target::Member(symbol)));
        let intrinsics = notes.mentions.iter().filter(|(_, target)| matches!(target, Target::Intrinsic(_)));
        let mut callees = intrinsics.map(|&(span, _)| (span, Target::Provided)).chain(symbols);
        let Some((callee, target)) = callees.rfind(|(span, _)| self.source(*span) == signature.name) else { return };
        let named = arguments.iter().filter_map(|argument| argument.name.as_ref()?.names.first());
        for name in named {
            self.note(name, target.clone());
            self.propose_argument(name, &[]);
        }
        let pairs = arguments.iter().zip(signature.parameters.iter().skip(skipped));
        let positional = pairs.filter(|(it, _)| it.name.is_none()).map(|(it, to)| (it.value.span, to.name.clone()));
        let call = Call { callee, signature: signature.clone(), skipped, positional: positional.collect() };
        self.notes.get_or_insert_default().calls.push(call);
    }

    pub(super) fn propose_argument(&mut self, name: &Name, words: &[&str]) {
        self.propose(name, words);
        self.notes.iter_mut().for_each(|notes| notes.names_argument |= name.text == CURSOR);
    }

    /// Offers words that are not declarations, if the name is the [`CURSOR`].
    pub(super) fn propose(&mut self, name: &Name, words: &[&str]) {
        if let Some(notes) = self.notes.as_mut().filter(|_| name.text == CURSOR) {
            notes.choices.extend(words.iter().map(|&word| word.to_owned()));
        }
    }
}
