//! One game, and the running of its commands.

use super::{Command, Happening, Host, Output, Prompt, PromptId, Refusal, Sender, Status};
use crate::dispatch::{Reaction, Sweep};
use crate::fault::{Fault, Outcome, Stop};
use crate::machine::{Machine, Run};
use crate::pack::{NONE, ScriptId, Variable};
use crate::state::State;
use crate::{Rules, TestReport, Value};

/// One game: its tokens, effects, clock and dice.
pub struct World {
    pub(super) rules: Rules,
    pub(super) state: State,
    pub(super) run: Run,
    pub(super) host: Box<dyn Host>,
    /// The command that waits. The state shows how far it has got.
    pub(super) pending: Option<Box<Pending>>,
    /// Where this call's outputs start, among those of the command's latest run.
    fresh: usize,
    next_output: u64,
    pub(super) sweep: Sweep,
    pub(super) reactions: Vec<Reaction>,
}

pub(super) struct Pending {
    command: Command,
    sender: Sender,
    /// How many of its outputs the host has had, and the number of the first.
    delivered: usize,
    first_output: u64,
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
            sweep: Sweep::default(),
            reactions: Vec::new(),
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

    pub fn set_host(&mut self, host: impl Host + 'static) {
        self.host = Box::new(host);
    }

    /// Whether commands also output why each activation did not fire. It cannot change while one waits.
    pub fn set_tracing(&mut self, tracing: bool) -> Result<(), Refusal> {
        self.prompts().next().map_or(Ok(()), |prompt| Err(Refusal::Busy(prompt.id)))?;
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
        self.fresh = self.run.outputs.len();
        if self.pending.is_some() || matches!(command, Command::Answer { .. }) {
            return self.interrupt(sender, command);
        }
        self.machine().permit(&command, sender)?;
        self.run.journal.clear();
        self.fresh = 0;
        let (first_output, result) = (self.next_output, self.attempt(&command, sender));
        self.number_outputs();
        match result {
            Ok(value) => Ok(Status::Done(value)),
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

    /// The questions that the pending command waits on.
    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.run.journal.open()
    }

    #[inline]
    pub(super) fn machine(&mut self) -> Machine<'_> {
        let rules = &*self.rules.0;
        Machine { pack: &rules.pack, rules, state: &mut self.state, run: &mut self.run, host: &mut *self.host }
    }

    /// Runs a command from its start. Only one that waits leaves anything in the undo log.
    #[inline]
    fn attempt(&mut self, command: &Command, sender: &Sender) -> Outcome<Value> {
        let mut machine = self.machine();
        machine.run.begin();
        let result = machine.execute_command(command, sender).and_then(|value| {
            machine.settle()?;
            machine.clear_litter().map(|()| value)
        });
        match &result {
            Ok(_) => machine.run.undo.clear(),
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
            self.next_output += 1;
        }
    }

    /// Takes an answer, or a GM's edit, while a command waits.
    #[cold]
    fn interrupt(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        match command {
            Command::Answer { prompt, value } => {
                self.check_answer(sender, prompt, &value)?;
                self.run.journal.answer(prompt, value);
                self.resume().map_err(|(stop, first_output)| self.retract(stop, first_output))
            }
            edit if *sender == Sender::Gm && edit.is_edit() => {
                let strike_out = self.run.journal.add_edit(edit);
                let pending = self.pending.as_ref().map(|it| (it.command.clone(), it.sender.clone(), it.delivered));
                self.resume().map_err(|(stop, first_output)| {
                    strike_out(&mut self.run.journal);
                    self.pending = pending.map(|(command, sender, delivered)| {
                        Box::new(Pending { command, sender, delivered, first_output })
                    });
                    // It ran as far as this before, so it waits again just where it did.
                    let _ = self.resume();
                    stop.into()
                })
            }
            _ => Err(Refusal::Busy(self.prompts().next().map_or(PromptId(0), |prompt| prompt.id))),
        }
    }

    fn check_answer(&self, sender: &Sender, id: PromptId, value: &Value) -> Result<(), Refusal> {
        let prompt = self.prompts().find(|prompt| prompt.id == id).ok_or(Refusal::NotOpen(id))?;
        if matches!(sender, Sender::Player(player) if prompt.player.as_ref() != Some(player)) {
            return Err(Refusal::NotPermitted("that question is for someone else"));
        }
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
            Ok(value) => Ok(Status::Done(value)),
            Err(Stop::Waiting) => {
                pending.delivered = self.run.outputs.len();
                self.pending = Some(pending);
                Ok(Status::Waiting)
            }
            Err(stop) => Err((stop, pending.first_output)),
        }
    }

    /// Takes back what a faulted command showed, and keeps what the GM did meanwhile.
    fn retract(&mut self, stop: Stop, from: u64) -> Refusal {
        let mut outputs = vec![Output { number: 0, depth: 0, happening: Happening::Retracted { from } }];
        for edit in self.run.journal.take_edits() {
            self.run.journal.clear();
            let fault = match self.attempt(&edit, &Sender::Gm) {
                Ok(_) => {
                    outputs.append(&mut self.run.outputs);
                    continue;
                }
                Err(stop) => stop.caused_by(|| "an edit made while the command waited".into()).into_fault(),
            };
            self.machine().roll_back(0);
            let happening = Happening::Problem { fault: Box::new(fault), to: Some(Sender::Gm) };
            outputs.push(Output { number: 0, depth: 0, happening });
        }
        self.run.journal.clear();
        (self.run.outputs, self.fresh) = (outputs, 0);
        self.number_outputs();
        stop.into()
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
        TestReport {
            fault,
            log: self.run.outputs.iter().filter(nearly).filter_map(|output| self.narrate(output)).collect(),
        }
    }
}
