//! A scene as the terminal shows it.

pub mod narration;
pub mod prompts;
pub mod timeline;
