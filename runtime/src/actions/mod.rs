//! Actions: what a token may do, why it may not, and doing it.
//!
//! Listing an action, asking whether it can be taken and taking it all go through
//! [`Machine::denial`], so they cannot disagree.

mod arguments;
mod attempt;
mod gates;
mod listing;
mod perform;
mod search;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use listing::{ActionView, ParameterView};

use crate::pack::*;
use crate::sorting::OrderBy;
use crate::wire::Fields;
use crate::{InstanceId, Text, TokenId, Value};

/// A host's request to take an action, or with no actor, to run a macro.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub actor: Option<TokenId>,
    pub action: Arc<str>,
    /// Which item or effect offers it. With none, the first that allows it does.
    pub holder: Option<InstanceId>,
    /// The actor's player is asked for any that is left out and has options.
    #[serde(default, with = "Fields")]
    pub arguments: Vec<(Arc<str>, Value)>,
    /// Lets the GM take it past its gates. The outputs say so.
    #[serde(default)]
    pub force: bool,
}

/// Why an action cannot be taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Denial {
    pub kind: DenialKind,
    pub reason: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DenialKind {
    /// There is no such action, or the actor does not have it.
    Unknown,
    /// The sender may not start it.
    NotPermitted,
    /// Something that the actor bears forbids it.
    Forbidden,
    /// One of its own gates is shut, or an argument is not allowed.
    Refused,
}

/// Only a world knows its tokens' names: see [`World::render_text`](crate::World::render_text).
impl std::fmt::Display for Denial {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.reason.render(&|token| format!("token {}", token.0)))
    }
}

/// Where to find what a pack says about each action.
pub(crate) struct ActionIndex {
    pub of_event: Table<EventId, Option<ActionId>>,
    /// The activation and trigger of each rule about an action, from the original upwards.
    rules: Table<ActionId, Vec<(ActivationId, u32)>>,
}

impl ActionIndex {
    pub fn new(pack: &Pack) -> ActionIndex {
        let mut of_event: Table<EventId, _> = pack.events.iter().map(|_| None).collect();
        pack.actions.entries().for_each(|(id, action)| of_event[action.event] = Some(id));
        let mut rules: Table<ActionId, Vec<_>> = pack.actions.iter().map(|_| Vec::new()).collect();
        for (id, activation) in pack.activations.entries() {
            for (trigger, index) in activation.triggers.iter().zip(0..).filter(|(it, _)| it.phase == Phase::Act) {
                of_event[trigger.event].into_iter().for_each(|action| rules[action].push((id, index)));
            }
        }
        // A pack's override lies on the original, a particular item's on that, and an effect's on top.
        for (id, action) in pack.actions.entries() {
            rules[id].order_by(|&(rule, _)| {
                let Activation { purpose, holder, .. } = pack.activations[rule];
                let particularity = match holder {
                    Holder::Class(class) if holder != action.holder => {
                        Some((pack.classes[class].sort, pack.lineage(class).count()))
                    }
                    _ => None,
                };
                (purpose != Purpose::Action, particularity)
            });
        }
        ActionIndex { of_event, rules }
    }

    /// An event, then if it is an action, its groups.
    pub fn lineage<'a>(&self, pack: &'a Pack, event: EventId) -> impl Iterator<Item = EventId> + use<'a> {
        let groups = self.of_event[event].into_iter().flat_map(|action| pack.groups(action).skip(1));
        std::iter::once(event).chain(groups.map(|group| pack.actions[group].event))
    }
}
