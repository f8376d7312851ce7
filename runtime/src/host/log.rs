//! The command log: a save, and all that has come from outside since.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Command, Host, Prompt, Refusal, Sender, Status, World};
use crate::journal::HostCall;
use crate::wire::{self, Json, Naming};
use crate::{Rules, SaveError, Value};

pub(crate) struct Log {
    start: String,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    sender: Sender,
    command: Command,
    #[serde(default, skip_serializing_if = "Tape::is_empty")]
    host: Tape,
}

/// What the host said during one command.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tape {
    pub calls: VecDeque<(Arc<str>, HostCall)>,
    pub answers: VecDeque<Option<Value>>,
}

impl Tape {
    fn is_empty(&self) -> bool {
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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    start: Json,
    commands: Json,
    state_hash: String,
}

impl World {
    /// Starts a command log from here. What came before can no longer be undone, and a reload starts it afresh.
    pub fn start_log(&mut self) {
        self.history.clear();
        self.log = Some(Box::new(Log { start: self.save(), entries: Vec::new() }));
    }

    /// The log as JSON, if one has been started.
    pub fn log(&self) -> Option<String> {
        let Log { start, entries } = self.log.as_deref()?;
        let (start, commands) = (serde_json::from_str(start).ok()?, wire::exact(&self.rules, entries));
        Some(wire::to_json(&File { start, commands, state_hash: format!("{:016x}", self.state_hash()) }).to_string())
    }

    /// Plays a log again, with no need of the host, and checks that it ends in the same state.
    pub fn replay(rules: &Rules, log: &str) -> Result<World, SaveError> {
        let file = serde_json::from_str(log.trim_start_matches('\u{feff}'));
        let File { start, commands, state_hash } = file.map_err(|error| SaveError::Damaged(error.to_string()))?;
        let (mut world, _) = World::load(rules, start.get())?;
        let entries: Vec<Entry> = Naming::new(&world.rules).read(commands.get()).map_err(SaveError::Damaged)?;
        world.set_history(usize::MAX);
        for Entry { sender, command, host } in entries {
            world.host = Box::new(host);
            // A refusal is replayed too, as it may have retracted a command or used up prompt ids.
            let _ = world.send_as(&sender, command);
        }
        world.host = Box::new(());
        world.set_history(crate::limits::HISTORY);
        if format!("{:016x}", world.state_hash()) == state_hash { Ok(world) } else { Err(SaveError::Diverged) }
    }

    #[cold]
    pub(super) fn send_logged(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        self.run.journal.tape = Some(Tape::default());
        let result = self.run_command(sender, command.clone());
        let host = self.run.journal.tape.take().unwrap_or_default();
        // Whether these are refused depends on how much history is kept.
        if let Some(log) =
            self.log.as_mut().filter(|_| result.is_ok() || !matches!(command, Command::Undo | Command::Redo))
        {
            log.entries.push(Entry { sender: sender.clone(), command, host });
        }
        result
    }
}
