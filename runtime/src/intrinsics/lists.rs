//! Lists, records and texts.

use super::Call;
use crate::fault::{Outcome, within};
use crate::limits;
use crate::machine::Machine;
use crate::pack::{Subject, Word};
use crate::sorting::OrderBy;
use crate::value::{Text, Value};

impl Machine<'_> {
    /// Texts are the same if they read the same, however they were put together.
    pub(crate) fn is_same(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Text(_), Value::Text(_)) => self.render(left) == self.render(right),
            (Value::List(left), Value::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(left, right)| self.is_same(left, right))
            }
            (Value::Record(left), Value::Record(right)) => {
                left.iter().zip(right).all(|((_, left), (_, right))| self.is_same(left, right))
            }
            _ => left == right,
        }
    }

    /// A copy of a list, paid for.
    pub(crate) fn elements(&mut self, list: Word) -> Outcome<Vec<Word>> {
        self.burn(self.run.heap.list(list).len())?;
        Ok(self.run.heap.list(list).to_vec())
    }
}

pub fn list(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.run.heap.add_list(call.words.iter().copied())
}

pub fn push(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.run.heap.push(call[0], call[1])
}

pub fn join(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let joined = [machine.elements(call[0])?, machine.elements(call[1])?].concat();
    machine.run.heap.add_list(joined)
}

pub fn sort_by(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let mut keyed: Vec<_> = machine.elements(call[1])?.into_iter().zip(machine.elements(call[0])?).collect();
    machine.burn(keyed.len() * (keyed.len() + 1).ilog2() as usize)?;
    keyed.order_by(|&(key, _)| key);
    machine.run.heap.add_list(keyed.into_iter().map(|(_, element)| element))
}

pub fn equal(machine: &mut Machine, call: Call) -> Outcome<bool> {
    let (left, right) = (machine.decode(call[0], call.ty())?, machine.decode(call[1], call.ty())?);
    Ok(machine.is_same(&left, &right))
}

pub fn range(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let length = (i64::from(call[1]) - i64::from(call[0]) + 1).clamp(0, Word::MAX.into()) as usize;
    within(length, limits::LIST_LENGTH, "elements in one list")?;
    machine.burn(length)?;
    machine.run.heap.add_list(call[0]..=call[1])
}

pub fn reversed(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let elements = machine.elements(call[0])?;
    machine.run.heap.add_list(elements.into_iter().rev())
}

pub fn take(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let elements = machine.elements(call[0])?;
    machine.run.heap.add_list(elements.into_iter().take(call[1].max(0) as usize))
}

pub fn skip(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let elements = machine.elements(call[0])?;
    machine.run.heap.add_list(elements.into_iter().skip(call[1].max(0) as usize))
}

pub fn distinct(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (mut seen, mut kept) = (rustc_hash::FxHashSet::default(), Vec::new());
    'elements: for element in machine.elements(call[0])? {
        for &earlier in if call.ty().is_scalar() { &[] } else { &kept[..] } {
            if equal(machine, Call { words: &[earlier, element], ..call })? {
                continue 'elements;
            }
        }
        kept.extend(seen.insert(element).then_some(element));
    }
    machine.run.heap.add_list(kept)
}

pub fn joined(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let elements = machine.elements(call[0])?.into_iter().map(|element| machine.decode(element, call.ty()));
    let elements = elements.collect::<Outcome<Vec<_>>>()?;
    machine.add_text(Text::joined(elements, Value::Text(machine.text(call[1]))))
}

pub fn record(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.run.heap.add_record(call.words)
}

pub fn text(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let Subject::Template(template) = call.subject else { unreachable!("verified to be a template") };
    let values =
        template.holes.iter().zip(call.words).map(|((name, ty), &word)| Ok((name.clone(), machine.decode(word, ty)?)));
    let values = values.collect::<Outcome<_>>()?;
    machine.add_text(Text { template: template.text.clone(), values })
}
