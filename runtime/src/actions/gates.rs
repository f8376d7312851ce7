//! Whether an attempt may go ahead, and if not, why not.

use super::attempt::Attempt;
use super::{Denial, DenialKind};
use crate::dispatch::Reaction;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::*;
use crate::phrases::*;
use crate::sorting::OrderBy;
use crate::{Sender, TokenId, Value};

/// A rule that applies to an attempt, and what the overrides above it have left of it.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub rule: Reaction,
    pub has_gates: bool,
    pub has_usage: bool,
}

impl<'w> Machine<'w> {
    /// The layers of one action of the lineage, top first. None until it can be told which apply.
    pub(super) fn layers(&mut self, attempt: &Attempt, level: ActionId) -> Outcome<Option<Vec<Layer>>> {
        let (mut layers, mut has_gates, mut has_usage) = (Vec::new(), true, true);
        'rules: for rule in self.rules_about(attempt, level)?.into_iter().rev() {
            for check in self.trigger(rule).checks.iter().filter(|check| check.filter == Filter::Scope) {
                match self.is_open(attempt, rule, check)? {
                    Some(true) => {}
                    Some(false) => continue 'rules,
                    None => return Ok(None),
                }
            }
            let purpose = self.pack.activations[rule.activation].purpose;
            layers.push(Layer { rule, has_gates: has_gates || purpose == Purpose::Forbid, has_usage });
            if let Purpose::Override { keeps_gates, keeps_usage } = purpose {
                (has_gates, has_usage) = (has_gates && keeps_gates, has_usage && keeps_usage);
            }
        }
        Ok(Some(layers))
    }

    /// The checks in force: what forbids the action, then its own, then its groups'.
    pub(super) fn gates(&mut self, attempt: &Attempt) -> Outcome<Vec<(Reaction, &'w Check)>> {
        let (mut gates, pack, is_free) = (Vec::new(), self.pack, self.is_free(attempt));
        for level in pack.groups(attempt.action) {
            for layer in self.layers(attempt, level)?.into_iter().flatten().rev() {
                let counts = |check: &&Check| match check.filter {
                    Filter::Scope => false,
                    Filter::Working => true,
                    Filter::Usage => layer.has_usage,
                    Filter::Cost | Filter::Limit => layer.has_gates && !is_free,
                    _ => layer.has_gates,
                };
                gates.extend(self.trigger(layer.rule).checks.iter().filter(counts).map(|check| (layer.rule, check)));
            }
        }
        gates.order_by(|(_, check)| check.filter != Filter::Forbidden);
        Ok(gates)
    }

    pub(super) fn is_free(&self, attempt: &Attempt) -> bool {
        self.run.heap.field(attempt.record, action_field::FREE) == 1
    }

    /// None if the check reads an argument that has not been given yet.
    pub(super) fn is_open(&mut self, attempt: &Attempt, rule: Reaction, check: &Check) -> Outcome<Option<bool>> {
        let reads = match check.test {
            Test::Code(function) => [Some(function), check.values],
            Test::Limit(index) => {
                let limit = &self.trigger(rule).limits[index as usize];
                [Some(limit.times), limit.each]
            }
            _ => [None; 2],
        };
        if !reads.into_iter().flatten().all(|function| self.is_ready(attempt, function)) {
            return Ok(None);
        }
        // Its own targets may be unbound, so it is judged as the action that every other is in.
        let occasion = self.occasion(self.pack.actions[builtin::ANY_ACTION].event, attempt.record);
        self.test(check.test, rule, &occasion).map(Some).map_err(|stop| stop.at(self.rules.locate(check.place)))
    }

    /// The first gate that is shut, of those that can be tested so far.
    pub(super) fn shut_gate(&mut self, attempt: &Attempt) -> Outcome<Option<Denial>> {
        for (rule, check) in self.gates(attempt)?.into_iter().filter(|(_, check)| check.filter != Filter::Visible) {
            if self.is_open(attempt, rule, check)? == Some(false) {
                return self.reason(attempt, rule, check).map(Some);
            }
        }
        Ok(None)
    }

    fn reason(&mut self, attempt: &Attempt, rule: Reaction, check: &Check) -> Outcome<Denial> {
        let kind = if check.filter == Filter::Forbidden { DenialKind::Forbidden } else { DenialKind::Refused };
        let written = match (check.test, attempt.holding) {
            (Test::Usable, Some(holding)) => {
                let guard = self.unusable(holding)?;
                guard.and_then(|guard| guard.reason).map(|reason| (reason, holding.arguments(NONE)))
            }
            _ => check.values.filter(|&it| self.is_ready(attempt, it)).map(|it| (it, rule.with(attempt.record))),
        };
        if let Some((function, arguments)) = written {
            let reason = |machine: &mut Self| machine.call(function, &arguments).map(|word| machine.text(word));
            let reason = self.if_known(|machine| machine.purely(reason))?;
            return Ok(Denial { kind, reason: reason.unwrap_or(UNAVAILABLE.into()) });
        }
        let holder = attempt.holding.map(|holding| Value::name(&self.label_of(holding)));
        Ok(match (check.test, holder) {
            (Test::Working, Some(holder)) => kind.because(NOT_WORKING, [("holder", holder)]),
            (Test::Usable, Some(holder)) => kind.because(UNUSABLE, [("holder", holder)]),
            _ => kind.because(UNAVAILABLE, []),
        })
    }

    pub(super) fn is_visible(&mut self, attempt: &Attempt) -> Outcome<bool> {
        for (rule, check) in self.gates(attempt)?.into_iter().filter(|(_, check)| check.filter == Filter::Visible) {
            // A pack that hides an action until a secret changes means the change to show.
            if self.with_true_values(|machine| machine.is_open(attempt, rule, check))? == Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn lacks_permission(&self, attempt: &Attempt, sender: &Sender) -> Option<Denial> {
        let is_free = self.is_free(attempt) && *sender != Sender::Gm;
        let only_gm = is_free.then(|| DenialKind::NotPermitted.because(GM_ONLY, []));
        only_gm.or_else(|| self.may_not_start(attempt.action, attempt.actor, sender))
    }

    pub(super) fn may_not_start(&self, action: ActionId, actor: Option<TokenId>, sender: &Sender) -> Option<Denial> {
        let player = sender.player()?;
        let written = self.pack.groups(action).find_map(|level| self.pack.actions[level].permit);
        match (written.unwrap_or(Permit::Owner), actor) {
            (Permit::Anyone, _) if !self.viewer(player).has_a_token() => {
                Some(DenialKind::NotPermitted.because(NO_TOKEN, []))
            }
            (Permit::Anyone, _) => None,
            (Permit::Owner, Some(actor)) => (self.state.token(actor).owner.as_ref() != Some(player))
                .then(|| DenialKind::NotPermitted.because(NOT_OWNER, [("actor", actor.into())])),
            _ => Some(DenialKind::NotPermitted.because(GM_ONLY, [])),
        }
    }
}
