//! Clauses that are tested for one reactor at a time, laid out so that the commonest kinds take few steps.

use super::clauses::{Atom, Clause, Group, Literal, Party, Slot};
use crate::pack::{ColumnId, builtin};

/// All of them must hold.
#[derive(Default)]
pub struct Battery {
    pub bounds: Vec<Bound>,
    pub clauses: Vec<Clause>,
    /// Whether a group is to have at least so many members, or fewer.
    pub counts: Vec<(bool, i64, Group)>,
}

/// A range, which may wrap around, for the sum of multiples of two columns.
pub struct Bound {
    pub terms: [Term; 2],
    first: i64,
    span: u64,
}

#[derive(Clone, Copy)]
pub struct Term {
    /// Of the source, rather than the reactor.
    pub is_sources: bool,
    pub column: ColumnId,
    pub factor: i64,
}

impl Battery {
    /// `source` is the event's field that holds it.
    pub fn add(&mut self, clause: Clause, source: Option<u32>) {
        match &clause[..] {
            [Literal { atom: Atom::AtLeast(count, group), holds }] => {
                self.counts.push((*holds, *count, (**group).clone()))
            }
            [literal] if let Some(bound) = Bound::of(literal, source) => self.bounds.push(bound),
            _ => self.clauses.push(clause),
        }
    }
}

impl Bound {
    fn of(literal: &Literal, source: Option<u32>) -> Option<Bound> {
        let Atom::Between { terms: given, low, high } = &literal.atom else { return None };
        let mut terms = [Term { is_sources: false, column: builtin::PRESENT, factor: 0 }; 2];
        for (position, &(slot, factor)) in given.iter().enumerate() {
            *terms.get_mut(position)? = match slot {
                Slot::Column(Party::Reactor, column) => Term { is_sources: false, column, factor },
                Slot::Column(Party::Field(field), column) if Some(field) == source => {
                    Term { is_sources: true, column, factor }
                }
                _ => return None,
            };
        }
        let span = high.abs_diff(*low);
        let (first, span) = if literal.holds { (*low, span) } else { (high + 1, !span - 1) };
        Some(Bound { terms, first, span })
    }

    #[inline]
    pub fn admits(&self, sum: i64) -> bool {
        sum.wrapping_sub(self.first) as u64 <= self.span
    }
}
