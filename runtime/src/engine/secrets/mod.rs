//! What players may know.
//!
//! A [`Viewer`] says what one player knows of a world. The engine asks it in order to work out that player's menus and
//! choices, and `api::view` asks it in order to show them anything.

mod consent;
mod knowledge;
mod questions;
mod redact;
mod reveal;
mod viewer;

pub(crate) use knowledge::PlayerKnowledge;
pub use reveal::Reveal;
pub(crate) use viewer::Viewer;
