//! Finds who reacts to an event, by the plan. It must agree with judging every candidate.
//!
//! The two differ only in what they report. A check that faults is no match either way, but the
//! sweep says nothing of the fault if a clause that it took from inside that check is false.

mod candidates;
mod clauses;
mod matches;
mod reactors;
mod shared;

use turnwright_pack::NONE;

use candidates::{Candidates, find_candidates};
pub(crate) use matches::sort_matches;
use matches::{Matches, add_page};
use shared::LiveTriggers;

use crate::data::Fault;
use crate::engine::events::context::EventContext;
use crate::engine::events::judge::Skip;
use crate::engine::reader::Reader;
use crate::program::Reaction;
use crate::program::plan::{Channel, Memo};
use crate::store::{Row, Set};

/// What a sweep finds, and its working memory, kept to save allocating it for each event.
pub(crate) struct Sweep {
    pub matches: Matches,
    /// The matches that faulted, and so were skipped.
    pub problems: Vec<(Reaction, Fault)>,
    /// The results of remembered checks that were in doubt. The engine passes them on to the store.
    pub learned: Vec<(Memo, Row, bool)>,
    /// One of each for each block.
    live: Vec<LiveTriggers>,
    candidates: Vec<Candidates>,
    /// The tokens in each range of the source.
    by_range: [Set; 64],
}

/// What a sweep knows of its event.
struct SweptEvent<'a> {
    channel: &'a Channel,
    context: &'a EventContext,
    source: Option<Row>,
    /// Whether sets settle the channel's measured clauses.
    is_exact: bool,
}

impl Sweep {
    /// Reuses the last one, if there is one.
    #[inline]
    pub(super) fn begin(last: &mut Option<Box<Sweep>>) -> Box<Sweep> {
        let mut sweep = last.take().unwrap_or_else(Sweep::new);
        sweep.matches.clear();
        sweep.problems.clear();
        sweep
    }

    #[cold]
    fn new() -> Box<Sweep> {
        let (matches, problems, learned, live, candidates) = Default::default();
        Box::new(Sweep { matches, problems, learned, live, candidates, by_range: [Set::FULL; _] })
    }
}

impl Reader<'_, '_> {
    /// Adds a channel's matches, in reactor order.
    #[inline]
    pub(super) fn sweep(&mut self, index: usize, context: &EventContext, sweep: &mut Sweep) {
        let (channel, first) = (&self.program.plan.channels[index], sweep.matches.list().len());
        // The sets do not know which rules answer a concealed token, and a trial must see each check run.
        let is_unseen = context.is_concealed(self.store) && self.may_answer_unseen(channel);
        if is_unseen || self.work.trial.is_some() || self.might_overflow(channel, context) {
            return self.sweep_by_judging(index, context, sweep);
        }
        for &reaction in &channel.scene {
            if self.passes_judging(reaction, context, &mut sweep.problems) {
                sweep.matches.edit(|list| list.push(reaction));
            }
        }
        let source = context.source.map(|source| self.store.row(source));
        let (event, mut triggers) =
            (SweptEvent { channel, context, source, is_exact: self.is_exact(channel.reach) }, 0);
        sweep.live.clear();
        for block in &channel.blocks {
            triggers |= sweep.live.push_mut(self.test_shared(block, &event)).triggers;
        }
        if triggers != 0 {
            self.sweep_pages(&event, sweep);
        }
        if channel.has_duplicate_triggers {
            sweep.matches.edit(|list| {
                let mut latest = list.split_off(first);
                latest.dedup_by(|later, earlier| later.is_same_rule(earlier));
                list.append(&mut latest);
            });
        }
    }

    #[inline]
    fn sweep_pages(&mut self, event: &SweptEvent, sweep: &mut Sweep) {
        while sweep.candidates.len() < sweep.live.len() {
            sweep.candidates.push(Candidates { triggers: 0, sets: [Set::EMPTY; _] });
        }
        for page in 0..self.store.pages() {
            let work = find_candidates(self, event, page, &sweep.live, &mut sweep.by_range, &mut sweep.candidates);
            // Once the fuel has gone, the command is about to fault.
            if self.vm.burn_searching(work).is_err() {
                return;
            }
            for block in 0..sweep.live.len() {
                let is_unsettled = sweep.candidates[block].triggers & sweep.live[block].unsettled != 0;
                if is_unsettled && self.test_candidates(event, block, page, sweep).is_err() {
                    return sweep.matches.extra_copies.clear();
                }
            }
            add_page(&mut sweep.matches, self.store, event.channel, page, &sweep.candidates[..sweep.live.len()]);
        }
    }

    /// Whether the index of places gives just the tokens that are within a reach of another.
    #[inline]
    fn is_exact(&self, reach: i32) -> bool {
        self.store.is_flat() & (reach <= self.store.unwrapped_reach())
    }

    #[inline]
    fn might_overflow(&self, channel: &Channel, context: &EventContext) -> bool {
        let is_past = |&(field, limit): &(u32, u32)| {
            let word = self.vm.heap.field(context.record, field);
            word != NONE && word.unsigned_abs() > limit
        };
        self.store.masks().outliers > 0 || channel.limits.iter().any(is_past)
    }

    #[cold]
    fn sweep_by_judging(&mut self, index: usize, context: &EventContext, sweep: &mut Sweep) {
        for result in self.judge_all(index, context) {
            match result {
                Ok(reaction) => sweep.matches.edit(|list| list.push(reaction)),
                Err(Skip { reaction, fault, .. }) => sweep.problems.extend(fault.map(|fault| (reaction, *fault))),
            }
        }
    }
}
