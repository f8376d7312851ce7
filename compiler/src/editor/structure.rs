//! What each declaration declares, for outlines and for searching by name.

use std::ops::Range;

use serde::Serialize;
use turnwright_grammar::ast::{self, DeclarationKind, MemberKind, Name, Span};

use super::{Document, Site};
use crate::outline::name_of;

/// What a word is, as far as an icon or a colour can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Local,
    Parameter,
    Field,
    Stat,
    Variant,
    Variable,
    Constant,
    /// An item, a buff, a condition, a duration or a template.
    Class,
    Event,
    Function,
    Type,
    /// An activation, or anything else that runs without being called.
    Rule,
    Test,
    Pack,
    Keyword,
    Number,
    Text,
    Comment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    /// The keyword that declares it.
    pub detail: String,
    pub bytes: Range<usize>,
    pub name_bytes: Range<usize>,
    pub children: Vec<Entry>,
}

/// A name declared inside a declaration.
pub(super) struct Part<'db> {
    pub name: &'db Name,
    pub kind: Kind,
    pub span: Span,
    pub docs: &'db str,
}

impl Document<'_> {
    pub fn outline(self) -> Vec<Entry> {
        self.sites().filter_map(Site::entry).collect()
    }
}

impl<'db> Site<'db> {
    pub(super) fn kind(self) -> Kind {
        use DeclarationKind::*;
        match &self.syntax.kind {
            Use(_) => Kind::Pack,
            Side { .. } | Category(_) | Bonus(_) => Kind::Variant,
            Enum { .. } | Record { .. } | Class(ast::Class { sort: ast::Sort::Kind, .. }) => Kind::Type,
            Const(_) => Kind::Constant,
            TokenVar(_) | SceneVar(_) => Kind::Variable,
            Stat(_) | Pool(_) => Kind::Stat,
            Function(_) => Kind::Function,
            Event(_) => Kind::Event,
            Class(_) => Kind::Class,
            Movement(_) => Kind::Variant,
            Test { .. } | Scene { .. } => Kind::Test,
            _ => Kind::Rule,
        }
    }

    pub(super) fn name(self) -> Option<Name> {
        name_of(&self.syntax.kind).filter(|name| !name.text.is_empty())
    }

    pub(super) fn parts(self) -> Vec<Part<'db>> {
        let part = |kind| move |name: &'db Name| Part { name, kind, span: name.span, docs: "" };
        let parameters = |all: &'db [ast::Parameter], kind| all.iter().map(|it| &it.name).map(part(kind));
        let member = |member: &'db ast::Member| {
            let (name, kind) = match &member.kind {
                MemberKind::Var(binding) => (&binding.name, Kind::Field),
                MemberKind::Activation(activation) => (activation.name.as_ref()?, Kind::Rule),
                MemberKind::Action(action) => (action.name.as_ref()?, Kind::Rule),
                _ => return None,
            };
            Some(Part { name, kind, span: member.span, docs: &member.docs })
        };
        let mut parts: Vec<_> = match &self.syntax.kind {
            DeclarationKind::Enum { variants, .. } => variants.iter().map(part(Kind::Variant)).collect(),
            DeclarationKind::Category(names) | DeclarationKind::Bonus(names) => {
                names.iter().skip(1).map(part(Kind::Variant)).collect()
            }
            DeclarationKind::Record { fields, .. } => parameters(fields, Kind::Field).collect(),
            DeclarationKind::Function(function) => parameters(&function.parameters, Kind::Parameter).collect(),
            DeclarationKind::Action(action) => parameters(&action.parameters, Kind::Parameter).collect(),
            DeclarationKind::Event(event) => {
                parameters(&event.fields, Kind::Field).chain(event.stages.iter().map(part(Kind::Variant))).collect()
            }
            DeclarationKind::Class(class) => {
                parameters(&class.parameters, Kind::Field).chain(class.members.iter().filter_map(member)).collect()
            }
            _ => Vec::new(),
        };
        if let DeclarationKind::Class(class) = &self.syntax.kind {
            for member in &class.members {
                if let MemberKind::Action(action) = &member.kind {
                    parts.extend(parameters(&action.parameters, Kind::Parameter));
                }
            }
        }
        parts.retain(|part| !part.name.text.is_empty());
        parts
    }

    fn entry(self) -> Option<Entry> {
        let entry = |name: &Name, kind, span| Entry {
            name: name.text.clone(),
            kind,
            detail: self.source(span).split_whitespace().next().filter(|_| span != name.span).unwrap_or("").into(),
            bytes: self.in_file(span),
            name_bytes: self.in_file(name.span),
            children: Vec::new(),
        };
        let name = match &self.syntax.kind {
            DeclarationKind::Test { label, label_span, .. } => Name { text: label.clone(), span: *label_span },
            DeclarationKind::Activation { activation: ast::Activation { name: None, label, keyword, .. }, .. } => {
                Name { text: label.as_deref().unwrap_or("activation").into(), span: *keyword }
            }
            _ => self.name()?,
        };
        let parts = self.parts().into_iter().filter(|part| part.kind != Kind::Parameter);
        let children = parts.map(|part| entry(part.name, part.kind, part.span)).collect();
        (!name.text.trim().is_empty()).then(|| Entry { children, ..entry(&name, self.kind(), self.whole()) })
    }
}
