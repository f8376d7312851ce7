//! Runs one stage: finds the matches, checks each again, and fires it.

use super::{Reaction, Skip, Sweep};
use crate::effects::EndReason;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::host::Happening;
use crate::limits;
use crate::machine::Machine;
use crate::pack::{EventId, Filter, Phase, Purpose, Test, Word};
use crate::secrets::ScopeKind;
use crate::sorting::OrderBy;
use crate::{InstanceId, TokenId};

/// The event that a stage belongs to. Its parties are read afresh, as activations may change them.
#[derive(Clone, Copy)]
pub(super) struct Current {
    pub event: EventId,
    pub record: Word,
}

impl Machine<'_> {
    pub(super) fn run_stage(&mut self, channel: usize, event: EventId, record: Word) -> Outcome {
        let current = Current { event, record };
        let matches = self.find_matches(channel, current)?;
        let (offers, mut automatic): (Vec<_>, Vec<_>) =
            matches.into_iter().partition(|&reaction| self.trigger(reaction).offer.is_some());
        if self.rules.plan.channels[channel].phase == Phase::Before {
            let source = self.occasion(event, record).source;
            automatic.order_by(|reaction| reaction.reactor.is_some_and(|reactor| Some(reactor) != source));
        }
        for reaction in automatic {
            self.fire(reaction, current)?;
        }
        if offers.is_empty() { Ok(()) } else { self.run_offers(offers, current) }
    }

    fn find_matches(&mut self, channel: usize, current: Current) -> Outcome<Vec<Reaction>> {
        let occasion = self.occasion(current.event, current.record);
        let mut sweep = Sweep::begin(&mut self.run.sweep);
        self.sweep(channel, &occasion, &mut sweep);
        let (matches, mut problems) = (sweep.matches.list().to_vec(), std::mem::take(&mut sweep.problems));
        problems.order_by(|(reaction, _)| reaction.reactor);
        self.run.sweep = Some(sweep);
        self.burn_searching(self.state.token_count() * self.rules.plan.channels[channel].blocks.len().max(1))?;
        for (_, fault) in problems {
            self.report(fault)?;
        }
        if self.run.tracing {
            let skips = self.judge_all(channel, &occasion).into_iter().filter_map(Result::err);
            skips.filter(|skip| skip.fault.is_none()).try_for_each(|skip| self.skipped(skip))?;
        }
        Ok(matches)
    }

    fn skipped(&mut self, skip: Skip) -> Outcome {
        match self.pack.activations[skip.reaction.activation].purpose {
            Purpose::Rule => self.output(Happening::Skipped(Box::new(skip))),
            _ => Ok(()),
        }
    }

    /// Checks a match again, since earlier activations may have changed things, and says why if it fails.
    pub(super) fn still_matches(&mut self, reaction: Reaction, current: Current) -> Outcome<bool> {
        let activation = &self.pack.activations[reaction.activation];
        let entries = self.run.chain.iter().filter(|cause| cause.is_same_rule(&reaction)).count();
        let (filter, clause) = if self.is_cancelled(current.record) {
            (Filter::Cancelled, "the event was cancelled")
        } else if entries > activation.reenters as usize {
            (Filter::Loop, "it would answer an event that it caused")
        } else if !self.is_held(reaction) {
            (Filter::Working, "what held it has gone")
        } else {
            return match self.why_not(reaction, &self.occasion(current.event, current.record)) {
                None => Ok(true),
                Some(Skip { fault: Some(fault), .. }) => self.report(*fault).map(|()| false),
                Some(skip) => self.skipped(skip).map(|()| false),
            };
        };
        let location = self.rules.locate(activation.place);
        self.skipped(Skip { reaction, filter, clause: clause.into(), location, detail: None, fault: None })?;
        Ok(false)
    }

    fn fire(&mut self, reaction: Reaction, current: Current) -> Outcome {
        if self.still_matches(reaction, current)? { self.run_match(reaction, current) } else { Ok(()) }
    }

    pub(super) fn run_match(&mut self, reaction: Reaction, current: Current) -> Outcome {
        let scope = ScopeKind::Rule(reaction.reactor, reaction.instance);
        self.within_scope(scope, |machine| machine.serve_purpose(reaction, current))
    }

    fn serve_purpose(&mut self, reaction: Reaction, current: Current) -> Outcome {
        let is_new = |id| self.run.frames.last().is_some_and(|frame| id >= frame.first_new);
        match (self.pack.activations[reaction.activation].purpose, reaction.instance) {
            (Purpose::Rule, _) => {
                self.output(Happening::Fired(reaction))?;
                self.run_body(reaction, current)
            }
            (_, Some(id)) if is_new(id) => Ok(()),
            (Purpose::Decide, Some(_)) => self.decide(reaction, current),
            (Purpose::Expire, Some(id)) => self.end(id, EndReason::Expired),
            (Purpose::Charge, Some(id)) => match (self.charge_holder(id), self.run.frames.last_mut()) {
                (holder, Some(frame)) if !frame.charged.contains(&holder) => {
                    frame.charged.push(holder);
                    self.spend_charge(holder)
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn run_body(&mut self, reaction: Reaction, current: Current) -> Outcome {
        let (trigger, occasion) = (self.trigger(reaction), self.occasion(current.event, current.record));
        let arguments = reaction.arguments(&occasion);
        let hue = self.run.hue.take();
        self.run.chain.push(reaction);
        let result = self.nested(
            |machine| machine.describe(reaction),
            |machine| {
                machine.count_use(reaction, &occasion)?;
                machine.call_all(trigger.pay, &arguments)?;
                let is_used = trigger.checks.iter().any(|check| check.test == Test::Usable);
                if let Some(bearing) = machine.bearing(reaction).filter(|_| is_used) {
                    machine.run_on_use(bearing)?;
                }
                match machine.call_all(trigger.body, &arguments) {
                    Err(Stop::NoChoice(_)) => {}
                    outcome => machine.excuse(outcome)?,
                }
                machine.react()
            },
        );
        self.run.chain.pop();
        self.run.hue = hue;
        let place = self.pack.activations[reaction.activation].place;
        result.map_err(|stop| stop.working_at(|| Some(self.rules.locate(place))))
    }

    /// Keeps the events in progress from spending the charges that an effect has just been given.
    pub(crate) fn spare_charges(&mut self, id: InstanceId) {
        self.run.frames.iter_mut().for_each(|frame| frame.charged.push(id));
    }

    /// Asks a token's own durations about an edge of a turn that it only counts as taking.
    pub(crate) fn consult_durations(&mut self, event: EventId, token: TokenId) -> Outcome {
        let mut reactions = Vec::new();
        for &(id, class) in &self.state.token(token).borne {
            for &activation in &self.rules.wiring.classes[class].decisions {
                let position = self.pack.activations[activation].triggers.iter().position(|it| it.event == event);
                reactions.extend(position.map(|trigger| Reaction {
                    reactor: Some(token),
                    activation,
                    instance: Some(id),
                    trigger: trigger as u32,
                    precedence: 0,
                }));
            }
        }
        if reactions.is_empty() {
            return Ok(());
        }
        let record = self.run.heap.add_record(&[0, token.word()])?;
        self.in_frame(event, record, |machine| {
            reactions.into_iter().try_for_each(|reaction| machine.fire(reaction, Current { event, record }))
        })
    }

    /// Runs a declared duration. If it faults, its work is undone and its effect runs on.
    fn decide(&mut self, reaction: Reaction, current: Current) -> Outcome {
        let (changes, deferred) = (self.run.undo.len(), self.run.deferred.len());
        let edits = self.run.journal.edits_made();
        let outputs = self.mark_outputs();
        let withheld = (self.run.meter.fuel - limits::CONDITION_FUEL).max(0);
        self.run.meter.fuel -= withheld;
        let result = self.run_body(reaction, current);
        self.run.meter.fuel += withheld;
        // With nothing withheld, it is the command's own fuel that ran out.
        let result =
            result.map_err(|stop| if withheld > 0 { stop.limited_by(FaultKind::CONDITION_WORK) } else { stop });
        let (fault, id) = match (result, reaction.instance) {
            (Err(Stop::Fault(fault)), Some(id)) if !fault.kind.refuses_command() => (fault, id),
            (result, _) => return result,
        };
        self.roll_back(changes);
        self.run.deferred.truncate(deferred);
        self.run.trial.iter_mut().for_each(|trial| trial.note_roll_back());
        if self.can_forget_outputs(outputs) {
            self.forget_outputs(outputs);
        }
        self.remake_edits(edits)?;
        if self.state.instance(id).is_none_or(|it| it.extra().is_some_and(|extra| extra.told)) {
            return Ok(());
        }
        let to = Some(self.starter(id));
        self.edit(id, |duration| duration.extra_mut().told = true)?;
        self.output(Happening::Problem { fault, to })
    }

    /// Tells the table of a match that faulted, which is then skipped.
    fn report(&mut self, fault: crate::Fault) -> Outcome {
        if fault.kind.refuses_command() {
            Err(Stop::Fault(Box::new(fault)))
        } else if self.run.journal.explains(&fault) {
            self.output(Happening::Interrupted { location: fault.location })
        } else {
            self.output(Happening::Problem { fault: Box::new(fault), to: None })
        }
    }

    pub(crate) fn describe(&self, reaction: Reaction) -> String {
        let label = &self.pack.activations[reaction.activation].label;
        reaction.reactor.map_or_else(|| label.to_string(), |reactor| format!("{}'s {label}", self.state.name(reactor)))
    }
}
