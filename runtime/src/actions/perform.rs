//! Taking an action: its arguments are settled, its costs paid, and its event raised.

use super::attempt::Attempt;
use super::gates::Layer;
use super::{Act, Denial, DenialKind};
use crate::fault::{FaultKind, Outcome, Stop};
use crate::host::{Happening, Question, QuestionKind};
use crate::machine::Machine;
use crate::pack::*;
use crate::phrases::*;
use crate::secrets::ScopeKind;
use crate::{InstanceId, Sender, Text, TokenId, Value};

/// An attempt that may go ahead, or why none may.
type Choice = Result<Attempt, Denial>;

impl Machine<'_> {
    /// The first attempt that may go ahead. Failing that, one that the GM forces.
    fn choose_attempt(&mut self, action: ActionId, fields: &[Word], sender: &Sender, force: bool) -> Outcome<Choice> {
        let mut first = None;
        for attempt in self.attempts(action, fields)? {
            let denial = match self.lacks_permission(&attempt, sender) {
                None => self.denial(&attempt)?,
                denial => denial,
            };
            match denial {
                None => return Ok(Ok(attempt)),
                Some(denial) => first = first.or(Some((attempt, denial))),
            }
        }
        let named = ("action", self.action_value(action));
        Ok(match (first, TokenId::from_word(fields[action_field::SOURCE as usize])) {
            (Some((attempt, _)), _) if force => Ok(attempt),
            (Some((_, denial)), _) => Err(denial),
            (None, Some(actor)) => Err(DenialKind::Unknown.because(NOT_HELD, [("actor", actor.into()), named])),
            (None, None) => Err(DenialKind::Unknown.because(NEEDS_ACTOR, [named])),
        })
    }

    /// Why the rules could not take an action.
    pub(crate) fn refusal(&mut self, action: ActionId, fields: &[Word]) -> Outcome<Option<Denial>> {
        Ok(self.choose_attempt(action, fields, &Sender::Gm, false)?.err())
    }

    /// Takes an action for the rules, and gives its event unless it was refused or cancelled.
    pub(crate) fn take_action(&mut self, action: ActionId, fields: &[Word]) -> Outcome<Option<Word>> {
        let taken = match self.choose_attempt(action, fields, &Sender::Gm, false)? {
            Ok(attempt) => self.take(attempt, &Sender::Gm, false)?,
            Err(denial) => Err(denial),
        };
        match taken {
            Ok(record) => Ok((self.run.heap.field(record, 0) == 0).then_some(record)),
            // A test that goes on after a refusal would fail later, and less clearly.
            Err(denial) if self.run.frames.is_empty() && self.run.scripted.as_ref().is_some_and(|it| it.is_test) => {
                let (label, reason) = (&self.pack.action_name(action).label, self.render(&Value::Text(denial.reason)));
                Err(FaultKind::Expectation(format!("{label} was refused: {reason}")).into())
            }
            Err(denial) => {
                let actor = TokenId::from_word(fields[action_field::SOURCE as usize]);
                let known = |machine: &mut Self| machine.refusal(action, fields);
                let denied = Happening::Denied { actor, action, denial: Box::new(denial.clone()) };
                self.tell_denial(actor, &denial, known, denied).map(|()| None)
            }
        }
    }

    /// Outputs a denial. It is for the GM alone unless the actor's player would come to the same one.
    fn tell_denial(
        &mut self,
        actor: Option<TokenId>,
        denial: &Denial,
        work_out: impl FnOnce(&mut Self) -> Outcome<Option<Denial>>,
        happening: Happening,
    ) -> Outcome {
        let player = self.player_of(actor);
        if player.is_some() && self.as_known_to(player.as_ref(), work_out).is_ok_and(|it| it.as_ref() == Some(denial)) {
            self.output(happening)
        } else {
            self.within_scope(ScopeKind::Secret(None), |machine| machine.output(happening))
        }
    }

    /// Puts an action to its actor's player, if it can be taken, and takes it if they accept.
    pub(crate) fn offer_action(
        &mut self,
        action: ActionId,
        fields: &[Word],
        text: Option<Text>,
    ) -> Outcome<Option<Word>> {
        let Ok(attempt) = self.choose_attempt(action, fields, &Sender::Gm, false)? else { return Ok(None) };
        let Some(&original) = self.rules_about(&attempt, action)?.first() else { return Ok(None) };
        let text = text.map_or_else(|| self.plain_offer(action, fields), Ok)?;
        if self.would_give_away(attempt.actor, &text) {
            return Ok(None);
        }
        match self.ask(vec![Question { to: attempt.actor, text, kind: QuestionKind::Offer(original) }])?[..] {
            [Value::Bool(true)] => self.take_action(action, fields),
            _ => Ok(None),
        }
    }

    fn plain_offer(&mut self, action: ActionId, words: &[Word]) -> Outcome<Text> {
        let own = self.action_fields(action).iter().zip(words).skip(action_field::FIRST_OWN as usize);
        let given =
            own.filter(|(_, word)| **word != NONE).map(|(it, &word)| Ok((it.name.clone(), self.decode(word, &it.ty)?)));
        let (given, named) = (given.collect::<Outcome<Vec<_>>>()?, ("action", self.action_value(action)));
        Ok(if given.is_empty() {
            phrase(OFFER, [named])
        } else {
            phrase(OFFER_WITH, [named, ("arguments", Value::Record(given))])
        })
    }

    /// The attempt that a host asks for.
    pub(crate) fn check_act(&mut self, act: &Act, sender: &Sender) -> Outcome<Option<Denial>> {
        Ok(self.requested(act, sender)?.err())
    }

    /// Takes an action for a host, and gives its event.
    pub(crate) fn act(&mut self, act: &Act, sender: &Sender) -> Outcome<Value> {
        let denied = |denial| Stop::from(FaultKind::Denied(Box::new(denial)));
        let attempt = self.as_known_to(sender.player(), |machine| machine.requested(act, sender))?.map_err(denied)?;
        let event = self.pack.actions[attempt.action].event;
        let action = attempt.action;
        match self.take(attempt, sender, act.force)? {
            Ok(record) => self.decode(record, &Type::Event(event)),
            // The GM's edit is what stopped it, and that is not to be refused.
            Err(denial) if self.run.journal.is_edited() => self
                .output(Happening::Denied { actor: act.actor, action, denial: Box::new(denial) })
                .map(|()| Value::None),
            Err(denial) => Err(denied(denial)),
        }
    }

    fn requested(&mut self, act: &Act, sender: &Sender) -> Outcome<Choice> {
        let Some(action) = self.rules.variant(builtin::ACTIONS, &act.action).map(|word| ActionId(word as u32)) else {
            return Ok(Err(DenialKind::Unknown.because(NO_SUCH_ACTION, [("action", Value::from(&*act.action))])));
        };
        if act.force && *sender != Sender::Gm {
            return Ok(Err(DenialKind::NotPermitted.because(GM_ONLY, [])));
        }
        let mut words = self.blank(action, act.actor)?;
        // This comes first, so that nobody learns which actions another's token has.
        if let Some(denial) = self.may_not_start(action, act.actor, sender) {
            return Ok(Err(denial));
        }
        words[action_field::ITEM as usize] = act.holder.map_or(NONE, InstanceId::word);
        for (name, value) in &act.arguments {
            let is_it = |&(field, index): &(&Field, u32)| {
                field.name == *name && self.parameter(action, index).is_some_and(|(_, it)| !it.is_fixed)
            };
            let Some((field, index)) = self.action_fields(action).iter().zip(0..).find(is_it) else {
                return Err(Stop::invalid(format!("`{}` takes nothing called `{name}`", act.action)));
            };
            words[index as usize] = self.encode(value, &field.ty)?;
        }
        self.choose_attempt(action, &words, sender, act.force)
    }

    /// An action's fields, with nothing given but the actor.
    pub(super) fn blank(&self, action: ActionId, actor: Option<TokenId>) -> Outcome<Vec<Word>> {
        let mut words = vec![NONE; self.action_fields(action).len()];
        words[action_field::SOURCE as usize] = actor.map_or(Ok(NONE), |actor| self.known(actor).map(TokenId::word))?;
        Ok(words)
    }

    fn take(&mut self, attempt: Attempt, sender: &Sender, force: bool) -> Outcome<Result<Word, Denial>> {
        let attempt = match self.ask_for_arguments(attempt, sender, force)? {
            Ok(attempt) => attempt,
            Err(denial) => return Ok(Err(denial)),
        };
        // The GM may have changed things while the player chose.
        if let Some(denial) = self.lost_part(&attempt)? {
            return Ok(Err(denial));
        }
        match self.denial_for(&attempt, sender)? {
            Some(denial) if force => {
                let Attempt { actor, action, .. } = attempt;
                let forced = Happening::Forced { actor, action, denial: Box::new(denial.clone()) };
                self.tell_denial(actor, &denial, |machine| machine.denial(&attempt), forced)?;
            }
            Some(denial) => return Ok(Err(denial)),
            None => {}
        }
        let (outer, hue) = (std::mem::take(&mut self.run.deferred), self.run.hue.take());
        let result = self.resolve_action(&attempt).and_then(|()| self.settle());
        (self.run.deferred, self.run.hue) = (outer, hue);
        result.map(|()| Ok(attempt.record))
    }

    /// No token that is hidden from a player stands in their way. A secret may, but it is not given as the reason.
    fn denial_for(&mut self, attempt: &Attempt, sender: &Sender) -> Outcome<Option<Denial>> {
        let Some(player) = sender.player() else { return self.denial(attempt) };
        if self.without_tokens(&self.hidden_from(player), |machine| machine.denial(attempt))?.is_none() {
            return Ok(None);
        }
        let known = self.as_known_to(Some(player), |machine| machine.denial(attempt))?;
        Ok(known.or_else(|| Some(DenialKind::Refused.because(UNAVAILABLE, []))))
    }

    /// Whose player chooses the arguments. The GM does if the action already concerns a token hidden from them.
    fn chooser(&mut self, attempt: &Attempt) -> Outcome<Option<TokenId>> {
        let Some(player) = self.player_of(attempt.actor) else { return Ok(attempt.actor) };
        let given = self.tokens_in_event(self.pack.actions[attempt.action].event, attempt.record)?;
        let sees_all = given.into_iter().all(|token| self.viewer(&player).sees(token));
        Ok(self.safe_addressee(attempt.actor.filter(|_| sees_all), &Text::default()))
    }

    /// Works something out for a token's player to choose from, as they know the world.
    fn for_chooser<T>(
        &mut self,
        chooser: Option<TokenId>,
        work_out: impl Fn(&mut Self) -> Outcome<Option<T>>,
    ) -> Outcome<Option<T>> {
        let Some(player) = self.player_of(chooser) else { return work_out(self) };
        // Options that are themselves private, such as a foe's items, are shown once the action is under way.
        match self.as_known_to(Some(&player), &work_out) {
            Ok(Some(known)) => Ok(Some(known)),
            _ => self.without_tokens(&self.hidden_from(&player), work_out),
        }
    }

    fn ask_for_arguments(&mut self, mut attempt: Attempt, sender: &Sender, force: bool) -> Outcome<Choice> {
        let hidden = sender.player().map(|player| self.hidden_from(player)).unwrap_or_default();
        loop {
            attempt = self.without_tokens(&hidden, |machine| machine.with_defaults(&attempt))?;
            let refused = |machine: &Self, template, field| {
                Err(DenialKind::Refused
                    .because(template, [("parameter", machine.parameter_name(attempt.action, field))]))
            };
            let chooser = self.chooser(&attempt)?;
            let Some((field, _)) = self.for_chooser(chooser, |machine| machine.next_choice(&attempt))? else {
                return Ok(attempt.unbound.first().map_or(Ok(attempt.clone()), |&field| refused(self, MISSING, field)));
            };
            let text = phrase(CHOOSE, [("parameter", self.parameter_name(attempt.action, field))]);
            let ty = option_type(&self.action_fields(attempt.action)[field as usize].ty);
            let work_out = |machine: &mut Self| match machine.options(&attempt, field)? {
                Some(options) if !force => machine.viable(&attempt, field, options).map(Some),
                options => Ok(options),
            };
            let list = |machine: &mut Self| {
                let is_whole = machine.lost_part(&attempt)?.is_none();
                let options = if is_whole { machine.for_chooser(chooser, work_out)? } else { None };
                options.filter(|options| !options.words.is_empty()).ok_or(Stop::NoChoice(None))
            };
            let word = match self.pick(chooser, text, ty, list) {
                Err(Stop::NoChoice(None)) => {
                    let denial = self
                        .lost_part(&attempt)?
                        .map_or_else(|| self.denial_for(&attempt, sender), |it| Ok(Some(it)))?;
                    return Ok(denial.filter(|_| !force).map_or_else(|| refused(self, NO_OPTIONS, field), Err));
                }
                word => word?,
            };
            attempt = attempt.with(self, field, word)?;
        }
    }

    /// Why it cannot go on, if an edit has taken away its actor, what offers it, or one of its arguments.
    fn lost_part(&mut self, attempt: &Attempt) -> Outcome<Option<Denial>> {
        for (declared, field) in self.action_fields(attempt.action).iter().zip(0..) {
            let word = self.run.heap.field(attempt.record, field);
            if self.run.journal.has_taken(word, &declared.ty) {
                return Ok(Some(DenialKind::Refused.because(GONE, [("value", self.decode(word, &declared.ty)?)])));
            }
        }
        Ok(None)
    }

    fn resolve_action(&mut self, attempt: &Attempt) -> Outcome {
        let mut levels = Vec::new();
        for level in self.pack.groups(attempt.action) {
            levels.insert(0, self.layers(attempt, level)?.unwrap_or_default());
        }
        let pay = |machine: &mut Self| levels.iter().flatten().rev().try_for_each(|&layer| machine.pay(attempt, layer));
        let event = self.pack.actions[attempt.action].event;
        let run = |machine: &mut Self| {
            for layers in &levels {
                if let Some(actor) = attempt.actor.filter(|&actor| machine.run.journal.has_removed(actor)) {
                    machine.run.heap.set_field(attempt.record, 0, true.into());
                    machine.output(Happening::Cancelled {
                        event,
                        reason: Some(phrase(GONE, [("value", actor.into())])),
                    })?;
                    break;
                }
                let bodies = layers.iter().rev().map(|it| it.rule).filter(|&it| machine.trigger(it).body.is_some());
                let bodies = bodies.collect();
                machine.run.frames.last_mut().expect("an event is in progress").bodies = bodies;
                machine.run_next_body()?;
            }
            machine.settle()
        };
        self.happen(event, attempt.record, pay, run).map(drop)
    }

    /// A forced action pays what it can afford.
    fn pay(&mut self, attempt: &Attempt, Layer { rule, has_gates, has_usage }: Layer) -> Outcome {
        let trigger = self.trigger(rule);
        if has_gates && !self.is_free(attempt) {
            let mut can_afford = true;
            for check in trigger.checks.iter().filter(|check| check.filter == Filter::Cost) {
                can_afford &= self.is_open(attempt, rule, check)? == Some(true);
            }
            self.count_use(rule, &self.occasion(trigger.event, attempt.record))?;
            self.call_all(trigger.pay.filter(|_| can_afford), &rule.with(attempt.record))?;
        }
        let is_used = has_usage && trigger.checks.iter().any(|check| check.test == Test::Usable);
        attempt.holding.filter(|_| is_used).map_or(Ok(()), |holding| self.run_on_use(holding))
    }

    /// Runs the topmost body that is not already running. `base()` comes back here for the next.
    pub(crate) fn run_next_body(&mut self) -> Outcome {
        let Some(frame) = self.run.frames.last_mut() else { return Ok(()) };
        let (Some(rule), record) = (frame.bodies.pop(), frame.record) else { return Ok(()) };
        let trigger = self.trigger(rule);
        let returned = trigger.body.map_or(Ok(NONE), |body| self.call(body, &rule.with(record)));
        self.run.frames.last_mut().expect("an event is in progress").bodies.push(rule);
        let result = self.rules.actions.of_event[trigger.event].and_then(|action| self.pack.actions[action].result);
        match (returned, result) {
            (Ok(word), Some(field)) => self.run.heap.set_field(record, field, word),
            (Ok(_) | Err(Stop::NoChoice(_)), _) => {}
            (Err(stop), _) => {
                let stop = stop.working_at(|| self.start_of(trigger.body?));
                self.excuse(Err(stop))?;
            }
        }
        self.react()
    }
}
