//! Events: their phases, and the activations that answer them.

mod concealed;
mod fire;
mod judge;
mod masks;
mod offers;
mod plan;
mod sweep;
mod uses;

use std::sync::Arc;

pub(crate) use judge::Occasion;
pub(crate) use masks::Masks;
pub(crate) use plan::Plan;
pub use plan::report::{Audience, Hindrance, Unindexed};
pub(crate) use sweep::Sweep;
pub(crate) use uses::Use;

use crate::fault::{Fault, Location, Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{ActivationId, EventId, Filter, Period, Phase, Type, Word};
use crate::secrets::{ScopeId, ScopeKind};
use crate::{InstanceId, Text, TokenId, Until};

/// One token's activation, answering an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reaction {
    /// None for a scene activation.
    pub reactor: Option<TokenId>,
    pub activation: ActivationId,
    /// The item or effect that holds the activation.
    pub instance: Option<InstanceId>,
    #[serde(skip)]
    trigger: u32,
    #[serde(skip)]
    precedence: u8,
}

impl Reaction {
    pub(crate) fn new(
        reactor: Option<TokenId>,
        activation: ActivationId,
        instance: Option<InstanceId>,
        trigger: u32,
    ) -> Reaction {
        Reaction { reactor, activation, instance, trigger, precedence: 0 }
    }

    fn is_same_rule(&self, other: &Reaction) -> bool {
        (self.reactor, self.activation, self.instance) == (other.reactor, other.activation, other.instance)
    }
}

/// Why an activation did not fire.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Skip {
    pub reaction: Reaction,
    pub filter: Filter,
    /// The part of the rule that stopped it, as written.
    pub clause: Arc<str>,
    pub location: Location,
    /// The values that the clause read.
    pub detail: Option<Text>,
    /// Set when the clause faulted, rather than being false.
    pub fault: Option<Box<Fault>>,
}

/// An event in progress.
pub(crate) struct Frame {
    pub event: EventId,
    pub record: Word,
    /// Effects from this one on began during the event, which neither charges nor ends them.
    first_new: InstanceId,
    charged: Vec<InstanceId>,
    /// The bodies of an action that lie beneath the one that is running, lowest first.
    pub bodies: Vec<Reaction>,
}

/// An event whose `after` activations have yet to run.
pub(crate) struct Deferred {
    event: EventId,
    record: Word,
    chain: Vec<Reaction>,
    scope: Option<ScopeId>,
}

