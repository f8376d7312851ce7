//! Events: their phases, and the activations that answer them.

mod concealed;
mod context;
mod fire;
mod hosted;
mod judge;
mod offers;
pub(crate) mod sweep;
mod uses;

use std::mem::replace;

use smallvec::SmallVec;
use turnwright_pack::{ActionId, EventId, Period, Phase, Word, builtin};

pub(crate) use context::EventContext;
pub(crate) use fire::describe;
pub use judge::Skip;
use sweep::Sweep;

use super::{Engine, Game};
use crate::data::{InstanceId, Outcome, Stop, TokenId};
use crate::engine::outputs::{EventReport, Opening, ScopeId, ScopeKind};
use crate::engine::scheduler::Due;
use crate::engine::stats::HostEdit;
use crate::engine::values::Words;
use crate::eval::Budgets;
use crate::program::Reaction;
use crate::store::Until;

/// The events and activations in progress.
#[derive(Default)]
pub(crate) struct EventStack {
    /// Outermost first.
    frames: Vec<Frame>,
    /// The activations that led here.
    chain: Vec<Reaction>,
    /// The action whose arguments are being asked for, and its actor.
    pub preparing: Option<(ActionId, Option<TokenId>)>,
    /// Whether to output why each activation did not fire.
    pub is_tracing: bool,
}

/// An event in progress.
struct Frame {
    raised: Raised,
    /// Effects with this id or a later one began during the event, so it neither spends their charges nor ends them.
    first_new: InstanceId,
    /// The effects that it is to take no more charges from.
    charged: Vec<InstanceId>,
    /// The bodies of an action that lie beneath the one that is running, lowest first.
    bodies: Bodies,
}

pub(crate) type Bodies = SmallVec<[Reaction; 2]>;

/// An event and its record. Activations may change the fields, so who takes part is always read afresh.
#[derive(Clone, Copy)]
pub(crate) struct Raised {
    pub event: EventId,
    pub record: Word,
}

/// An event whose `after` activations have yet to run.
pub(crate) struct AfterEvent {
    raised: Raised,
    chain: Vec<Reaction>,
    scope: Option<ScopeId>,
    host_edit: Option<HostEdit>,
}

impl EventStack {
    pub fn clear(&mut self) {
        self.frames.clear();
        self.chain.clear();
    }

    /// How many events and activations an output lies inside.
    #[inline]
    pub fn depth(&self) -> u32 {
        (self.frames.len() + self.chain.len()) as u32
    }

    /// Outermost first.
    pub fn in_progress(&self) -> impl DoubleEndedIterator<Item = Raised> + ExactSizeIterator + Clone {
        self.frames.iter().map(|frame| frame.raised)
    }

    #[inline]
    pub fn chain(&self) -> &[Reaction] {
        &self.chain
    }

    /// The record of the innermost event, and if that is an action, its bodies that are not running.
    pub fn waiting_bodies(&mut self) -> Option<(Word, &mut Bodies)> {
        self.frames.last_mut().map(|frame| (frame.raised.record, &mut frame.bodies))
    }

    /// Keeps the events in progress from spending the charges that an effect has just been given.
    pub fn spare_charges(&mut self, id: InstanceId) {
        self.frames.iter_mut().for_each(|frame| frame.charged.push(id));
    }
}

