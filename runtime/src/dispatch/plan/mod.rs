//! Sorts each trigger's checks by how cheaply they can be answered for many tokens at once.
//!
//! A clause that reads only the event is tested once. Most others are sets of tokens: *kept* in step with every
//! change if they read only the reactor, or else put together for each event. A trigger's candidates are the
//! tokens that are in all of its sets, and only they are tested further.

mod bound;
pub mod clauses;
mod crowd;
mod kept;
mod loops;
mod paths;
mod planner;
pub mod report;
mod shared;
mod symbolic;
mod unions;

pub use bound::{Bound, Term};
pub use clauses::holds_for;
pub use crowd::Crowd;
pub use kept::{Holding, Memo, Upkeep};
use report::{Audience, Hindrance};
pub use shared::{Shared, Stakes};
pub use unions::{Around, Part};

use super::Reaction;
use crate::TokenId;
use crate::pack::*;
use crate::state::Others;

/// A position among the kept sets.
pub type SetId = u32;
/// The first has every token.
const EVERYONE: SetId = 0;

pub struct Plan {
    pub channels: Vec<Channel>,
    /// For each event and each [`Phase`], its channels in the order that they run.
    pub routes: Table<EventId, [Vec<usize>; Phase::Act as usize + 1]>,
    /// For each kept set, whether it has a token whose columns are all zero.
    pub at_first: Vec<bool>,
    pub columns: Table<ColumnId, Upkeep>,
    pub holdings: Vec<Holding>,
    /// For each class, its own holding and those of its ancestors.
    pub classes: Table<ClassId, Vec<(ClassId, usize)>>,
    /// For each block, the triggers that every token holds.
    pub general: Vec<u64>,
    leftovers: Vec<Leftover>,
}

/// The triggers of one stage of one phase of one event.
pub struct Channel {
    pub phase: Phase,
    pub scene: Vec<Reaction>,
    /// In the order that one token's matches take, each with the class whose instances react separately.
    pub reactions: Vec<(Reaction, Option<ClassId>)>,
    pub blocks: Vec<Block>,
    /// A bit for each [`Recipe::range`] but 0.
    pub ranges: u64,
    /// The widest reach of an [`Entry::measured`] clause.
    pub reach: i32,
    /// As [`Upkeep::limit`], for fields of the event.
    pub limits: Vec<(u32, u32)>,
    /// Whether one activation has two triggers here.
    pub has_twins: bool,
}

/// Up to 64 triggers, each a bit.
pub struct Block {
    /// Among all of the plan's.
    pub id: usize,
    pub entries: Vec<Entry>,
    pub recipes: [Recipe; 64],
    pub shared: Shared,
    /// Checks that read only the event, and that clauses cannot stand in for.
    pub shared_code: Vec<(FunctionId, u64)>,
    /// The triggers that can fire for a token that is neither the source nor a target.
    pub bystanders: u64,
    /// Those with [`Entry::bounds`], or with [`Entry::unions`] that no event can excuse.
    pub narrowed: u64,
    /// Those with [`Entry::measured`] clauses.
    pub measured: u64,
    /// Those with a range; with [`Entry::paired`] clauses; and with checks that clauses cannot stand in for.
    pub ranged: u64,
    pub paired: u64,
    pub particular: u64,
}

/// The sets that an entry's candidates are in. A fixed number of them takes no branch.
#[derive(Clone, Copy, Default)]
pub struct Recipe {
    pub kept: [SetId; 3],
    /// Those that a reactor other than the source may have to it.
    pub relations: Others,
    /// A bit for each [`Role`] that a reactor may have.
    pub roles: u8,
    /// One more than how far from the source a reactor may be, or 0 for any distance.
    pub range: u8,
}

/// A token's part in an event.
#[derive(Clone, Copy)]
pub enum Role {
    Source,
    SourceAndTarget,
    Target,
    Bystander,
}

/// What is left to test for each candidate of a trigger.
#[derive(Default)]
pub struct Entry {
    /// More sets that its candidates are in.
    pub unions: Vec<Vec<Part>>,
    /// Clauses that no set settles.
    pub bounds: Vec<([Term; 2], Bound)>,
    /// Each is among the measured clauses too.
    pub crowds: Vec<Crowd>,
    pub paired: Vec<clauses::Clause>,
    /// Clauses that their sets settle only where the index of places is exact.
    pub measured: Vec<clauses::Clause>,
    pub memos: Vec<Memo>,
    pub rest: Vec<Test>,
}

/// A check that is among an entry's [`rest`](Entry::rest) as code.
struct Leftover {
    activation: ActivationId,
    trigger: u32,
    check: usize,
    hindrance: Hindrance,
    audience: Audience,
}

impl Reaction {
    #[inline]
    pub(super) fn by(self, reactor: TokenId) -> Reaction {
        Reaction { reactor: Some(reactor), ..self }
    }
}