impl Machine<'_> {
    /// Raises an event that the rules declare.
    pub(crate) fn raise(&mut self, event: EventId, record: Word) -> Outcome<bool> {
        if event == crate::pack::builtin::MOVE {
            return self.make_move(record);
        }
        let body = self.pack.events[event].body;
        let result = self.happen(event, record, |_| Ok(()), |machine| machine.run_bodies(body, &[record]));
        result.map_err(|stop| stop.working_at(|| self.start_of(body?)))
    }

    /// Raises one of the engine's events.
    pub(crate) fn announce(&mut self, event: EventId, fields: &[Word]) -> Outcome<bool> {
        self.announce_with(event, fields, |_| Ok(()))
    }

    pub(crate) fn announce_with(
        &mut self,
        event: EventId,
        fields: &[Word],
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<bool> {
        let record = self.run.heap.add_event(fields)?;
        self.happen(event, record, |_| Ok(()), body)
    }

    /// Returns whether the event went ahead. What it costs is paid even if not.
    pub(crate) fn happen(
        &mut self,
        event: EventId,
        record: Word,
        pay: impl FnOnce(&mut Self) -> Outcome,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<bool> {
        let occasion = self.occasion(event, record);
        // An event is on stage if any of its targets is.
        let target = occasion.targets(&self.run.heap).min_by_key(|&target| self.state.is_concealed(target));
        self.within_scope(ScopeKind::Event([occasion.source, target]), |machine| {
            machine.run_phases(event, record, pay, body)
        })
    }

    fn run_phases(
        &mut self,
        event: EventId,
        record: Word,
        pay: impl FnOnce(&mut Self) -> Outcome,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<bool> {
        let fields = self.decode_event(record, event)?;
        self.output(Happening::Raised { event, fields })?;
        self.in_frame(event, record, |machine| {
            let words = record as usize..record as usize + machine.pack.events[event].fields.len();
            let is_heard = machine.channels(event, Phase::Before).next().is_some();
            let declared = is_heard.then(|| machine.run.heap.words()[words.clone()].to_vec());
            pay(machine)?;
            machine.run_phase(event, record, Phase::Before)?;
            if machine.is_cancelled(record) {
                return Ok(false);
            }
            if declared.is_some_and(|declared| machine.run.heap.words()[words] != declared[..]) {
                let fields = machine.decode(record, &Type::Event(event))?;
                machine.output(Happening::Amended { event, fields })?;
            }
            let source = machine.occasion(event, record).source;
            for event in machine.rules.actions.lineage(machine.pack, event) {
                machine.restart(Period::Event(event), source)?;
                machine.refill(event, source)?;
            }
            body(machine)?;
            machine.react()?;
            machine.run_phase(event, record, Phase::On)?;
            machine.run_phase(event, record, Phase::Commit)?;
            if machine.channels(event, Phase::After).next().is_some() {
                let (chain, scope) = (machine.run.chain.clone(), machine.run.trail.current);
                machine.run.deferred.push_back(Deferred { event, record, chain, scope });
            }
            Ok(true)
        })
    }

    fn in_frame<T>(&mut self, event: EventId, record: Word, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let depth = self.run.frames.len() as u32;
        let first_new = InstanceId(self.state.counters().instances);
        self.run.frames.push(Frame { event, record, first_new, charged: Vec::new(), bodies: Vec::new() });
        let cause = |machine: &Self| format!("the event `{}`", machine.pack.events[event].name);
        let result = self.nested(cause, |machine| {
            let result = work(machine);
            // Having nothing to choose from ends the event early, and the command goes on.
            if matches!(result, Ok(_) | Err(Stop::NoChoice(_))) {
                machine.expire(Until::Event(depth)..=Until::Event(depth))?;
            }
            result
        });
        self.run.frames.pop();
        result
    }

    pub(crate) fn run_after(&mut self, Deferred { event, record, chain, scope }: Deferred) -> Outcome {
        let outer = std::mem::replace(&mut self.run.chain, chain);
        let outer_scope = std::mem::replace(&mut self.run.trail.current, scope);
        let result = self.in_frame(event, record, |machine| machine.run_phase(event, record, Phase::After));
        self.run.trail.current = outer_scope;
        self.run.chain = outer;
        result
    }

    fn is_cancelled(&self, record: Word) -> bool {
        self.run.heap.field(record, 0) != 0
    }

    /// Runs each stage of a phase of the innermost event.
    #[inline(always)]
    fn run_phase(&mut self, event: EventId, record: Word, phase: Phase) -> Outcome {
        for channel in self.channels(event, phase) {
            if !self.is_cancelled(record) {
                self.run_stage(channel, event, record)?;
            }
        }
        Ok(())
    }

    /// Who would react to an event in a phase, as things stand.
    #[inline]
    pub(crate) fn reactions(&mut self, event: EventId, occasion: &Occasion, phase: Phase) -> Box<Sweep> {
        let mut sweep = Sweep::begin(&mut self.run.sweep);
        for channel in self.channels(event, phase) {
            self.sweep(channel, occasion, &mut sweep);
        }
        sweep
    }

    /// For every activation that an event concerns, that it would fire, or why not.
    pub(crate) fn explain(&mut self, event: EventId, occasion: &Occasion, phase: Phase) -> Vec<Result<Reaction, Skip>> {
        self.channels(event, phase).flat_map(|channel| self.judge_all(channel, occasion)).collect()
    }
}

impl<'w> Machine<'w> {
    #[inline]
    fn channels(&self, event: EventId, phase: Phase) -> impl Iterator<Item = usize> + use<'w> {
        self.rules.plan.routes[event][phase as usize].iter().copied()
    }
}
