//! Leads from each name in a declaration to where that name is declared.

use turnwright_grammar::ast::{DeclarationKind, Span};
use turnwright_runtime::pack::Lineage;
use turnwright_runtime::pack::intrinsics::Intrinsic;

use super::{Document, Kind, Site, documents, is_word_character, touches};
use crate::check::notes::{Notes, Target};
use crate::database::Declaration;
use crate::symbols::{Declared, Origin, Symbol, bare};

#[derive(Clone, Copy)]
pub(super) struct Definition<'db> {
    pub site: Site<'db>,
    pub span: Span,
    pub kind: Kind,
}

impl PartialEq for Definition<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.site.declaration, self.span) == (other.site.declaration, other.span)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mention<'db> {
    pub span: Span,
    pub kind: Kind,
    /// None for what the engine provides.
    pub definition: Option<Definition<'db>>,
    pub intrinsic: Option<Intrinsic>,
}

impl<'db> Document<'db> {
    pub(super) fn mention_at(self, offset: usize) -> Option<(Site<'db>, Mention<'db>)> {
        let (site, offset) = self.site_at(offset)?;
        Some((site, site.mentions(&site.notes()).into_iter().rfind(|mention| touches(mention.span, offset))?))
    }

    pub(super) fn site_of(self, origin: Origin) -> Option<Site<'db>> {
        let declaration = Declaration::of(origin);
        let file = declaration.file(self.db);
        Some(documents(self.db, self.project).find(|document| document.file == file)?.site(declaration))
    }

    /// Where a symbol that goes by this name is declared.
    pub(super) fn definition_of(self, name: &str, symbol: Symbol) -> Option<Definition<'db>> {
        let (symbols, name) = (self.symbols(), bare(name));
        let is_it = |it: &&Declared| {
            it.symbol == symbol || symbols.as_variant(symbol).is_some_and(|v| symbols.as_variant(it.symbol) == Some(v))
        };
        let site = self.site_of(symbols.declarations(name).find(is_it)?.origin?)?;
        let is_own = |it: &Definition| symbols.columns_of(symbol).is_some() || site.source(it.span) == name;
        let (own, part) = (site.definition().filter(is_own), site.part(name, site.whole()));
        if let Symbol::Variant(..) = symbol { part.or(own) } else { own.or(part) }
    }

    /// A parameter, a field or a stage, which a class may have from its ancestors.
    fn part_of(self, owner: Symbol, name: &str) -> Option<Definition<'db>> {
        let symbols = self.symbols();
        let declared = |owner| {
            let owner_name = match owner {
                Symbol::Record(id) => &symbols.records[id].name,
                Symbol::Event(id) => &symbols.events[id].signature.name,
                Symbol::Class(id) => &symbols.classes.get(id)?.signature.name,
                Symbol::Function(index) => &symbols.functions[index].signature.name,
                _ => return None,
            };
            let Definition { site, span, .. } = self.definition_of(owner_name, owner)?;
            let member = site.parts().into_iter().find(|part| part.name.span == span);
            site.part(name, member.map_or(site.whole(), |member| member.span))
        };
        match owner {
            Symbol::Class(class) => symbols.lineage(class).map(Symbol::Class).find_map(declared),
            _ => declared(owner),
        }
    }

    fn offer(self, name: &str) -> Option<Definition<'db>> {
        let named = |site: Site<'db>| {
            let own = site.definition().filter(|it| site.source(it.span) == name);
            own.or_else(|| site.part(name, site.whole())).filter(|it| matches!(it.kind, Kind::Rule | Kind::Class))
        };
        self.sites_with(name).filter_map(named).max_by_key(|it| (it.kind, it.site.document.layer))
    }
}

