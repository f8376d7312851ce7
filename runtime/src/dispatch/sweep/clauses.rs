//! Tests the plan's clauses against the world.

use crate::TokenId;
use crate::dispatch::plan::clauses::{Atom, Clause, Group, Party, Slot};
use crate::dispatch::plan::{Battery, Term};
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

/// Of a list or else the present tokens, those within a reach of the reactor and with a wanted relation to it.
type Members<'a> = (Option<&'a [Word]>, TokenId, Option<i32>, [bool; 4]);

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn passes(&self, battery: &Battery, source: Option<TokenId>, scope: &mut Scope) -> bool {
        let tokens = [scope.reactor, source.unwrap_or(scope.reactor)];
        let value =
            |term: Term| term.factor * i64::from(self.state.get(tokens[usize::from(term.is_sources)], term.column));
        let mut passes = true;
        for bound in &battery.bounds {
            passes &= bound.admits(value(bound.terms[0]) + value(bound.terms[1]));
        }
        for clause in &battery.clauses {
            passes = passes && self.holds(clause, scope);
        }
        for (is_least, count, group) in &battery.counts {
            passes = passes && (self.count(group, scope) >= *count) == *is_least;
        }
        passes
    }

    #[inline(always)]
    fn all_hold(&self, clauses: &[Clause], scope: &mut Scope) -> bool {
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
        let members = (group.list.map(|field| self.list_in(scope.record, field)), reactor, reach, group.relations);
        let (count, work) = match group.clauses.is_empty() {
            true => self.count_passing(members, |_| true),
            false => self.count_passing(members, |member| {
                scope.member = member;
                self.all_hold(&group.clauses, scope)
            }),
        };
        scope.work += work;
        count
    }

    /// How many members pass a test, and how many were looked at.
    #[inline(never)]
    fn count_passing(
        &self,
        (list, reactor, reach, relations): Members,
        mut test: impl FnMut(Word) -> bool,
    ) -> (i64, usize) {
        let (mut count, mut work) = (0, list.map_or(0, <[_]>::len));
        if let Some(list) = list {
            let reads_relation = relations != [true; 4];
            for &member in list {
                let token = TokenId::from_word(member);
                let is_near = reach.is_none_or(|reach| self.distance_to(token, reactor) <= reach);
                let is_kin = !reads_relation || relations[self.relation_to(token, reactor) as usize];
                count += i64::from(is_near & is_kin & test(member));
            }
        } else if let Some(reach) = reach {
            self.for_each_around(reactor, reach, relations, |token| {
                count += i64::from((self.distance(reactor, token) <= reach) & test(token.word()));
                work += 1;
            });
            count += i64::from(relations[Relation::Itself as usize] && reach >= 0 && test(reactor.word()));
        }
        (count, work)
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
            let itself = u64::from(position == centre.index() / 64) << (centre.0 % 64);
            for token in members(position, near & related & !itself) {
                visit(token);
            }
        }
    }
}
