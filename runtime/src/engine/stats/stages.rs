//! Combines modifiers in fixed stages, so that the order in which they arrived never matters.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::SmallVec;
use turnwright_pack::{Operation, number};

use super::{Dormancy, Operand};
use crate::data::{Dice, FaultKind, Outcome};
use crate::store::Attachment;

/// Gives the value, and marks the operands that another beats. `label` names the winner in that mark.
pub(super) fn combine(base: Dice, operands: &mut [Operand], label: impl Fn(Attachment) -> Arc<str>) -> Outcome<Dice> {
    if operands.is_empty() {
        return Ok(base);
    }
    if operands.len() > 1 {
        mark_beaten(operands, label);
    }
    let amounts = |operation| {
        let live = operands.iter().filter(move |it| it.operation == operation && it.dormant.is_none());
        live.filter_map(|it| it.amount.as_ref())
    };
    let flats = |operation| amounts(operation).map(|amount| i128::from(amount.flat));

    let Dice { mut terms, flat } = amounts(Operation::Set).next().cloned().unwrap_or(base);
    let added = flats(Operation::Add).chain(flats(Operation::AddDice)).sum();
    let scaled = scale(flat.into(), added, flats(Operation::Percent).sum(), flats(Operation::Multiply).collect())?;
    let floored = flats(Operation::Floor).fold(scaled, i128::max);
    let flat = number(flats(Operation::Cap).fold(floored, i128::min))?;

    let first_added = terms.len();
    amounts(Operation::AddDice).for_each(|dice| terms.extend(&dice.terms));
    terms[first_added..].sort_by_key(|term| (term.count < 0, -term.sides, term.count, term.keep, term.options));
    Ok(Dice { terms, flat })
}

/// `(base * (100 + percent) / 100 + added)`, times each of the factors as a percentage, rounded down once at the end.
fn scale(base: i128, added: i128, percent: i128, mut factors: Vec<i128>) -> Outcome<i128> {
    if percent == 0 && factors.is_empty() {
        return Ok(base + added);
    }
    let mut numerator = base * (100 + percent) + added * 100;
    let mut denominator = 100_i128;
    // The small ones go first, so that a factor of 0 comes before any that could overflow.
    factors.sort_by_key(|factor| factor.abs());
    for factor in factors {
        let product = numerator.checked_mul(factor).zip(denominator.checked_mul(100)).ok_or(FaultKind::Overflow)?;
        let divisor = greatest_common_divisor(product.0, product.1);
        numerator = product.0 / divisor;
        denominator = product.1 / divisor;
    }
    Ok(numerator.div_euclid(denominator))
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if a == 0 { b } else { greatest_common_divisor(b % a.abs(), a.abs()) }
}

/// What an operand competes in. Of the sets, of the floors, of the caps, and of each type's bonuses and
/// penalties, only the one with the best score counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Contest {
    operation: Operation,
    bonus: Option<u32>,
    is_penalty: bool,
}

/// Twice the average amount, or for a cap its negative, and then the highest amount.
type Score = (i64, i64);

fn entry(operand: &Operand) -> Option<(Contest, Score)> {
    let amount = operand.amount.as_ref().filter(|_| operand.dormant.is_none())?;
    let (low, high) = amount.range();
    let size = if operand.operation == Operation::Multiply { low - 100 } else { amount.twice_average() };
    let untyped = Contest { operation: operand.operation, bonus: None, is_penalty: false };
    let typed = |operation| Contest { operation, bonus: operand.bonus, is_penalty: size < 0 };
    Some(match (operand.operation, operand.bonus) {
        (Operation::Set | Operation::Floor, _) => (untyped, (size, high)),
        (Operation::Cap, _) => (untyped, (-size, high)),
        (_, None) => return None,
        (Operation::AddDice, _) => (typed(Operation::Add), (size.abs(), high)),
        (operation, _) => (typed(operation), (size.abs(), high)),
    })
}

fn mark_beaten(operands: &mut [Operand], label: impl Fn(Attachment) -> Arc<str>) {
    let entries = operands.iter().enumerate().filter_map(|(index, it)| Some((entry(it)?, index)));
    let mut entries =
        SmallVec::<[_; 4]>::from_iter(entries.map(|((contest, score), index)| (contest, Reverse(score), index)));
    entries.sort_unstable();
    for rivals in entries.chunk_by(|a, b| a.0 == b.0) {
        let (contest, best, winner) = rivals[0];
        // Equal sets, floors and caps agree, as two grants of one condition do.
        for &(.., loser) in rivals[1..].iter().filter(|(_, score, _)| *score != best || contest.bonus.is_some()) {
            operands[loser].dormant = Some(Dormancy::Beaten(label(operands[winner].from)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::scale;

    #[test]
    fn a_fraction_is_rounded_down_once() {
        assert_eq!(scale(30, 0, 0, vec![200, 50]).unwrap(), 30);
        assert_eq!(scale(5, 0, 0, vec![50, 200]).unwrap(), 5);
        assert_eq!(scale(5, 1, 50, vec![]).unwrap(), 8);
        assert_eq!(scale(-5, 0, 0, vec![50]).unwrap(), -3);
    }

    #[test]
    fn a_factor_of_zero_beats_an_overflow() {
        let huge = vec![i128::from(i32::MAX); 8];
        assert!(scale(1, 0, 0, huge.clone()).is_err());
        assert_eq!(scale(1, 0, 0, [huge, vec![0]].concat()).unwrap(), 0);
    }
}
