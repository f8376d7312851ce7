//! The checks that are the same for every reactor, each kept once for all the triggers that have it.

use std::ops::BitOrAssign;

use turnwright_pack::Word;

use super::clauses::{Atom, Clause, Literal, Operand, Participant};

/// Members of a list up to this one are looked up in a table.
const LARGEST_MEMBER: i64 = 255;

/// The checks that read only the event, each with the triggers that are affected if it fails.
#[derive(Default)]
pub struct SharedChecks {
    pub thresholds: Vec<(Threshold, TriggerMasks)>,
    /// Tests of whether a list field holds a value: the field, all the triggers that test it, and for each value, the
    /// triggers that it satisfies. The last entry is empty, and stands for all greater values.
    pub lists: Vec<(u32, TriggerMasks, Vec<TriggerMasks>)>,
    pub clauses: Vec<(Clause, TriggerMasks)>,
}

/// What a failed shared check does to a block's triggers, a bit for each.
///
/// A trigger that needs the check is `ruled_out`. One that has it as an alternative `needs_union_test`: in `when amount
/// > 5 or hp < 3`, a small amount means that each reactor's `hp` must be tested.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct TriggerMasks {
    pub ruled_out: u64,
    pub needs_union_test: u64,
}

impl TriggerMasks {
    /// These masks if `mask` is all ones, and empty ones if it is zero.
    #[inline(always)]
    pub fn masked(self, mask: u64) -> TriggerMasks {
        TriggerMasks { ruled_out: self.ruled_out & mask, needs_union_test: self.needs_union_test & mask }
    }

    #[inline(always)]
    pub fn without(self, other: TriggerMasks) -> TriggerMasks {
        TriggerMasks {
            ruled_out: self.ruled_out & !other.ruled_out,
            needs_union_test: self.needs_union_test & !other.needs_union_test,
        }
    }
}

impl BitOrAssign for TriggerMasks {
    #[inline(always)]
    fn bitor_assign(&mut self, other: TriggerMasks) {
        *self = TriggerMasks {
            ruled_out: self.ruled_out | other.ruled_out,
            needs_union_test: self.needs_union_test | other.needs_union_test,
        };
    }
}

/// A range of words, which may wrap around, for one column of the source or one field of the event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Threshold {
    pub is_field: bool,
    pub index: u32,
    first: Word,
    span: u32,
}

impl Threshold {
    fn of(clause: &Clause, source: Option<u32>) -> Option<Threshold> {
        let (operand, low, high, holds) = bounds(clause)?;
        let (is_field, index) = match operand {
            Operand::Column(Participant::Field(field), column) if Some(field) == source => (false, column.0),
            Operand::Field(field) => (true, field),
            _ => return None,
        };
        let (first, last) = (Word::try_from(low.max(Word::MIN.into())).ok()?, Word::try_from(high).ok()?);
        let span = last.abs_diff(first);
        let (first, span) = if holds { (first, span) } else { (last.wrapping_add(1), (!span).checked_sub(1)?) };
        Some(Threshold { is_field, index, first, span })
    }

    /// All ones if the word is outside it. A comparison would be compiled to a branch, which cannot be predicted.
    #[inline(always)]
    pub fn excludes(self, word: Word) -> u64 {
        ((i64::from(self.span) - i64::from(word.wrapping_sub(self.first) as u32)) >> 63) as u64
    }
}

pub fn note<T: PartialEq, M: BitOrAssign>(tests: &mut Vec<(T, M)>, test: T, triggers: M) {
    match tests.iter_mut().find(|(other, _)| *other == test) {
        Some((_, known)) => *known |= triggers,
        None => tests.push((test, triggers)),
    }
}

/// The operand and its bounds, if the clause tests just one operand.
fn bounds(clause: &Clause) -> Option<(Operand, i64, i64, bool)> {
    let [Literal { atom: Atom::Between { terms, low, high }, holds }] = &clause[..] else { return None };
    if let [(operand, 1)] = terms[..] { Some((operand, *low, *high, *holds)) } else { None }
}

impl SharedChecks {
    pub fn add(&mut self, clause: Clause, source: Option<u32>, masks: TriggerMasks) {
        match Threshold::of(&clause, source) {
            Some(threshold) => note(&mut self.thresholds, threshold, masks),
            None => self.add_member(&clause, masks).unwrap_or_else(|| note(&mut self.clauses, clause, masks)),
        }
    }

    fn add_member(&mut self, clause: &Clause, masks: TriggerMasks) -> Option<()> {
        let [Literal { atom: Atom::AtLeast(1, group), holds: true }] = &clause[..] else { return None };
        let (field, [test]) = (group.list?, &group.clauses[..]) else { return None };
        let (Operand::Member, value @ 0..=LARGEST_MEMBER, high, true) = bounds(test)? else { return None };
        if value != high {
            return None;
        }
        // A trigger that needs two values is in two tables, as one value is enough for a table.
        let table = self.lists.iter().position(|&(other, all, _)| other == field && masks.without(all) == masks);
        let (_, all, by_value) = match table {
            Some(position) => &mut self.lists[position],
            None => self.lists.push_mut((field, TriggerMasks::default(), Vec::new())),
        };
        by_value.resize(by_value.len().max(value as usize + 2), TriggerMasks::default());
        by_value[value as usize] |= masks;
        *all |= masks;
        Some(())
    }
}
