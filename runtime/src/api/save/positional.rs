//! Finds the unnamed parts that a save knows only by position, as `ward#effect#1`.
//!
//! All saves of format 1 are so, and those that are played on a compiled pack of format 1. Under
//! changed rules a position proves nothing. It is followed only where a `renamed` line pins it, as the
//! standard packs do for all of theirs, or where what the save shows of the part leaves one candidate.
//! Some rules cannot be shown to be unchanged, such as those that use a standard pack. There a part that fits keeps its position.

use std::collections::BTreeMap;

use turnwright_pack::{Form, Period, Unnamed, UnnamedId, is_positional};

use super::restore_values::HOLDER;
use super::unnamed::{Catalogue, Successor};

/// What a save shows of a part, besides its position.
pub(crate) enum Evidence<'s> {
    Class {
        /// In order of name.
        fields: Vec<&'s str>,
        /// Whether it can be something other than a duration, and whether it can be one.
        may_be_effect: bool,
        may_be_duration: bool,
        /// It is known only if the old pack was at hand.
        label: Option<&'s str>,
    },
    Activation {
        period: Period,
    },
}

impl Evidence<'_> {
    fn form(&self) -> Form {
        if matches!(self, Evidence::Activation { .. }) { Form::Activation } else { Form::Effect }
    }
}

impl Catalogue<'_> {
    /// `is_taken` tells the parts that other names in the save have been found to be.
    pub fn by_position(&self, name: &str, evidence: &Evidence, is_taken: impl Fn(UnnamedId) -> bool) -> Successor {
        if let Some(pinned) = self.declared_successor(name, evidence.form()) {
            return pinned;
        }
        let (owner, position) = split(name);
        let siblings = match self.siblings(owner, position) {
            Ok(siblings) => siblings,
            Err(successor) => return successor,
        };
        let fits = |part: &&Unnamed| !is_taken(part.id) && self.fits(part, evidence);
        let candidates = Vec::from_iter(siblings.into_iter().filter(fits));
        let has_stayed = |part: &Unnamed| {
            // Activations that nothing holds are counted across all packs, so their numbers tell nothing.
            let now = self.rules.pack().positional_name(part.id);
            owner.is_empty() || now.is_some_and(|now| split(now).1 == position)
        };
        let has_label = matches!(evidence, Evidence::Class { label: Some(_), .. });
        let may_be_unchanged = !has_label && !owner.is_empty() && self.compiles_differently();
        let in_place = candidates.iter().find(|part| may_be_unchanged && has_stayed(part));
        if let Some(part) = in_place.filter(|_| candidates.len() > 1) {
            let note = format!("`{name}` is taken to be `{}`, which is at that position", part.identity.title);
            return Successor::Found { id: part.id, note: Some(note), respelled: BTreeMap::new() };
        }
        match (&candidates[..], evidence) {
            ([only], _) if has_label || has_stayed(only) => {
                self.naming.note_rename(name, &only.identity.title);
                Successor::exactly(only.id)
            }
            ([], Evidence::Activation { .. }) => Successor::Dropped("the rules no longer have that limit".into()),
            ([], _) => self.refusal(name, "the rules have nothing like it", &[]),
            _ => self.refusal(name, "format 1 knows it only by its position, and it may now be", &candidates),
        }
    }

    /// Whether the same source may have had another fingerprint in format 1. The standard packs have changed since, and
    /// so have the paths of dependencies, the code of an `expect`, and that of a duration that follows a variable.
    fn compiles_differently(&self) -> bool {
        let pack = self.rules.pack();
        pack.files.iter().any(|path| path.starts_with("<stdlib>") || path.starts_with("<dependencies>"))
            || pack.scripts.iter().any(|script| script.is_test)
            || pack.classes.iter().flat_map(|class| &class.fields).any(|field| field.name.starts_with(HOLDER))
    }

    /// The parts that a name with this owner and this sort of position could be.
    fn siblings(&self, owner: &str, position: &str) -> Result<Vec<&Unnamed>, Successor> {
        let pack = self.rules.pack();
        let is_alike = |part: &&Unnamed, owner: &str| {
            let now = pack.positional_name(part.id).filter(|name| is_positional(name)).map(|name| split(name));
            now.is_some_and(|(its_owner, its_position)| {
                its_owner == owner && is_held(its_position) == is_held(position)
            })
        };
        if owner.is_empty() {
            return Ok(pack.unnamed.iter().filter(|part| is_alike(part, "")).collect());
        }
        let Some(first) = self.parts_now_in(owner, &BTreeMap::new())?.first() else { return Ok(Vec::new()) };
        Ok(pack.unnamed.iter().filter(|part| is_alike(part, &first.identity.owner)).collect())
    }

    fn fits(&self, part: &Unnamed, evidence: &Evidence) -> bool {
        let pack = self.rules.pack();
        match (part.id, evidence) {
            (UnnamedId::Class(id), Evidence::Class { fields, may_be_effect, may_be_duration, label }) => {
                let has_form = if part.identity.form == Form::Duration { may_be_duration } else { may_be_effect };
                let is_saved = |name: &str| fields.binary_search(&name).is_ok();
                let declared = || {
                    self.rules
                        .program()
                        .class_fields(id)
                        .filter(|field| !field.name.starts_with(HOLDER) || is_saved(&field.name))
                };
                *has_form
                    && label.is_none_or(|label| *pack.classes[id].label == *label)
                    && declared().count() == fields.len()
                    && declared().all(|field| is_saved(&field.name))
            }
            (UnnamedId::Activation(id), Evidence::Activation { period }) => {
                pack.activations[id].triggers.iter().flat_map(|it| &it.limits).any(|limit| limit.period == *period)
            }
            _ => false,
        }
    }
}

/// The owner and the position in `ward#effect#1`, `ring.#2` or `ring.dash#override`.
fn split(name: &str) -> (&str, &str) {
    let end = name.find('#').unwrap_or(name.len());
    let is_activation_of_holder = !name[end..].starts_with("#effect#");
    name.split_at(name[..end].find('.').filter(|_| is_activation_of_holder).unwrap_or(end))
}

/// Whether a position lies inside an unnamed effect, as `#effect#1.#2` does.
fn is_held(position: &str) -> bool {
    position.starts_with("#effect#") && position.contains('.')
}
