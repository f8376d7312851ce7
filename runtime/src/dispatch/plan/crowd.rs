//! A clause that counts the tokens near the reactor, laid out so that sets can answer it.

use super::clauses::{Atom, Clause, Group, Literal, Reach};
use crate::state::Relations;

/// Whether at least so many are within a fixed reach of the reactor, in one of some relations to it.
#[derive(Clone, Copy)]
pub struct Crowd {
    pub least: i64,
    pub holds: bool,
    pub reach: u8,
    pub relations: Relations,
}

impl Crowd {
    pub fn of(clause: &Clause) -> Option<Crowd> {
        let &[Literal { atom: Atom::AtLeast(least, ref group), holds }] = &clause[..] else { return None };
        match **group {
            Group {
                list: None,
                reach: Some(Reach { constant: reach @ 0..63, scaled: None }),
                relations,
                ref clauses,
            } if clauses.is_empty() => Some(Crowd { least, holds, reach: reach as u8, relations }),
            _ => None,
        }
    }
}
