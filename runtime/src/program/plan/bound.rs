//! The commonest kind of clause on columns, laid out so that testing it takes few steps.

use turnwright_pack::{ColumnId, Word};

use super::clauses::{Atom, Clause, Literal, Operand, Participant};

/// Tests whether `a * x + b * y` lies in a range, with one comparison. A range that wraps around stands for "outside".
#[derive(Clone, Copy)]
pub struct Bound {
    factors: [i64; 2],
    first: i64,
    span: u64,
}

#[derive(Clone, Copy)]
pub struct BoundTerm {
    /// Of the source, rather than the reactor.
    pub of_source: bool,
    pub column: ColumnId,
}

impl Bound {
    pub fn of(clause: &Clause, source: Option<u32>) -> Option<([BoundTerm; 2], Bound)> {
        let [Literal { atom: Atom::Between { terms, low, high }, holds }] = &clause[..] else { return None };
        let (operands, factors) = match terms[..] {
            [(operand, factor)] => ([operand; 2], [factor, 0]),
            [first, second] => ([first.0, second.0], [first.1, second.1]),
            _ => return None,
        };
        let [first, second] = operands.map(|operand| match operand {
            Operand::Column(Participant::Reactor, column) => Some(BoundTerm { of_source: false, column }),
            Operand::Column(Participant::Field(field), column) if Some(field) == source => {
                Some(BoundTerm { of_source: true, column })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_and_its_opposite_split_at_both_ends_of_the_range() {
        let column = |index| Operand::Column(Participant::Reactor, ColumnId(index));
        for holds in [true, false] {
            let atom = Atom::Between { terms: vec![(column(0), 2), (column(1), -1)].into(), low: -1, high: 3 };
            let (_, bound) = Bound::of(&vec![Literal { atom, holds }], None).unwrap();
            for (x, y) in [(0, 2), (0, 1), (2, 1), (2, 0), (Word::MAX, -Word::MAX), (-Word::MAX, Word::MAX)] {
                let is_inside = (-1..=3).contains(&(2 * i64::from(x) - i64::from(y)));
                assert_eq!(bound.admits([x, y]), is_inside == holds, "{x} {y}");
                assert_eq!(bound.swapped().admits([y, x]), is_inside == holds);
            }
        }
    }
}
