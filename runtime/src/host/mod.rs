//! What a host uses: a [`World`], the [`Command`]s that it takes, and what comes back.

mod command;
mod narrate;
mod output;
mod prompt;
mod queries;
mod world;

pub use command::{Command, Player, Refusal, Sender, Status};
pub use output::{Happening, Output};
pub use prompt::{Prompt, PromptId, Question, QuestionKind};
pub use queries::{Event, Turns};
pub use world::World;

use crate::Value;

/// What the program that embeds the rules can do for them. Both methods may decline.
pub trait Host: Send {
    /// The result of a `host fn`. With none, the function's own body answers.
    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        let _ = (name, arguments);
        None
    }

    /// Answers a prompt on the spot, so that the command need not wait and run again.
    fn answer(&mut self, prompt: &Prompt) -> Option<Value> {
        let _ = prompt;
        None
    }
}

impl Host for () {}
