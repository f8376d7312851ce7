//! One command in progress: the rules, the world's state, and all that lasts only until it ends.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::agenda::Agenda;
use crate::backend::{Batch, Meter};
use crate::dispatch::{Deferred, Frame, Reaction, Sweep};
use crate::fault::{FaultKind, Location, Outcome, Stop, within};
use crate::heap::{Heap, Mark};
use crate::host::{Happening, Host, Output};
use crate::journal::Journal;
use crate::limits;
use crate::pack::{ColumnId, FunctionId, Pack, Word};
use crate::rules::Loaded;
use crate::script::Scripted;
use crate::secrets::{Guesswork, Trail};
use crate::state::{Change, InstanceId, State, TokenId};
use crate::time::Trial;
use crate::value::Value;

/// Runs the rules on one world.
pub struct Machine<'w> {
    pub(crate) pack: &'w Pack,
    pub(crate) rules: &'w Loaded,
    pub(crate) state: &'w mut State,
    pub(crate) run: &'w mut Run,
    pub(crate) host: &'w mut dyn Host,
}

type Record = Vec<(Arc<str>, Value)>;

/// Kept between commands only to reuse its memory, and while one waits.
#[derive(Default)]
pub(crate) struct Run {
    pub meter: Meter,
    pub heap: Heap,
    /// Undoes the command, from last to first.
    pub undo: Vec<Change>,
    pub outputs: Vec<Output>,
    pub trail: Trail,
    /// Set while pure code runs for a player, and may read only what they know.
    pub guesswork: Option<Box<Guesswork>>,
    /// For each event, fields that were output by an earlier command.
    pub spare_records: Vec<Option<Record>>,
    pub journal: Journal,
    pub scripted: Option<Box<Scripted>>,
    /// Whether to output why each activation did not fire.
    pub tracing: bool,
    /// The events in progress, outermost first.
    pub frames: Vec<Frame>,
    /// The activations that led here.
    pub chain: Vec<Reaction>,
    pub sweep: Option<Box<Sweep>>,
    pub scratch: Vec<Word>,
    pub frontier: crate::space::Frontier,
    pub deferred: VecDeque<Deferred>,
    /// Columns to work out again, by rank.
    pub stale: Agenda<(u32, TokenId)>,
    /// Tokens whose items and effects may have gone dormant, resumed or lapsed.
    pub stirred: BTreeSet<TokenId>,
    /// What each condition was when it was last announced.
    pub flipped: FxHashMap<(TokenId, ColumnId), Word>,
    /// Likewise for the stats that are listened to, or that bound a pool, with the activations that
    /// moved each.
    pub moved: BTreeMap<(TokenId, ColumnId), (Word, Vec<Reaction>)>,
    /// The flipped conditions that nothing is yet on its way to announce.
    pub unannounced: Agenda<(TokenId, ColumnId)>,
    /// Drafts and ended instances, which stay readable until the command ends.
    pub litter: Vec<InstanceId>,
    /// Tells one casting's effects from another's.
    pub hue: Option<u32>,
    pub nesting: usize,
    in_condition: bool,
    condition_fuel: i64,
    /// The bytes of outputs and undo log that the command has made.
    pub reserved: usize,
    /// The work done by the rounds that the command has let pass.
    downtime_work: i64,
    /// How many changes a long `advance` has dropped from the undo log.
    pub compacted: usize,
    /// Set while a turn is being tried, to see whether it can be skipped.
    pub trial: Option<Box<Trial>>,
}

impl Run {
    /// Makes ready for a query, which leaves a waiting command as it is.
    #[inline]
    pub fn refuel(&mut self) {
        self.meter = Meter { fuel: limits::COMMAND_FUEL, depth: 0 };
        (self.in_condition, self.nesting) = (false, 0);
        self.condition_fuel = limits::ALL_CONDITIONS_FUEL;
        self.heap.release(Mark::default());
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        self.refuel();
        while let Some(output) = self.outputs.pop() {
            if let Happening::Raised { event, fields: Value::Record(fields) } = output.happening {
                self.spare_records.resize(self.spare_records.len().max(event.0 as usize + 1), None);
                self.spare_records[event.0 as usize] = Some(fields);
            }
        }
        self.trail.begin();
        self.journal.rewind();
        (self.reserved, self.hue) = (0, None);
        (self.downtime_work, self.compacted) = (0, 0);
        if self.scripted.is_some() {
            self.scripted = None;
        }
    }

