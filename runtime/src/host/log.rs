//! The command log: a save, and all that has come from outside since.

use std::collections::VecDeque;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Command, Host, Prompt, Refusal, Sender, Status, World};
use crate::journal::HostCall;
use crate::wire::{self, Json, Naming};
use crate::{Rules, SaveError, Value};

pub(crate) struct Log {
    start: String,
    /// Each is an [`Entry`] or a [`Reload`], in the names of the rules of its time.
    entries: Vec<Json>,
}

impl Log {
    pub fn note_reload(&mut self, from: &Rules, to: &Rules) {
        let is_change = from.fingerprint() != to.fingerprint();
        self.entries
            .push(wire::to_json(&Reload { reloaded_from: is_change.then(|| BASE64_STANDARD.encode(from.bytes())) }));
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reload {
    /// The pack that the commands before it were played on, in base64. None if the rules stayed the same.
    reloaded_from: Option<String>,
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
    commands: Vec<Json>,
    state_hash: String,
}

impl World {
    /// Starts a command log from here. What came before can no longer be undone.
    pub fn start_log(&mut self) {
        self.history.clear();
        self.log = Some(Box::new(Log { start: self.save(), entries: Vec::new() }));
    }

    /// The log as JSON, if one has been started.
    pub fn log(&self) -> Option<String> {
        let Log { start, entries } = self.log.as_deref()?;
        let start = serde_json::from_str(start).ok()?;
        let state_hash = format!("{:016x}", self.state_hash());
        Some(wire::to_json(&File { start, commands: entries.clone(), state_hash }).to_string())
    }

    /// Plays a log again, with no need of the host, and checks that it ends in the same state.
    /// `rules` are those that it ends under. It holds any that came before a reload.
    pub fn replay(rules: &Rules, log: &str) -> Result<World, SaveError> {
        let file = serde_json::from_str(log.trim_start_matches('\u{feff}'));
        let File { start, commands, state_hash } = file.map_err(|error| SaveError::Damaged(error.to_string()))?;
        let reloads = Vec::from_iter(commands.iter().map(|it| serde_json::from_str::<Reload>(it.get()).ok()));
        let mut packs = reloads.iter().flatten().filter_map(|reload| reload.reloaded_from.as_deref());
        let mut next_rules = || packs.next().map_or_else(|| Ok(rules.clone()), Rules::from_base64);

        let (mut world, _) = World::load(&next_rules()?, start.get())?;
        world.set_history(usize::MAX);
        for (entry, reload) in commands.iter().zip(&reloads) {
            if let Some(Reload { reloaded_from }) = reload {
                let rules = if reloaded_from.is_some() { next_rules()? } else { world.rules.clone() };
                world.reload(&rules)?;
                continue;
            }
            let Entry { sender, command, host } =
                Naming::new(&world.rules).read_stored(entry.get()).map_err(SaveError::Damaged)?;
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
            log.entries.push(wire::exact(&self.rules, &Entry { sender: sender.clone(), command, host }));
        }
        result
    }
}
