//! Sorts each trigger's checks by how cheaply they can be answered for many tokens at once.
//!
//! The triggers of one stage are bits, 64 to a block. For each token a block's candidates are the
//! meet of three masks: what the event allows, what the token's standing and distance allow, and
//! what the token holds and has not been found to fail. Only the survivors are tested further.

mod battery;
pub mod clauses;
mod loops;
mod paths;
mod planner;
pub mod report;
mod shared;
mod symbolic;

pub use battery::{Battery, Term};
use clauses::Reach;
use report::{Audience, Hindrance};
pub use shared::Shared;

use super::Reaction;
use crate::TokenId;
use crate::pack::*;

/// A sweep marks each token with its distance from the source, up to this one, and with two flags.
pub const FAR: u8 = 31;
pub const TARGETED: u8 = 32;
/// The token may be within reach of an [`Anchor`].
pub const ANCHORED: u8 = 64;
const MARKS: u8 = 128;
const KEYS: usize = 4 * MARKS as usize;

/// A token's row in a channel's table.
#[inline]
pub fn key(relation: Relation, mark: u8) -> usize {
    relation as usize * usize::from(MARKS) + usize::from(mark)
}

pub struct Plan {
    pub channels: Vec<Channel>,
    /// For each event, its channels in the order that they run.
    pub routes: Table<EventId, Vec<usize>>,
    pub columns: Table<ColumnId, ColumnBits>,
    /// For each class, the triggers that it or an ancestor holds.
    pub classes: Table<ClassId, Vec<(ClassId, Bits)>>,
    /// How many triggers are [`Distant`].
    pub distant: usize,
    leftovers: Vec<Leftover>,
}

/// Some triggers in one block.
#[derive(Clone)]
pub struct Bits {
    pub channel: usize,
    pub block: usize,
    pub mask: u64,
    /// The bit and the set of each that is [`Distant`].
    pub distant: Vec<(u64, usize)>,
}

pub struct ColumnBits {
    /// Their remembered checks read the column.
    pub read: Vec<Bits>,
    /// A token has these while the column is true.
    pub held: Vec<Bits>,
    /// A word further than this from zero might overflow arithmetic that clauses stand in for.
    pub limit: u32,
}

/// The triggers of one stage of one phase of one event.
pub struct Channel {
    pub phase: Phase,
    pub scene: Vec<Entry>,
    pub blocks: Vec<Block>,
    /// For each key, a mask for each block.
    pub table: Vec<u64>,
    /// How far from the source its table tells distances apart, if it does.
    pub reach: Option<i32>,
    /// As [`ColumnBits::limit`], for fields of the event.
    pub limits: Vec<(u32, u32)>,
    /// Whether one activation has two triggers here.
    pub has_twins: bool,
}

/// Its triggers are in the order that one token's matches take.
#[derive(Default)]
pub struct Block {
    pub entries: Vec<Entry>,
    /// The entries' reactions and [`Entry::instances`] again, close together for copying out.
    pub reactions: Vec<(Reaction, Option<ClassId>)>,
    pub shared: Shared,
    /// When one of these holds, it settles a clause that also has literals about the reactor.
    pub excuses: Shared,
    /// Checks that read only the event, and that clauses cannot stand in for.
    pub shared_code: Vec<(FunctionId, u64)>,
    pub anchors: Vec<(Anchor, u64)>,
    /// The triggers that are [`Distant`].
    pub distant: u64,
    /// The triggers with [`Entry::paired`] clauses that no event can excuse.
    pub paired: u64,
    /// The triggers with [`Entry::rest`].
    pub particular: u64,
}

/// Some triggers fire only near the token, or one of the tokens, in a field of the event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Anchor {
    pub field: u32,
    pub is_list: bool,
    pub reach: Reach,
    /// For each [`Relation`] to that token, whether a reactor may have it.
    pub relations: [bool; 4],
}

/// A trigger that can fire at any distance, and so has a set of the tokens for which it is open.
pub struct Distant {
    pub set: usize,
    /// For each [`Relation`] to the source, whether it admits a bystander.
    pub relations: [bool; 4],
}

pub struct Entry {
    /// With no reactor and no instance.
    reaction: Reaction,
    /// Each instance of this class reacts separately.
    pub instances: Option<ClassId>,
    pub has_subclasses: bool,
    pub distant: Option<Distant>,
    /// Checks that read only the reactor's own columns, and so are remembered.
    pub own: Battery,
    pub own_code: Vec<FunctionId>,
    /// Clauses that read both the reactor and something else.
    pub paired: Battery,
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

impl Entry {
    fn new(reaction: Reaction) -> Entry {
        let (own, own_code, paired, rest) = Default::default();
        Entry { reaction, instances: None, has_subclasses: false, distant: None, own, own_code, paired, rest }
    }

    #[inline]
    pub fn reaction(&self, reactor: Option<TokenId>) -> Reaction {
        Reaction { reactor, ..self.reaction }
    }
}
