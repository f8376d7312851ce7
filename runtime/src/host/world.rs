//! One game, and the running of its commands.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::history::History;
use super::log::Log;
use super::{Command, Happening, Host, HostError, Numbering, Output, Prompt, PromptId, Refusal, Sender, Stamp, Status};
use crate::fault::{Fault, Outcome, Stop};
use crate::machine::{Machine, Run};
use crate::pack::{NONE, ScriptId, Variable};
use crate::secrets::Trail;
use crate::state::State;
use crate::{NewToken, Rules, TestReport, TokenId, Value, limits};

/// One game: its tokens, effects, clock and dice.
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) state: State,
    pub(crate) run: Run,
    pub(crate) host: Box<dyn Host>,
    /// The command that waits. The state shows how far it has got.
    pub(crate) pending: Option<Box<Pending>>,
    /// Where this call's outputs start, among those of the command's latest run.
    pub(crate) fresh: usize,
    pub(crate) next_output: u64,
    /// Players' outputs are numbered as they are first asked for, which needs only a shared reference.
    pub(crate) numbering: Arc<Mutex<Numbering>>,
    pub(crate) history: History,
    pub(crate) epoch: u64,
    /// The number of each sender's last command.
    pub(crate) sequences: BTreeMap<Sender, u64>,
    pub(crate) log: Option<Box<Log>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pending {
    pub command: Command,
    sender: Sender,
    /// How many of its outputs the host has had, and the number of the first.
    delivered: usize,
    pub first_output: u64,
}

impl World {
    /// An empty world. It fails only if a `scene var` faults on working out its first value.
    pub fn new(rules: &Rules, seed: u64) -> Result<World, Fault> {
        let mut world = World {
            rules: rules.clone(),
            state: State::new(&rules.0, seed),
            run: Run::default(),
            host: Box::new(()),
            pending: None,
            fresh: 0,
            next_output: 0,
            numbering: Arc::default(),
            history: History::new(limits::HISTORY),
            epoch: 0,
            sequences: BTreeMap::new(),
            log: None,
        };
        let mut machine = world.machine();
        machine.run.begin();
        machine.initialise(&machine.pack.scene_variables, Variable::Scene, NONE).map_err(Stop::into_fault)?;
        world.run.undo.clear();
        Ok(world)
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Sets the host, unless its functions are not those that the rules declare.
    pub fn set_host(&mut self, host: impl Host + 'static) -> Result<(), HostError> {
        host.check(&self.rules).map(|()| self.host = Box::new(host))
    }

    /// Whether commands also output why each activation did not fire. It cannot change while one waits.
    pub fn set_tracing(&mut self, tracing: bool) -> Result<(), Refusal> {
        if let Some(prompt) = self.prompts().next().filter(|_| tracing != self.run.tracing) {
            return Err(Refusal::Busy(prompt.id));
        }
        self.run.tracing = tracing;
        Ok(())
    }

    /// Runs a command as the GM.
    #[inline]
    pub fn send(&mut self, command: Command) -> Result<Status, Refusal> {
        self.send_as(&Sender::Gm, command)
    }

    #[inline]
    pub fn send_as(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        if self.log.is_none() && *sender == Sender::Gm {
            return self.run_command(sender, command);
        }
        self.send_guarded(sender, command)
    }

    fn send_guarded(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        let is_their_command = self.pending.as_ref().is_none_or(|pending| pending.sender == *sender);
        let result =
            if self.log.is_some() { self.send_logged(sender, command) } else { self.run_command(sender, command) };
        self.result_for(sender, is_their_command, result)
    }

    /// Sends [`Command::AddToken`] as the GM. If the token's arrival asks a question, the command is left waiting.
    pub fn add_token(&mut self, new: NewToken) -> Result<TokenId, Refusal> {
        let token = self.state.next_token();
        self.send(Command::AddToken(Box::new(new))).map(|_| token)
    }

    /// Runs a command unless it is a repeat, or was sent before an undo that its sender has not seen.
    pub fn send_stamped(&mut self, sender: &Sender, stamp: Stamp, command: Command) -> Result<Status, Refusal> {
        self.fresh = self.run.outputs.len();
        if let Some((&last, sequence)) = self.sequences.get(sender).zip(stamp.sequence)
            && sequence <= last
        {
            return Err(Refusal::Repeated { last });
        } else if stamp.epoch.is_some_and(|epoch| epoch != self.epoch) {
            return Err(Refusal::Stale { epoch: self.epoch });
        }
        let status = self.send_as(sender, command)?;
        self.sequences.extend(stamp.sequence.map(|sequence| (sender.clone(), sequence)));
        Ok(status)
    }

    pub(super) fn run_command(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        self.fresh = self.run.outputs.len();
        if self.pending.is_some() || matches!(command, Command::Answer { .. } | Command::Undo | Command::Redo) {
            return self.interrupt(sender, command);
        }
        if let Sender::Player(player) = sender {
            self.vet(player, &command)?;
        }
        self.run.journal.clear();
        self.fresh = 0;
        let (first_output, result) = (self.next_output, self.attempt(&command, sender));
        self.number_outputs();
        match result {
            Ok(value) => Ok(Status::Done(value.map_or(Value::None, |value| *value))),
            Err(Stop::Waiting) => {
                let delivered = self.run.outputs.len();
                self.pending = Some(Box::new(Pending { command, sender: sender.clone(), delivered, first_output }));
                Ok(Status::Waiting)
            }
            Err(stop) => Err(stop.into()),
        }
    }

    /// What the last call of [`send`](World::send) made happen.
    pub fn outputs(&self) -> &[Output] {
        &self.run.outputs[self.fresh..]
    }

    pub(crate) fn numbering(&self) -> MutexGuard<'_, Numbering> {
        self.numbering.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The questions that the pending command waits on.
    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.run.journal.open()
    }

