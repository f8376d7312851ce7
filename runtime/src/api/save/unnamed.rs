//! Finds, under the rules that load a save, each unnamed part that the save refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use turnwright_pack::{Form, Identity, Unnamed, UnnamedId};

use super::naming::Naming;
use super::pairing::{Pairing, Traits, pair};
use super::renames::{Fate, Renames, words};
use super::restore_values::CAPTURED;
use crate::engine::Rules;

/// What became of one unnamed part.
#[derive(Clone)]
pub(crate) enum Successor {
    Found {
        id: UnnamedId,
        /// What to report, if more than its numbers has changed.
        note: Option<String>,
        /// The words of its body that have each been replaced by one other, as a renamed variable is.
        respelled: BTreeMap<String, String>,
    },
    /// With the reason, for the report.
    Dropped(String),
    /// With the reason, the place and the fix.
    Refused(String),
}

impl Successor {
    pub fn exactly(id: UnnamedId) -> Successor {
        Successor::Found { id, note: None, respelled: BTreeMap::new() }
    }

    pub fn id(&self) -> Option<UnnamedId> {
        if let Successor::Found { id, .. } = self { Some(*id) } else { None }
    }
}

/// The unnamed parts of the rules that load a save.
pub(crate) struct Catalogue<'r> {
    pub rules: &'r Rules,
    pub naming: &'r Naming,
    by_title: BTreeMap<&'r str, &'r Unnamed>,
    by_owner: BTreeMap<&'r str, Vec<&'r Unnamed>>,
    /// By form, heading and body, the classes that could have been written in another declaration.
    by_text: BTreeMap<(Form, &'r str, &'r str), &'r Unnamed>,
}

