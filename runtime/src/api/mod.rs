//! What a host uses: a [`World`], the [`Command`]s that it takes, its queries, each player's view, and saves.

mod changes;
mod command;
mod coverage;
mod delivery;
mod functions;
mod history;
pub(crate) mod json;
mod log;
mod narrate;
mod permissions;
mod queries;
mod ruler;
pub(crate) mod save;
mod scene_playback;
mod status;
mod translation;
mod view;
mod waiting;
mod world;

pub use changes::{Changes, EffectEntry, ItemEntry, Snapshot, TokenEntry, Turn, Variables};
pub use command::Command;
pub use coverage::{Coverage, Visited};
pub use functions::{HostClosure, HostFunctions, HostType};
pub use queries::{Event, ItemView, TokenView, Turns};
pub use ruler::{AreaView, Separation};
pub use scene_playback::{Performance, TestReport};
pub use status::{Refusal, Status};
pub use world::{Stamp, World};
