//! Texts that a pack's translations miss, and translations that no text needs.

use std::collections::{BTreeMap, BTreeSet};

use salsa::Database as Db;
use turnwright_grammar::ast::{self, DeclarationKind, MemberKind, Override, Span};

use crate::check::Finding;
use crate::database::{self, Project};
use crate::diagnostic::Code;
use crate::outline::name_of;
use crate::symbols::Origin;

/// The root pack must translate its own texts, and may translate any that its players see.
pub fn untranslated(db: &dyn Db, project: Project) -> Vec<(Origin, Finding)> {
    let (symbols, layers) = (database::symbols(db, project), database::layers(db, project));
    if !symbols.has_translations {
        return Vec::new();
    }
    let (mut needed, mut keys) = (Vec::new(), Vec::new());
    let mut known: BTreeSet<&str> = turnwright_runtime::PHRASES.iter().copied().collect();
    let mut translated: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (file, layer) in layers.each_file() {
        for declaration in database::in_use(db, project, file, layer) {
            let (origin, unit) = (declaration.origin(), database::unit(db, project, declaration, layer));
            let mut own = labels(&declaration.syntax(db).kind);
            own.extend(unit.phrases.iter().map(|(text, span)| (text.as_str(), *span)));
            known.extend(own.iter().map(|&(text, _)| text).chain(unit.own_classes.iter().map(|it| &*it.label)));
            let is_test = matches!(declaration.syntax(db).kind, DeclarationKind::Test { .. });
            needed.extend(own.into_iter().filter(|_| layers.is_root(layer) && !is_test).map(|it| (origin, it)));
            if let Some(translation) = &unit.translation {
                let own = translation.phrases.iter().map(|(key, _)| key);
                translated.entry(&translation.language).or_default().extend(own.clone().map(|key| key.text.as_str()));
                keys.extend(layers.is_root(layer).then_some((origin, translation)));
            }
        }
    }
    let languages: BTreeSet<_> = keys.iter().map(|(_, translation)| translation.language.as_str()).collect();
    let mut findings = Vec::new();
    for (origin, (text, span)) in needed {
        let covers = |tag: &str| translated.get(tag).is_some_and(|keys| keys.contains(text));
        let lacks = |tag: &&str| !covers(tag) && !tag.split_once('-').is_some_and(|(broader, _)| covers(broader));
        let lacking: Vec<_> = languages.iter().copied().filter(lacks).collect();
        if !lacking.is_empty() {
            let mut finding = Finding::new(
                Code::Untranslated,
                span,
                format!("\"{text}\" is not translated into {}", lacking.join(", ")),
            );
            finding.help(format!("add `\"{text}\" => \"...\"` to the translation"));
            findings.push((origin, finding));
        }
    }
    let parameters = symbols.actions.ids().flat_map(|action| symbols.action_fields(action));
    let parameters: BTreeSet<_> = parameters.map(|parameter| parameter.name.replace('_', " ")).collect();
    let mut searches = 0..crate::diagnostic::SEARCHES;
    for (origin, translation) in keys {
        let is_name = |key: &str| parameters.contains(key) || symbols.declarations(key).next().is_some();
        for (key, _) in translation.phrases.iter().filter(|(key, _)| !known.contains(&*key.text) && !is_name(&key.text))
        {
            let mut finding = Finding::new(Code::UnusedTranslation, key.span, "no text of the rules reads like this");
            finding.help = searches
                .next()
                .and_then(|_| crate::diagnostic::nearest(&key.text, known.iter().copied()))
                .map(|near| format!("did you mean \"{near}\"?"));
            findings.push((origin, finding));
        }
    }
    findings
}

/// The labels that a declaration writes, each with what it labels.
fn labels(kind: &DeclarationKind) -> Vec<(&str, Span)> {
    fn of_member(member: &ast::Member) -> Option<(&str, Span)> {
        match &member.kind {
            MemberKind::Action(it) => Some((it.label.as_deref()?, it.keyword)),
            MemberKind::Activation(it) => Some((it.label.as_deref()?, it.keyword)),
            _ => None,
        }
    }
    let (label, members) = match kind {
        DeclarationKind::Class(it) | DeclarationKind::Override(Override::Class(it)) => (&it.label, &it.members[..]),
        DeclarationKind::Side { label, .. }
        | DeclarationKind::Action(ast::Action { label, .. })
        | DeclarationKind::Activation { activation: ast::Activation { label, .. }, .. }
        | DeclarationKind::Override(Override::Activation(_, ast::Activation { label, .. })) => (label, &[][..]),
        _ => return Vec::new(),
    };
    let own = label.as_deref().map(|label| (label, name_of(kind).map(|name| name.span).unwrap_or_default()));
    own.into_iter().chain(members.iter().filter_map(of_member)).collect()
}
