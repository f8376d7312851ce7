//! The sets that a world keeps in step with every change, each once for all the triggers that need it.

use rustc_hash::FxHashMap;
use turnwright_pack::{ClassId, ColumnId, FunctionId, Pack, Table};

use super::SetId;
use super::bound::Bound;
use super::clauses::{Clause, holds_for};
use super::shared::note;

/// What a change to one column affects.
pub struct ColumnSets {
    /// Bounds on this column and on one other, which may be itself.
    pub bounds: Vec<(ColumnId, Vec<(Bound, SetId)>)>,
    pub clauses: Vec<(Clause, SetId)>,
    pub memos: Vec<Memo>,
    /// For a condition that holds triggers, its index among the holdings. A token has it while the column is true.
    pub holding: Option<usize>,
    /// How many sets a change tests.
    pub work: usize,
    /// A word further than this from zero might overflow arithmetic that clauses stand in for.
    pub limit: u32,
}

/// Code that reads only the reactor's own columns, and so is remembered.
#[derive(Clone, Copy)]
pub struct Memo {
    pub function: FunctionId,
    /// The tokens that are not known to fail it, and those that are known to pass.
    pub open: SetId,
    pub sure: SetId,
}

/// The tokens that have a class, and for each block, the triggers that it gives them.
pub struct Holding {
    pub set: SetId,
    pub triggers: Vec<(usize, u64)>,
}

pub struct KeptSets {
    pub at_first: Vec<bool>,
    pub columns: Table<ColumnId, ColumnSets>,
    pub holdings: Vec<Holding>,
    pub holding_of: FxHashMap<ClassId, usize>,
    clauses: FxHashMap<Clause, SetId>,
    memos: FxHashMap<FunctionId, Memo>,
}

fn add(at_first: &mut Vec<bool>, is_member: bool) -> SetId {
    at_first.push(is_member);
    at_first.len() as SetId - 1
}

impl KeptSets {
    pub fn new(pack: &Pack) -> KeptSets {
        let affected =
            |_| ColumnSets { bounds: vec![], clauses: vec![], memos: vec![], holding: None, work: 0, limit: u32::MAX };
        let (holdings, holding_of, clauses, memos) = Default::default();
        let columns = pack.columns.iter().map(affected).collect();
        KeptSets { at_first: vec![true], columns, holdings, holding_of, clauses, memos }
    }

    /// The set of a clause that reads only the reactor's columns.
    pub fn clause(&mut self, clause: &Clause) -> SetId {
        *self.clauses.entry(clause.clone()).or_insert_with(|| {
            let set = add(&mut self.at_first, holds_for(clause, |_| 0));
            if let Some(([first, second], bound)) = Bound::of(clause, None) {
                self.columns[first.column].add_bound(second.column, bound, set);
                if first.column != second.column {
                    self.columns[second.column].add_bound(first.column, bound.swapped(), set);
                }
            } else {
                let columns = clause.iter().flat_map(|literal| literal.own_columns()).flatten();
                for column in std::collections::BTreeSet::from_iter(columns) {
                    self.columns[column].clauses.push((clause.clone(), set));
                    self.columns[column].work += clause.len();
                }
            }
            set
        })
    }

    pub fn memo(&mut self, function: FunctionId, reads: &[ColumnId]) -> Memo {
        *self.memos.entry(function).or_insert_with(|| {
            let memo = Memo { function, open: add(&mut self.at_first, true), sure: add(&mut self.at_first, false) };
            for &column in reads {
                self.columns[column].memos.push(memo);
                self.columns[column].work += 1;
            }
            memo
        })
    }

    /// The set of those who have a class, which gives them a trigger. A condition has a column.
    pub fn holding(&mut self, class: ClassId, column: Option<ColumnId>, block: usize, trigger: u64) -> SetId {
        let index = *self.holding_of.entry(class).or_insert_with(|| {
            self.holdings.push(Holding { set: add(&mut self.at_first, false), triggers: Vec::new() });
            self.holdings.len() - 1
        });
        column.into_iter().for_each(|column| self.columns[column].holding = Some(index));
        note(&mut self.holdings[index].triggers, block, trigger);
        self.holdings[index].set
    }
}

impl ColumnSets {
    fn add_bound(&mut self, other: ColumnId, bound: Bound, set: SetId) {
        self.work += 1;
        match self.bounds.iter_mut().find(|(column, _)| *column == other) {
            Some((_, bounds)) => bounds.push((bound, set)),
            None => self.bounds.push((other, vec![(bound, set)])),
        }
    }
}
