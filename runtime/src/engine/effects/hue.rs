//! Gives the effects of one casting one colour.

use turnwright_pack::{Sort, Visibility};

use crate::data::{InstanceId, Outcome, SeenBy};
use crate::engine::Engine;
use crate::store::{Change, Counters, Edit};

impl Engine<'_> {
    /// An effect takes its parent's hue, or that of the others from the same casting.
    pub(super) fn pick_hue(&mut self, id: InstanceId) -> Outcome {
        let mut parents = self
            .store
            .require_instance(id)?
            .parents()
            .filter(|&parent| self.store.sort_of(parent) == Some(Sort::Effect));
        let inherited = parents.find_map(|parent| self.store.instance(parent)).map(|parent| parent.hue);
        drop(parents);
        let hue = match inherited.or(self.effects.hue) {
            Some(hue) => hue,
            // A skipped hue would tell players of an effect that they cannot see.
            None if self.is_kept_from_players(id)? => self.store.counters().hues,
            None => {
                let counters = self.store.counters();
                self.change(Change::Counters(Counters { hues: counters.hues.wrapping_add(1), ..counters }))?;
                *self.effects.hue.insert(counters.hues)
            }
        };
        self.edit(id, Edit::Hue(hue))
    }

    fn is_kept_from_players(&self, id: InstanceId) -> Outcome<bool> {
        let effect = self.store.require_instance(id)?;
        let is_secret = match effect.extra().and_then(|extra| extra.details.seen_by.as_ref()) {
            Some(seen_by) => *seen_by != SeenBy::Everyone,
            None => self.program.marks.classes[effect.class] != Visibility::Public,
        };
        Ok(is_secret || effect.bearer.is_some_and(|bearer| self.store.is_concealed(bearer)))
    }
}
