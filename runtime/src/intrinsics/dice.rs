//! Building and rolling dice.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{Arithmetic, Word, number};
use crate::sorting::OrderBy;
use crate::state::Change;
use crate::value::{Dice, DiceTerm};

/// One die, and the stream that it is drawn from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Die {
    pub sides: Word,
    is_offstage: bool,
}

impl Machine<'_> {
    /// The total, and each face.
    pub(super) fn roll(&mut self, dice: Dice) -> Outcome<(Word, Vec<Word>)> {
        if let Some(flaw) = dice.flaw() {
            return Err(Stop::invalid(flaw));
        }
        let mut counters = self.state.counters();
        let is_offstage = self.run.trail.is_offstage();
        let position = if is_offstage { &mut counters.offstage_dice } else { &mut counters.dice };
        let mut stream = self.stream(is_offstage, *position);
        let (mut total, mut faces) = (i64::from(dice.flat), Vec::new());
        for term in &dice.terms {
            let first = faces.len();
            for _ in 0..term.count.abs() {
                if let Some(trial) = &mut self.run.trial {
                    faces.push(trial.roll(Die { sides: term.sides, is_offstage }));
                    continue;
                }
                let drawn = self.scripted_roll(term.sides)?.unwrap_or_else(|| face(&mut stream, term.sides));
                faces.push(self.run.journal.dice.face(term, drawn));
            }
            let mut sorted = faces[first..].to_vec();
            sorted.order_by(|&face| if term.keep < 0 { face } else { -face });
            let kept: i64 = sorted[..term.kept() as usize].iter().map(|&face| i64::from(face)).sum();
            total += kept * i64::from(term.count.signum());
        }
        let total = number(total)?;
        self.burn(crate::limits::STEP_FUEL + faces.len())?;
        *position = stream.get_word_pos() as u64;
        self.change(Change::Counters(counters))?;
        if !faces.is_empty() {
            self.output(Happening::Rolled { dice, faces: faces.clone(), total })?;
        }
        Ok((total, faces))
    }

    /// Moves the streams on as rolling the dice so many times would.
    pub(crate) fn discard_rolls(&mut self, dice: &[Die], times: u32) -> Outcome {
        let mut counters = self.state.counters();
        for (is_offstage, position) in [(false, &mut counters.dice), (true, &mut counters.offstage_dice)] {
            let drawn = Vec::from_iter(dice.iter().filter(|die| die.is_offstage == is_offstage));
            if drawn.is_empty() {
                continue;
            }
            let mut stream = self.stream(is_offstage, *position);
            for _ in 0..times {
                drawn.iter().for_each(|die| _ = face(&mut stream, die.sides));
            }
            *position = stream.get_word_pos() as u64;
        }
        self.change(Change::Counters(counters))
    }

    fn stream(&self, is_offstage: bool, position: u64) -> ChaCha8Rng {
        let mut stream = ChaCha8Rng::seed_from_u64(self.state.seed);
        stream.set_stream(is_offstage.into());
        stream.set_word_pos(position.into());
        stream
    }
}

/// Written out here, so that no library's change of method can change a seed's rolls.
fn face(stream: &mut ChaCha8Rng, sides: Word) -> Word {
    let sides = sides as u32;
    loop {
        let draw = stream.next_u32();
        if draw < u32::MAX - u32::MAX % sides {
            return (draw % sides) as Word + 1;
        }
    }
}

pub fn literal(machine: &mut Machine, call: Call) -> Outcome<Word> {
    if call[0] < 0 {
        return Err(Stop::invalid("there cannot be fewer than no dice"));
    }
    let term = DiceTerm { count: call[0], sides: call[1], keep: call[2] };
    machine.add_dice(Dice { terms: Vec::from_iter((term.count > 0).then_some(term)), flat: 0 })
}

pub fn some(machine: &mut Machine, call: Call) -> Outcome<Word> {
    literal(machine, Call { words: &[call[0], call[1], 0], ..call })
}

pub fn flat(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.add_dice(call[0].into())
}

pub fn add(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (left, right) = (machine.dice(call[0]), machine.dice(call[1]));
    machine.add_dice(Dice {
        flat: Arithmetic::Add.apply(left.flat, right.flat)?,
        terms: [left.terms, right.terms].concat(),
    })
}

pub fn negate(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let dice = machine.dice(call[0]);
    let terms = dice.terms.into_iter().map(|term| DiceTerm { count: -term.count, ..term }).collect();
    machine.add_dice(Dice { terms, flat: -dice.flat })
}

pub fn more(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let mut dice = machine.dice(call[0]);
    for term in &mut dice.terms {
        term.count = Arithmetic::Multiply.apply(term.count, call[1].max(0))?;
        term.keep = Arithmetic::Multiply.apply(term.keep, call[1].max(0))?;
    }
    dice.terms.retain(|term| term.count != 0);
    machine.add_dice(dice)
}

pub fn flat_part(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.dice(call[0]).flat)
}

pub fn each_die(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let mut each = Vec::new();
    for DiceTerm { count, sides, .. } in machine.dice(call[0]).terms {
        let die =
            machine.add_dice(Dice { terms: vec![DiceTerm { count: count.signum(), sides, keep: 0 }], flat: 0 })?;
        each.extend((0..count.abs()).map(|_| die));
    }
    machine.burn(each.len())?;
    machine.run.heap.add_list(each)
}

pub fn lowest(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(number(machine.dice(call[0]).range().0)?)
}

pub fn highest(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(number(machine.dice(call[0]).range().1)?)
}

pub fn roll(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.roll(machine.dice(call[0]))?.0)
}

pub fn roll_each(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (_, faces) = machine.roll(machine.dice(call[0]))?;
    machine.run.heap.add_list(faces)
}
