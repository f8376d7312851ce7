//! The commonest kind of clause on columns, laid out so that testing it takes few steps.

use super::clauses::{Atom, Clause, Literal, Party, Slot};
use crate::pack::{ColumnId, Word};

/// A range, which may wrap around, for the sum of multiples of two words.
#[derive(Clone, Copy)]
pub struct Bound {
    factors: [i64; 2],
    first: i64,
    span: u64,
}

#[derive(Clone, Copy)]
pub struct Term {
    /// Of the source, rather than the reactor.
    pub is_sources: bool,
    pub column: ColumnId,
}

impl Bound {
    pub fn of(clause: &Clause, source: Option<u32>) -> Option<([Term; 2], Bound)> {
        let [Literal { atom: Atom::Between { terms, low, high }, holds }] = &clause[..] else { return None };
        let (slots, factors) = match terms[..] {
            [(slot, factor)] => ([slot; 2], [factor, 0]),
            [first, second] => ([first.0, second.0], [first.1, second.1]),
            _ => return None,
        };
        let [first, second] = slots.map(|slot| match slot {
            Slot::Column(Party::Reactor, column) => Some(Term { is_sources: false, column }),
            Slot::Column(Party::Field(field), column) if Some(field) == source => {
                Some(Term { is_sources: true, column })
            }
            _ => None,
        });
        let (terms, span) = ([first?, second?], high.abs_diff(*low));
        let (first, span) = if *holds { (*low, span) } else { (high + 1, !span - 1) };
        Some((terms, Bound { factors, first, span }))
    }

    pub fn swapped(self) -> Bound {
        Bound { factors: [self.factors[1], self.factors[0]], ..self }
    }

    #[inline(always)]
    pub fn admits(&self, words: [Word; 2]) -> bool {
        let sum = self.factors[0] * i64::from(words[0]) + self.factors[1] * i64::from(words[1]);
        sum.wrapping_sub(self.first) as u64 <= self.span
    }
}
