//! Turns a request for an action, from the rules or from a host, into an attempt that may go ahead.

use turnwright_pack::{ActionId, Field, NONE, Word, action_field, builtin};

use super::attempt::Attempt;
use super::{Act, action_fields, action_value};
use crate::data::{Denial, DenialKind, InstanceId, Outcome, Sender, Stop, Text, TokenId, Value, phrase, phrases};
use crate::engine::reader::Reader;

/// An attempt that may go ahead, or why none may.
pub(super) type Decision = Result<Attempt, Denial>;

impl Reader<'_, '_> {
    /// The first attempt that may go ahead. Failing that, one that the GM forces.
    pub(super) fn choose_attempt(
        &mut self,
        action: ActionId,
        fields: &[Word],
        sender: &Sender,
        force: bool,
    ) -> Outcome<Decision> {
        let mut first = None;
        for attempt in self.attempts(action, fields)? {
            let decision = match self.lacks_permission(&attempt, sender) {
                None => self.decide(&attempt, None)?,
                Some(denial) => Err(denial),
            };
            match decision {
                // The defaults that a player has worked out may not be the true ones.
                Ok(_) if self.work.knowledge.is_some() => return Ok(Ok(attempt)),
                Ok(with_defaults) => return Ok(Ok(with_defaults)),
                Err(denial) => first = first.or(Some((attempt, denial))),
            }
        }
        let named = || ("action", action_value(self.pack, action));
        Ok(match (first, TokenId::from_word(fields[action_field::SOURCE as usize])) {
            (Some((attempt, _)), _) if force => Ok(attempt),
            (Some((_, denial)), _) => Err(denial),
            (None, Some(actor)) => {
                Err(DenialKind::Unknown.because(phrases::NOT_HELD, [("actor", actor.into()), named()]))
            }
            (None, None) => Err(DenialKind::Unknown.because(phrases::NEEDS_ACTOR, [named()])),
        })
    }

    /// Why the rules could not take an action.
    pub fn refusal(&mut self, action: ActionId, fields: &[Word]) -> Outcome<Option<Denial>> {
        Ok(self.choose_attempt(action, fields, &Sender::Gm, false)?.err())
    }

    /// Why a host's request would be denied.
    pub fn check_act(&mut self, act: &Act, sender: &Sender) -> Outcome<Option<Denial>> {
        Ok(self.requested(act, sender)?.err())
    }

    pub(super) fn requested(&mut self, act: &Act, sender: &Sender) -> Outcome<Decision> {
        let Some(action) = self.program.variant(builtin::ACTIONS, &act.action).map(|word| ActionId(word as u32)) else {
            return Ok(Err(
                DenialKind::Unknown.because(phrases::NO_SUCH_ACTION, [("action", Value::from(&*act.action))])
            ));
        };
        if act.force && *sender != Sender::Gm {
            return Ok(Err(DenialKind::NotPermitted.because(phrases::GM_ONLY, [])));
        }
        let mut words = self.blank_fields(action, act.actor)?;
        // This comes first, so that nobody learns which actions another's token has.
        if let Some(denial) = self.may_not_start(action, act.actor, sender) {
            return Ok(Err(denial));
        }
        words[action_field::ITEM as usize] = act.holder.map_or(NONE, InstanceId::word);
        let plan = &self.program.actions.plans[action];
        for (name, value) in &act.arguments {
            let is_it = |&(field, index): &(&Field, u32)| {
                field.name == *name && plan.parameter(index).is_some_and(|parameter| !parameter.is_fixed)
            };
            let Some((field, index)) = action_fields(self.pack, action).iter().zip(0..).find(is_it) else {
                return Err(Stop::invalid(format!("`{}` takes nothing called `{name}`", act.action)));
            };
            words[index as usize] = self.encode(value, &field.ty)?;
        }
        self.choose_attempt(action, &words, sender, act.force)
    }

    /// The question for an `offer` that has no words of its own.
    pub(super) fn plain_offer(&mut self, action: ActionId, words: &[Word]) -> Outcome<Text> {
        let named = ("action", action_value(self.pack, action));
        let own = action_fields(self.pack, action).iter().zip(words).skip(action_field::FIRST_OWN as usize);
        let given =
            own.filter(|(_, word)| **word != NONE).map(|(it, &word)| Ok((it.name.clone(), self.decode(word, &it.ty)?)));
        Ok(match given.collect::<Outcome<Vec<_>>>()? {
            given if given.is_empty() => phrase(phrases::OFFER, [named]),
            given => phrase(phrases::OFFER_WITH, [named, ("arguments", Value::Record(given))]),
        })
    }
}
