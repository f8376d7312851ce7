//! Items, effects and durations, and the indexes that find them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{State, Stored, TokenId};
use crate::effects::{Details, EndReason, HostModifier};
use crate::host::Sender;
use crate::pack::{ClassId, ColumnId, Sort, Word};
use crate::rules::Loaded;
use crate::space::Area;
use crate::value::Edge;

/// One copy of an item, or one running effect. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct InstanceId(pub u32);

impl InstanceId {
    #[inline]
    pub(crate) fn word(self) -> Word {
        self.0 as Word
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Instance {
    pub class: ClassId,
    /// Only an effect that a host made up can lack one.
    pub bearer: Option<TokenId>,
    pub source: Option<TokenId>,
    pub life: Life,
    /// A stronger one of its kind is in force instead.
    pub outranked: bool,
    /// How its parents stand, at worst.
    pub inherited: Sleep,
    pub charges: Option<i32>,
    /// The clock's round when it started.
    pub started: u32,
    pub hue: u32,
    pub fields: Vec<Stored>,
    /// It ends when the first of these arrives.
    pub until: Vec<Until>,
    pub extra: Option<Arc<Extra>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    /// Being given its parameters and lifetimes.
    Draft,
    /// To start in a round that has not come. Until then, its turns are counted from 0.
    Scheduled,
    Running,
    Ended(EndReason),
}

/// How far what a parent owns is put out of action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sleep {
    Awake,
    /// All but its wards, which nothing suppresses.
    Suppressed,
    Stopped,
}

/// What few instances have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extra {
    pub details: Details,
    pub starter: Option<Sender>,
    pub conditions: Vec<ColumnId>,
    pub modifiers: Vec<HostModifier>,
    pub categories: Vec<u32>,
    /// The tokens that go when it ends.
    pub summons: Vec<TokenId>,
    pub area: Option<Area>,
    /// Whether a fault in this duration has been reported.
    pub told: bool,
}

impl Extra {
    fn size(&self) -> usize {
        let Details { name, description, link, .. } = &self.details;
        let texts: usize = [name, description, link].into_iter().flatten().map(|text| text.len()).sum();
        let occupants = self.area.as_ref().map_or(0, |area| size_of_val(&area.occupants[..]));
        size_of::<Extra>() + texts + occupants + size_of_val(&self.modifiers[..]) + size_of_val(&self.summons[..])
    }
}

/// A moment at which an effect ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Until {
    /// An edge of the turn that brings the token's `turns_taken` to `count`.
    Turn {
        token: TokenId,
        edge: Edge,
        count: u32,
    },
    /// The start of the anchor's first turn in a round of the clock, or with none, of that round.
    Round {
        round: u32,
        anchor: Option<TokenId>,
    },
    /// The end of the event in progress at this depth.
    Event(u32),
    Combat,
    /// The end of another effect, or the loss of an item.
    Parent(InstanceId),
    /// The removal of a token.
    Token(TokenId),
}

impl Instance {
    /// About how many bytes it takes, for the limits.
    pub fn size(&self) -> usize {
        let fields = size_of_val(&self.fields[..]) + self.fields.iter().map(Stored::size).sum::<usize>();
        size_of::<Instance>() + fields + size_of_val(&self.until[..]) + self.extra().map_or(0, Extra::size)
    }

    pub fn extra(&self) -> Option<&Extra> {
        self.extra.as_deref()
    }

    pub fn extra_mut(&mut self) -> &mut Extra {
        Arc::make_mut(self.extra.get_or_insert_default())
    }

    pub fn area(&self) -> Option<&Area> {
        self.extra()?.area.as_ref()
    }

    pub fn parents(&self) -> impl Iterator<Item = InstanceId> {
        self.until.iter().filter_map(|until| match until {
            Until::Parent(parent) => Some(*parent),
            _ => None,
        })
    }

    /// The condition, if granting one is all that it does beyond what its class declares.
    pub fn sole_condition(&self) -> Option<ColumnId> {
        let extra = self.extra().filter(|extra| extra.modifiers.is_empty() && extra.conditions.len() == 1)?;
        Some(extra.conditions[0])
    }

    /// The columns that it alters beyond what its class declares.
    pub fn improvised_targets(&self) -> impl Iterator<Item = ColumnId> {
        let targets = |extra: &'_ Extra| {
            extra.modifiers.iter().map(|modifier| modifier.target).chain(extra.conditions.clone()).collect::<Vec<_>>()
        };
        self.extra().into_iter().flat_map(targets)
    }

    /// Whether the graph cannot know all that its modifiers and grants depend on.
    fn is_improvised(&self) -> bool {
        self.improvised_targets().next().is_some()
    }
}

