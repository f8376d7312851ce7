//! How a command ends: done with a result, waiting, or refused.

use serde::Serialize;
use turnwright_pack::{EventId, Type};

use crate::data::{Denial, Fault, FaultKind, InstanceId, Outcome, Stop, TokenId, Value};
use crate::engine::Engine;
use crate::engine::events::Raised;
use crate::engine::prompts::PromptId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Done(Value),
    /// The command goes on once the world's prompts are answered.
    Waiting,
}

/// A refused command changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// It names something that is not there, or cannot be done in this state.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotPermitted(&'static str),
    /// An action cannot be taken.
    #[error("{0}")]
    Denied(Box<Denial>),
    #[error("prompt {} is waiting for an answer", .0.0)]
    Busy(PromptId),
    #[error("prompt {} is not open", .0.0)]
    NotOpen(PromptId),
    #[error("this sender's commands up to number {last} have been taken already")]
    Repeated { last: u64 },
    #[error("the game has been rewound or reloaded since, and is in epoch {epoch}")]
    Stale { epoch: u64 },
    #[error("{0}")]
    Fault(Box<Fault>),
}

impl From<Stop> for Refusal {
    #[cold]
    fn from(stop: Stop) -> Refusal {
        match stop.into_fault() {
            Fault { kind: FaultKind::Invalid(message), location: None, causes } if causes.is_empty() => {
                Refusal::Invalid(message)
            }
            Fault { kind: FaultKind::Denied(denial), .. } => Refusal::Denied(denial),
            fault => Refusal::Fault(Box::new(fault)),
        }
    }
}

/// The result of a command. If it is the fields of an event, that event decides which of them a player is told.
pub(super) type Returned = Option<Box<(Value, Option<EventId>)>>;

/// What the work of a command may give.
pub(super) trait IntoReturned {
    fn into_returned(self, engine: &mut Engine) -> Outcome<Returned>;
}

impl IntoReturned for () {
    #[inline]
    fn into_returned(self, _: &mut Engine) -> Outcome<Returned> {
        Ok(None)
    }
}

impl IntoReturned for Value {
    fn into_returned(self, _: &mut Engine) -> Outcome<Returned> {
        Ok(Some(Box::new((self, None))))
    }
}

impl IntoReturned for TokenId {
    fn into_returned(self, engine: &mut Engine) -> Outcome<Returned> {
        Value::Token(self).into_returned(engine)
    }
}

impl IntoReturned for InstanceId {
    fn into_returned(self, engine: &mut Engine) -> Outcome<Returned> {
        Value::Instance { id: self, label: engine.store.label(self) }.into_returned(engine)
    }
}

impl IntoReturned for Raised {
    fn into_returned(self, engine: &mut Engine) -> Outcome<Returned> {
        Ok(Some(Box::new((engine.reader().decode(self.record, &Type::Event(self.event))?, Some(self.event)))))
    }
}

impl<T: IntoReturned> IntoReturned for Option<T> {
    fn into_returned(self, engine: &mut Engine) -> Outcome<Returned> {
        self.map_or(Ok(None), |it| it.into_returned(engine))
    }
}
