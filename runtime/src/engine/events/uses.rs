//! Counts the uses of activations that have limits, such as `once per round`.

use turnwright_pack::{ActivationId, Period, Word};

use crate::data::{Outcome, TokenId};
use crate::engine::Engine;
use crate::engine::reader::Reader;
use crate::program::Reaction;
use crate::store::{Change, UseKey};

impl Reader<'_, '_> {
    /// What one of a trigger's limits counts this use under, and the count so far.
    fn uses_so_far(&mut self, reaction: Reaction, limit: u32, record: Word) -> Outcome<(UseKey, u32)> {
        let declared = &self.program.trigger(reaction).limits[limit as usize];
        let each = declared.each.map_or(Ok(0), |each| self.evaluate(each, &reaction.arguments(record)))?;
        let Reaction { reactor, activation, instance, .. } = reaction;
        let key = UseKey { period: declared.period, reactor, activation, instance, limit, each };
        Ok((key, self.store.uses().get(&key).copied().unwrap_or(0)))
    }

    pub(super) fn uses_left(&mut self, reaction: Reaction, limit: u32, record: Word) -> Outcome<i64> {
        let times = self.program.trigger(reaction).limits[limit as usize].times;
        let times = self.evaluate(times, &reaction.arguments(record))?;
        Ok(i64::from(times) - i64::from(self.uses_so_far(reaction, limit, record)?.1))
    }
}

impl Engine<'_> {
    #[inline]
    pub fn count_use(&mut self, reaction: Reaction, record: Word) -> Outcome {
        for limit in 0..self.program.trigger(reaction).limits.len() as u32 {
            let (key, count) = self.reader().uses_so_far(reaction, limit, record)?;
            self.change(Change::Uses(Box::new(key), count + 1))?;
        }
        Ok(())
    }

    /// Sets a period's counts back to zero, for one reactor or for all.
    pub fn restart_period(&mut self, period: Period, reactor: Option<TokenId>) -> Outcome {
        if self.store.uses().is_empty() {
            return Ok(());
        }
        let first = UseKey { period, reactor, activation: ActivationId(0), instance: None, limit: 0, each: Word::MIN };
        let is_restarted = |key: &UseKey| key.period == period && (reactor.is_none() || key.reactor == reactor);
        let keys = Vec::from_iter(self.store.uses().range(first..).map(|(key, _)| *key).take_while(is_restarted));
        keys.into_iter().try_for_each(|key| self.change(Change::Uses(Box::new(key), 0)))
    }
}