    #[inline]
    pub(crate) fn machine(&mut self) -> Machine<'_> {
        let rules = &*self.rules.0;
        Machine { pack: &rules.pack, rules, state: &mut self.state, run: &mut self.run, host: &mut *self.host }
    }

    /// Runs a command from its start. Only one that waits leaves anything in the undo log.
    #[inline(always)]
    fn attempt(&mut self, command: &Command, sender: &Sender) -> Outcome<Option<Box<Value>>> {
        self.run.begin();
        let mut result = match self.state.is_cluttered().then(|| self.forget()) {
            Some(Err(stop)) => Err(stop),
            _ => self.machine().run_to_rest(command, sender),
        };
        let mut machine = self.machine();
        if let (Ok(_) | Err(Stop::Waiting), Err(stop)) = (&result, machine.check_host_calls()) {
            result = Err(stop);
        }
        match &result {
            Ok(_) => self.history.record(&mut self.run.undo, self.run.reserved),
            Err(Stop::Waiting) => machine.run.abandon(),
            Err(_) => {
                machine.run.abandon();
                machine.roll_back(0);
                machine.run.outputs.clear();
            }
        }
        result
    }

    #[inline]
    fn number_outputs(&mut self) {
        self.fresh = self.fresh.min(self.run.outputs.len());
        for output in &mut self.run.outputs[self.fresh..] {
            output.number = self.next_output;
            self.next_output = self.next_output.wrapping_add(1);
        }
    }

    /// Takes an answer, an undo or a redo, or a GM's edit while a command waits.
    #[cold]
    fn interrupt(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        match command {
            Command::Answer { prompt, value } => {
                self.check_answer(sender, prompt, &value)?;
                self.run.journal.answer(prompt, value);
                self.resume().map_err(|(stop, first_output)| {
                    self.retract(first_output);
                    stop.into()
                })
            }
            Command::Undo | Command::Redo if *sender != Sender::Gm => {
                Err(Refusal::NotPermitted("only the GM may undo or redo"))
            }
            Command::Undo => self.undo(),
            Command::Redo if self.pending.is_none() => self.redo(),
            edit if *sender == Sender::Gm && edit.is_edit() => self.edit_while_waiting(edit),
            _ => Err(Refusal::Busy(self.prompts().next().map_or(PromptId(0), |prompt| prompt.id))),
        }
    }

    /// The edit may settle the last question, and then the waiting command goes on.
    fn edit_while_waiting(&mut self, edit: Command) -> Result<Status, Refusal> {
        let strike_out = self.run.journal.add_edit(edit);
        let pending = self.pending.clone();
        match self.resume() {
            Ok(status) => Ok(status),
            Err((stop @ Stop::BadEdit(_), _)) => {
                strike_out(&mut self.run.journal);
                self.pending = pending;
                // It ran as far as this before, so it waits again just where it did.
                let _ = self.resume();
                Err(stop.into())
            }
            Err((stop, first_output)) => {
                let mut outputs = self.retraction(first_output);
                outputs.push(Happening::Problem { fault: Box::new(stop.into_fault()), to: Some(Sender::Gm) }.into());
                self.deliver(outputs);
                Ok(Status::Done(Value::None))
            }
        }
    }

    fn check_answer(&self, sender: &Sender, id: PromptId, value: &Value) -> Result<(), Refusal> {
        let prompt = match self.prompts().find(|prompt| prompt.id == id && prompt.is_for(sender)) {
            Some(prompt) => prompt,
            // A player cannot count the questions that others are asked.
            None if *sender != Sender::Gm && self.pending.is_some() => {
                return Err(Refusal::NotPermitted("that is not a question that you are being asked"));
            }
            None => return Err(Refusal::NotOpen(id)),
        };
        prompt.question.kind.flaw(value).map_or(Ok(()), |flaw| Err(Refusal::Invalid(flaw)))
    }

    /// Runs the pending command again. A fault comes with the number of its first output.
    fn resume(&mut self) -> Result<Status, (Stop, u64)> {
        let Some(mut pending) = self.pending.take() else { return Ok(Status::Done(Value::None)) };
        self.machine().roll_back(0);
        let result = self.attempt(&pending.command, &pending.sender);
        self.fresh = pending.delivered;
        self.number_outputs();
        match result {
            Ok(value) => Ok(Status::Done(value.map_or(Value::None, |value| *value))),
            Err(Stop::Waiting) => {
                pending.delivered = self.run.outputs.len();
                self.pending = Some(pending);
                Ok(Status::Waiting)
            }
            Err(stop) => Err((stop, pending.first_output)),
        }
    }

    /// Runs a command from a save. Its outputs are all given anew unless those that the host has had are still
    /// `as_told`. Returns whether they are given anew.
    pub(crate) fn wait_again(
        &mut self,
        pending: Pending,
        as_told: impl FnOnce(&World, &[Output]) -> bool,
    ) -> Outcome<bool> {
        let waits = match self.attempt(&pending.command, &pending.sender) {
            Ok(_) => false,
            Err(Stop::Waiting) => true,
            Err(stop) => return Err(stop),
        };
        let delivered = pending.delivered.min(self.run.outputs.len());
        let is_retold = !as_told(self, &self.run.outputs[..delivered]);
        self.fresh = if is_retold { 0 } else { delivered };
        self.number_outputs();
        self.pending = waits.then(|| Box::new(Pending { delivered: self.run.outputs.len(), ..pending }));
        Ok(is_retold)
    }

    /// Goes on with another world's rules and state, and leaves that world the old ones, with their outputs.
    pub(crate) fn trade_with(&mut self, other: &mut World) {
        use std::mem::swap;
        swap(&mut self.rules, &mut other.rules);
        swap(&mut self.state, &mut other.state);
        swap(&mut self.run.spare_records, &mut other.run.spare_records);
        (other.run.outputs, other.fresh) = (std::mem::take(&mut self.run.outputs), self.fresh);
        swap(&mut self.run.trail, &mut other.run.trail);
        other.numbering = self.numbering.clone();
        self.epoch = self.epoch.wrapping_add(1);
        self.history.clear();
        self.deliver(Vec::new());
        if let Some(log) = &mut self.log {
            log.note_reload(&other.rules, &self.rules);
        }
    }

    /// Takes back what a command that was rolled back had shown, and keeps what the GM did meanwhile.
    pub(super) fn retract(&mut self, from: u64) {
        let outputs = self.retraction(from);
        self.deliver(outputs);
    }

    fn retraction(&mut self, from: u64) -> Vec<Output> {
        let mut outputs = vec![Happening::Retracted { from }.into()];
        let mut trail = Trail::default();
        for edit in self.run.journal.take_edits() {
            self.run.journal.clear();
            let fault = match self.attempt(&edit, &Sender::Gm) {
                Ok(_) => {
                    outputs.append(&mut self.run.outputs);
                    trail.inherit(&mut self.run.trail);
                    continue;
                }
                Err(stop) => stop.caused_by(|| "an edit made while the command waited".into()).into_fault(),
            };
            self.machine().roll_back(0);
            outputs.push(Happening::Problem { fault: Box::new(fault), to: Some(Sender::Gm) }.into());
        }
        self.run.trail = trail;
        outputs
    }

    /// Makes these the outputs, with no command waiting.
    pub(super) fn deliver(&mut self, outputs: Vec<Output>) {
        self.run.journal.clear();
        self.run.trail.retell(outputs.len());
        (self.run.outputs, self.fresh) = (outputs, 0);
        self.number_outputs();
    }

    pub(crate) fn run_test(mut self, test: ScriptId) -> TestReport {
        let mut machine = self.machine();
        machine.run.begin();
        let Err(stop) = machine.play(test) else { return TestReport { fault: None, log: Vec::new() } };
        let fault = Some(stop.into_fault());

        // Tracing costs time, so only a test that has failed runs again with it.
        machine.run.abandon();
        machine.roll_back(0);
        machine.run.journal.clear();
        machine.run.begin();
        machine.run.tracing = true;
        let _ = machine.play(test);
        let nearly = |output: &&Output| !matches!(&output.happening, Happening::Skipped(skip) if skip.filter == crate::Filter::Role);
        let story = self.run.outputs.iter().filter(nearly).filter_map(|output| self.narrate(output));
        let mut log: Vec<_> = story.rev().take(crate::limits::TEST_LOG + 1).collect();
        log.get_mut(crate::limits::TEST_LOG)
            .into_iter()
            .for_each(|line| *line = "(Earlier lines are left out.)".into());
        log.reverse();
        TestReport { fault, log }
    }
}
