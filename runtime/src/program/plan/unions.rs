//! Clauses whose set a sweep puts together for each event, from a part for each literal.

use super::SetId;
use super::clauses::{Atom, Clause, Literal, Operand, Participant, Reach, relations};
use super::kept::KeptSets;
use crate::program::relations::Relations;

pub enum UnionPart {
    Kept(SetId),
    /// A clause that reads only the event, and so gives every token or none.
    Shared(Clause),
    Around(Around),
}

/// The tokens that are near and related to the one in a field of the event, or to any in a list.
#[derive(Clone, Copy)]
pub struct Around {
    pub field: u32,
    pub is_list: bool,
    pub reach: Option<Reach>,
    pub relations: Relations,
    /// If false, the literal is negated, and the part is all the other tokens.
    pub holds: bool,
}

/// How well a set stands in for its clause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// Exact up to this reach, wherever the index of places is exact.
    Measured(i32),
    /// It may have tokens that fail.
    Loose,
}

impl Around {
    fn of(literal: &Literal) -> Option<(Around, Fit)> {
        let (party, is_list, reach, relations, is_whole) = match &literal.atom {
            Atom::AtLeast(count @ 1.., group) if group.reach.is_some() || group.relations != Relations::ANY => (
                Participant::Field(group.list?),
                true,
                group.reach,
                group.relations,
                *count == 1 && group.clauses.is_empty(),
            ),
            Atom::Between { terms, .. } if let [(Operand::Relation(party), _)] = terms[..] => {
                (party, false, None, relations(&[Literal { holds: true, ..literal.clone() }], party)?, true)
            }
            atom => {
                Reach::of(atom).map(|(party, reach, is_whole)| (party, false, Some(reach), Relations::ANY, is_whole))?
            }
        };
        let fit = match reach {
            None if is_whole => Fit::Exact,
            Some(reach @ Reach { scaled: None, .. }) if is_whole => Fit::Measured(reach.with(|_| 0)),
            _ if literal.holds => Fit::Loose,
            _ => return None,
        };
        let Participant::Field(field) = party else { return None };
        Some((Around { field, is_list, reach, relations, holds: literal.holds }, fit))
    }
}

/// Whether a clause keeps the reactor near someone.
pub fn is_near(clause: &Clause) -> bool {
    !clause.is_empty()
        && clause.iter().all(|literal| Around::of(literal).is_some_and(|(it, _)| it.holds && it.reach.is_some()))
}

/// The parts of a set with every token for which a clause holds, unless that would take them all.
pub fn parts(clause: &Clause, kept: &mut KeptSets) -> Option<(Vec<UnionPart>, Fit)> {
    let (shared, others): (Clause, Clause) = clause.iter().cloned().partition(Literal::is_shared);
    let (own, others): (Clause, Clause) = others.into_iter().partition(|it| it.own_columns().is_some());
    let arounds = others.iter().map(Around::of).collect::<Option<Vec<_>>>()?;
    let mut parts = Vec::from_iter(arounds.iter().map(|&(around, _)| UnionPart::Around(around)));
    parts.extend((!own.is_empty()).then(|| UnionPart::Kept(kept.clause(&own))));
    parts.extend((!shared.is_empty()).then_some(UnionPart::Shared(shared)));
    Some((parts, arounds.iter().map(|&(_, fit)| fit).max().unwrap_or(Fit::Exact)))
}
