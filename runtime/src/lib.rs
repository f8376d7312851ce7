//! Runs compiled Turnwright rule packs.
//!
//! Load a [`Pack`] into [`Rules`], make a [`World`], and [send](World::send) it
//! [`Command`]s. The runtime touches no file, clock, thread or entropy: the same pack, seed and
//! commands always give the same outputs.

pub mod limits;
pub mod protocol;

// These are for Turnwright's own compiler, JIT and tools, and may change in any release.
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod intrinsics;
#[doc(hidden)]
pub mod pack;

mod actions;
mod agenda;
mod dispatch;
mod effects;
mod fault;
mod grid;
mod heap;
mod host;
mod interpreter;
mod journal;
mod machine;
mod phrases;
mod rules;
mod save;
mod script;
mod secrets;
mod sorting;
mod space;
mod state;
mod stats;
mod time;
mod tokens;
mod translation;
mod value;
mod variables;
mod wire;

pub use actions::{Act, ActionView, Denial, DenialKind, ParameterView};
pub use dispatch::{Audience, Hindrance, Reaction, Skip, Unindexed};
pub use effects::{
    Amount, Colour, Details, EffectPatch, EffectView, EndReason, HostModifier, Link, Made, NewEffect, Timeline,
};
pub use fault::{Fault, FaultKind, Location};
pub use grid::{Cell, Grid};
pub use host::*;
#[doc(inline)]
pub use pack::{
    ActionId, ActivationId, ClassId, ColumnId, EventId, Filter, FunctionId, Operation, Pack, Phase, Positivity,
    ScriptId,
};
#[doc(hidden)]
pub use phrases::ALL as PHRASES;
pub use rules::{LoadError, Rules};
pub use save::{Report, SaveError};
pub use script::TestReport;
pub use secrets::{Reveal, SeenBy};
pub use space::{Footing, Leg, MapSettings, Move, Obstacle, Overhang, Quote, Reached, Route, Splits, Tier, Tile};
pub use state::{InstanceId, TokenId, Until};
pub use stats::{Breakdown, Contribution, Dormancy};
pub use time::{Order, Seat};
pub use tokens::NewToken;
pub use value::{Dice, DiceTerm, Duration, Edge, Text, Value};
