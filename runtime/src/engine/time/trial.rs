//! Proves that the coming rounds would change nothing, so that they can be skipped.
//!
//! Each token's next turn is tried with every fall of its dice, and undone. If no try changes the world,
//! asks anyone or reads the time, then every later turn does the same, until a deadline arrives.

use std::mem::{replace, take};

use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{ColumnId, Word, builtin};

use crate::data::{Outcome, Stop, TokenId};
use crate::engine::Engine;
use crate::engine::dice::Die;
use crate::engine::outputs::{Brief, Happening};
use crate::eval::Budgets;
use crate::limits;
use crate::store::Change;

/// One try of a turn.
#[derive(Default)]
pub(crate) struct Trial {
    /// What the dice are to show. Any more show 1.
    faces: Vec<Word>,
    rolled: Vec<Die>,
    /// The turn depends on something besides the world and the dice.
    is_spoiled: bool,
}

impl Trial {
    pub fn roll(&mut self, die: Die) -> Word {
        self.rolled.push(die);
        self.faces.get(self.rolled.len() - 1).copied().unwrap_or(1)
    }

    /// Gives up on the try, and returns the stop that unwinds it.
    pub fn abort(&mut self) -> Stop {
        self.is_spoiled = true;
        Stop::Waiting
    }

    /// A turn that reads the time may go otherwise in a later round.
    pub fn note_column(&mut self, column: ColumnId) {
        self.is_spoiled |= [builtin::TURNS_TAKEN, builtin::LAST_ROUND].contains(&column);
    }

    pub fn note_intrinsic(&mut self, intrinsic: Intrinsic) {
        self.is_spoiled |= matches!(intrinsic, Intrinsic::Clock | Intrinsic::RoundsLeft);
    }

    /// A rule's work has been undone. If that put dice back, they cannot be counted.
    pub fn note_roll_back(&mut self) {
        self.is_spoiled |= !self.rolled.is_empty();
    }
}

/// What a turn that changes nothing does.
struct IdleTurn {
    dice: Vec<Die>,
    has_outputs: bool,
}

impl Engine<'_> {
    /// Counts the turns before a round as taken, as far as they are idle.
    ///
    /// Returns the round to enter next, and how many rounds with outputs were skipped.
    pub(super) fn skip_idle_turns(&mut self, until: u32) -> Outcome<(u32, u32)> {
        let next = self.store.clock().round + 1;
        let tokens = self.tokens_with_timed_turns();
        let skipped = tokens.iter().filter_map(|&token| self.turns_before_deadline(token)).fold(until - next, u32::min);
        if skipped == 0 || self.has_scripted_rolls() {
            return Ok((next, 0));
        }
        let mut dice = Vec::new();
        let mut has_outputs = false;
        for &token in &tokens {
            let Some(turn) = self.idle_turn(token)? else { return Ok((next, 0)) };
            dice.extend(turn.dice);
            has_outputs |= turn.has_outputs;
        }
        self.vm.burn_downtime(dice.len() as i64 * i64::from(skipped))?;
        self.dice.stop_keeping();
        self.discard_rolls(&dice, skipped)?;
        for token in tokens {
            let taken = self.store.get(token, builtin::TURNS_TAKEN).saturating_add(skipped as Word);
            self.put(token, builtin::TURNS_TAKEN, taken)?;
            self.put(token, builtin::LAST_ROUND, (next + skipped - 1) as Word)?;
        }
        Ok((next + skipped, if has_outputs { skipped } else { 0 }))
    }

    /// None unless the token's next turn rolls the same dice and changes nothing, however they fall.
    fn idle_turn(&mut self, token: TokenId) -> Outcome<Option<IdleTurn>> {
        let Some(mut first) = self.try_turn(token, Vec::new())? else { return Ok(None) };
        let falls = first.dice.iter().fold(1_i32, |falls, die| falls.saturating_mul(die.sides));
        if falls > limits::FALLS_TRIED {
            return Ok(None);
        }
        for mut fall in 1..falls {
            // The faces are the digits of `fall`, each in the base of its die.
            let face = |die: &Die| {
                let rest = fall / die.sides;
                replace(&mut fall, rest) % die.sides + 1
            };
            match self.try_turn(token, first.dice.iter().map(face).collect())? {
                Some(turn) if turn.dice == first.dice => first.has_outputs |= turn.has_outputs,
                _ => return Ok(None),
            }
        }
        Ok(Some(first))
    }

    /// Plays a token's turn of the next round and undoes it. None if it was not idle.
    fn try_turn(&mut self, token: TokenId, faces: Vec<Word>) -> Outcome<Option<IdleTurn>> {
        let changes = self.store.mark();
        let instances = self.store.counters().instances;
        let heap = self.vm.heap.mark();
        let reserved = self.vm.reserved();
        let outputs = take(self.outputs);
        let effects = take(self.effects);
        self.work.trial = Some(Box::new(Trial { faces, ..Trial::default() }));

        let is_played = self.as_downtime(|engine| {
            let round = engine.store.clock().round + 1;
            Ok(engine.enter_round(round).and_then(|()| engine.pass_turn(token)).is_ok())
        });
        let trial = self.work.trial.take().unwrap_or_default();
        let is_idle = !trial.is_spoiled
            && self.store.counters().instances == instances
            && self.store.inverses_since(changes).iter().all(is_bookkeeping)
            && !self.outputs.briefs(0).any(is_news);
        let turn = IdleTurn { dice: trial.rolled, has_outputs: self.outputs.count() > 0 };

        self.store.roll_back(changes);
        self.abandon();
        self.vm.heap.release(heap);
        self.vm.unreserve(self.vm.reserved().saturating_sub(reserved));
        *self.outputs = outputs;
        *self.effects = effects;
        Ok((is_played? && is_idle).then_some(turn))
    }
}

fn is_bookkeeping(change: &Change) -> bool {
    use builtin::{LAST_ROUND, TURNS_TAKEN};
    matches!(change, Change::Column { column: TURNS_TAKEN | LAST_ROUND, .. } | Change::Counters(_) | Change::Clock(_))
}

fn is_news(output: Brief) -> bool {
    matches!(output, Brief::Delegated | Brief::Other(Happening::Said(_) | Happening::Problem { .. }))
}
