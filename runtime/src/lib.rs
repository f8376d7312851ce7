//! Runs compiled Turnwright rule packs.
//!
//! Load a [`Pack`] into [`Rules`], make a [`World`], and [send](World::send) it
//! [`Command`]s. The runtime touches no file, clock, thread or entropy: the same pack, seed and
//! commands always give the same outputs.

// The layers, from the bottom up. Each imports only those before it, and a test holds them to that.
pub mod limits;

mod data;

mod program;

mod store;

mod eval;

mod engine;

mod api;

pub mod protocol;

pub mod simulation;

/// For Turnwright's own JIT. It may change in any release.
#[doc(hidden)]
pub mod backend {
    pub use crate::data::Stop;
    pub use crate::engine::intrinsics::needs_engine;
    pub use crate::engine::{Backend, Caller, VerifiedPack};
    pub use crate::eval::{Batch, Memory, Meter, locate};
    pub use crate::store::Row;
}

pub use api::save::{Report, SaveError};
pub use api::{
    AreaView, Changes, Command, Coverage, EffectEntry, Event, HostClosure, HostFunctions, HostType, ItemEntry,
    ItemView, Performance, Refusal, Separation, Snapshot, Stamp, Status, TestReport, TokenEntry, TokenView, Turn,
    Turns, Variables, Visited, World,
};
#[doc(hidden)]
pub use data::phrases::ALL as PHRASES;
pub use data::{
    Amount, Colour, Denial, DenialKind, Details, Dice, DiceTerm, DieOptions, Duration, Edge, Fault, FaultKind,
    HostModifier, InstanceId, Location, Player, SeenBy, Sender, Text, TokenId, Value,
};
pub use engine::actions::{Act, ActionView, ParameterView};
pub use engine::effects::{EffectPatch, EffectView, Link, Made, NewEffect, Timeline};
pub use engine::events::Skip;
pub use engine::host::{Host, HostError};
#[doc(hidden)]
pub use engine::outputs::Brief;
pub use engine::outputs::{Happening, Output};
pub use engine::prompts::{About, FacesWanted, Prompt, PromptId, Question, QuestionKind};
pub use engine::secrets::Reveal;
pub use engine::space::{Footing, Leg, Move, Obstacle, Quote, Reached, Route, Splits, Tier};
pub use engine::stats::{Breakdown, Contribution, Dormancy};
pub use engine::{NewItem, NewToken, Rules};
pub use program::Reaction;
pub use program::plan::{Audience, Hindrance, Unindexed};
pub use store::{
    Blocks, DiceSource, Door, ExactSeat, Initiative, MapSettings, Order, Overhang, Point, Seat, Sight, Tile, Until,
    Wall, WallSide,
};
#[doc(hidden)]
pub use turnwright_pack as pack;
#[doc(inline)]
pub use turnwright_pack::{
    ActionId, ActivationId, Cell, ClassId, ColumnId, EndReason, EventId, Filter, FunctionId, Grid, Level, LoadError,
    Operation, Pack, Phase, Positivity, ScriptId,
};
