//! The conditions that indexes can answer: bounds on sums, and on counts. None of them can fault.

use std::collections::BTreeMap;

use turnwright_pack::{ColumnId, Relation, Word};

use crate::program::relations::Relations;

/// A token that a condition speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Participant {
    Reactor,
    /// The one in a field of the event.
    Field(u32),
    /// The member of a [`Group`] that is being tested.
    Member,
}

/// A number that a condition reads. Distances sort first, which [`Reach::of`] relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// From the reactor.
    Distance(Participant),
    /// To the reactor, as a [`Relation`].
    Relation(Participant),
    Column(Participant, ColumnId),
    Field(u32),
    /// Of the list in a field of the event.
    Length(u32),
    Member,
}

/// Multiples of operands, and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub terms: BTreeMap<Operand, i64>,
    pub constant: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// The terms add up to something from `low` to `high`. The first has a positive factor.
    Between {
        terms: Box<[(Operand, i64)]>,
        low: i64,
        high: i64,
    },
    AtLeast(i64, Box<Group>),
}

/// An atom, or its opposite.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub atom: Atom,
    pub holds: bool,
}

/// Holds when any of its literals does.
pub type Clause = Vec<Literal>;

/// The members of a list, or the present tokens, that pass some tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The event's field that holds the list.
    pub list: Option<u32>,
    /// How far from the reactor they may be.
    pub reach: Option<Reach>,
    /// Those that they may have to the reactor.
    pub relations: Relations,
    pub clauses: Vec<Clause>,
}

/// A distance: a constant, plus a positive multiple of one of the reactor's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reach {
    pub constant: i64,
    pub scaled: Option<(ColumnId, i64)>,
}

impl Sum {
    pub fn constant(constant: i64) -> Sum {
        Sum { terms: BTreeMap::new(), constant }
    }

    pub fn of(operand: Operand) -> Sum {
        Sum { terms: [(operand, 1)].into(), constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn as_operand(&self) -> Option<Operand> {
        self.terms.keys().next().copied().filter(|&operand| *self == Sum::of(operand))
    }

    pub fn plus(mut self, factor: i64, other: &Sum) -> Sum {
        other.terms.iter().for_each(|(&operand, times)| *self.terms.entry(operand).or_default() += factor * times);
        self.terms.retain(|_, times| *times != 0);
        Sum { constant: self.constant + factor * other.constant, ..self }
    }

    pub fn times(&self, factor: i64) -> Sum {
        Sum::default().plus(factor, self)
    }

    fn is_backwards(&self) -> bool {
        self.terms.values().next().is_some_and(|&factor| factor < 0)
    }

    pub fn is_at_most(&self, high: i64) -> Literal {
        if self.is_backwards() {
            return self.times(-1).is_at_most(-high - 1).negated();
        }
        let terms = self.terms.clone().into_iter().collect();
        Literal { atom: Atom::Between { terms, low: i64::MIN, high: high - self.constant }, holds: true }
    }

    pub fn equals(&self, value: i64) -> Literal {
        if self.is_backwards() {
            return self.times(-1).equals(-value);
        }
        let (terms, value) = (self.terms.clone().into_iter().collect(), value - self.constant);
        Literal { atom: Atom::Between { terms, low: value, high: value }, holds: true }
    }
}

impl Literal {
    pub fn negated(self) -> Literal {
        Literal { holds: !self.holds, ..self }
    }

    pub fn relation(party: Participant, relation: Relation) -> Literal {
        Sum::of(Operand::Relation(party)).equals(relation as i64)
    }

    /// Whether it holds, if `value` knows every operand that it reads.
    pub fn given(&self, value: impl Fn(Operand) -> Option<i64>) -> Option<bool> {
        let Atom::Between { terms, low, high } = &self.atom else { return None };
        let sum = terms.iter().map(|&(operand, factor)| Some(value(operand)? * factor)).sum::<Option<i64>>()?;
        Some((*low..=*high).contains(&sum) == self.holds)
    }

    /// Whether it is the same for every reactor.
    pub fn is_shared(&self) -> bool {
        let reads_reactor = |operand| {
            matches!(operand, Operand::Distance(_) | Operand::Relation(_) | Operand::Column(Participant::Reactor, _))
        };
        match &self.atom {
            Atom::Between { terms, .. } => !terms.iter().any(|&(operand, _)| reads_reactor(operand)),
            Atom::AtLeast(_, group) => {
                group.reach.is_none()
                    && group.relations == Relations::ANY
                    && group.clauses.iter().flatten().all(Literal::is_shared)
            }
        }
    }

    /// What it reads, if that is only columns of the reactor.
    pub fn own_columns(&self) -> Option<Vec<ColumnId>> {
        let Atom::Between { terms, .. } = &self.atom else { return None };
        let own = |&(operand, _): &(Operand, i64)| match operand {
            Operand::Column(Participant::Reactor, column) => Some(column),
            _ => None,
        };
        terms.iter().map(own).collect()
    }
}

/// Whether a clause holds, if `value` knows every operand that it reads.
pub fn given(clause: &[Literal], value: impl Fn(Operand) -> Option<i64>) -> Option<bool> {
    clause.iter().try_fold(false, |holds, literal| Some(holds | literal.given(&value)?))
}

/// Whether a clause that reads only the reactor's columns holds.
pub fn holds_for(clause: &Clause, word: impl Fn(ColumnId) -> Word) -> bool {
    let value = |operand| if let Operand::Column(_, column) = operand { Some(word(column).into()) } else { None };
    given(clause, value) == Some(true)
}

/// The relations to a party for which a clause holds, if it reads nothing else.
pub fn relations(clause: &[Literal], party: Participant) -> Option<Relations> {
    let admits =
        |relation: Relation| given(clause, |operand| (operand == Operand::Relation(party)).then_some(relation as i64));
    admits(Relation::Itself).map(|_| Relations::such_that(|relation| admits(relation) == Some(true)))
}

impl Reach {
    /// How near to whom an atom keeps the reactor, and whether that is all that it says.
    pub fn of(atom: &Atom) -> Option<(Participant, Reach, bool)> {
        let Atom::Between { terms, low, high } = atom else { return None };
        let (party, constant, scaled) = match terms[..] {
            [(Operand::Distance(party), factor)] => (party, high.div_euclid(factor), None),
            [(Operand::Distance(party), 1), (Operand::Column(Participant::Reactor, column), factor @ ..0)] => {
                (party, *high, Some((column, -factor)))
            }
            _ => return None,
        };
        Some((party, Reach { constant, scaled }, *low == i64::MIN))
    }

    #[inline(always)]
    pub fn with(self, value: impl FnOnce(ColumnId) -> i32) -> i32 {
        let scaled = self.scaled.map_or(0, |(column, factor)| factor * i64::from(value(column)));
        (self.constant + scaled).clamp(-1, i32::MAX.into()) as i32
    }
}

impl Group {
    pub fn all(list: Option<u32>) -> Group {
        Group { list, reach: None, relations: Relations::ANY, clauses: Vec::new() }
    }

    /// Those of its members that also pass these.
    pub fn narrowed(mut self, clauses: impl IntoIterator<Item = Clause>) -> Group {
        for clause in clauses {
            let reach = if let [Literal { atom, holds: true }] = &clause[..] { Reach::of(atom) } else { None };
            match (reach, relations(&clause, Participant::Member)) {
                (Some((Participant::Member, reach, true)), _) if self.reach.is_none() => self.reach = Some(reach),
                (_, Some(admitted)) if !clause.is_empty() => self.relations = self.relations.and(admitted),
                _ => self.clauses.push(clause),
            }
        }
        self
    }
}
