//! Rolls dice from the game's seed.
//!
//! The store holds only how far each stream has got, so undo and saves take the dice with them.

mod kept;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use turnwright_pack::{Word, number};

use kept::KeptDice;
pub(crate) use kept::KeptDie;

use super::Engine;
use crate::data::{DiceTerm, Outcome};
use crate::engine::values::Words;
use crate::limits;
use crate::store::{Change, Counters, DiceTerms};

pub(crate) struct Roller {
    /// The stream for rolls that players may see, and the one for rolls about what is hidden.
    streams: [ChaCha8Rng; 2],
    kept: KeptDice,
}

/// One die, and the stream that it is drawn from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Die {
    pub sides: Word,
    is_offstage: bool,
}

impl Roller {
    pub fn new(seed: u64) -> Roller {
        let stream = |number| {
            let mut stream = ChaCha8Rng::seed_from_u64(seed);
            stream.set_stream(number);
            stream
        };
        Roller { streams: [0, 1].map(stream), kept: KeptDice::default() }
    }

    /// Draws a die at `position` in its stream, and moves `position` on.
    #[inline]
    fn draw(&mut self, die: Die, position: &mut u64) -> Word {
        let stream = &mut self.streams[usize::from(die.is_offstage)];
        // The stream is elsewhere only after an undo, a roll-back or a load.
        if stream.get_word_pos() != u128::from(*position) {
            stream.set_word_pos((*position).into());
        }
        let face = face(stream, die.sides);
        *position = stream.get_word_pos() as u64;
        face
    }
}

/// Written out here, so that no library's change of method can change a seed's rolls.
#[inline]
fn face(stream: &mut ChaCha8Rng, sides: Word) -> Word {
    let sides = sides as u32;
    loop {
        let draw = stream.next_u32();
        if draw < u32::MAX - u32::MAX % sides {
            return (draw % sides) as Word + 1;
        }
    }
}

fn position_of(counters: &mut Counters, is_offstage: bool) -> &mut u64 {
    if is_offstage { &mut counters.offstage_dice } else { &mut counters.dice }
}

impl Engine<'_> {
    /// Rolls dice that are on the heap. Returns the total, and each face.
    pub fn roll(&mut self, dice: Word) -> Outcome<(Word, Words)> {
        let terms = DiceTerms::from_iter(self.vm.heap.terms(dice));
        let flat = self.vm.heap.flat(dice);
        let is_offstage = self.outputs.is_offstage();
        let mut counters = self.store.counters();
        let mut total = i64::from(flat);
        let mut faces = Words::new();
        for term in &terms {
            let die = Die { sides: term.sides, is_offstage };
            let first = faces.len();
            for _ in 0..term.count.abs() {
                faces.push(self.roll_die(term, die, position_of(&mut counters, is_offstage))?);
            }
            total += kept_sum(term, &faces[first..]) * i64::from(term.count.signum());
        }
        let total = number(total)?;
        self.vm.burn(limits::STEP_FUEL + faces.len())?;
        self.change(Change::Counters(counters))?;
        if !faces.is_empty() {
            self.output_roll(&terms, flat, &faces, total)?;
        }
        Ok((total, faces))
    }

    /// A trial, a script or a loaded save may each decide the face in place of the seed.
    #[inline]
    fn roll_die(&mut self, term: &DiceTerm, die: Die, position: &mut u64) -> Outcome<Word> {
        if let Some(trial) = &mut self.work.trial {
            return Ok(trial.roll(die));
        }
        let drawn = self.scripted_roll(die.sides)?.unwrap_or_else(|| self.dice.draw(die, position));
        Ok(self.dice.kept.face(term, drawn))
    }

    /// Puts words in a random order. It tells of no roll, and a script's `next rolls` are left for real dice.
    pub fn shuffle(&mut self, words: &mut [Word]) -> Outcome {
        self.vm.burn(limits::STEP_FUEL + words.len())?;
        let is_offstage = self.outputs.is_offstage();
        let mut counters = self.store.counters();
        for last in (1..words.len()).rev() {
            let die = Die { sides: last as Word + 1, is_offstage };
            let face = match &mut self.work.trial {
                Some(trial) => trial.roll(die),
                None => {
                    let drawn = self.dice.draw(die, position_of(&mut counters, is_offstage));
                    self.dice.kept.face(&DiceTerm { count: 1, sides: die.sides, keep: 0 }, drawn)
                }
            };
            words.swap(last, face as usize - 1);
        }
        self.change(Change::Counters(counters))
    }

    /// Moves the streams on as rolling the dice so many times would.
    pub fn discard_rolls(&mut self, dice: &[Die], times: u32) -> Outcome {
        let mut counters = self.store.counters();
        for _ in 0..if dice.is_empty() { 0 } else { times } {
            dice.iter().for_each(|&die| _ = self.dice.draw(die, position_of(&mut counters, die.is_offstage)));
        }
        self.change(Change::Counters(counters))
    }
}

/// The sum of the faces that a term keeps.
fn kept_sum(term: &DiceTerm, faces: &[Word]) -> i64 {
    let mut faces = Words::from_slice(faces);
    if term.keep != 0 {
        faces.sort_unstable_by_key(|&face| if term.keep < 0 { face } else { -face });
    }
    faces[..term.kept() as usize].iter().map(|&face| i64::from(face)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_gives_the_same_face_however_it_is_reached() {
        let die = Die { sides: 20, is_offstage: false };
        let mut roller = Roller::new(7);
        let mut position = 0;
        let faces = Vec::from_iter((0..200).map(|_| (position, roller.draw(die, &mut position))));
        for &(mut position, face) in faces.iter().rev() {
            assert_eq!(roller.draw(die, &mut position), face);
        }
    }

    #[test]
    fn a_term_keeps_its_highest_or_its_lowest() {
        let term = |keep| DiceTerm { count: 4, sides: 6, keep };
        assert_eq!([0, 3, -1].map(|keep| kept_sum(&term(keep), &[4, 1, 6, 2])), [13, 12, 1]);
    }
}
