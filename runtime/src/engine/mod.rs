//! Plays the rules: events, actions, effects, stats, turns, movement and prompts.
//!
//! A [`Game`] owns the store, and the state of each part of the engine. It lends them out in two ways:
//!
//! - A [`Reader`] runs pure code. It has a shared reference to the store, so it cannot change the game.
//! - An [`Engine`] runs code that acts. It writes only through the [`Writer`].
//!
//! The parts call one another, as rules do, but each keeps its own state in a type with private fields.

pub(crate) mod actions;
mod backend;
mod characters;
mod dice;
pub(crate) mod effects;
pub(crate) mod events;
pub(crate) mod host;
pub(crate) mod intrinsics;
pub(crate) mod outputs;
pub(crate) mod prompts;
mod reader;
mod rules;
pub(crate) mod scheduler;
mod script;
pub(crate) mod secrets;
pub(crate) mod space;
mod stack;
pub(crate) mod stats;
mod time;
mod tokens;
mod values;
mod variables;
mod writer;

use std::mem::swap;

use turnwright_pack::{ColumnId, FunctionId, Grid, NONE, Pack, Site, Variable, Word};

pub use backend::{Backend, Caller};
pub(crate) use characters::TokenPatch;
pub use characters::{NewItem, NewToken};
use dice::Roller;
pub(crate) use dice::Sample;
use effects::EffectState;
use events::EventStack;
use host::HostLink;
use intrinsics::{Call, Implementation, implementation};
use outputs::Recorder;
use prompts::{Deputy, Journal};
pub(crate) use reader::Reader;
use reader::Workspace;
pub use rules::{Rules, VerifiedPack};
use scheduler::{Due, Scheduler};
use script::Script;
pub(crate) use values::Words;
pub(crate) use writer::{UndoMark, Writer};

use crate::data::{Outcome, Stop, TokenId};
use crate::eval::{Environment, Vm};
use crate::program::Program;
use crate::store::{Change, Counters, Region, Store};

pub(crate) struct Game {
    pub rules: Rules,
    pub store: Writer,
    pub vm: Vm,
    pub outputs: Recorder,
    pub journal: Journal,
    pub events: EventStack,
    scheduler: Scheduler,
    effects: EffectState,
    dice: Roller,
    script: Option<Box<Script>>,
    work: Workspace,
}

/// Runs code that may roll, ask and write.
pub(crate) struct Engine<'p> {
    pub pack: &'p Pack,
    pub program: &'p Program,
    backend: Option<&'p dyn Backend>,
    pub store: &'p mut Writer,
    pub vm: &'p mut Vm,
    outputs: &'p mut Recorder,
    journal: &'p mut Journal,
    events: &'p mut EventStack,
    scheduler: &'p mut Scheduler,
    effects: &'p mut EffectState,
    dice: &'p mut Roller,
    script: &'p mut Option<Box<Script>>,
    work: &'p mut Workspace,
}

impl Game {
    /// An empty game. It fails only if a `scene var` faults on working out its first value.
    pub fn new(rules: &Rules, seed: u64, grid: Option<Grid>) -> Outcome<Game> {
        let mut game = Game {
            rules: rules.clone(),
            store: Writer::new(Store::new(rules.program().clone(), seed, grid)),
            vm: Vm::default(),
            outputs: Recorder::default(),
            journal: Journal::default(),
            events: EventStack::default(),
            scheduler: Scheduler::default(),
            effects: EffectState::default(),
            dice: Roller::new(seed),
            script: None,
            work: Workspace::default(),
        };
        let mut engine = game.engine();
        engine.begin();
        engine.initialise(&engine.pack.scene_variables, Variable::Scene, NONE)?;
        game.store.commit();
        Ok(game)
    }

