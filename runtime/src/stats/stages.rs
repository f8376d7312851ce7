//! Combines modifiers in fixed stages, so that the order in which they arrived never matters.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Bearing, Dormancy, Part};
use crate::fault::{FaultKind, Outcome};
use crate::pack::{Operation, number};
use crate::sorting::OrderBy;
use crate::value::Dice;

/// The value, having marked the parts that another beats.
pub(super) fn combine(base: Dice, parts: &mut [Part], label: impl Fn(Bearing) -> Arc<str>) -> Outcome<Dice> {
    if parts.is_empty() {
        return Ok(base);
    }
    mark_beaten(parts, label);
    let amounts = |operation| {
        let live = parts.iter().filter(move |part| part.operation == operation && part.dormant.is_none());
        live.filter_map(|part| part.amount.as_ref())
    };
    let flats = |operation| amounts(operation).map(|amount| i128::from(amount.flat));
    let base = amounts(Operation::Set).next().cloned().unwrap_or(base);
    let added: i128 = flats(Operation::Add).chain(flats(Operation::AddDice)).sum();
    let percent: i128 = flats(Operation::Percent).sum();

    // An exact fraction, rounded down once at the end.
    let mut value = (i128::from(base.flat) * (100 + percent) + added * 100, 100_i128);
    let mut factors: Vec<_> = flats(Operation::Multiply).collect();
    factors.order_by(|factor| factor.abs());
    for factor in factors {
        let product = value.0.checked_mul(factor).zip(value.1.checked_mul(100)).ok_or(FaultKind::Overflow)?;
        let divisor = greatest_common_divisor(product.0, product.1);
        value = (product.0 / divisor, product.1 / divisor);
    }
    let floored = flats(Operation::Floor).fold(value.0.div_euclid(value.1), i128::max);
    let flat = number(flats(Operation::Cap).fold(floored, i128::min))?;

    let mut added: Vec<_> = amounts(Operation::AddDice).flat_map(|dice| dice.terms.iter().copied()).collect();
    added.order_by(|term| (term.count < 0, -term.sides, term.count, term.keep));
    Ok(Dice { terms: [base.terms, added].concat(), flat })
}

/// Of the sets, of the floors, of the caps, and of each type's bonuses and penalties, one counts.
fn mark_beaten(parts: &mut [Part], label: impl Fn(Bearing) -> Arc<str>) {
    let contest = |part: &Part| {
        let amount = part.amount.as_ref().filter(|_| part.dormant.is_none())?;
        let (low, high) = amount.range();
        let size = if part.operation == Operation::Multiply { low - 100 } else { low + high };
        Some(match (part.operation, part.bonus) {
            (Operation::Set | Operation::Floor, _) => ((part.operation, None, false), (size, high)),
            (Operation::Cap, _) => ((part.operation, None, false), (-size, high)),
            (_, None) => return None,
            (Operation::AddDice, bonus) => ((Operation::Add, bonus, size < 0), (size.abs(), high)),
            (operation, bonus) => ((operation, bonus, size < 0), (size.abs(), high)),
        })
    };
    let mut winners = BTreeMap::new();
    for (index, (contest, score)) in parts.iter().enumerate().filter_map(|(index, part)| Some((index, contest(part)?)))
    {
        let winner = winners.entry(contest).or_insert((score, index));
        if score > winner.0 {
            *winner = (score, index);
        }
    }
    for index in 0..parts.len() {
        let Some((contest, score)) = contest(&parts[index]) else { continue };
        let (best, winner) = winners[&contest];
        // Equal sets, floors and caps agree, as two grants of one condition do.
        if winner != index && (score != best || contest.1.is_some()) {
            parts[index].dormant = Some(Dormancy::Beaten(label(parts[winner].from)));
        }
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if a == 0 { b } else { greatest_common_divisor(b % a.abs(), a.abs()) }
}
