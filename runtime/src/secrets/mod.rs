//! What players may know.
//!
//! A [`Viewer`] says what one player knows of a world. The engine asks it in order to work out that
//! player's menus and choices, and `host::view` asks it in order to show them anything.

mod consent;
mod imagine;
mod marks;
mod questions;
mod redact;
mod reveal;
mod trail;
mod viewer;

pub(crate) use imagine::Guesswork;
pub(crate) use marks::Marks;
pub(crate) use reveal::Revealed;
pub use reveal::{Reveal, SeenBy};
pub(crate) use trail::{Scope, ScopeId, ScopeKind, Trail};
pub(crate) use viewer::Viewer;
