//! A clause that counts the tokens near the reactor, laid out so that sets can answer it.

use super::clauses::{Atom, Clause, Group, Literal, Reach};
use crate::program::relations::Relations;

/// Whether at least so many are within a fixed reach of the reactor, in one of some relations to it.
#[derive(Clone, Copy)]
pub struct NearbyCount {
    pub least: i64,
    pub holds: bool,
    pub reach: u8,
    pub relations: Relations,
}

impl NearbyCount {
    pub fn of(clause: &Clause) -> Option<NearbyCount> {
        let &[Literal { atom: Atom::AtLeast(least, ref group), holds }] = &clause[..] else { return None };
        match **group {
            Group {
                list: None,
                reach: Some(Reach { constant: reach @ 0..63, scaled: None }),
                relations,
                ref clauses,
            } if clauses.is_empty() => Some(NearbyCount { least, holds, reach: reach as u8, relations }),
            _ => None,
        }
    }
}
