//! For each side, the sets of the tokens that have each choice of relations to it.

use turnwright_pack::{Relation, Word, builtin};

use super::Store;
use super::columns::Row;
use super::sets::Set;
use crate::program::{Others, Program};

/// One page's tokens, by their relation to one side. A token's relation to itself does not count here.
#[derive(Clone, Copy)]
pub(crate) struct Related([Set; Others::COUNT]);

impl Related {
    #[inline(always)]
    pub fn by(&self, wanted: Others) -> Set {
        self.0[wanted.index()]
    }
}

/// For each side, one for each page. The last is for no side, to which all are neutral.
#[derive(Clone)]
pub(super) struct RelationIndex(Vec<Vec<Related>>);

impl RelationIndex {
    pub fn new(program: &Program) -> RelationIndex {
        RelationIndex(vec![Vec::new(); program.relations.len() + 1])
    }

    pub fn make_room(&mut self, program: &Program, row: Row) {
        for pages in self.0.iter_mut().filter(|pages| pages.len() == row.page()) {
            pages.push(Related([Set::EMPTY; _]));
        }
        self.join(program, row, 0);
    }

    pub fn join(&mut self, program: &Program, row: Row, side: Word) {
        for (pages, &relation) in
            self.0.iter_mut().zip(program.relations[side as usize].iter().chain(&[Relation::Neutral]))
        {
            for (set, others) in pages[row.page()].0.iter_mut().zip(Others::all()) {
                set.put(row, others.has(relation));
            }
        }
    }
}

impl Store {
    /// One for each page. They may include tokens that are not present.
    #[inline(always)]
    pub fn related(&self, row: Option<Row>) -> &[Related] {
        &self.relations.0[row.map_or(self.relations.0.len() - 1, |row| self.columns.get(row, builtin::SIDE) as usize)]
    }
}
