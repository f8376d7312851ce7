//! Runs the checks that are the same for every reactor.

use turnwright_pack::{NONE, Word};

use super::SweptEvent;
use super::clauses::Bindings;
use crate::data::all_if;
use crate::engine::reader::Reader;
use crate::program::plan::{Block, SharedChecks, TriggerMasks};
use crate::store::Row;

/// Masks of a block's triggers, after the checks that read only the event.
#[derive(Clone, Copy)]
pub(super) struct LiveTriggers {
    /// The triggers that can still fire.
    pub triggers: u64,
    /// Those with a check that faulted, which are judged one by one.
    pub suspect: u64,
    /// The triggers with a bound to test, or with a union whose shared part is false for this event.
    pub narrowed: u64,
    /// Those whose candidates need more tests, and those that take more than clauses to decide.
    pub unsettled: u64,
    pub needs_code: u64,
}

impl Reader<'_, '_> {
    #[inline]
    pub(super) fn test_shared(&mut self, block: &Block, event: &SweptEvent) -> LiveTriggers {
        let SweptEvent { context, source, is_exact, .. } = *event;
        let [held, doubled] = self.store.masks().held[block.id];
        let TriggerMasks { ruled_out, needs_union_test } =
            if held == 0 { TriggerMasks::default() } else { self.failing(&block.shared, source, context.record) };
        let (mut triggers, mut suspect) = (held & !ruled_out, 0);
        for &(function, needing) in &block.shared_code {
            if needing & triggers != 0 {
                match self.evaluate(function, &[NONE, NONE, context.record]) {
                    Ok(holds) => triggers &= !(needing & all_if(holds == 0)),
                    Err(_) => suspect |= needing,
                }
            }
        }
        let needs_code = block.needs_code | suspect | doubled;
        let unsettled = needs_code | block.paired | block.measured & all_if(!is_exact);
        LiveTriggers { triggers, suspect, narrowed: block.narrowed | needs_union_test, unsettled, needs_code }
    }

    #[inline(never)]
    fn failing(&self, shared: &SharedChecks, source: Option<Row>, record: Word) -> TriggerMasks {
        let (mut lost, columns) = (TriggerMasks::default(), self.store.columns());
        // With no source, row 0 stands in. Other clauses rule out the triggers that read the source.
        let source = source.map_or(0, Row::index);
        let tables = [(&columns.words()[source..], columns.stride()), (&self.vm.heap.words()[record as usize..], 1)];
        for (threshold, masks) in &shared.thresholds {
            let (words, stride) = tables[usize::from(threshold.is_field)];
            lost |= masks.masked(threshold.excludes(words[threshold.index as usize * stride]));
        }
        for (field, masks, by_value) in &shared.lists {
            let mut lacking = *masks;
            for &value in self.list_in(record, *field) {
                lacking = lacking.without(by_value[(value as usize).min(by_value.len() - 1)]);
            }
            lost |= lacking;
        }
        for (clause, masks) in &shared.clauses {
            lost |= masks.masked(all_if(!self.holds(clause, &mut Bindings::of_event(record))));
        }
        lost
    }
}
