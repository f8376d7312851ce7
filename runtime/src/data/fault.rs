//! Why rules stop before their end.

use std::fmt;
use std::sync::Arc;

use turnwright_pack::{NumberError, Pack, Place};

use super::denial::Denial;
use super::serde_with::Words;
use crate::limits;

/// A mistake that showed only when the rules ran.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fault {
    #[serde(rename = "message", with = "Words")]
    pub kind: FaultKind,
    pub location: Option<Location>,
    /// The events and rules that led to it, innermost first.
    pub causes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FaultKind {
    #[error("division by zero")]
    DivisionByZero,
    #[error("a number went past the limit of {} either side of zero", i32::MAX)]
    Overflow,
    #[error("a list has no element at that position")]
    OutOfRange,
    #[error("a value that was needed is `none`")]
    Absent,
    #[error("the rules did too much work: more than the limit of {} steps in one command", limits::COMMAND_FUEL)]
    OutOfFuel,
    /// Past one of the other limits on steps.
    #[error("the rules did too much work: more than the limit of {limit} steps in {what}")]
    TooMuchWork { what: &'static str, limit: i64 },
    #[error("functions call one another more than {} deep", limits::CALL_DEPTH)]
    CallsTooDeep,
    #[error("events and activations cause one another more than {} deep", limits::CASCADE_DEPTH)]
    CascadeTooDeep,
    #[error("more than the limit of {limit} {what}")]
    TooMany { what: &'static str, limit: usize },
    /// Something that cannot be done in this state, or with these values.
    #[error("{0}")]
    Invalid(String),
    #[error("host function `{name}` failed: {message}")]
    Host { name: Arc<str>, message: String },
    /// No longer raised: a question that has changed is asked again.
    #[error("the rules asked a different question on resuming than they had before")]
    Diverged,
    /// A host has asked for an action that cannot be taken.
    #[error("{0}")]
    Denied(Box<Denial>),
    /// An `expect` that is false, or a script that the game did not follow.
    #[error("{0}")]
    Expectation(String),
}

impl FaultKind {
    pub(crate) const CONDITION_WORK: FaultKind =
        FaultKind::TooMuchWork { what: "one condition, formula or duration", limit: limits::CONDITION_FUEL };
    pub(crate) const SEARCH_WORK: FaultKind = FaultKind::TooMuchWork {
        what: "the conditions and searches of one command",
        limit: limits::ALL_CONDITIONS_FUEL,
    };

    pub(crate) const DOWNTIME_WORK: FaultKind =
        FaultKind::TooMuchWork { what: "the rounds that one command lets pass", limit: limits::DOWNTIME_FUEL };

    /// Whether it is no mistake in one rule, so that skipping that rule would give a wrong result.
    pub(crate) fn refuses_command(&self) -> bool {
        matches!(self, FaultKind::Host { .. } | FaultKind::Expectation(_) | FaultKind::OutOfFuel)
            || *self == FaultKind::SEARCH_WORK
    }
}

/// A stretch of a source file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Location {
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    #[serde(skip)]
    pub bytes: std::ops::Range<usize>,
}

impl Location {
    pub(crate) fn of(pack: &Pack, place: Place) -> Location {
        let file = pack.files.get(place.file as usize).cloned().unwrap_or_default();
        Location { file, line: place.line, bytes: place.start as usize..place.end as usize }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        if let Some(location) = &self.location {
            write!(f, " at {location}")?;
        }
        self.causes.first().map_or(Ok(()), |cause| write!(f, ", in {cause}"))
    }
}

impl std::error::Error for Fault {}

/// Unwinds running rules.
#[derive(Debug)]
pub enum Stop {
    Fault(Box<Fault>),
    /// A question has no answer yet. The command will be run again.
    Waiting,
    /// There was nothing to choose from, which ends the activation that asked.
    NoChoice(Option<Box<Location>>),
    /// An edit that the GM made while the command waited has failed, which is no fault of the rule that asked.
    BadEdit(Box<Fault>),
}

impl Stop {
    pub(crate) fn invalid(message: impl Into<String>) -> Stop {
        FaultKind::Invalid(message.into()).into()
    }

    pub(crate) fn at(mut self, location: Location) -> Stop {
        match &mut self {
            Stop::Fault(fault) => drop(fault.location.get_or_insert(location)),
            Stop::NoChoice(place) => drop(place.get_or_insert_with(|| Box::new(location))),
            Stop::Waiting | Stop::BadEdit(_) => {}
        }
        self
    }

    /// Gives a place to a fault of work that ran out between instructions, and so has none.
    pub(crate) fn working_at(self, location: impl FnOnce() -> Option<Location>) -> Stop {
        let is_work = |kind: &FaultKind| matches!(kind, FaultKind::OutOfFuel | FaultKind::TooMuchWork { .. });
        match &self {
            Stop::Fault(fault) if is_work(&fault.kind) => location().into_iter().fold(self, Stop::at),
            _ => self,
        }
    }

    /// Names the limit that code ran out of, when it had less fuel than a whole command.
    #[cold]
    pub(crate) fn limited_by(mut self, limit: FaultKind) -> Stop {
        if let Stop::Fault(fault) = &mut self
            && fault.kind == FaultKind::OutOfFuel
        {
            fault.kind = limit;
        }
        self
    }

    pub(crate) fn caused_by(mut self, cause: impl FnOnce() -> String) -> Stop {
        if let Stop::Fault(fault) = &mut self {
            fault.causes.push(cause());
        }
        self
    }

    /// The fault that it amounts to, where nothing can wait or go on without a choice.
    pub(crate) fn into_fault(self) -> Fault {
        let invalid =
            |message: &str, location| Fault { kind: FaultKind::Invalid(message.into()), location, causes: Vec::new() };
        match self {
            Stop::Fault(fault) | Stop::BadEdit(fault) => *fault,
            Stop::Waiting => invalid("a question cannot be asked here", None),
            Stop::NoChoice(location) => invalid("there is nothing to choose from", location.map(|boxed| *boxed)),
        }
    }
}

impl From<FaultKind> for Stop {
    #[cold]
    fn from(kind: FaultKind) -> Stop {
        Stop::Fault(Box::new(Fault { kind, location: None, causes: Vec::new() }))
    }
}

impl From<NumberError> for FaultKind {
    fn from(error: NumberError) -> FaultKind {
        match error {
            NumberError::Overflow => FaultKind::Overflow,
            NumberError::DivisionByZero => FaultKind::DivisionByZero,
        }
    }
}

impl From<NumberError> for Stop {
    #[cold]
    fn from(error: NumberError) -> Stop {
        FaultKind::from(error).into()
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

#[inline]
pub(crate) fn within(count: usize, limit: usize, what: &'static str) -> Outcome {
    if count > limit { Err(FaultKind::TooMany { what, limit }.into()) } else { Ok(()) }
}