    /// Forgets the work that a stop cut short.
    #[cold]
    pub fn abandon(&mut self) {
        self.deferred.clear();
        self.stale.clear();
        self.stirred.clear();
        self.unannounced.clear();
        self.flipped.clear();
        self.moved.clear();
        self.litter.clear();
        self.frames.clear();
        self.chain.clear();
    }
}

impl Machine<'_> {
    /// Runs a function on the world's engine.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        let scope = self.run.trail.current;
        let result = match &self.rules.backend {
            _ if self.run.trial.is_some() => self.call_in_trial(function, arguments),
            Some(backend) if self.run.guesswork.is_none() => backend.run(self, function, arguments),
            _ => self.interpret(function, arguments),
        };
        // The function may have left from inside a scope that it opened.
        self.run.trail.current = scope;
        result
    }

    /// False in a condition or a query.
    pub(crate) fn can_output(&self) -> bool {
        !self.run.in_condition && !self.run.journal.is_querying
    }

    pub(crate) fn call_all(&mut self, functions: impl IntoIterator<Item = FunctionId>, arguments: &[Word]) -> Outcome {
        functions.into_iter().try_for_each(|function| self.call(function, arguments).map(drop))
    }

    /// Runs the bodies of events or handlers, each of which may be [excused](Self::excuse).
    pub(crate) fn run_bodies(&mut self, bodies: impl IntoIterator<Item = FunctionId>, arguments: &[Word]) -> Outcome {
        bodies.into_iter().try_for_each(|body| {
            let outcome = self.call(body, arguments).map(drop);
            self.excuse(outcome).map_err(|stop| stop.working_at(|| self.start_of(body)))
        })
    }

    #[inline]
    pub(crate) fn burn(&mut self, fuel: usize) -> Outcome {
        self.run.meter.fuel -= fuel as i64;
        if self.run.meter.fuel < 0 { Err(FaultKind::OutOfFuel.into()) } else { Ok(()) }
    }

    /// Counts memory outside the heap towards the command's limit.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) -> Outcome {
        self.run.reserved += bytes;
        within(self.run.reserved, limits::COMMAND_MEMORY, "bytes in one command")
    }

    /// Runs pure code on fuel of its own, so that neither the plan nor what it remembers can change
    /// what a command may do. Nothing that it puts on the heap is kept.
    #[inline]
    pub(crate) fn purely<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.run.in_condition {
            return work(self);
        }
        let fuel = limits::CONDITION_FUEL.min(self.run.condition_fuel);
        let (meter, mark) = (std::mem::replace(&mut self.run.meter, Meter { fuel, depth: 0 }), self.run.heap.mark());
        self.run.in_condition = true;
        let result = work(self);
        self.run.in_condition = false;
        self.run.condition_fuel -= fuel - self.run.meter.fuel;
        self.run.meter = meter;
        self.run.heap.release(mark);
        result.map_err(|stop| {
            stop.limited_by(if fuel < limits::CONDITION_FUEL {
                FaultKind::SEARCH_WORK
            } else {
                FaultKind::CONDITION_WORK
            })
        })
    }

    /// Counts the engine's own searching with the conditions, as it too depends on the plan.
    #[inline]
    pub(crate) fn burn_searching(&mut self, fuel: usize) -> Outcome {
        self.run.condition_fuel -= fuel as i64;
        if self.run.condition_fuel < 0 { Err(FaultKind::SEARCH_WORK.into()) } else { Ok(()) }
    }

    /// Counts the fuel that `work` uses as searching, and gives it back to the command.
    pub(crate) fn as_search<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let fuel = self.run.meter.fuel;
        let result = work(self);
        let used = fuel - std::mem::replace(&mut self.run.meter.fuel, fuel);
        let burnt = self.burn_searching(used.max(0) as usize);
        result.and_then(|value| burnt.map(|()| value))
    }

    /// Counts all the fuel that `work` uses towards the limit for passing time, and gives it back to the command.
    pub(crate) fn as_downtime<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let fuel = self.run.meter.fuel;
        let condition_fuel = self.run.condition_fuel;
        let value = work(self)?;
        let used = fuel - std::mem::replace(&mut self.run.meter.fuel, fuel);
        let searched = condition_fuel - std::mem::replace(&mut self.run.condition_fuel, condition_fuel);
        self.burn_downtime(used + searched).map(|()| value)
    }

    pub(crate) fn burn_downtime(&mut self, fuel: i64) -> Outcome {
        self.run.downtime_work += fuel;
        if self.run.downtime_work > limits::DOWNTIME_FUEL { Err(FaultKind::DOWNTIME_WORK.into()) } else { Ok(()) }
    }

    /// The result of a pure function that gives a scalar.
    #[inline]
    pub(crate) fn evaluate(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        let result = self.purely(|machine| machine.call(function, arguments));
        result.map_err(|stop| stop.working_at(|| self.start_of(function)))
    }

    #[cold]
    pub(crate) fn start_of(&self, function: FunctionId) -> Option<Location> {
        self.pack.functions[function].places.first().map(|&place| self.rules.locate(place))
    }

    /// The tokens that pass a check. They share one condition's fuel, so a fault says nothing of any one of them.
    pub(crate) fn evaluate_batch(&mut self, check: FunctionId, batch: Batch) -> Outcome<u64> {
        self.purely(|machine| match &machine.rules.backend {
            Some(backend) => backend.run_batch(machine, check, batch),
            None => machine.interpret_batch(check, batch),
        })
    }

    /// Runs something that may cause more of its kind, and names it in any fault.
    #[inline]
    pub(crate) fn nested<T>(
        &mut self,
        cause: impl FnOnce(&Self) -> String,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.run.nesting >= limits::CASCADE_DEPTH {
            return Err(FaultKind::CascadeTooDeep.into());
        }
        self.run.nesting += 1;
        let result = self.burn(limits::STEP_FUEL).and_then(|()| work(self));
        self.run.nesting -= 1;
        result.map_err(|stop| stop.caused_by(|| cause(self)))
    }

    /// The one way to write to the world.
    #[inline(always)]
    pub(crate) fn change(&mut self, change: Change) -> Outcome {
        let inverse = self.state.apply(self.rules, change);
        self.notice(&inverse);
        let size = inverse.size();
        let column = if let Change::Column { column, .. } = inverse { Some(column) } else { None };
        self.run.undo.push(inverse);
        match column {
            Some(column) => self.burn_searching(self.rules.plan.columns[column].work)?,
            None => self.check_size()?,
        }
        self.reserve(size)
    }

    pub(crate) fn check_size(&self) -> Outcome {
        within(self.state.size(), limits::WORLD_MEMORY, "bytes in one world")
    }

    /// Takes back all but the first `kept` changes.
    pub(crate) fn roll_back(&mut self, kept: usize) {
        for change in self.run.undo.drain(kept..).rev() {
            self.state.apply(self.rules, change);
        }
    }

    #[inline(always)]
    pub(crate) fn output(&mut self, happening: Happening) -> Outcome {
        let depth = (self.run.frames.len() + self.run.chain.len()) as u32;
        self.reserve(happening.size())?;
        self.run.trail.outputs.push(self.run.trail.current);
        self.run.outputs.push(Output { number: 0, depth, happening });
        Ok(())
    }

    /// Brings the world to rest: changes are announced, pools clamped and `after` activations run.
    #[inline(always)]
    pub(crate) fn settle(&mut self) -> Outcome {
        loop {
            self.react()?;
            if !self.run.moved.is_empty() {
                self.announce_stats()?;
            } else if let Some(deferred) = self.run.deferred.pop_front() {
                self.run_after(deferred)?;
            } else {
                return Ok(());
            }
        }
    }
}
