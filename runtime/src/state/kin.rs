//! For each side, the set of the tokens that are its allies, and of those that are hostile to it.

use super::sets::{TokenSets, all_if};
use super::{State, TokenId};
use crate::pack::{Relation, Word, builtin};
use crate::rules::Loaded;

#[derive(Clone)]
pub(super) struct Kin(TokenSets);

impl Kin {
    pub fn new(rules: &Loaded) -> Kin {
        Kin(TokenSets::new(2 * rules.relations.len()))
    }

    pub fn make_room(&mut self, tokens: usize) {
        self.0.make_room(tokens);
    }

    pub fn join(&mut self, rules: &Loaded, token: TokenId, side: Word) {
        for (other, &relation) in rules.relations[side as usize].iter().enumerate() {
            self.0.put(2 * other, token, relation == Relation::Ally);
            self.0.put(2 * other + 1, token, relation == Relation::Hostile);
        }
    }
}

impl State {
    /// Of the present tokens other than this one, it has just those with a relation to it that is wanted.
    #[inline(always)]
    pub fn related(&self, token: TokenId, wanted: [bool; 4]) -> impl Iterator<Item = u64> {
        let side = self.get(token, builtin::SIDE) as usize;
        let mask = |relation: Relation| all_if(wanted[relation as usize]);
        let (ally, hostile, neutral) = (mask(Relation::Ally), mask(Relation::Hostile), mask(Relation::Neutral));
        let (allies, hostiles) = (self.kin.0.row(2 * side), self.kin.0.row(2 * side + 1));
        allies
            .iter()
            .zip(hostiles)
            .map(move |(allies, hostiles)| neutral ^ (allies & (ally ^ neutral)) ^ (hostiles & (hostile ^ neutral)))
    }
}
