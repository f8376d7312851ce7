//! The command log: a save, and all that has come from outside since.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::command::Command;
use super::status::{Refusal, Status};
use super::world::World;
use crate::api::json::{Json, to_json, to_named_json};
use crate::api::save::{Naming, SaveError};
use crate::data::Sender;
use crate::engine::Rules;
use crate::engine::host::Tape;
use crate::limits;

pub(crate) struct Log {
    start: String,
    /// Each is a [`LoggedCommand`] or a [`Reload`], with the names of the rules that were then in use.
    entries: Vec<Json>,
}

impl Log {
    pub fn note_reload(&mut self, from: &Rules, to: &Rules) {
        let is_change = from.fingerprint() != to.fingerprint();
        self.entries.push(to_json(&Reload { reloaded_from: is_change.then(|| BASE64_STANDARD.encode(from.bytes())) }));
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
struct LoggedCommand {
    sender: Sender,
    command: Command,
    #[serde(default, skip_serializing_if = "Tape::is_empty")]
    host: Tape,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LogFile {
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
        Some(to_json(&LogFile { start, commands: entries.clone(), state_hash }).to_string())
    }

    /// Plays a log again, with no need of the host, and checks that it ends in the same state.
    /// `rules` are those that it ends under. It holds any that came before a reload.
    pub fn replay(rules: &Rules, log: &str) -> Result<World, SaveError> {
        let file = serde_json::from_str(log.trim_start_matches('\u{feff}'));
        let LogFile { start, commands, state_hash } = file.map_err(|error| SaveError::Damaged(error.to_string()))?;
        let reloads = Vec::from_iter(commands.iter().map(|it| serde_json::from_str::<Reload>(it.get()).ok()));
        let mut packs = reloads.iter().flatten().filter_map(|reload| reload.reloaded_from.as_deref());
        let mut next_rules = || packs.next().map_or_else(|| Ok(rules.clone()), Rules::from_base64);

        let (mut world, _) = World::load(&next_rules()?, start.get())?;
        world.set_history(usize::MAX);
        for (entry, reload) in commands.iter().zip(&reloads) {
            if let Some(Reload { reloaded_from }) = reload {
                let rules = if reloaded_from.is_some() { next_rules()? } else { world.rules().clone() };
                world.reload(&rules)?;
                continue;
            }
            let LoggedCommand { sender, command, host } =
                Naming::new(world.rules()).read_stored(entry.get()).map_err(SaveError::Damaged)?;
            world.game.host_mut().set(Box::new(host));
            // A refusal is replayed too, as it may have retracted a command or used up prompt ids.
            let _ = world.send_as(&sender, command);
        }
        world.game.host_mut().set(Box::new(()));
        world.set_history(limits::HISTORY);
        if format!("{:016x}", world.state_hash()) == state_hash { Ok(world) } else { Err(SaveError::Diverged) }
    }

    #[cold]
    pub(super) fn send_logged(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        self.game.host_mut().start_tape();
        let result = self.run_command(sender, command.clone());
        let host = self.game.host_mut().take_tape();
        let rules = self.rules().clone();
        // A refused undo or redo is not logged, as a replay keeps more history and might accept it.
        if let Some(log) =
            self.log.as_mut().filter(|_| result.is_ok() || !matches!(command, Command::Undo | Command::Redo))
        {
            log.entries.push(to_named_json(&rules, &LoggedCommand { sender: sender.clone(), command, host }));
        }
        result
    }
}
