//! What a host uses: a [`World`], the [`Command`]s that it takes, and what comes back.

mod command;
mod coverage;
mod functions;
mod history;
mod log;
mod narrate;
mod output;
mod performance;
mod prompt;
mod queries;
mod ruler;
mod view;
mod world;

pub use command::{Command, Player, Refusal, Sender, Stamp, Status};
pub use coverage::Coverage;
pub(crate) use functions::contained;
pub use functions::{HostClosure, HostError, HostFunctions, HostType};
pub(crate) use log::Tape;
pub use output::{Happening, Output};
pub use performance::Performance;
pub use prompt::{Prompt, PromptId, Question, QuestionKind};
pub use queries::{Event, Turns};
pub use ruler::{AreaView, Separation};
pub(crate) use view::Numbering;
pub(crate) use world::Pending;
pub use world::World;

use crate::{Rules, Value};

/// What the program that embeds the rules can do for them. A panic in it faults the command, and no more.
pub trait Host: Send {
    /// Whether it suits the rules. [`World::set_host`] and [`World::reload`] ask.
    fn check(&self, rules: &Rules) -> Result<(), HostError> {
        let _ = rules;
        Ok(())
    }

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