impl State {
    #[inline]
    pub fn instance(&self, id: InstanceId) -> Option<&Instance> {
        self.instances.get(&id).map(|boxed| &**boxed)
    }

    pub fn running(&self, id: InstanceId) -> Option<&Instance> {
        self.instance(id).filter(|instance| instance.life == Life::Running)
    }

    /// Running, or to start in a later round.
    pub fn listed(&self, id: InstanceId) -> Option<&Instance> {
        self.instance(id).filter(|instance| matches!(instance.life, Life::Running | Life::Scheduled))
    }

    /// The effects that have yet to start, with their rounds, soonest first.
    pub fn scheduled(&self) -> impl Iterator<Item = (u32, InstanceId)> {
        self.scheduled.iter().copied()
    }

    pub fn has_issued(&self, id: InstanceId) -> bool {
        id.0 < self.counters.instances
    }

    /// In no order.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.instances.keys().copied()
    }

    /// Drafts have their deadlines here too.
    pub fn deadlines(&self, range: RangeInclusive<Until>) -> impl Iterator<Item = (Until, InstanceId)> {
        self.deadlines.range((*range.start(), InstanceId(0))..=(*range.end(), InstanceId(u32::MAX))).copied()
    }

    pub fn children(&self, parent: InstanceId) -> Vec<InstanceId> {
        self.deadlines(Until::Parent(parent)..=Until::Parent(parent)).map(|(_, child)| child).collect()
    }

    pub fn bearers(&self, class: ClassId) -> impl Iterator<Item = TokenId> {
        self.bearers[class].iter().map(|&(token, _)| token)
    }

    pub fn label(&self, rules: &Loaded, id: InstanceId) -> Arc<str> {
        let Some(instance) = self.instance(id) else { return "something that has ended".into() };
        let named = instance.extra().and_then(|extra| extra.details.name.clone());
        let declared =
            || rules.ancestry(instance.class).map(|class| &class.label).find(|label| !label.is_empty()).cloned();
        named.or_else(declared).unwrap_or_default()
    }

    pub(super) fn replace_instance(
        &mut self,
        rules: &Loaded,
        id: InstanceId,
        new: Option<Box<Instance>>,
    ) -> Option<Box<Instance>> {
        let old = self.instances.remove(&id);
        let live = |instance: &&Instance| !matches!(instance.life, Life::Ended(_));
        let (was, is) = (old.as_deref().filter(live), new.as_deref().filter(live));
        if was.map(|it| &it.until) != is.map(|it| &it.until) {
            for &until in was.iter().flat_map(|it| &it.until) {
                self.deadlines.remove(&(until, id));
            }
            self.deadlines.extend(is.iter().flat_map(|it| &it.until).map(|&until| (until, id)));
        }
        self.areas.replace(id, was.and_then(Instance::area), is.and_then(Instance::area));
        let waits = |it: &&Instance| it.life == Life::Scheduled && rules.pack.classes[it.class].sort == Sort::Effect;
        if let Some(was) = was.filter(waits) {
            self.scheduled.remove(&(was.started, id));
        }
        self.scheduled.extend(is.filter(waits).map(|is| (is.started, id)));
        let borne =
            |it: &Instance| Some((it.bearer.filter(|_| it.life == Life::Running)?, it.class, it.is_improvised()));
        let (was, is) = (was.and_then(borne), is.and_then(borne));
        if was != is {
            for (bearing, adding) in [(was, false), (is, true)] {
                let Some((bearer, class, improvised)) = bearing else { continue };
                let row = self.row(bearer);
                let token = &mut self.tokens[row.index()];
                let position = token.borne.partition_point(|&(other, _)| other < id);
                if adding {
                    token.borne.insert(position, (id, class));
                    token.improvised += u32::from(improvised);
                    self.bearers[class].extend(rules.wiring.classes[class].is_indexed.then_some((bearer, id)));
                } else {
                    token.borne.remove(position);
                    token.improvised -= u32::from(improvised);
                    self.bearers[class].remove(&(bearer, id));
                }
                self.masks.borne_changed(rules, row, class, &token.borne);
            }
        }
        self.instances.extend(new.map(|instance| (id, instance)));
        old
    }
}
