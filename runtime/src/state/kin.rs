//! For each side, the sets of the tokens that have each choice of relations to it.

use super::sets::Set;
use super::{Row, State};
use crate::pack::{Relation, Word, builtin};
use crate::rules::Loaded;

/// A choice among the [`Relation`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Relations(u8);

impl Relations {
    pub const ANY: Relations = Relations(0b1111);

    pub fn such_that(admits: impl Fn(Relation) -> bool) -> Relations {
        let all = [Relation::Itself, Relation::Ally, Relation::Hostile, Relation::Neutral];
        Relations(all.into_iter().map(|relation| u8::from(admits(relation)) << relation as u8).sum())
    }

    #[inline(always)]
    pub fn has(self, relation: Relation) -> bool {
        self.0 >> relation as u8 & 1 == 1
    }

    pub fn and(self, other: Relations) -> Relations {
        Relations(self.0 & other.0)
    }

    pub fn or(self, other: Relations) -> Relations {
        Relations(self.0 | other.0)
    }

    pub fn has_others(self) -> bool {
        self.others() != Others::default()
    }

    #[inline(always)]
    pub fn others(self) -> Others {
        Others(self.0 >> 1)
    }
}

/// A choice among the relations that another token can have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Others(u8);

/// One page's tokens, by their relation to one side. A token's relation to itself does not count here.
#[derive(Clone, Copy)]
pub(crate) struct Related([Set; 8]);

impl Related {
    #[inline(always)]
    pub fn by(&self, wanted: Others) -> Set {
        self.0[usize::from(wanted.0) % 8]
    }
}

/// For each side, one for each page. The last is for no side, to which all are neutral.
#[derive(Clone)]
pub(super) struct Kin(Vec<Vec<Related>>);

impl Kin {
    pub fn new(rules: &Loaded) -> Kin {
        Kin(vec![Vec::new(); rules.relations.len() + 1])
    }

    pub fn make_room(&mut self, rules: &Loaded, row: Row) {
        for pages in self.0.iter_mut().filter(|pages| pages.len() == row.page()) {
            pages.push(Related([Set::EMPTY; 8]));
        }
        self.join(rules, row, 0);
    }

    pub fn join(&mut self, rules: &Loaded, row: Row, side: Word) {
        for (pages, &relation) in
            self.0.iter_mut().zip(rules.relations[side as usize].iter().chain(&[Relation::Neutral]))
        {
            for (set, others) in pages[row.page()].0.iter_mut().zip(0..) {
                set.put(row, Relations(others << 1).has(relation));
            }
        }
    }
}

impl State {
    /// One for each page. They may include tokens that are not present.
    #[inline(always)]
    pub fn related(&self, row: Option<Row>) -> &[Related] {
        &self.kin.0[row.map_or(self.kin.0.len() - 1, |row| self.columns.get(row, builtin::SIDE) as usize)]
    }
}
