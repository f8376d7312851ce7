//! Tells an author which checks no index answers, and why.

use std::fmt;
use std::sync::Arc;

use turnwright_pack::intrinsics::{Access, Intrinsic};
use turnwright_pack::{ActivationId, EventId, Input, Instruction, Subject, Variable};

use super::UnindexedCheck;
use crate::data::Location;
use crate::program::Program;

/// A check that runs as code for each token that the indexes let through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unindexed {
    pub activation: ActivationId,
    pub event: EventId,
    /// As the author wrote it.
    pub clause: Arc<str>,
    pub location: Location,
    pub hindrance: Hindrance,
    pub audience: Audience,
}

/// What kept a check off the indexes. It prints as the end of a sentence that starts "it".
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// Arithmetic beyond sums of multiples.
    Arithmetic,
    /// A built-in function, by name.
    Function(&'static str),
    Host,
    Variable,
    Instance,
    Loop,
    Value,
    Intricate,
}

/// Whom the indexes let through, at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// The source and the targets.
    Parties,
    Nearby,
    /// Every token with the item, the effect or the condition.
    Holders,
    Everyone,
}

impl Hindrance {
    pub(super) fn of(instruction: &Instruction) -> Hindrance {
        let site = match instruction {
            Instruction::Intrinsic { site, .. } => site,
            Instruction::Arithmetic { .. } => return Hindrance::Arithmetic,
            _ => return Hindrance::Value,
        };
        let entry = site.intrinsic.signature();
        match (&site.subject, entry.access) {
            (Subject::Variable(Variable::Instance(..)), _) | (_, Access::Own(Input::Attached)) => Hindrance::Instance,
            (Subject::Variable(_), _) => Hindrance::Variable,
            (Subject::HostFunction(_), _) => Hindrance::Host,
            _ if site.intrinsic == Intrinsic::Against => Hindrance::Function("against"),
            _ if entry.name.is_empty() => Hindrance::Value,
            _ => Hindrance::Function(entry.name.trim_start_matches('.')),
        }
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Hindrance::Arithmetic => "does more arithmetic than adding up small multiples",
            Hindrance::Function(name) => return write!(f, "uses `{name}` in a way that no index covers"),
            Hindrance::Host => "asks the host",
            Hindrance::Variable => "reads a variable, which unlike a stat or a pool has no index",
            Hindrance::Instance => "looks at items or effects",
            Hindrance::Loop => "goes through a list, other than to search or count the event's or the nearby tokens",
            Hindrance::Value => "works on more than the numbers of the event and its tokens",
            Hindrance::Intricate => "has too many branches or calls to follow",
        })
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Audience::Parties => "the source and the targets",
            Audience::Nearby => "the tokens in range",
            Audience::Holders => "every token that holds it",
            Audience::Everyone => "every token",
        })
    }
}

impl Program {
    /// The checks that run as code for each candidate, in the order of their activations.
    pub fn unindexed(&self) -> Vec<Unindexed> {
        let describe = |found: &UnindexedCheck| {
            let trigger = &self.pack.activations[found.activation].triggers[found.trigger as usize];
            let check = &trigger.checks[found.check];
            Unindexed {
                activation: found.activation,
                event: trigger.event,
                clause: check.text.clone(),
                location: self.locate(check.place),
                hindrance: found.hindrance.clone(),
                audience: found.audience,
            }
        };
        let mut unindexed = Vec::from_iter(self.plan.unindexed.iter().map(describe));
        unindexed.sort_by_key(|it| it.activation);
        unindexed
    }
}
