//! Changes that rules make to the time of a running effect.

use crate::fault::{FaultKind, Outcome};
use crate::machine::Machine;
use crate::pack::Word;
use crate::{Duration, InstanceId, Until};

impl Machine<'_> {
    /// Moves each of an effect's own deadlines by some rounds, or as many turns.
    pub(crate) fn shift_deadlines(&mut self, id: InstanceId, rounds: Word) -> Outcome {
        let Some(mut deadlines) = self.state.running(id).map(|effect| effect.until.clone()) else { return Ok(()) };
        for until in &mut deadlines {
            if let Until::Round { round: count, .. } | Until::Turn { count, .. } = until {
                *count = (*count as Word).checked_add(rounds).ok_or(FaultKind::Overflow)?.max(0) as u32;
            }
        }
        self.edit(id, |effect| effect.until = deadlines)?;
        self.durations(id).into_iter().try_for_each(|duration| self.shift_deadlines(duration, rounds))?;
        self.end_if_overdue(id)?;
        self.refresh()
    }

    /// Puts a duration, counted from now, in place of all but an effect's links.
    pub(crate) fn restart_effect(&mut self, id: InstanceId, duration: Duration) -> Outcome {
        if self.state.running(id).is_none() {
            return Ok(());
        }
        self.drop_durations(id)?;
        let now = self.state.clock().round;
        self.edit(id, |effect| effect.started = now)?;
        let deadline = self.deadline(duration, id)?;
        self.edit(id, |effect| {
            effect.until.retain(Until::is_link);
            effect.until.extend(deadline);
        })?;
        self.refresh()
    }
}
