//! Tests the plan's clauses against the world.

use turnwright_pack::{NONE, Relation, Word};

use super::candidates::{count_near, near_and_related};
use crate::data::TokenId;
use crate::engine::reader::Reader;
use crate::program::Relations;
use crate::program::plan::{Atom, Clause, Group, Operand, Participant};

/// The tokens and the event that a clause is tested on. An absent token reads as a dummy value, which is safe because
/// another clause tests for its absence.
pub(super) struct Bindings {
    pub reactor: TokenId,
    record: Word,
    member: Word,
    /// How many members of groups have been looked at.
    pub work: usize,
}

impl Bindings {
    /// For clauses that read no reactor.
    pub fn of_event(record: Word) -> Bindings {
        Bindings { reactor: TokenId(0), record, member: NONE, work: 0 }
    }
}

impl Reader<'_, '_> {
    #[inline(always)]
    pub(super) fn all_hold(&self, clauses: &[Clause], bindings: &mut Bindings) -> bool {
        clauses.iter().all(|clause| self.holds(clause, bindings))
    }

    #[inline(never)]
    pub(super) fn holds(&self, clause: &Clause, bindings: &mut Bindings) -> bool {
        let mut any = false;
        for literal in clause {
            let is_true = match &literal.atom {
                Atom::Between { terms, low, high } => {
                    let mut sum = 0;
                    for &(operand, factor) in terms {
                        sum += factor * i64::from(self.operand(operand, bindings));
                    }
                    (*low <= sum) & (sum <= *high)
                }
                Atom::AtLeast(count, group) => self.count(group, bindings) >= *count,
            };
            any |= is_true == literal.holds;
        }
        any
    }

    #[inline(always)]
    fn operand(&self, operand: Operand, bindings: &Bindings) -> Word {
        let field = |index| self.vm.heap.field(bindings.record, index);
        let token = |party| match party {
            Participant::Reactor => Some(bindings.reactor),
            Participant::Field(index) => TokenId::from_word(field(index)),
            Participant::Member => TokenId::from_word(bindings.member),
        };
        match operand {
            Operand::Column(party, column) => token(party).map_or(0, |token| self.store.get(token, column)),
            Operand::Distance(party) => self.distance_to(token(party), bindings.reactor),
            Operand::Relation(party) => self.relation_to(token(party), bindings.reactor) as Word,
            Operand::Field(index) => field(index),
            Operand::Length(index) => self.list_in(bindings.record, index).len() as Word,
            Operand::Member => bindings.member,
        }
    }

    #[inline]
    pub(super) fn list_in(&self, record: Word, field: u32) -> &[Word] {
        match self.vm.heap.field(record, field) {
            NONE => &[],
            list => self.vm.heap.list(list),
        }
    }

    #[inline(always)]
    fn count(&self, group: &Group, bindings: &mut Bindings) -> i64 {
        let reactor = bindings.reactor;
        let reach = group.reach.map(|reach| reach.with(|column| self.store.get(reactor, column)));
        match reach {
            Some(reach @ 0..) if group.list.is_none() && group.clauses.is_empty() && self.is_exact(reach) => {
                bindings.work += self.store.pages();
                count_near(self.store, self.store.row(reactor), reach as u8, group.relations).into()
            }
            _ => self.count_one_by_one(group, reach, bindings),
        }
    }

    #[inline(never)]
    fn count_one_by_one(&self, group: &Group, reach: Option<i32>, bindings: &mut Bindings) -> i64 {
        let (reactor, record, mut count) = (bindings.reactor, bindings.record, 0);
        let mut test = |member: Word| {
            let token = TokenId::from_word(member);
            (bindings.member, bindings.work) = (member, bindings.work + 1);
            let is_near = reach.is_none_or(|reach| self.distance_to(token, reactor) <= reach);
            let is_related = group.relations == Relations::ANY || group.relations.has(self.relation_to(token, reactor));
            count += i64::from(is_near && is_related && self.all_hold(&group.clauses, bindings));
        };
        match group.list {
            Some(field) => self.list_in(record, field).iter().copied().for_each(test),
            None => (0..self.store.pages()).for_each(|page| {
                let (lanes, centre) = (self.store.lanes(page), Some(self.store.row(reactor)));
                let near = near_and_related(self.store, lanes, page, centre, reach, group.relations);
                near.members(page).for_each(|row| test(self.store.token_in(row).word()));
            }),
        }
        count
    }

    #[inline(always)]
    fn distance_to(&self, party: Option<TokenId>, reactor: TokenId) -> Word {
        party.map_or(Word::MAX, |token| self.store.distance(token, reactor))
    }

    #[inline(always)]
    fn relation_to(&self, party: Option<TokenId>, reactor: TokenId) -> Relation {
        party.map_or(Relation::Neutral, |token| self.store.relation(token, reactor))
    }
}
