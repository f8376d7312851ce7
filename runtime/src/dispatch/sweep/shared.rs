//! Runs the checks that are the same for every reactor.

use super::Event;
use super::clauses::Scope;
use crate::dispatch::plan::{Block, Shared, Stakes};
use crate::machine::Machine;
use crate::pack::{NONE, Word};
use crate::state::{Row, all_if};

/// What an event makes of a block's triggers.
#[derive(Clone, Copy)]
pub(super) struct Live {
    /// Those that it allows.
    pub triggers: u64,
    /// Those with a check that faulted, which are judged one by one.
    pub suspect: u64,
    /// Those with a bound, or with a union that it does not excuse.
    pub narrowed: u64,
    /// Those whose candidates need more tests, and those that take more than clauses to decide.
    pub unsettled: u64,
    pub particular: u64,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn test_shared(&mut self, block: &Block, event: &Event) -> Live {
        let Event { occasion, source, is_exact, .. } = *event;
        let [held, doubled] = self.state.masks.held[block.id];
        let Stakes { dead, unexcused } =
            if held == 0 { Stakes::default() } else { self.failing(&block.shared, source, occasion.record) };
        let (mut triggers, mut suspect) = (held & !dead, 0);
        for &(function, needing) in &block.shared_code {
            if needing & triggers != 0 {
                match self.evaluate(function, &[NONE, NONE, occasion.record]) {
                    Ok(holds) => triggers &= !(needing & all_if(holds == 0)),
                    Err(_) => suspect |= needing,
                }
            }
        }
        let particular = block.particular | suspect | doubled;
        let unsettled = particular | block.paired | block.measured & all_if(!is_exact);
        Live { triggers, suspect, narrowed: block.narrowed | unexcused, unsettled, particular }
    }

    #[inline(never)]
    fn failing(&self, shared: &Shared, source: Option<Row>, record: Word) -> Stakes {
        let (mut lost, columns) = (Stakes::default(), self.state.columns());
        // With no source, its columns are moot.
        let source = source.map_or(0, Row::index);
        let tables = [(&columns.words()[source..], columns.stride()), (&self.run.heap.words()[record as usize..], 1)];
        for (threshold, stakes) in &shared.thresholds {
            let (words, stride) = tables[usize::from(threshold.is_field)];
            lost |= stakes.masked(threshold.excludes(words[threshold.index as usize * stride]));
        }
        for (field, stakes, by_value) in &shared.lists {
            let mut lacking = *stakes;
            for &value in self.list_in(record, *field) {
                lacking = lacking.without(by_value[(value as usize).min(by_value.len() - 1)]);
            }
            lost |= lacking;
        }
        for (clause, stakes) in &shared.clauses {
            lost |= stakes.masked(all_if(!self.holds(clause, &mut Scope::of_event(record))));
        }
        lost
    }
}
