//! Lists the parts that have no name in the pack, and gives each a title that no other has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use turnwright_grammar::ast::DeclarationKind;
use turnwright_runtime::pack::*;

use super::relocate::Relocation;
use super::{Linked, Linker};
use crate::check::{Described, Description};

/// The most characters of a body that a title quotes.
const LONGEST_QUOTE: usize = 60;

impl Linker<'_> {
    /// Lists the unnamed parts of the declaration that was just added to the pack.
    pub(super) fn list_unnamed(&mut self, declaration: &Linked, relocation: &Relocation) {
        let unit = &declaration.unit;
        let first_class = self.pack.classes.len() - unit.own_classes.len();
        let first_activation = self.pack.activations.len() - unit.activations.len();
        let declared: Arc<str> = match (self.stored_name(declaration), &declaration.syntax.kind) {
            (name, _) if !name.is_empty() => name.into(),
            (_, DeclarationKind::Activation { scene: false, .. }) => "activation".into(),
            (_, DeclarationKind::Activation { scene: true, .. }) => "scene activation".into(),
            _ => "test".into(),
        };
        for Description { part, span, form, heading, context, body } in &unit.descriptions {
            let id = match *part {
                Described::Class(index) => UnnamedId::Class(ClassId::new(first_class + index)),
                Described::Activation(index) => UnnamedId::Activation(ActivationId::new(first_activation + index)),
            };
            let Some(name) = self.pack.positional_name(id) else { continue };
            let identity = Identity {
                title: if is_positional(name) { Arc::default() } else { name.clone() },
                owner: declared.clone(),
                form: *form,
                heading: heading.as_str().into(),
                context: context.as_str().into(),
                body: body.as_str().into(),
            };
            self.pack.unnamed.push(Unnamed { id, place: relocation.place(crate::check::place(*span)), identity });
        }
    }

    /// Gives each unnamed part its title. Every override must have been applied.
    pub(super) fn title_unnamed(&mut self) {
        let pack = &mut self.pack;
        let is_class = |part: &Unnamed| matches!(part.id, UnnamedId::Class(_));
        let (mut classes, mut activations): (Vec<_>, Vec<_>) = pack.unnamed.drain(..).partition(is_class);
        let mut taken = FxHashSet::default();
        give_titles(&mut classes, &mut taken);

        let titles: FxHashMap<_, _> = classes.iter().map(|part| (part.id, &part.identity.title)).collect();
        activations.retain_mut(|part| {
            let UnnamedId::Activation(id) = part.id else { return false };
            let Some(activation) = pack.activations.get(id) else { return false };
            if let Holder::Class(holder) = activation.holder
                && let Some(&title) = titles.get(&UnnamedId::Class(holder))
            {
                part.identity.owner = title.clone();
            }
            // An override of its holder leaves an activation with no triggers.
            !activation.triggers.is_empty()
        });
        give_titles(&mut activations, &mut taken);
        pack.unnamed = classes.into_iter().chain(activations).collect();
    }
}

/// Each part with no name takes the shortest title that tells it from the others. Only exact copies are numbered.
fn give_titles(parts: &mut [Unnamed], taken: &mut FxHashSet<String>) {
    let choices = Vec::from_iter(parts.iter().map(|part| possible_titles(&part.identity)));
    let mut counts = FxHashMap::<&str, usize>::default();
    choices.iter().flatten().for_each(|title| *counts.entry(title).or_default() += 1);
    let mut copies = FxHashMap::<&str, usize>::default();
    for (part, [short, placed, quoted]) in parts.iter_mut().zip(&choices) {
        if !part.identity.title.is_empty() {
            continue;
        }
        let best = [short, placed].into_iter().find(|title| counts[title.as_str()] == 1).unwrap_or(quoted);
        let mut title = best.clone();
        while !taken.insert(title.clone()) {
            let copy = copies.entry(best).or_insert(1);
            *copy += 1;
            title = format!("{best} ({copy})");
        }
        part.identity.title = title.into();
    }
}

/// Three titles for a part, shortest first. None needs an escape, so a `renamed` line can quote it as it is.
fn possible_titles(Identity { owner, heading, context, body, .. }: &Identity) -> [String; 3] {
    let short = format!("{owner}{}{heading}", Identity::SEPARATOR);
    let quote = String::from_iter(body.chars().take(LONGEST_QUOTE));
    let titles = [short.clone(), format!("{short} ({context})"), format!("{short}; {quote}")];
    titles.map(|title| Vec::from_iter(title.replace(['"', '\\', '{', '}'], "").split_whitespace()).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The titles of effects in `ward`, each given by its heading, its context and its body.
    fn titles(effects: &[[&str; 3]]) -> Vec<String> {
        let part = |texts: &[&str; 3]| {
            let [heading, context, body] = texts.map(Arc::from);
            let identity =
                Identity { title: "".into(), owner: "ward".into(), form: Form::Effect, heading, context, body };
            Unnamed { id: UnnamedId::Class(ClassId(0)), place: Place::default(), identity }
        };
        let mut parts = Vec::from_iter(effects.iter().map(part));
        give_titles(&mut parts, &mut FxHashSet::default());
        parts.iter().map(|part| part.identity.title.to_string()).collect()
    }

    #[test]
    fn a_title_is_the_shortest_that_tells_a_part_from_the_others() {
        let found =
            titles(&[["\"A\"", "on use", "x"], ["B", "on end", "x"], ["B", "on use", "x"], ["B", "on use", "y"]]);
        assert_eq!(found, ["ward: A", "ward: B (on end)", "ward: B; x", "ward: B; y"]);
    }

    #[test]
    fn exact_copies_are_numbered() {
        assert_eq!(titles(&[["A", "on use", "x"]; 3]), ["ward: A; x", "ward: A; x (2)", "ward: A; x (3)"]);
    }
}
