//! Lets rounds pass outside combat, in memory that does not grow with their number.

use rustc_hash::FxHashSet;

use super::abridge::Abridger;
use super::idle::rounds_up_to;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ColumnId, Word};
use crate::state::Change;
use crate::{InstanceId, TokenId};

/// Rounds that are played before the first look for idle ones. The wait doubles after each look that fails.
const FIRST_LOOK: u32 = 32;

/// The undo log is compacted when it has doubled, and grown by this many changes besides.
const UNDO_SLACK: usize = 1024;

/// What a change overwrites.
#[derive(PartialEq, Eq, Hash)]
enum Slot {
    Column(TokenId, ColumnId),
    Given(TokenId, ColumnId),
    Variable(Option<TokenId>, u32),
    Instance(InstanceId),
    Uses(crate::dispatch::Use),
    Clock,
    Counters,
}

impl Slot {
    fn of(change: &Change) -> Option<Slot> {
        Some(match *change {
            Change::Column { token, column, .. } => Slot::Column(token, column),
            Change::Given { token, column, .. } => Slot::Given(token, column),
            Change::Variable { token, index, .. } => Slot::Variable(token, index),
            Change::Instance(id, _) => Slot::Instance(id),
            Change::Uses(ref key, _) => Slot::Uses(**key),
            Change::Clock(_) => Slot::Clock,
            Change::Counters(_) => Slot::Counters,
            _ => return None,
        })
    }
}

impl Machine<'_> {
    /// Lets time pass outside combat, skipping the rounds in which nothing can happen.
    pub(crate) fn advance(&mut self, rounds: u32) -> Outcome {
        if self.state.clock().combat.is_some() {
            return Err(Stop::invalid("in combat, time passes by turns"));
        }
        let goal = self.state.clock().round.checked_add(rounds).filter(|&round| round < Word::MAX as u32);
        let goal = goal.ok_or(FaultKind::Overflow)?;

        let mut abridger = Abridger::new(self);
        let first_change = self.run.undo.len();
        let mut compacted = 0;
        let mut played = 0_u32;
        while self.state.clock().round < goal {
            played += 1;
            let may_skip = played >= FIRST_LOOK && played.is_power_of_two();
            let round = self.state.clock().round;
            let passed = abridger.tell(self, |machine| machine.pass_round(goal, may_skip));
            passed.map_err(|stop| self.blame_durations(stop))?;
            if self.state.clock().round > round + 1 {
                played = 0;
            }
            if self.run.undo.len() - first_change > 2 * compacted + UNDO_SLACK {
                self.compact_undo(first_change);
                compacted = self.run.undo.len() - first_change;
            }
        }
        abridger.finish(self)
    }

    /// Ends this round, and enters the next in which something can happen.
    ///
    /// Returns how many of the rounds in between would have had outputs.
    fn pass_round(&mut self, goal: u32, may_skip: bool) -> Outcome<u32> {
        let heap = self.run.heap.mark();
        self.as_downtime(Self::close_round)?;
        let next = self.state.clock().round + 1;
        let (round, untold) = match self.has_turn_keepers() {
            false => (self.next_deadline().clamp(next, goal), 0),
            true if may_skip => self.skip_idle_turns(self.next_deadline().clamp(next, goal))?,
            true => (next, 0),
        };
        self.as_downtime(|machine| {
            machine.enter_round(round)?;
            machine.expire_and_settle(rounds_up_to(round))
        })?;
        self.run.heap.release(heap);
        Ok(untold)
    }

    /// The rounds run out of fuel between rules, so the fault takes the line of a duration that they keep asking.
    fn blame_durations(&self, stop: Stop) -> Stop {
        stop.working_at(|| {
            let wiring = &self.rules.wiring;
            let class = wiring.deciding.iter().find(|&&class| self.state.bearers(class).next().is_some())?;
            Some(self.rules.locate(self.pack.activations[*wiring.classes[*class].decisions.first()?].place))
        })
    }

    /// Keeps only the oldest inverse for each slot, which alone decides what undoing leaves there.
    fn compact_undo(&mut self, first: usize) {
        let mut seen = FxHashSet::default();
        for inverse in self.run.undo.split_off(first) {
            let is_oldest = Slot::of(&inverse).is_none_or(|slot| seen.insert(slot));
            let came_and_went = matches!(inverse, Change::Instance(id, None) if self.state.instance(id).is_none());
            if is_oldest && !came_and_went {
                self.run.undo.push(inverse);
            } else {
                self.run.reserved = self.run.reserved.saturating_sub(inverse.size());
                self.run.compacted += 1;
            }
        }
    }
}
