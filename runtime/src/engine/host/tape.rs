//! What the host said during one command, which can stand in for the host when a log is played again.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Host, HostCall};
use crate::data::Value;
use crate::engine::prompts::Prompt;

/// What the host said during one command.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tape {
    pub calls: VecDeque<(Arc<str>, HostCall)>,
    pub answers: VecDeque<Option<Value>>,
}

impl Tape {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.answers.iter().all(Option::is_none)
    }
}

impl Host for Tape {
    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        let position = self.calls.iter().position(|(called, (given, _))| **called == *name && given == arguments)?;
        self.calls.remove(position).and_then(|(_, (_, result))| result)
    }

    fn answer(&mut self, _: &Prompt) -> Option<Value> {
        self.answers.pop_front()?
    }
}
