//! Tests the plan's clauses against the world.

use crate::TokenId;
use crate::dispatch::plan::clauses::{Atom, Clause, Group, Party, Slot};
use crate::machine::Machine;
use crate::pack::{NONE, Relation, Word};
use crate::state::members;

/// Who and what a clause speaks of. A party that is absent gives values that other clauses make moot.
pub(super) struct Scope {
    reactor: TokenId,
    record: Word,
    member: Word,
    /// How many members of groups have been looked at.
    pub work: usize,
}

impl Scope {
    /// For clauses that read no reactor.
    pub fn of_event(record: Word) -> Scope {
        Scope::new(TokenId(0), record)
    }

    pub fn new(reactor: TokenId, record: Word) -> Scope {
        Scope { reactor, record, member: NONE, work: 0 }
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn all_hold(&self, clauses: &[Clause], scope: &mut Scope) -> bool {
        let mut all = true;
        for clause in clauses {
            all = all && self.holds(clause, scope);
        }
        all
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
                Atom::AtLeast(count, group) => self.has_at_least(*count, group, scope),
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

    #[inline(never)]
    fn has_at_least(&self, wanted: i64, group: &Group, scope: &mut Scope) -> bool {
        let (reactor, mut count) = (scope.reactor, 0);
        let reach = group.reach.map(|reach| reach.with(|column| self.state.get(reactor, column)));
        if let Some(field) = group.list {
            let reads_relation = group.relations != [true; 4];
            for &member in self.list_in(scope.record, field) {
                let is_near = reach.is_none_or(|reach| self.distance_to(TokenId::from_word(member), reactor) <= reach);
                let is_kin =
                    !reads_relation || group.relations[self.relation_to(TokenId::from_word(member), reactor) as usize];
                count += i64::from(is_near & is_kin & self.member_passes(group, member, scope));
            }
        } else if let Some(reach) = reach {
            self.for_each_around(reactor, reach, group.relations, |token| {
                let is_near = (token != reactor) & (self.distance(reactor, token) <= reach);
                count += i64::from(is_near & self.member_passes(group, token.word(), scope));
            });
            let counts_itself = group.relations[Relation::Itself as usize] && reach >= 0;
            count += i64::from(counts_itself && self.member_passes(group, reactor.word(), scope));
        }
        count >= wanted
    }

    #[inline(always)]
    fn member_passes(&self, group: &Group, member: Word, scope: &mut Scope) -> bool {
        (scope.member, scope.work) = (member, scope.work + 1);
        self.all_hold(&group.clauses, scope)
    }

    #[inline(always)]
    fn distance_to(&self, party: Option<TokenId>, reactor: TokenId) -> Word {
        party.map_or(Word::MAX, |token| self.distance(token, reactor))
    }

    #[inline(always)]
    fn relation_to(&self, party: Option<TokenId>, reactor: TokenId) -> Relation {
        party.map_or(Relation::Neutral, |token| self.state.relation(self.rules, token, reactor))
    }

    /// Visits every other token that is in reach and has a wanted relation, and some that are further off.
    #[inline(always)]
    pub(super) fn for_each_around(
        &self,
        centre: TokenId,
        reach: i32,
        relations: [bool; 4],
        mut visit: impl FnMut(TokenId),
    ) {
        let words = self.state.around_token(centre, reach).zip(self.state.related(centre, relations));
        for (position, (near, related)) in words.enumerate() {
            for token in members(position, near & related) {
                visit(token);
            }
        }
    }
}
