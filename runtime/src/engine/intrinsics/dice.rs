//! Building and rolling dice.

use turnwright_pack::{Arithmetic, Word, number};

use super::Call;
use crate::data::{DiceTerm, Outcome, Stop};
use crate::engine::Engine;
use crate::engine::reader::Reader;
use crate::store::DiceTerms;

pub fn literal(reader: &mut Reader, call: Call) -> Outcome<Word> {
    if call[0] < 0 {
        return Err(Stop::invalid("there cannot be fewer than no dice"));
    }
    let term = DiceTerm { count: call[0], sides: call[1], keep: call[2] };
    reader.add_dice((term.count > 0).then_some(term), 0)
}

pub fn some(reader: &mut Reader, call: Call) -> Outcome<Word> {
    literal(reader, Call { words: &[call[0], call[1], 0], ..call })
}

pub fn flat(reader: &mut Reader, call: Call) -> Outcome<Word> {
    reader.add_dice([], call[0])
}

pub fn add(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let heap = &reader.vm.heap;
    let flat = Arithmetic::Add.apply(heap.flat(call[0]), heap.flat(call[1]))?;
    let terms = DiceTerms::from_iter(heap.terms(call[0]).chain(heap.terms(call[1])));
    reader.add_dice(terms, flat)
}

pub fn negate(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let terms = DiceTerms::from_iter(reader.vm.heap.terms(call[0]).map(|term| DiceTerm { count: -term.count, ..term }));
    reader.add_dice(terms, -reader.vm.heap.flat(call[0]))
}

pub fn more(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let mut terms = DiceTerms::from_iter(reader.vm.heap.terms(call[0]));
    for term in &mut terms {
        term.count = Arithmetic::Multiply.apply(term.count, call[1].max(0))?;
        term.keep = Arithmetic::Multiply.apply(term.keep, call[1].max(0))?;
    }
    reader.add_dice(terms.into_iter().filter(|term| term.count != 0), reader.vm.heap.flat(call[0]))
}

pub fn flat_part(reader: &mut Reader, call: Call) -> Outcome<Word> {
    Ok(reader.vm.heap.flat(call[0]))
}

pub fn each_die(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let mut each = Vec::new();
    for DiceTerm { count, sides, .. } in reader.vm.heap.dice(call[0]).terms {
        let die = reader.add_dice([DiceTerm { count: count.signum(), sides, keep: 0 }], 0)?;
        each.extend((0..count.abs()).map(|_| die));
    }
    reader.vm.burn(each.len())?;
    reader.vm.heap.add_list(each)
}

pub fn lowest(reader: &mut Reader, call: Call) -> Outcome<Word> {
    Ok(number(reader.vm.heap.dice(call[0]).range().0)?)
}

pub fn highest(reader: &mut Reader, call: Call) -> Outcome<Word> {
    Ok(number(reader.vm.heap.dice(call[0]).range().1)?)
}

pub fn roll(engine: &mut Engine, call: Call) -> Outcome<Word> {
    Ok(engine.roll(call[0])?.0)
}

pub fn roll_each(engine: &mut Engine, call: Call) -> Outcome<Word> {
    let (_, faces) = engine.roll(call[0])?;
    engine.vm.heap.add_list(faces)
}
