//! The running effects, as a host shows them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fault::Outcome;
use crate::host::Sender;
use crate::machine::Machine;
use crate::pack::{Class, ClassId, Positivity, Relation, Sort, Visibility, builtin};
use crate::sorting::OrderBy;
use crate::state::{Change, Counters, Instance, Life};
use crate::{Colour, Dormancy, InstanceId, SeenBy, TokenId, Until};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timeline {
    /// The clock's round, which runs on in and out of combat.
    pub round: u32,
    /// Oldest first.
    pub effects: Vec<EffectView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EffectView {
    pub id: InstanceId,
    pub class: ClassId,
    pub name: Arc<str>,
    pub description: Arc<str>,
    pub link: Option<Arc<str>>,
    pub colour: Colour,
    pub positivity: Positivity,
    pub categories: Vec<Arc<str>>,
    pub bearer: Option<TokenId>,
    pub source: Option<TokenId>,
    pub starter: Sender,
    /// Which players know of it, where that is not as its rules say.
    pub seen_by: Option<SeenBy>,
    /// The clock's round when it started, or when it is to start.
    pub started: u32,
    /// Its deadlines, and its links to tokens and effects.
    pub until: Vec<Until>,
    /// The durations that decide, such as `until rest`, as their rules label them.
    pub decided_by: Vec<Arc<str>>,
    pub rounds_left: Option<u32>,
    pub charges: Option<i32>,
    pub dormant: Option<Dormancy>,
}

/// How an effect is shown, where that is not as its rules say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    pub name: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
    pub link: Option<Arc<str>>,
    pub colour: Option<Colour>,
    pub positivity: Option<Positivity>,
    /// Which players know of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_by: Option<SeenBy>,
}

impl Machine<'_> {
    /// An effect takes its parent's hue, or that of the others from the same casting.
    pub(super) fn pick_hue(&mut self, id: InstanceId) -> Outcome {
        let mut parents = self.instance(id)?.parents().filter(|&parent| self.sort_of(parent) == Some(Sort::Effect));
        let inherited = parents.find_map(|parent| self.state.instance(parent)).map(|parent| parent.hue);
        drop(parents);
        let hue = match inherited.or(self.run.hue) {
            Some(hue) => hue,
            // A skipped hue would tell players of an effect that they cannot see.
            None if self.is_kept_from_players(id)? => self.state.counters().hues,
            None => {
                let counters = self.state.counters();
                self.change(Change::Counters(Counters { hues: counters.hues.wrapping_add(1), ..counters }))?;
                *self.run.hue.insert(counters.hues)
            }
        };
        self.edit(id, |effect| effect.hue = hue)
    }

    fn is_kept_from_players(&self, id: InstanceId) -> Outcome<bool> {
        let effect = self.instance(id)?;
        let is_secret = match effect.extra().and_then(|extra| extra.details.seen_by.as_ref()) {
            Some(seen_by) => *seen_by != SeenBy::Everyone,
            None => self.rules.marks.classes[effect.class] != Visibility::Public,
        };
        Ok(is_secret || effect.bearer.is_some_and(|bearer| self.state.is_concealed(bearer)))
    }

    /// Who sent the command that made an effect, or for one that rules made, who plays its source.
    /// What an effect makes its own bearer bear belongs to whoever started that effect.
    pub(crate) fn starter(&self, mut id: InstanceId) -> Sender {
        while let Some(effect) = self.state.instance(id) {
            let is_imposed = |&parent: &InstanceId| {
                effect.source == effect.bearer && parent < id && self.sort_of(parent) == Some(Sort::Effect)
            };
            let explicit = effect.extra().and_then(|extra| extra.starter.clone());
            match (explicit, self.timed_by(id).or_else(|| effect.parents().find(is_imposed))) {
                (Some(starter), _) => return starter,
                (None, Some(parent)) => id = parent,
                (None, None) => {
                    let player = effect.source.and_then(|source| self.state.token(source).owner.clone());
                    return player.map_or(Sender::Gm, Sender::Player);
                }
            }
        }
        Sender::Gm
    }

    pub(crate) fn timeline(&mut self) -> Outcome<Timeline> {
        let is_effect = |&id: &InstanceId| self.state.listed(id).is_some() && self.sort_of(id) == Some(Sort::Effect);
        let mut ids: Vec<_> = self.state.instances().filter(is_effect).collect();
        ids.order_by(|&it| it);
        let effects = ids.into_iter().map(|id| self.view(id)).collect::<Outcome<_>>()?;
        Ok(Timeline { round: self.state.clock().round, effects })
    }

    /// The declarations that say how an effect is shown, nearest first.
    fn describing(&self, effect: &Instance) -> impl Iterator<Item = &Class> {
        let classes = self.described_by(effect).flat_map(|class| self.rules.ancestry(class));
        classes.filter(|class| class.parent.is_some() || class.sort == Sort::Condition)
    }

    pub(crate) fn positivity(&self, effect: &Instance) -> Positivity {
        let given = effect.extra().and_then(|extra| extra.details.positivity);
        let declared = |effect| self.describing(effect).find_map(|class| class.positivity);
        given.or_else(|| declared(effect)).or_else(|| declared(self.sharing_area(effect)?)).unwrap_or_default()
    }

    /// The owner of an `inside` block that is for its bearer or their allies, and so is as good or as bad as it is.
    fn sharing_area(&self, effect: &Instance) -> Option<&Instance> {
        let owner = self.state.instance(effect.parents().next()?)?;
        let mut blocks = self.rules.ancestry(owner.class).flat_map(|class| &class.insides);
        let roles = blocks.find(|inside| inside.class == effect.class)?.roles;
        (roles.admits(Relation::Itself, false) || roles.admits(Relation::Ally, false)).then_some(owner)
    }

    pub(crate) fn view(&mut self, id: InstanceId) -> Outcome<EffectView> {
        let dormant = match self.instance(id)?.life {
            Life::Scheduled => Some(Dormancy::Scheduled),
            _ => self.bearing_of(id).map_or(Ok(None), |bearing| self.dormancy(bearing))?,
        };
        let effect = self.instance(id)?;
        let details = effect.extra().map(|extra| extra.details.clone()).unwrap_or_default();
        let classes = || self.describing(effect);
        let categories = self.pack.enums[builtin::CATEGORIES].variants.iter().zip(0..);
        let categories = categories.filter(|(_, index)| self.matches_ward(id, crate::pack::Warded::Category(*index)));
        let description = || classes().map(|class| class.description.clone()).find(|text| !text.is_empty());
        Ok(EffectView {
            id,
            class: effect.class,
            name: self.state.label(self.rules, id),
            description: details.description.or_else(description).unwrap_or_default(),
            link: details.link.or_else(|| classes().find_map(|class| class.link.clone())),
            colour: details.colour.unwrap_or(Colour::nth(effect.hue)),
            positivity: self.positivity(effect),
            categories: categories.map(|(category, _)| category.name.clone()).collect(),
            bearer: effect.bearer,
            source: effect.source,
            starter: self.starter(id),
            seen_by: details.seen_by,
            started: effect.started,
            until: effect.until.clone(),
            decided_by: self.durations(id).into_iter().map(|duration| self.state.label(self.rules, duration)).collect(),
            rounds_left: self.rounds_left(id),
            charges: effect.charges,
            dormant,
        })
    }
}
