//! Counts the uses of activations that have limits, such as `once per round`.

use super::Reaction;
use super::judge::Occasion;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{ActivationId, Pack, Period, Type, Word};
use crate::state::Change;
use crate::{InstanceId, TokenId};

/// What one count is of. It sorts by period and then reactor, which is how counts start again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Use {
    pub period: Period,
    pub reactor: Option<TokenId>,
    pub activation: ActivationId,
    pub instance: Option<InstanceId>,
    pub limit: u32,
    pub each: Word,
}

impl Use {
    /// The type of `each`, which a plain limit lacks. None if the pack has no such limit.
    pub fn counted_by<'p>(&self, pack: &'p Pack) -> Option<Option<&'p Type>> {
        let triggers = &pack.activations[self.activation].triggers;
        let mut limits = triggers.iter().filter_map(|trigger| trigger.limits.get(self.limit as usize));
        Some(limits.find(|limit| limit.period == self.period)?.each.map(|each| &pack.functions[each].returns))
    }
}

impl Machine<'_> {
    fn use_of(&mut self, reaction: Reaction, limit: u32, occasion: &Occasion) -> Outcome<(Use, u32)> {
        let declared = &self.trigger(reaction).limits[limit as usize];
        let each = declared.each.map_or(Ok(0), |each| self.evaluate(each, &reaction.arguments(occasion)))?;
        let Reaction { reactor, activation, instance, .. } = reaction;
        let key = Use { period: declared.period, reactor, activation, instance, limit, each };
        Ok((key, self.state.uses().get(&key).copied().unwrap_or(0)))
    }

    pub(super) fn uses_left(&mut self, reaction: Reaction, limit: u32, occasion: &Occasion) -> Outcome<i64> {
        let times =
            self.evaluate(self.trigger(reaction).limits[limit as usize].times, &reaction.arguments(occasion))?;
        Ok(i64::from(times) - i64::from(self.use_of(reaction, limit, occasion)?.1))
    }

    pub(crate) fn count_use(&mut self, reaction: Reaction, occasion: &Occasion) -> Outcome {
        for limit in 0..self.trigger(reaction).limits.len() as u32 {
            let (key, count) = self.use_of(reaction, limit, occasion)?;
            self.change(Change::Uses(Box::new(key), count + 1))?;
        }
        Ok(())
    }

    /// Starts a period again, for one reactor or for all.
    pub(crate) fn restart(&mut self, period: Period, reactor: Option<TokenId>) -> Outcome {
        if self.state.uses().is_empty() {
            return Ok(());
        }
        let first = Use { period, reactor, activation: ActivationId(0), instance: None, limit: 0, each: Word::MIN };
        let keys = self.state.uses().range(first..).map(|(key, _)| *key);
        let keys: Vec<_> =
            keys.take_while(|key| key.period == period && (reactor.is_none() || key.reactor == reactor)).collect();
        keys.into_iter().try_for_each(|key| self.change(Change::Uses(Box::new(key), 0)))
    }
}
