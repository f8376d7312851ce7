//! Changes that rules make to the time of a running effect.

use turnwright_pack::Word;

use crate::data::{Duration, FaultKind, InstanceId, Outcome};
use crate::engine::Engine;
use crate::store::{Edit, Until};

impl Engine<'_> {
    /// Moves each of an effect's own deadlines by some rounds, or as many turns.
    pub(crate) fn shift_deadlines(&mut self, id: InstanceId, rounds: Word) -> Outcome {
        let Some(mut deadlines) = self.store.running(id).map(|effect| effect.until.clone()) else { return Ok(()) };
        for until in &mut deadlines {
            if let Until::Round { round: count, .. } | Until::Turn { count, .. } = until {
                *count = (*count as Word).checked_add(rounds).ok_or(FaultKind::Overflow)?.max(0) as u32;
            }
        }
        self.edit(id, Edit::Until(deadlines))?;
        self.store.durations(id).into_iter().try_for_each(|duration| self.shift_deadlines(duration, rounds))?;
        self.end_if_overdue(id)
    }

    /// Puts a duration, counted from now, in place of all but an effect's links.
    pub(crate) fn restart_effect(&mut self, id: InstanceId, duration: Duration) -> Outcome {
        let Some(effect) = self.store.running(id) else { return Ok(()) };
        let mut until = Vec::from_iter(effect.until.iter().copied().filter(Until::is_link));
        self.batch(|engine| {
            engine.drop_durations(id)?;
            engine.edit(id, Edit::Started(engine.store.clock().round))?;
            until.extend(engine.deadline(duration, id)?);
            engine.edit(id, Edit::Until(until))
        })
    }
}