impl<'r> Catalogue<'r> {
    pub fn new(rules: &'r Rules, naming: &'r Naming) -> Catalogue<'r> {
        let all = &rules.pack().unnamed;
        let mut by_owner = BTreeMap::<_, Vec<_>>::new();
        all.iter().for_each(|part| by_owner.entry(&*part.identity.owner).or_default().push(part));
        let by_title = all.iter().map(|part| (&*part.identity.title, part)).collect();
        let can_move = |part: &&Unnamed| {
            let UnnamedId::Class(class) = part.id else { return false };
            rules.pack().classes[class].fields.iter().all(|field| field.name.strip_prefix(CAPTURED) != Some("this"))
        };
        let text = |it: &'r Identity| (it.form, &*it.heading, &*it.body);
        let by_text = all.iter().filter(can_move).map(|part| (text(&part.identity), part)).collect();
        Catalogue { rules, naming, by_title, by_owner, by_text }
    }

    /// Under the rules that a save was made with, each title stands for itself.
    pub fn unchanged(&self) -> BTreeMap<Arc<str>, Successor> {
        self.by_title.values().map(|part| (part.identity.title.clone(), Successor::exactly(part.id))).collect()
    }

    /// The successor of each of a save's parts, by its title.
    pub fn successors(&self, saved: &[Identity]) -> BTreeMap<Arc<str>, Successor> {
        let mut found = BTreeMap::new();
        let mut siblings = BTreeMap::<_, Vec<_>>::new();
        for part in saved {
            match self.declared_successor(&part.title, part.form) {
                Some(successor) => _ = found.insert(part.title.clone(), successor),
                None => siblings.entry((part.form, &*part.owner)).or_default().push(part),
            }
        }
        let taken = BTreeSet::from_iter(found.values().filter_map(Successor::id));
        // Activations come last in this order, so a holder that has no name is found before them.
        for ((form, owner), old) in siblings {
            let successors = match self.parts_now_in(owner, &found) {
                Ok(new) => {
                    let is_candidate = |part: &&Unnamed| part.identity.form == form && !taken.contains(&part.id);
                    self.pair_up(&old, &Vec::from_iter(new.iter().copied().filter(is_candidate)))
                }
                Err(successor) => vec![successor; old.len()],
            };
            found.extend(old.iter().map(|part| part.title.clone()).zip(successors));
        }
        found
    }

    /// What the rules themselves say has become of a title or a positional name, if they say.
    pub fn declared_successor(&self, name: &str, form: Form) -> Option<Successor> {
        let find = |name: &str| {
            let titled = self.by_title.get(name).map(|part| part.id);
            if form == Form::Activation {
                let named = self.rules.activation(name).map(UnnamedId::Activation);
                titled.filter(|id| matches!(id, UnnamedId::Activation(_))).or(named)
            } else {
                titled.filter(|id| matches!(id, UnnamedId::Class(_))).or(self.rules.class(name).map(UnnamedId::Class))
            }
        };
        if !self.naming.renames().mention(name) {
            return None;
        }
        Some(match self.naming.follow(name, |new| find(new).filter(|_| new != name)) {
            Fate::Found(id, _) => Successor::exactly(id),
            Fate::Removed => Successor::Dropped(format!("the rules have removed `{name}`")),
            Fate::Ambiguous(why) => Successor::Refused(why),
            Fate::Unknown if form == Form::Activation => {
                Successor::Dropped("the rules no longer have that limit".into())
            }
            Fate::Unknown => {
                Successor::Refused(format!("the rules rename `{name}` to something that they do not have"))
            }
        })
    }

    /// The parts that an owner has now, or else the fate of all that it had.
    pub fn parts_now_in(
        &self,
        owner: &str,
        found: &BTreeMap<Arc<str>, Successor>,
    ) -> Result<&[&'r Unnamed], Successor> {
        let parts = |owner: &str| self.by_owner.get(owner).map(Vec::as_slice);
        if let Some(holder) = found.get(owner) {
            let Successor::Found { id, .. } = holder else { return Err(holder.clone()) };
            let title = self.part(*id).map(|part| &part.identity.title);
            return Ok(title.or(self.rules.pack().positional_name(*id)).and_then(|it| parts(it)).unwrap_or_default());
        }
        match self.naming.follow(owner, parts) {
            Fate::Found(parts, _) => Ok(parts),
            Fate::Removed => Err(Successor::Dropped(format!("the rules have removed `{owner}`"))),
            Fate::Unknown => Ok(&[]),
            Fate::Ambiguous(why) => Err(Successor::Refused(why)),
        }
    }

    fn pair_up(&self, old: &[&Identity], new: &[&Unnamed]) -> Vec<Successor> {
        let old_traits = Vec::from_iter(old.iter().map(|part| Traits::new(part, self.naming.renames())));
        let new_traits = Vec::from_iter(new.iter().map(|part| Traits::new(&part.identity, &Renames::none())));
        let successor = |(pairing, was): (Pairing, &&Identity)| match pairing {
            Pairing::Same(index) => found(was, new[index], None),
            Pairing::Edited(index) => {
                found(was, new[index], Some(format!("now follows {}, which has been edited", self.cite(new[index]))))
            }
            Pairing::Unsure(candidates) if let Some(moved) = self.moved(was).filter(|_| candidates.is_empty()) => {
                found(was, moved, Some(format!("now follows {}, which reads the same", self.cite(moved))))
            }
            Pairing::Unsure(candidates) => self.unsure(was, &Vec::from_iter(candidates.iter().map(|&it| new[it])), new),
        };
        pair(&old_traits, &new_traits).into_iter().zip(old).map(successor).collect()
    }

    /// An effect or a duration that reads exactly as a lost one did, in any declaration.
    fn moved(&self, was: &Identity) -> Option<&Unnamed> {
        let renames = self.naming.renames();
        let heading = renames.respell(&was.heading);
        let body = renames.respell(&was.body);
        self.by_text.get(&(was.form, &*heading, &*body)).copied()
    }

    fn part(&self, id: UnnamedId) -> Option<&'r Unnamed> {
        self.rules.pack().unnamed.iter().find(|part| part.id == id)
    }

    fn unsure(&self, was: &Identity, candidates: &[&Unnamed], siblings: &[&Unnamed]) -> Successor {
        match (candidates, was.form) {
            ([], Form::Activation) => Successor::Dropped("the rules no longer have that limit".into()),
            // The area gives its occupants whatever blocks it has now.
            ([], Form::Inside) => Successor::Dropped("its area no longer has that `inside` block".into()),
            ([], _) if siblings.is_empty() => self.refusal(&was.title, "the rules no longer have it", &[]),
            ([], _) => self.refusal(&was.title, "the rules no longer have it, unless it is", siblings),
            _ => self.refusal(&was.title, "it is not clear whether it is now", candidates),
        }
    }

    /// Names the places that it could be at, and the lines that would settle it.
    pub fn refusal(&self, name: &str, why: &str, candidates: &[&Unnamed]) -> Successor {
        let places = Vec::from_iter(candidates.iter().take(5).map(|part| format!(" {}", self.cite(part)))).join(" or");
        let target = if let [only] = candidates { &only.identity.title } else { "..." };
        Successor::Refused(format!(
            "{why}{places}; write `renamed \"{name}\" to \"{target}\"` to say what it has become, or `removed \"{name}\"`"
        ))
    }

    fn cite(&self, part: &Unnamed) -> String {
        let location = self.rules.locate(part.place);
        format!("`{}` at {}:{}", part.identity.title, location.file, location.line)
    }
}

fn found(was: &Identity, is: &Unnamed, note: Option<String>) -> Successor {
    Successor::Found { id: is.id, note, respelled: respellings(&was.body, &is.identity.body) }
}

/// If two texts line up word for word, the words of the first that have become one other word throughout.
fn respellings(old: &str, new: &str) -> BTreeMap<String, String> {
    if old == new || words(old).count() != words(new).count() {
        return BTreeMap::new();
    }
    let mut partners = BTreeMap::<_, BTreeSet<_>>::new();
    words(old).zip(words(new)).for_each(|(old, new)| _ = partners.entry(old).or_default().insert(new));
    let sole = |(old, mut new): (&str, BTreeSet<&str>)| {
        new.pop_first().filter(|&only| new.is_empty() && only != old).map(|only| (old.into(), only.into()))
    };
    partners.into_iter().filter_map(sole).collect()
}