    #[inline]
    pub fn engine(&mut self) -> Engine<'_> {
        let Game { rules, store, vm, outputs, journal, events, scheduler, effects, dice, script, work } = self;
        let (pack, program, backend) = (rules.pack(), &**rules.program(), rules.backend());
        Engine { pack, program, backend, store, vm, outputs, journal, events, scheduler, effects, dice, script, work }
    }

    /// Gives fresh limits to a query. It leaves a waiting command as it is.
    #[inline]
    pub fn begin_query(&mut self) {
        self.vm.begin_query();
        self.work.host.begin_query();
    }

    #[inline]
    pub fn reader(&mut self) -> Reader<'_, '_> {
        Reader::new(self.rules.program(), self.rules.backend(), &self.store, &mut self.vm, &mut self.work)
    }

    pub fn host(&self) -> &HostLink {
        &self.work.host
    }

    pub fn host_mut(&mut self) -> &mut HostLink {
        &mut self.work.host
    }

    pub fn deputy(&mut self) -> &mut Option<Box<dyn Deputy>> {
        &mut self.work.deputy
    }

    /// While it is some, it gains each area in which the rules look for tokens.
    pub fn areas_searched(&mut self) -> &mut Option<Vec<Region>> {
        &mut self.work.areas_searched
    }

    /// While it is some, it gives the dice in place of the seed.
    pub fn sample(&mut self) -> &mut Option<Sample> {
        &mut self.dice.sample
    }

    /// Forgets the answers, host results and dice of the last command, which will not run again.
    #[inline(always)]
    pub fn clear_journal(&mut self) {
        self.journal.clear();
        self.work.host.clear();
        self.dice.clear();
    }

    /// Runs a command from its start, until the game is at rest.
    ///
    /// A command that is done or that waits leaves its changes in the undo log. Any other is rolled back.
    #[inline(always)]
    pub fn run_atomically<T>(&mut self, command: impl FnOnce(&mut Engine) -> Outcome<T>) -> Outcome<T> {
        let mut engine = self.engine();
        engine.begin();
        let collected = if engine.store.needs_collecting() { engine.collect_garbage() } else { Ok(()) };
        let mut result = collected.and_then(|()| command(&mut engine));
        if result.is_ok()
            && let Err(stop) = engine.finish_command()
        {
            result = Err(stop);
        }
        if let (Ok(_) | Err(Stop::Waiting), Err(stop)) = (&result, engine.work.host.check()) {
            result = Err(stop);
        }
        match &result {
            Ok(_) => {}
            Err(Stop::Waiting) => engine.abandon(),
            Err(_) => {
                engine.abandon();
                engine.store.roll_back(UndoMark::START);
                engine.outputs.clear();
            }
        }
        result
    }

    /// Exchanges rules, state and outputs with another game. Each keeps its host, and its count of prompts.
    pub fn trade_with(&mut self, other: &mut Game) {
        swap(&mut self.rules, &mut other.rules);
        swap(&mut self.store, &mut other.store);
        swap(&mut self.outputs, &mut other.outputs);
    }
}

impl<'p> Engine<'p> {
    /// Lends the game to pure code.
    #[inline(always)]
    pub fn reader(&mut self) -> Reader<'p, '_> {
        Reader::new(self.program, self.backend, self.store, self.vm, self.work)
    }

    /// Starts a run of a command, with fresh limits and no outputs.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.vm.begin_command();
        self.outputs.clear();
        self.journal.rewind();
        self.work.host.rewind();
        self.dice.rewind();
        self.effects.begin_casting();
        if self.script.is_some() {
            *self.script = None;
        }
    }

    /// Forgets the work that a stop cut short.
    #[cold]
    pub fn abandon(&mut self) {
        self.scheduler.clear();
        self.effects.clear();
        self.events.clear();
    }

    /// Finishes a command, or one statement of a script.
    #[inline(always)]
    fn come_to_rest(&mut self) -> Outcome {
        self.settle(Due::Everything)?;
        self.end_abandoned_turns()
    }

    #[inline(always)]
    fn finish_command(&mut self) -> Outcome {
        self.come_to_rest()?;
        if self.apply_remaining_edits()? {
            self.come_to_rest()?;
        }
        self.remove_ended_instances()
    }

    /// It is safe only at the start of a command, when no code holds a token and the last outputs have been read.
    #[cold]
    fn collect_garbage(&mut self) -> Outcome {
        let kept = self.store.reachable_tokens();
        for key in self.store.unreachable_uses(&kept) {
            self.change(Change::Uses(Box::new(key), 0))?;
        }
        if kept.len() < self.store.token_count() {
            self.change(Change::Whole(Box::new(self.store.with_only(&kept))))?;
        }
        self.change(Change::Counters(Counters { kept: self.store.collectable() as u32, ..self.store.counters() }))
    }

    fn call_all(&mut self, functions: impl IntoIterator<Item = FunctionId>, arguments: &[Word]) -> Outcome {
        functions.into_iter().try_for_each(|function| self.call(function, arguments).map(drop))
    }

    /// Runs the bodies of events or handlers. One that needs what a GM's edit took away stops early, with no fault.
    #[inline]
    fn run_bodies(&mut self, bodies: impl IntoIterator<Item = FunctionId>, arguments: &[Word]) -> Outcome {
        bodies.into_iter().try_for_each(|body| {
            let outcome = self.call(body, arguments).map(drop);
            self.tolerate_edits(outcome).map_err(|stop| stop.working_at(|| self.program.start_of(body)))
        })
    }
}

impl<'p> Environment<'p> for Engine<'p> {
    #[inline(always)]
    fn pack(&self) -> &'p Pack {
        self.pack
    }

    #[inline(always)]
    fn vm(&mut self) -> &mut Vm {
        self.vm
    }

    #[inline(always)]
    fn column(&mut self, token: TokenId, column: ColumnId) -> Outcome<Word> {
        if self.work.is_watched() { self.reader().column(token, column) } else { Ok(self.store.get(token, column)) }
    }

    #[inline]
    fn intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        match implementation(site.intrinsic) {
            Implementation::Acts(run) => run(self, Call::new(site, arguments)),
            Implementation::Reads(_) if self.work.is_watched() => self.reader().watch_intrinsic(site, arguments),
            Implementation::Reads(run) => run(&mut self.reader(), Call::new(site, arguments)),
        }
    }

    #[inline]
    fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        if self.program.is_pure[function] {
            return self.reader().call(function, arguments);
        }
        let scope = self.outputs.scope();
        let backend = self.reader().usable_backend();
        let result = Caller::acting(self).run(backend, function, arguments);
        // The function may have returned from inside a scope that it opened.
        self.outputs.return_to(scope);
        result
    }
}
