//! The checks that are the same for every reactor, each kept once for all the triggers that have it.

use super::clauses::{Atom, Clause, Literal, Party, Slot};
use crate::pack::Word;
use crate::state::all_if;

/// Members of a list up to this one are looked up in a table.
const LARGEST_MEMBER: i64 = 255;

/// Each test comes with the triggers of one block that need it.
#[derive(Default)]
pub struct Shared {
    /// On columns of the source, and on fields of the event.
    pub columns: Vec<(Threshold, u64)>,
    pub fields: Vec<(Threshold, u64)>,
    /// For a field that holds a list, the triggers that need each value to be in it.
    pub lists: Vec<(u32, u64, Vec<u64>)>,
    pub clauses: Vec<(Clause, u64)>,
}

/// A range of words, which may wrap around, for one column or field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Threshold {
    pub index: u32,
    first: Word,
    span: u32,
}

impl Threshold {
    fn new(index: u32, low: i64, high: i64, holds: bool) -> Option<Threshold> {
        let (first, last) = (Word::try_from(low.max(Word::MIN.into())).ok()?, Word::try_from(high).ok()?);
        let span = last.abs_diff(first);
        Some(match holds {
            true => Threshold { index, first, span },
            false => Threshold { index, first: last.wrapping_add(1), span: (!span).checked_sub(1)? },
        })
    }

    /// The triggers that a word rules out.
    #[inline]
    pub fn excludes(self, word: Word, triggers: u64) -> u64 {
        triggers & all_if(word.wrapping_sub(self.first) as u32 > self.span)
    }
}

pub fn note<T: PartialEq>(tests: &mut Vec<(T, u64)>, test: T, trigger: u64) {
    match tests.iter_mut().find(|(other, _)| *other == test) {
        Some((_, triggers)) => *triggers |= trigger,
        None => tests.push((test, trigger)),
    }
}

/// The slot and its bounds, if the clause tests just one slot.
fn bounds(clause: &Clause) -> Option<(Slot, i64, i64, bool)> {
    let [Literal { atom: Atom::Between { terms, low, high }, holds }] = &clause[..] else { return None };
    if let [(slot, 1)] = terms[..] { Some((slot, *low, *high, *holds)) } else { None }
}

impl Shared {
    pub fn add(&mut self, clause: Clause, source: Option<u32>, trigger: u64) {
        if self.add_threshold(&clause, source, trigger).or_else(|| self.add_member(&clause, trigger)).is_none() {
            note(&mut self.clauses, clause, trigger);
        }
    }

    fn add_threshold(&mut self, clause: &Clause, source: Option<u32>, trigger: u64) -> Option<()> {
        let (slot, low, high, holds) = bounds(clause)?;
        let (tests, index) = match slot {
            Slot::Column(Party::Field(field), column) if Some(field) == source => (&mut self.columns, column.0),
            Slot::Field(field) => (&mut self.fields, field),
            _ => return None,
        };
        Threshold::new(index, low, high, holds).map(|threshold| note(tests, threshold, trigger))
    }

    fn add_member(&mut self, clause: &Clause, trigger: u64) -> Option<()> {
        let [Literal { atom: Atom::AtLeast(1, group), holds: true }] = &clause[..] else { return None };
        let (field, [test]) = (group.list?, &group.clauses[..]) else { return None };
        let (Slot::Member, value @ 0..=LARGEST_MEMBER, high, true) = bounds(test)? else { return None };
        if value != high {
            return None;
        }
        // A trigger that needs two values is in two tables, as one value is enough for a table.
        let table = self.lists.iter().position(|&(other, triggers, _)| other == field && triggers & trigger == 0);
        let (_, triggers, by_value) = match table {
            Some(position) => &mut self.lists[position],
            None => self.lists.push_mut((field, 0, Vec::new())),
        };
        by_value.resize(by_value.len().max(value as usize + 1), 0);
        by_value[value as usize] |= trigger;
        *triggers |= trigger;
        Some(())
    }
}