impl<'db> Site<'db> {
    fn definition(self) -> Option<Definition<'db>> {
        self.name().map(|name| Definition { site: self, span: name.span, kind: self.kind() })
    }

    fn part(self, name: &str, within: Span) -> Option<Definition<'db>> {
        let part = self.parts().into_iter().find(|it| it.name.text == name && touches(within, it.name.span.start))?;
        Some(Definition { site: self, span: part.name.span, kind: part.kind })
    }

    /// In order, and never overlapping.
    pub(super) fn mentions(self, notes: &Notes) -> Vec<Mention<'db>> {
        let (document, parts) = (self.document, self.parts());
        let mention = |span, definition: Option<Definition<'db>>, otherwise| Mention {
            span,
            kind: definition.map_or(otherwise, |it| it.kind),
            definition,
            intrinsic: None,
        };
        let local = |span| {
            let kind = parts.iter().find(|part| part.name.span == span).map_or(Kind::Local, |part| part.kind);
            Definition { site: self, span, kind }
        };
        let mut mentions = Vec::new();
        for (span, target) in notes.mentions.iter().cloned() {
            let name = self.source(span);
            let found = match target {
                Target::Local(declared) => mention(span, Some(local(declared)), Kind::Local),
                Target::Member(owner) => mention(span, document.part_of(owner, name), Kind::Field),
                Target::Intrinsic(it) => Mention { intrinsic: Some(it), ..mention(span, None, Kind::Function) },
                Target::Offer => mention(span, document.offer(name), Kind::Rule),
                Target::Provided => mention(span, None, Kind::Local),
                Target::Symbol(symbol @ (Symbol::Column(_) | Symbol::Family(_))) => {
                    let [stat, member] = self.dotted(span, symbol);
                    mentions.extend(member.map(|(span, definition)| mention(span, definition, Kind::Variant)));
                    let (span, definition) = stat.unwrap_or((span, None));
                    mention(span, definition, Kind::Stat)
                }
                Target::Symbol(symbol) => {
                    let otherwise = if let Symbol::Enum(_) = symbol { Kind::Type } else { Kind::Variant };
                    mention(span, document.definition_of(name, symbol), otherwise)
                }
            };
            mentions.push(found);
        }
        let declared = self.definition().into_iter().chain(parts.iter().map(|part| local(part.name.span)));
        mentions.extend(declared.map(|definition| mention(definition.span, Some(definition), definition.kind)));
        mentions.retain(|mention| !self.source(mention.span).is_empty());
        mentions.sort_by_key(|mention| (mention.span.start, mention.definition.is_none()));
        mentions.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        mentions
    }

    /// `mod.dex` mentions both the stat `mod` and the variant `dex`; `hp.max` mentions `hp`.
    fn dotted(self, span: Span, symbol: Symbol) -> [Option<(Span, Option<Definition<'db>>)>; 2] {
        let (document, source) = (self.document, self.source(span));
        let words: Vec<_> = source.split(|c| !is_word_character(c)).filter(|word| !word.is_empty()).collect();
        let span_of = |word: &str| {
            let start = span.start + (word.as_ptr().addr() - source.as_ptr().addr()) as u32;
            Span { start, end: start + word.len() as u32 }
        };
        let Some(stat) = document.definition_of(&words.join("."), symbol) else { return [None, None] };
        let own = stat.site.source(stat.span).split('.').count().min(words.len());
        let family = match &stat.site.syntax.kind {
            DeclarationKind::Stat(stat) => stat.family.as_ref(),
            DeclarationKind::Pool(pool) => pool.family.as_ref(),
            _ => None,
        };
        let member = family.zip(words[own..].last()).and_then(|(family, word)| {
            let (_, Some(Symbol::Enum(id))) = document.symbols().named_type(&family.index.text, document.layer)? else {
                return None;
            };
            let variant = Symbol::Variant(id, document.symbols().variant(id, word, document.layer)?);
            Some((span_of(word), document.definition_of(word, variant)))
        });
        [Some((span_of(words[0]).to(span_of(words[own - 1])), Some(stat))), member]
    }
}
