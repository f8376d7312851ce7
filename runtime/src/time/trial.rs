//! Proves that the coming rounds would change nothing, so that they can be skipped.
//!
//! Each token's next turn is tried with every fall of its dice, and undone. If no try changes the world,
//! asks anyone or reads the time, then every later turn does the same, until a deadline arrives.

use std::cell::Cell;
use std::mem::{replace, take};

use crate::fault::{Outcome, Stop};
use crate::host::Happening;
use crate::intrinsics::{Die, Intrinsic};
use crate::machine::Machine;
use crate::pack::{FunctionId, Instruction, Word, builtin};
use crate::state::Change;
use crate::{TokenId, limits};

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
    pub fn spoil(&mut self) -> Stop {
        self.is_spoiled = true;
        Stop::Waiting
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

impl Machine<'_> {
    /// Counts the turns before a round as taken, as far as they are idle.
    ///
    /// Returns the round to enter next, and how many rounds with outputs were skipped.
    pub(super) fn skip_idle_turns(&mut self, until: u32) -> Outcome<(u32, u32)> {
        let next = self.state.clock().round + 1;
        let tokens = self.turn_keepers();
        let skipped = tokens.iter().filter_map(|&token| self.turns_before_deadline(token)).fold(until - next, u32::min);
        if skipped == 0 || self.run.scripted.as_ref().is_some_and(|script| !script.rolls.is_empty()) {
            return Ok((next, 0));
        }
        let mut dice = Vec::new();
        let mut has_outputs = false;
        for &token in &tokens {
            let Some(turn) = self.idle_turn(token)? else { return Ok((next, 0)) };
            dice.extend(turn.dice);
            has_outputs |= turn.has_outputs;
        }
        self.burn_downtime(dice.len() as i64 * i64::from(skipped))?;
        self.run.journal.dice.close();
        self.discard_rolls(&dice, skipped)?;
        for token in tokens {
            let taken = self.state.get(token, builtin::TURNS_TAKEN).saturating_add(skipped as Word);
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
        let changes = self.run.undo.len();
        let instances = self.state.counters().instances;
        let heap = self.run.heap.mark();
        let reserved = self.run.reserved;
        let outputs = take(&mut self.run.outputs);
        let trail = take(&mut self.run.trail);
        let litter = take(&mut self.run.litter);

        self.run.trial = Some(Box::new(Trial { faces, ..Trial::default() }));
        let is_played = self.as_downtime(|machine| {
            let round = machine.state.clock().round + 1;
            Ok(machine.enter_round(round).and_then(|()| machine.pass_turn(token)).is_ok())
        });
        let trial = self.run.trial.take().unwrap_or_default();

        let is_idle = !trial.is_spoiled
            && self.state.counters().instances == instances
            && self.run.undo[changes..].iter().all(is_bookkeeping)
            && !self.run.outputs.iter().any(|output| is_news(&output.happening));
        let turn = IdleTurn { dice: trial.rolled, has_outputs: !self.run.outputs.is_empty() };

        self.roll_back(changes);
        self.run.abandon();
        self.run.heap.release(heap);
        self.run.reserved = reserved;
        self.run.outputs = outputs;
        self.run.trail = trail;
        self.run.litter = litter;
        Ok((is_played? && is_idle).then_some(turn))
    }

    /// Interprets a function, and spoils the try if it reads the time.
    #[cold]
    pub(crate) fn call_in_trial(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        let code = &self.pack.functions[function].code;
        let has_read_time = Cell::new(false);
        let observe = |index: usize| has_read_time.set(has_read_time.get() || reads_time(&code[index]));
        let result = self.interpret_observed(function, arguments, observe);
        self.run.trial.iter_mut().for_each(|trial| trial.is_spoiled |= has_read_time.get());
        result
    }
}

fn is_bookkeeping(change: &Change) -> bool {
    use builtin::{LAST_ROUND, TURNS_TAKEN};
    matches!(change, Change::Column { column: TURNS_TAKEN | LAST_ROUND, .. } | Change::Counters(_) | Change::Clock(_))
}

fn is_news(happening: &Happening) -> bool {
    matches!(happening, Happening::Said(_) | Happening::Delegated { .. } | Happening::Problem { .. })
}

fn reads_time(instruction: &Instruction) -> bool {
    match instruction {
        Instruction::Column { column, .. } => [builtin::TURNS_TAKEN, builtin::LAST_ROUND].contains(column),
        Instruction::Intrinsic { site, .. } => matches!(site.intrinsic, Intrinsic::Clock | Intrinsic::RoundsLeft),
        _ => false,
    }
}
