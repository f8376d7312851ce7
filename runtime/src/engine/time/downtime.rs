//! Lets rounds pass outside combat, in memory that does not grow with their number.

use turnwright_pack::Word;

use super::abridge::Abridger;
use super::idle::rounds_up_to;
use crate::data::{FaultKind, Outcome, Stop};
use crate::engine::Engine;
use crate::eval::Budgets;

/// Rounds that are played before the first look for idle ones. The wait doubles after each look that fails.
const FIRST_LOOK: u32 = 32;
/// The undo log is compacted when it has doubled, and grown by this many changes besides.
const UNDO_SLACK: usize = 1024;

impl Engine<'_> {
    /// Lets time pass outside combat, skipping the rounds in which nothing can happen.
    pub(crate) fn advance(&mut self, rounds: u32) -> Outcome {
        if self.store.clock().combat.is_some() {
            return Err(Stop::invalid("in combat, time passes by turns"));
        }
        let goal = self.store.clock().round.checked_add(rounds).filter(|&round| round < Word::MAX as u32);
        let goal = goal.ok_or(FaultKind::Overflow)?;

        let mut abridger = Abridger::new(self);
        let first_change = self.store.mark();
        let mut compacted = 0;
        let mut played = 0_u32;
        while self.store.clock().round < goal {
            played += 1;
            let may_skip = played >= FIRST_LOOK && played.is_power_of_two();
            let round = self.store.clock().round;
            let passed = abridger.tell(self, |engine| engine.pass_round(goal, may_skip));
            passed.map_err(|stop| self.blame_durations(stop))?;
            if self.store.clock().round > round + 1 {
                played = 0;
            }
            if self.store.inverses_since(first_change).len() > 2 * compacted + UNDO_SLACK {
                self.compact_undo(first_change);
                compacted = self.store.inverses_since(first_change).len();
            }
        }
        abridger.finish(self)
    }

    /// Ends this round, and enters the next in which something can happen.
    ///
    /// Returns how many of the rounds in between would have had outputs.
    fn pass_round(&mut self, goal: u32, may_skip: bool) -> Outcome<u32> {
        let heap = self.vm.heap.mark();
        self.as_downtime(Self::close_round)?;
        let next = self.store.clock().round + 1;
        let (round, untold) = match self.has_tokens_with_timed_turns() {
            false => (self.next_deadline().clamp(next, goal), 0),
            true if may_skip => self.skip_idle_turns(self.next_deadline().clamp(next, goal))?,
            true => (next, 0),
        };
        self.as_downtime(|engine| {
            engine.enter_round(round)?;
            engine.expire_and_settle(rounds_up_to(round))
        })?;
        self.vm.heap.release(heap);
        Ok(untold)
    }

    /// The rounds run out of fuel between rules, so the fault takes the line of a duration that they keep asking.
    fn blame_durations(&self, stop: Stop) -> Stop {
        stop.working_at(|| {
            let dependencies = &self.program.dependencies;
            let class = dependencies.deciding.iter().find(|&&class| self.store.bearers(class).next().is_some())?;
            Some(self.program.locate(self.pack.activations[*dependencies.classes[*class].decisions.first()?].place))
        })
    }
}
