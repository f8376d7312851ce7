//! Performs an action that has passed its gates: its costs are paid, and it is an event like any other.

use turnwright_pack::{Filter, NONE, Test};

use super::attempt::Attempt;
use super::gates::Layer;
use crate::data::{Outcome, Stop, phrase, phrases};
use crate::engine::Engine;
use crate::engine::outputs::Happening;
use crate::engine::scheduler::Due;
use crate::eval::Environment;

impl Engine<'_> {
    /// All that follows from the action is finished when this returns.
    pub(super) fn perform(&mut self, attempt: &Attempt) -> Outcome {
        let mut reader = self.reader();
        let rules = reader.actor_rules(attempt)?;
        let layers = reader.layers(attempt, &rules)?;
        let pay = |engine: &mut Self| layers.iter().try_for_each(|&layer| engine.pay(attempt, layer));
        let body = |engine: &mut Self| engine.run_levels(attempt, &layers);
        self.with_own_after_queue(|engine| {
            engine.as_new_casting(|engine| {
                engine.run_event(engine.pack.actions[attempt.action].event, attempt.record, pay, body)?;
                engine.settle(Due::Everything)
            })
        })
    }

    /// Pays one rule's costs and counts its use. A forced action skips costs that it cannot afford.
    fn pay(&mut self, attempt: &Attempt, Layer { rule, has_gates, has_usage, .. }: Layer) -> Outcome {
        let trigger = self.program.trigger(rule);
        if has_gates && !attempt.is_free(&self.vm.heap) {
            let mut can_afford = true;
            for check in trigger.checks.iter().filter(|check| matches!(check.filter, Filter::Cost)) {
                can_afford &= self.reader().is_open(attempt, rule, check)? == Some(true);
            }
            self.count_use(rule, attempt.record)?;
            self.call_all(trigger.pay.filter(|_| can_afford), &rule.arguments(attempt.record))?;
        }
        let is_used = has_usage && trigger.checks.iter().any(|check| check.test == Test::Usable);
        attempt.holder.filter(|_| is_used).map_or(Ok(()), |holder| self.run_on_use(holder))
    }

    /// Runs the body of each group, from the outermost in, and then the action's own.
    fn run_levels(&mut self, attempt: &Attempt, layers: &[Layer]) -> Outcome {
        for level in (0..self.program.actions.plans[attempt.action].levels.len() as u32).rev() {
            if let Some(actor) = attempt.actor.filter(|&actor| self.journal.has_removed(actor)) {
                self.cancel(attempt.record);
                let reason = Some(phrase(phrases::GONE, [("value", actor.into())]));
                self.output(Happening::Cancelled { event: self.pack.actions[attempt.action].event, reason })?;
                break;
            }
            let rules = layers.iter().filter(|layer| layer.level == level).map(|layer| layer.rule);
            if let Some((_, bodies)) = self.events.waiting_bodies() {
                bodies.clear();
                rules.filter(|&rule| self.program.trigger(rule).body.is_some()).for_each(|rule| bodies.push(rule));
            }
            self.run_next_body()?;
        }
        self.settle(Due::Everything)
    }

    /// Runs the topmost body that is not already running. `base()` comes back here for the one beneath.
    pub fn run_next_body(&mut self) -> Outcome {
        let Some((record, bodies)) = self.events.waiting_bodies() else { return Ok(()) };
        let Some(rule) = bodies.pop() else { return Ok(()) };
        let trigger = self.program.trigger(rule);
        let returned = trigger.body.map_or(Ok(NONE), |body| self.call(body, &rule.arguments(record)));
        self.events.waiting_bodies().into_iter().for_each(|(_, bodies)| bodies.push(rule));

        let result = self.program.actions.of_event[trigger.event].and_then(|action| self.pack.actions[action].result);
        match (returned, result) {
            (Ok(word), Some(field)) => self.vm.heap.set_field(record, field, word),
            (Ok(_) | Err(Stop::NoChoice(_)), _) => {}
            (Err(stop), _) => self.tolerate_edits(Err(stop.working_at(|| self.program.start_of(trigger.body?))))?,
        }
        self.settle(Due::Conditions)
    }
}
