//! Tests the plan's clauses against the world.

use super::candidates::{count_near, near_and_related};
use crate::TokenId;
use crate::dispatch::plan::clauses::{Atom, Clause, Group, Party, Slot};
use crate::machine::Machine;
use crate::pack::{NONE, Relation, Word};
use crate::state::Relations;

/// Who and what a clause speaks of. A party that is absent gives values that other clauses make moot.
pub(super) struct Scope {
    pub reactor: TokenId,
    record: Word,
    member: Word,
    /// How many members of groups have been looked at.
    pub work: usize,
}

impl Scope {
    /// For clauses that read no reactor.
    pub fn of_event(record: Word) -> Scope {
        Scope { reactor: TokenId(0), record, member: NONE, work: 0 }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn all_hold(&self, clauses: &[Clause], scope: &mut Scope) -> bool {
        clauses.iter().all(|clause| self.holds(clause, scope))
    }

    #[inline(never)]
    pub(super) fn holds(&self, clause: &Clause, scope: &mut Scope) -> bool {
        let mut any = false;
        for literal in clause {
            let is_true = match &literal.atom {
                Atom::Between { terms, low, high } => {
                    let mut sum = 0;
                    for &(slot, factor) in terms {
                        sum += factor * i64::from(self.slot(slot, scope));
                    }
                    (*low <= sum) & (sum <= *high)
                }
                Atom::AtLeast(count, group) => self.count(group, scope) >= *count,
            };
            any |= is_true == literal.holds;
        }
        any
    }

    #[inline(always)]
    fn slot(&self, slot: Slot, scope: &Scope) -> Word {
        let field = |index| self.run.heap.field(scope.record, index);
        let token = |party| match party {
            Party::Reactor => Some(scope.reactor),
            Party::Field(index) => TokenId::from_word(field(index)),
            Party::Member => TokenId::from_word(scope.member),
        };
        match slot {
            Slot::Column(party, column) => token(party).map_or(0, |token| self.state.get(token, column)),
            Slot::Distance(party) => self.distance_to(token(party), scope.reactor),
            Slot::Relation(party) => self.relation_to(token(party), scope.reactor) as Word,
            Slot::Field(index) => field(index),
            Slot::Length(index) => self.list_in(scope.record, index).len() as Word,
            Slot::Member => scope.member,
        }
    }

    #[inline]
    pub(super) fn list_in(&self, record: Word, field: u32) -> &[Word] {
        match self.run.heap.field(record, field) {
            NONE => &[],
            list => self.run.heap.list(list),
        }
    }

    #[inline(always)]
    fn count(&self, group: &Group, scope: &mut Scope) -> i64 {
        let reactor = scope.reactor;
        let reach = group.reach.map(|reach| reach.with(|column| self.state.get(reactor, column)));
        match reach {
            Some(reach @ 0..) if group.list.is_none() && group.clauses.is_empty() && self.is_exact(reach) => {
                scope.work += self.state.pages();
                count_near(self.state, self.state.row(reactor), reach as u8, group.relations).into()
            }
            _ => self.count_one_by_one(group, reach, scope),
        }
    }

    #[inline(never)]
    fn count_one_by_one(&self, group: &Group, reach: Option<i32>, scope: &mut Scope) -> i64 {
        let (reactor, record, mut count) = (scope.reactor, scope.record, 0);
        let mut test = |member: Word| {
            let token = TokenId::from_word(member);
            (scope.member, scope.work) = (member, scope.work + 1);
            let is_near = reach.is_none_or(|reach| self.distance_to(token, reactor) <= reach);
            let is_kin = group.relations == Relations::ANY || group.relations.has(self.relation_to(token, reactor));
            count += i64::from(is_near && is_kin && self.all_hold(&group.clauses, scope));
        };
        match group.list {
            Some(field) => self.list_in(record, field).iter().copied().for_each(test),
            None => (0..self.state.pages()).for_each(|page| {
                let (lanes, centre) = (self.state.lanes(page), Some(self.state.row(reactor)));
                let near = near_and_related(self.state, lanes, page, centre, reach, group.relations);
                near.members(page).for_each(|row| test(self.state.token_in(row).word()));
            }),
        }
        count
    }

    #[inline(always)]
    fn distance_to(&self, party: Option<TokenId>, reactor: TokenId) -> Word {
        party.map_or(Word::MAX, |token| self.distance(token, reactor))
    }

    #[inline(always)]
    fn relation_to(&self, party: Option<TokenId>, reactor: TokenId) -> Relation {
        party.map_or(Relation::Neutral, |token| self.state.relation(self.rules, token, reactor))
    }
}