impl Engine<'_> {
    /// Raises an event that the rules declare. Returns whether it went ahead.
    pub fn raise(&mut self, event: EventId, record: Word) -> Outcome<bool> {
        if event == builtin::MOVE {
            return self.make_move(record);
        }
        let body = self.pack.events[event].body;
        let result = self.run_event(event, record, |_| Ok(()), |engine| engine.run_bodies(body, &[record]));
        result.map_err(|stop| stop.working_at(|| self.program.start_of(body?)))
    }

    /// Raises one of the engine's own events.
    pub fn announce(&mut self, event: EventId, fields: &[Word]) -> Outcome<bool> {
        self.announce_with(event, fields, |_| Ok(()))
    }

    /// Likewise, with the work that the event stands for.
    pub fn announce_with(
        &mut self,
        event: EventId,
        fields: &[Word],
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<bool> {
        let record = self.vm.heap.add_event(fields)?;
        self.run_event(event, record, |_| Ok(()), body)
    }

    /// Asks the activations that may cancel one of the engine's events, ahead of the event itself.
    pub fn is_vetoed(&mut self, event: EventId, fields: &[Word]) -> Outcome<bool> {
        let raised = Raised { event, record: self.vm.heap.add_event(fields)? };
        let scope = ScopeKind::Event([self.context(raised).source, None]);
        self.within_scope(scope, |engine| engine.in_frame(raised, |engine| engine.run_phase(raised, Phase::Veto)))?;
        Ok(self.is_cancelled(raised.record))
    }

    /// Runs `pay`, the `before` phase, `body` and the `on` phase, and queues the `after` phase.
    ///
    /// Returns false if the event was cancelled before its body. What it costs is paid even then.
    pub fn run_event(
        &mut self,
        event: EventId,
        record: Word,
        pay: impl FnOnce(&mut Self) -> Outcome,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<bool> {
        let raised = Raised { event, record };
        self.in_event(raised, |engine, opening| {
            let before = engine.fields_before_activations(raised);
            pay(engine)?;
            if !engine.begin_event(raised, before.as_deref())? {
                return engine.output_ending(opening, event, record, true).map(|()| false);
            }
            engine.finish_event(raised, opening, body).map(|()| true)
        })
    }

    /// Outputs an event, and runs `work` inside it.
    #[inline(always)]
    fn in_event<T>(&mut self, raised: Raised, work: impl FnOnce(&mut Self, Opening) -> Outcome<T>) -> Outcome<T> {
        let context = self.context(raised);
        // Players may see an event if they see any of its targets.
        let target = context.targets(&self.vm.heap).min_by_key(|&target| self.store.is_concealed(target));
        self.within_scope(ScopeKind::Event([context.source, target]), |engine| {
            let opening = engine.output_opening(raised.event, raised.record)?;
            engine.in_frame(raised, |engine| work(engine, opening))
        })
    }

    #[inline]
    fn event_fields(&self, Raised { event, record }: Raised) -> &[Word] {
        self.vm.heap.fields(record, self.pack.events[event].fields.len())
    }

    /// A copy of the event's fields, if it has a `before` activation that could change them.
    #[inline(always)]
    fn fields_before_activations(&self, raised: Raised) -> Option<Words> {
        let has_before_triggers = !self.program.plan.channels_of(raised.event, Phase::Before).is_empty();
        if has_before_triggers { self.copy_fields(raised) } else { None }
    }

    /// A copy by which to tell later that the fields have changed, unless nobody is to be told.
    #[inline(always)]
    fn copy_fields(&self, raised: Raised) -> Option<Words> {
        (!self.outputs.omits_fields).then(|| Words::from_slice(self.event_fields(raised)))
    }

    /// Returns whether the event goes ahead.
    #[inline(always)]
    fn begin_event(&mut self, raised: Raised, before: Option<&[Word]>) -> Outcome<bool> {
        self.run_phase(raised, Phase::Before)?;
        if self.is_cancelled(raised.record) {
            return Ok(false);
        }
        if before.is_some_and(|before| self.vm.heap.fields(raised.record, before.len()) != before) {
            self.output_event(EventReport::Amended, raised.event, raised.record)?;
        }
        for &event in &self.program.resets[raised.event] {
            let source = self.context(raised).source;
            self.restart_period(Period::Event(event), source)?;
            self.refill(event, source)?;
        }
        Ok(true)
    }

    #[inline]
    fn finish_event(&mut self, raised: Raised, opening: Opening, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let told = self.copy_fields(raised);
        body(self)?;
        self.run_last_phases(raised)?;
        let has_changed = told.as_ref().is_some_and(|told| self.event_fields(raised) != &told[..]);
        self.output_ending(opening, raised.event, raised.record, has_changed)
    }

    #[inline(always)]
    fn run_last_phases(&mut self, raised: Raised) -> Outcome {
        self.settle(Due::Conditions)?;
        self.run_phase(raised, Phase::On)?;
        self.run_phase(raised, Phase::Commit)?;
        if !self.program.plan.channels_of(raised.event, Phase::After).is_empty() {
            self.scheduler.run_later(AfterEvent {
                raised,
                chain: self.events.chain.clone(),
                scope: self.outputs.scope(),
                host_edit: self.work.host_edit,
            });
        }
        Ok(())
    }

    /// Runs `work` as part of an event, and then ends what lasts until the end of that event.
    fn in_frame<T>(&mut self, raised: Raised, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let end = Until::Event(self.events.frames.len() as u32);
        let first_new = InstanceId(self.store.counters().instances);
        self.events.frames.push(Frame { raised, first_new, charged: Vec::new(), bodies: Bodies::new() });
        let cause = |engine: &Self| format!("the event `{}`", engine.pack.events[raised.event].name);
        let result = self.nested(cause, |engine| {
            let result = work(engine);
            // Having nothing to choose from ends the event early, and the command goes on.
            if engine.store.has_event_deadlines() && matches!(result, Ok(_) | Err(Stop::NoChoice(_))) {
                engine.expire(end..=end)?;
            }
            result
        });
        self.events.frames.pop();
        result
    }

    /// Runs `work` as if these activations had led to it, in place of those that are running.
    pub fn with_chain<T>(&mut self, chain: Vec<Reaction>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.events.chain, chain);
        let result = work(self);
        self.events.chain = outer;
        result
    }

    pub fn run_after(&mut self, AfterEvent { raised, chain, scope, host_edit }: AfterEvent) -> Outcome {
        if !self.program.plan.channels_of(raised.event, Phase::After).iter().any(|&it| self.has_listeners(it)) {
            return Ok(());
        }
        let outer = self.outputs.scope();
        self.outputs.return_to(scope);
        let run = |engine: &mut Self| engine.answering(host_edit, |engine| engine.run_phase(raised, Phase::After));
        let result = self.with_chain(chain, |engine| engine.in_frame(raised, run));
        self.outputs.return_to(outer);
        result
    }

    #[inline]
    pub fn context(&self, raised: Raised) -> EventContext {
        EventContext::of(self.program, &self.vm.heap, raised)
    }

    #[inline]
    pub fn is_cancelled(&self, record: Word) -> bool {
        self.vm.heap.field(record, 0) != 0
    }

    /// Marks an event as cancelled, so that nothing more answers it.
    pub fn cancel(&mut self, record: Word) {
        self.vm.heap.set_field(record, 0, true.into());
    }

    /// Runs each stage of a phase of the innermost event.
    #[inline(always)]
    fn run_phase(&mut self, raised: Raised, phase: Phase) -> Outcome {
        for &channel in self.program.plan.channels_of(raised.event, phase) {
            if self.has_listeners(channel) && !self.is_cancelled(raised.record) {
                self.run_channel(channel, raised)?;
            }
        }
        Ok(())
    }

    /// Whether the scene or any token holds one of a channel's triggers. In a large pack, nobody holds most.
    #[inline(always)]
    fn has_listeners(&self, channel: usize) -> bool {
        let channel = &self.program.plan.channels[channel];
        !channel.scene.is_empty() || channel.blocks.iter().any(|block| self.store.masks().held[block.id][0] != 0)
    }

    /// Finds the matches of some channels, one after another. The caller gives the sweep back to the workspace.
    #[inline(always)]
    fn sweep_channels(&mut self, channels: &[usize], context: &EventContext) -> Box<Sweep> {
        let mut sweep = Sweep::begin(&mut self.work.sweep);
        let mut reader = self.reader();
        channels.iter().for_each(|&channel| reader.sweep(channel, context, &mut sweep));
        while let Some((memo, row, passes)) = sweep.learned.pop() {
            self.store.remember(memo, row, passes);
        }
        sweep
    }
}

impl Game {
    /// Who would react to an event in a phase, as things stand.
    #[inline]
    pub fn reactions(&mut self, raised: Raised, phase: Phase) -> &[Reaction] {
        let mut engine = self.engine();
        let channels = engine.program.plan.channels_of(raised.event, phase);
        let sweep = engine.sweep_channels(channels, &engine.context(raised));
        self.work.sweep.insert(sweep).matches.list()
    }
}
