//! The unnamed parts of the rules that a snapshot refers to: their titles in a save, and what they are on loading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{UnnamedId, is_positional};

use super::declared::Declared;
use super::positional::Evidence;
use super::snapshot::{SavedInstance, SavedLimit, Snapshot};
use super::unnamed::{Catalogue, Successor};
use crate::data::InstanceId;
use crate::engine::Rules;
use crate::store::Until;

impl Snapshot {
    /// Replaces each position in the code by what stands there, and describes those parts in `declared`.
    pub fn drop_positions(&mut self, rules: &Rules, declared: &mut Declared) {
        let pack = rules.pack();
        for saved in &mut self.uses {
            if let (Some(id), &SavedLimit::Position(limit)) = (rules.activation(&saved.activation), &saved.limit) {
                saved.limit = SavedLimit::Subject(pack.limit_subject(id, limit).into());
            }
        }
        let by_name = FxHashMap::from_iter(pack.unnamed.iter().map(|it| (pack.positional_name(it.id), &it.identity)));
        let mut in_use = BTreeSet::new();
        let classes = self.instances.iter_mut().map(|saved| &mut saved.class);
        for name in classes.chain(self.uses.iter_mut().map(|saved| &mut saved.activation)) {
            if let Some(identity) = by_name.get(&Some(name)) {
                in_use.insert((&identity.owner, identity.form));
                *name = identity.title.clone();
            } else if let Some(class) = rules.class(name).filter(|_| is_positional(name)) {
                declared.labels.insert(name.clone(), pack.classes[class].label.clone());
            }
        }
        // Pairing compares a part with its siblings, so the save describes them too.
        let identities = pack.unnamed.iter().map(|part| &part.identity);
        declared.unnamed = identities.filter(|it| in_use.contains(&(&it.owner, it.form))).cloned().collect();
    }

    /// What each unnamed part has become, under rules that have changed.
    pub fn successors(&self, catalogue: &Catalogue, declared: &Declared) -> BTreeMap<Arc<str>, Successor> {
        let mut found = catalogue.successors(&declared.unnamed);
        let mut taken = BTreeSet::<UnnamedId>::new();
        let by_id = BTreeMap::from_iter(self.instances.iter().map(|saved| (saved.id, saved)));
        let classes = self.instances.iter().map(|saved| (&saved.class, Some(evidence(saved, &by_id, declared))));
        let activations = self.uses.iter().map(|saved| {
            let period = catalogue.naming.read_stored(saved.period.json.get()).ok();
            (&saved.activation, period.map(|period| Evidence::Activation { period }))
        });
        for (name, evidence) in classes.chain(activations) {
            if let Some(evidence) = evidence.filter(|_| is_positional(name) && !found.contains_key(name)) {
                let successor = catalogue.by_position(name, &evidence, |id| taken.contains(&id));
                taken.extend(successor.id());
                found.insert(name.clone(), successor);
            }
        }
        found
    }
}

/// A duration ends with one thing, which its own bearer bears, and has hue 0. An effect takes its parent's hue.
fn evidence<'s>(
    saved: &'s SavedInstance,
    by_id: &BTreeMap<InstanceId, &SavedInstance>,
    declared: &'s Declared,
) -> Evidence<'s> {
    let parent = if let [Until::Parent(parent)] = saved.until[..] { by_id.get(&parent) } else { None };
    let timed = parent.filter(|parent| parent.bearer == saved.bearer && saved.hue == 0);
    Evidence::Class {
        fields: saved.fields.keys().map(|name| &**name).collect(),
        may_be_effect: timed.is_none_or(|parent| parent.hue == 0),
        may_be_duration: timed.is_some(),
        label: declared.labels.get(&saved.class).map(|label| &**label),
    }
}
