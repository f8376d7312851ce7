//! Runs the triggers of one channel: finds the matches, checks each again, and fires it.

use std::mem::take;

use smallvec::SmallVec;
use turnwright_pack::{EndReason, EventId, Filter, Phase, Purpose, Test};

use super::Raised;
use super::judge::Skip;
use crate::data::{Fault, InstanceId, Outcome, Stop, TokenId};
use crate::engine::Engine;
use crate::engine::outputs::{Happening, ScopeKind};
use crate::engine::scheduler::Due;
use crate::eval::Budgets;
use crate::program::Reaction;
use crate::store::Store;

type Reactions = SmallVec<[Reaction; 8]>;

impl Engine<'_> {
    pub(super) fn run_channel(&mut self, channel: usize, raised: Raised) -> Outcome {
        let mut matches = Reactions::new();
        self.find_matches(channel, raised, &mut matches)?;
        if matches.is_empty() {
            return Ok(());
        }
        let is_offer = |reaction: Reaction| self.program.trigger(reaction).offer.is_some();
        let offers = Vec::from_iter(matches.iter().copied().filter(|&reaction| is_offer(reaction)));
        matches.retain(|reaction| !is_offer(*reaction));
        // In the `before` phase, the scene's and the source's activations run first.
        if self.program.plan.channels[channel].phase == Phase::Before {
            let source = self.context(raised).source;
            matches.sort_by_key(|reaction| reaction.reactor.is_some_and(|reactor| Some(reactor) != source));
        }
        matches.iter().try_for_each(|&reaction| self.fire(reaction, raised))?;
        if offers.is_empty() { Ok(()) } else { self.run_offers(offers, raised) }
    }

    #[inline(always)]
    fn find_matches(&mut self, channel: usize, raised: Raised, matches: &mut Reactions) -> Outcome {
        let context = self.context(raised);
        let mut sweep = self.sweep_channels(&[channel], &context);
        sweep.matches.list().iter().for_each(|&reaction| matches.push(reaction));
        let mut problems = take(&mut sweep.problems);
        self.work.sweep = Some(sweep);
        self.vm.burn_searching(self.store.token_count() * self.program.plan.channels[channel].blocks.len().max(1))?;

        if !problems.is_empty() {
            problems.sort_by_key(|(reaction, _)| reaction.reactor);
            problems.into_iter().try_for_each(|(_, fault)| self.report(fault))?;
        }
        if self.events.is_tracing {
            let skips = self.reader().judge_all(channel, &context).into_iter().filter_map(Result::err);
            skips.filter(|skip| skip.fault.is_none()).try_for_each(|skip| self.output_skip(skip))?;
        }
        Ok(())
    }

    fn output_skip(&mut self, skip: Skip) -> Outcome {
        match self.pack.activations[skip.reaction.activation].purpose {
            Purpose::Rule => self.output(Happening::Skipped(Box::new(skip))),
            _ => Ok(()),
        }
    }

    /// Checks a match again, since earlier activations may have changed things, and says why if it fails.
    pub(super) fn still_matches(&mut self, reaction: Reaction, raised: Raised) -> Outcome<bool> {
        let activation = &self.pack.activations[reaction.activation];
        let entries = self.events.chain.iter().filter(|cause| cause.is_same_rule(&reaction)).count();
        let (filter, clause) = if self.is_cancelled(raised.record) {
            (Filter::Cancelled, "the event was cancelled")
        } else if entries > activation.reenters as usize {
            (Filter::Loop, "it would answer an event that it caused")
        } else if !self.reader().is_held(reaction) {
            (Filter::Working, "what held it has gone")
        } else {
            let context = self.context(raised);
            return match self.reader().why_not(reaction, &context) {
                None => Ok(true),
                Some(Skip { fault: Some(fault), .. }) => self.report(*fault).map(|()| false),
                Some(skip) => self.output_skip(skip).map(|()| false),
            };
        };
        let location = self.program.locate(activation.place);
        self.output_skip(Skip { reaction, filter, clause: clause.into(), location, detail: None, fault: None })?;
        Ok(false)
    }

    fn fire(&mut self, reaction: Reaction, raised: Raised) -> Outcome {
        if self.still_matches(reaction, raised)? { self.run_match(reaction, raised) } else { Ok(()) }
    }

    pub(super) fn run_match(&mut self, reaction: Reaction, raised: Raised) -> Outcome {
        self.within_scope(ScopeKind::Rule(reaction.reactor, reaction.instance), |engine| {
            let is_new = |id| engine.events.frames.last().is_some_and(|frame| id >= frame.first_new);
            match (engine.pack.activations[reaction.activation].purpose, reaction.instance) {
                (Purpose::Rule, _) => {
                    engine.output(Happening::Fired(reaction))?;
                    engine.run_body(reaction, raised)
                }
                (_, Some(id)) if is_new(id) => Ok(()),
                (Purpose::Decide, Some(id)) => engine.run_duration(id, reaction, raised),
                (Purpose::Expire, Some(id)) => engine.end(id, EndReason::Expired),
                (Purpose::Charge, Some(id)) => engine.charge_once(engine.store.charge_holder(id)),
                _ => Ok(()),
            }
        })
    }

    /// One event spends one charge, however many effects share them.
    fn charge_once(&mut self, holder: InstanceId) -> Outcome {
        match self.events.frames.last_mut() {
            Some(frame) if !frame.charged.contains(&holder) => {
                frame.charged.push(holder);
                self.spend_charge(holder)
            }
            _ => Ok(()),
        }
    }

    fn run_body(&mut self, reaction: Reaction, raised: Raised) -> Outcome {
        let trigger = self.program.trigger(reaction);
        let arguments = reaction.arguments(raised.record);
        let run = |engine: &mut Self| {
            engine.count_use(reaction, raised.record)?;
            engine.call_all(trigger.pay, &arguments)?;
            if trigger.checks.iter().any(|check| check.test == Test::Usable)
                && let Some(holder) = engine.reader().holder_of(reaction)
            {
                engine.run_on_use(holder)?;
            }
            match engine.call_all(trigger.body, &arguments) {
                Err(Stop::NoChoice(_)) => {}
                outcome => engine.tolerate_edits(outcome)?,
            }
            engine.settle(Due::Conditions)
        };
        self.events.chain.push(reaction);
        let result = self.as_new_casting(|engine| engine.nested(|engine| describe(engine.store, reaction), run));
        self.events.chain.pop();
        let place = self.pack.activations[reaction.activation].place;
        result.map_err(|stop| stop.working_at(|| Some(self.program.locate(place))))
    }

    /// Asks a token's own durations about the start or end of a turn that it is passed over for.
    pub fn consult_durations(&mut self, event: EventId, token: TokenId) -> Outcome {
        let mut reactions = Reactions::new();
        for &(id, class) in &self.store.token(token).attached {
            for &activation in &self.program.dependencies.classes[class].decisions {
                let trigger = self.pack.activations[activation].triggers.iter().position(|it| it.event == event);
                reactions.extend(trigger.map(|index| Reaction::new(Some(token), activation, Some(id), index as u32)));
            }
        }
        if reactions.is_empty() {
            return Ok(());
        }
        let raised = Raised { event, record: self.vm.heap.add_event(&[token.word()])? };
        self.in_frame(raised, |engine| reactions.into_iter().try_for_each(|reaction| engine.fire(reaction, raised)))
    }

    /// Runs the `ends if` of a declared duration. If that faults, its work is undone and its effect runs on.
    fn run_duration(&mut self, id: InstanceId, reaction: Reaction, raised: Raised) -> Outcome {
        let changes = self.store.mark();
        let after = self.scheduler.after_count();
        let edits = self.journal.edits_made();
        let outputs = self.mark_outputs();
        let fault = match self.with_fuel_of_a_condition(|engine| engine.run_body(reaction, raised)) {
            Err(Stop::Fault(fault)) if !fault.kind.refuses_command() => fault,
            result => return result,
        };

        self.store.roll_back(changes);
        self.scheduler.keep_first_after(after);
        self.work.trial.iter_mut().for_each(|trial| trial.note_roll_back());
        if self.can_forget_outputs(outputs) {
            self.forget_outputs(outputs);
        }
        self.remake_edits(edits)?;
        if self.store.instance(id).is_none_or(|it| it.extra().is_some_and(|extra| extra.told)) {
            return Ok(());
        }
        let to = Some(self.store.starter(id));
        self.edit_extra(id, |extra| extra.told = true)?;
        self.output(Happening::Problem { fault, to })
    }

    /// Tells the table of a match that faulted, which is then skipped.
    fn report(&mut self, fault: Fault) -> Outcome {
        if fault.kind.refuses_command() {
            Err(Stop::Fault(Box::new(fault)))
        } else if self.journal.explains(&fault) {
            self.output(Happening::Interrupted { location: fault.location })
        } else {
            self.output(Happening::Problem { fault: Box::new(fault), to: None })
        }
    }
}

/// An activation in words, such as `Ash's Overwatch`.
pub(crate) fn describe(store: &Store, reaction: Reaction) -> String {
    let label = &store.pack().activations[reaction.activation].label;
    reaction.reactor.map_or_else(|| label.to_string(), |reactor| format!("{}'s {label}", store.name(reactor)))
}
