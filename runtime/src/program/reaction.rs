//! A trigger, together with the token and the instance that it runs for.

use serde::Serialize;
use turnwright_pack::{ActivationId, NONE, Word};

use crate::data::{InstanceId, TokenId};

/// One token's activation, answering an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reaction {
    /// None for a scene activation.
    pub reactor: Option<TokenId>,
    pub activation: ActivationId,
    /// The item or effect that holds the activation.
    pub instance: Option<InstanceId>,
    /// A position among the activation's triggers.
    #[serde(skip)]
    pub(crate) trigger: u32,
    /// Orders one token's reactions: templates, items, effects, conditions, then general activations.
    #[serde(skip)]
    pub(crate) precedence: u8,
}

impl Reaction {
    pub(crate) fn new(
        reactor: Option<TokenId>,
        activation: ActivationId,
        instance: Option<InstanceId>,
        trigger: u32,
    ) -> Reaction {
        Reaction { reactor, activation, instance, trigger, precedence: 0 }
    }

    #[inline]
    pub(crate) fn by(self, reactor: TokenId) -> Reaction {
        Reaction { reactor: Some(reactor), ..self }
    }

    /// Whether the two differ at most in their trigger.
    pub(crate) fn is_same_rule(&self, other: &Reaction) -> bool {
        (self.reactor, self.activation, self.instance) == (other.reactor, other.activation, other.instance)
    }

    /// What each of the trigger's functions is called with, for the event in `record`.
    #[inline]
    pub(crate) fn arguments(self, record: Word) -> [Word; 3] {
        [self.reactor.map_or(NONE, TokenId::word), self.instance.map_or(NONE, InstanceId::word), record]
    }
}
