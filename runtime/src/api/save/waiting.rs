//! A command that was waiting when the game was saved: it runs again, with the answers and the dice that it had.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{ActionId, Field, Type, builtin, checksum};

use super::SaveError;
use super::loader::Report;
use super::naming::Naming;
use super::snapshot::Keyed;
use super::values::{Origin, carried};
use crate::api::command::{Command, WhileWaiting, command_of};
use crate::api::waiting::Pending;
use crate::api::world::World;
use crate::data::{Outcome, Value};
use crate::engine::Rules;
use crate::engine::outputs::Output;
use crate::engine::prompts::SavedJournal;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Waiting {
    command: Keyed<Pending>,
    journal: Keyed<SavedJournal<Command>>,
    tracing: bool,
    /// A checksum of what the command has output, to tell whether another run starts in the same way.
    #[serde(default)]
    told: Option<String>,
    /// Format 1 holds the compiled pack that the command began on, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack: Option<String>,
}

impl Waiting {
    pub fn of(world: &World, pending: &Pending) -> Waiting {
        Waiting {
            command: Keyed::new(world.rules(), pending),
            journal: Keyed::new(world.rules(), &world.game.save_journal(|edit| command_of(edit).clone())),
            tracing: world.game.events.is_tracing,
            told: Some(story_checksum(world, world.recorded_outputs())),
            pack: None,
        }
    }

    /// Runs the command in a world that has just been loaded. Under changed rules, `report` is told how that went.
    pub fn resume(self, world: &mut World, naming: &Naming, report: Option<&mut Report>) -> Result<(), SaveError> {
        let is_update = report.is_some();
        let outcome = self.run_again(world, naming, is_update);
        match (outcome, report) {
            (Ok(_), None) if world.pending.is_some() => Ok(()),
            (Ok(_), None) => Err(SaveError::Damaged("its waiting command does not come to a prompt again".into())),
            (Err(why), None) => Err(SaveError::Damaged(why)),
            (Ok(changes), Some(report)) => {
                report.changes.extend(changes);
                Ok(())
            }
            (Err(why), Some(report)) => {
                report.problems.push(format!(
                    "the waiting command: {why}; finish it under the old rules, \
                     or drop it by setting `waiting` in the save to `null`"
                ));
                Err(SaveError::DoesNotFit(Box::new(report.clone())))
            }
        }
    }

    /// Runs the command again, and returns the lines for the report.
    fn run_again(self, world: &mut World, naming: &Naming, is_update: bool) -> Result<Vec<String>, String> {
        let rules = world.rules().clone();
        let mut pending: Pending = naming.read_stored(self.command.json.get())?;
        let mut journal: SavedJournal<Command> = naming.read_stored(self.journal.json.get())?;
        if !journal.edits_mut().all(|edit| edit.while_waiting() == WhileWaiting::Edit) {
            return Err("it has a command that cannot be sent while another waits".into());
        }
        if is_update {
            for command in journal.edits_mut().chain([&mut pending.command]) {
                follow_renames(command, &rules, naming).map_err(|stop| stop.into_fault().to_string())?;
            }
        }
        let function = |name: &str| {
            let find = |name: &str| rules.pack().host_functions.find(|function| *function.name == *name);
            naming.find(name, find).ok().flatten()
        };
        let last_prompt = world.game.journal.next_prompt;
        let first_output = pending.first_output;
        world.game.events.is_tracing = self.tracing;
        world.game.restore_journal(journal, function, is_update)?;
        let is_as_told = |world: &World, outputs: &[Output]| {
            !is_update || self.told.is_none_or(|told| told == story_checksum(world, outputs))
        };
        let is_retold = world.wait_again(pending, is_as_told).map_err(|stop| stop.into_fault().to_string())?;

        let ending = if world.pending.is_some() { "still waits" } else { "has finished" };
        let mut changes = vec![format!("the waiting command has run again under the new rules, and {ending}")];
        changes.extend(is_retold.then(|| format!("its outputs, from number {first_output} on, are replaced")));
        changes.extend(world.game.finish_restoring());
        let asked_anew = world.prompts().filter(|prompt| prompt.id.0 > last_prompt);
        changes.extend(asked_anew.map(|it| format!("it asks anew: {}", world.render_text(&it.question.text))));
        Ok(changes)
    }
}

fn story_checksum(world: &World, outputs: &[Output]) -> String {
    let story = Vec::from_iter(outputs.iter().filter_map(|output| world.trace(output))).join("\n");
    format!("{:016x}", checksum(story.as_bytes()))
}

/// Brings the names that a command holds as plain strings up to date. Reading it has done so for its ids.
fn follow_renames(command: &mut Command, rules: &Rules, naming: &Naming) -> Outcome {
    let pack = rules.pack();
    let carry = |value: &mut Value, ty: &Type| {
        carried(value, ty, Origin::Host, rules, naming, &mut Vec::new()).map(|new| *value = new)
    };
    let carry_fields = |fields: &mut Vec<(Arc<str>, Value)>, event| {
        let mut record = Value::Record(std::mem::take(fields));
        carry(&mut record, &Type::Event(event))?;
        if let Value::Record(carried) = record {
            *fields = carried;
        }
        Ok(())
    };
    let carry_field = |name: &mut Arc<str>, value: &mut Value, fields: &[Field]| {
        let Some(field) = naming.find(name, |name| fields.iter().find(|it| *it.name == *name))? else { return Ok(()) };
        *name = field.name.clone();
        carry(value, &field.ty)
    };
    match command {
        Command::Raise { event, fields } => carry_fields(fields, *event),
        Command::Act(act) => {
            let found = naming.find(&act.action, |name| rules.program().variant(builtin::ACTIONS, name))?;
            let Some(action) = found.map(|word| ActionId(word as u32)) else { return Ok(()) };
            act.action = pack.action_name(action).name.clone();
            carry_fields(&mut act.arguments, pack.actions[action].event)
        }
        Command::Set { column, value, .. } => carry(value, &pack.columns[*column].ty),
        Command::AddToken(new) => new.values.iter_mut().try_for_each(|(it, value)| carry(value, &pack.columns[*it].ty)),
        Command::SetVariable { token: Some(_), name, value } => carry_field(name, value, &pack.token_variables),
        Command::SetVariable { token: None, name, value } => carry_field(name, value, &pack.scene_variables),
        _ => Ok(()),
    }
}
