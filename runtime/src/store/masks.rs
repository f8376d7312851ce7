//! The sets of tokens that the plan keeps in step with every change.

use rustc_hash::FxHashMap;
use turnwright_pack::{ClassId, ColumnId, Table, Word};

use super::columns::{Columns, Row};
use super::sets::Set;
use crate::data::{InstanceId, all_if};
use crate::program::Program;
use crate::program::plan::{Memo, Plan, holds_for};

#[derive(Clone)]
pub(crate) struct Masks {
    /// For each page, the plan's kept sets.
    pub pages: Vec<Box<[Set]>>,
    /// For each block, the triggers that some token holds, and those that some token holds more than once.
    pub held: Vec<[u64; 2]>,
    /// Likewise for each holding, how many tokens have it.
    holders: Vec<[u32; 2]>,
    /// For each class that holds triggers, a token's instance of it, if it has just one.
    sole: FxHashMap<(Row, ClassId), InstanceId>,
    /// No word of a column is above this.
    pub highest: Table<ColumnId, Word>,
    /// How many words are past their column's limit. While any is, clauses cannot stand in for code.
    pub outliers: usize,
}

impl Masks {
    pub fn new(plan: &Plan) -> Masks {
        Masks {
            pages: Vec::new(),
            held: plan.general.iter().map(|&general| [general, 0]).collect(),
            holders: vec![[0; 2]; plan.holdings.len()],
            sole: FxHashMap::default(),
            highest: plan.columns.iter().map(|_| 0).collect(),
            outliers: 0,
        }
    }

    pub fn make_room(&mut self, plan: &Plan, row: Row) {
        if row.page() == self.pages.len() {
            self.pages.push(plan.at_first.iter().map(|&is_member| Set::full_if(is_member)).collect());
        }
    }

    #[inline(always)]
    pub fn sole_instance(&self, row: Row, holder: ClassId) -> Option<InstanceId> {
        self.sole.get(&(row, holder)).copied()
    }

    /// Whether a token passes a remembered check. None if a change has put that in doubt.
    #[inline]
    pub fn recall(&self, memo: Memo, row: Row) -> Option<bool> {
        let [may_pass, passes] = [memo.open, memo.sure].map(|set| self.pages[row.page()][set as usize].has(row));
        (passes || !may_pass).then_some(may_pass)
    }

    pub(super) fn remember(&mut self, memo: Memo, row: Row, passes: bool) {
        [memo.open, memo.sure].into_iter().for_each(|set| self.pages[row.page()][set as usize].put(row, passes));
    }

    /// The column already has its new word.
    #[inline(always)]
    pub fn column_changed(&mut self, plan: &Plan, columns: &Columns, row: Row, column: ColumnId, old: Word) {
        let affected = &plan.columns[column];
        let new = columns.get(row, column);
        self.highest[column] = self.highest[column].max(new);
        self.outliers += usize::from(new.unsigned_abs() > affected.limit);
        self.outliers -= usize::from(old.unsigned_abs() > affected.limit);
        let sets = &mut self.pages[row.page()][..];
        for (other, bounds) in &affected.bounds {
            let words = [new, columns.get(row, *other)];
            bounds.iter().for_each(|(bound, set)| sets[*set as usize].put(row, bound.admits(words)));
        }
        for (clause, set) in &affected.clauses {
            sets[*set as usize].put(row, holds_for(clause, |column| columns.get(row, column)));
        }
        for memo in &affected.memos {
            sets[memo.open as usize].put(row, true);
            sets[memo.sure as usize].put(row, false);
        }
        if let Some(holding) = affected.holding {
            self.hold(plan, row, holding, [old, new].map(|word| usize::from(word != 0)));
        }
    }

    pub fn attached_changed(
        &mut self,
        program: &Program,
        row: Row,
        class: ClassId,
        attached: &[(InstanceId, ClassId)],
    ) {
        for &(holder, holding) in &program.plan.classes[class] {
            let mut instances = attached.iter().rev().filter(|&&(_, class)| program.is_a(class, holder));
            let newest = instances.next();
            let had_one = self.sole.remove(&(row, holder)).is_some();
            let copies = newest.iter().count() + instances.take(1).count();
            self.sole.extend(newest.filter(|_| copies == 1).map(|&(instance, _)| ((row, holder), instance)));
            let had_any = self.pages[row.page()][program.plan.holdings[holding].set as usize].has(row);
            self.hold(&program.plan, row, holding, [2 * usize::from(had_any) - usize::from(had_one), copies]);
        }
    }

    /// Records a change in how many copies of a holding a token has. Both counts stop at two.
    fn hold(&mut self, plan: &Plan, row: Row, index: usize, [before, after]: [usize; 2]) {
        let holding = &plan.holdings[index];
        self.pages[row.page()][holding.set as usize].put(row, after > 0);
        for (copies, holders) in self.holders[index].iter_mut().enumerate() {
            *holders = *holders + u32::from(after > copies) - u32::from(before > copies);
            for &(block, triggers) in &holding.triggers {
                let held = &mut self.held[block][copies];
                *held = *held & !triggers | triggers & all_if(*holders > 0);
            }
        }
    }
}
