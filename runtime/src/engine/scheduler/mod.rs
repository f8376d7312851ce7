//! The queues of what is out of date, and the one loop that works through them.
//!
//! The writer shows every change to [`Scheduler::notice`]. [`Engine::settle`] then takes the most urgent
//! task until none is left. A task may make more changes, which queue more tasks.

mod announce;
mod notice;
mod stale;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use turnwright_pack::{ColumnId, ColumnKind, Word, builtin};

use announce::add_causes;
use stale::StaleQueue;

use super::Engine;
use crate::data::{Outcome, Stop, TokenId};
use crate::engine::events::AfterEvent;
use crate::engine::stats::HostEdit;
use crate::limits;
use crate::program::{Program, Reaction};
use crate::store::Store;

#[derive(Default)]
pub(crate) struct Scheduler {
    /// The stats and conditions to work out again.
    stale: StaleQueue,
    /// How often each that a made-up effect may alter has changed since that queue was last empty.
    revisions: FxHashMap<(TokenId, ColumnId), usize>,
    /// The tokens whose items and effects may have gone dormant, resumed or lapsed, or whose areas may have moved.
    dirty_tokens: BTreeSet<TokenId>,
    /// What each changed condition was when it was last announced.
    changed_conditions: FxHashMap<(TokenId, ColumnId), Word>,
    /// Those of them that no task in progress is going to announce.
    unannounced: SmallVec<[(TokenId, ColumnId); 4]>,
    /// The changed stats that an activation listens to, or that bound a pool.
    changed_stats: BTreeMap<(TokenId, ColumnId), StatChange>,
    /// The changes among those that a host made.
    edits: BTreeMap<(TokenId, ColumnId), HostEdit>,
    /// The events whose `after` activations have yet to run.
    after: VecDeque<AfterEvent>,
}

struct StatChange {
    /// What the stat was when it was last announced.
    old: Word,
    /// The activations that changed it since. None of them may answer its event.
    causes: Vec<Reaction>,
}

/// How much of what is due to do now. Each takes in those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Due {
    /// Derived stats and conditions are worked out, which runs only pure code. This follows every change.
    Stats,
    /// Effects go dormant, resume or lapse, areas follow their tokens, and conditions are announced.
    /// This follows each body, each event's own work, and the end of an effect.
    Conditions,
    /// Changed stats are announced, pools are clamped, and `after` activations run.
    /// This follows each action, each event of the turn, and each command.
    Everything,
}

impl Scheduler {
    pub fn clear(&mut self) {
        *self = Scheduler::default();
    }

    /// Queues a stat or a condition to be worked out again. It ignores any other column.
    #[inline]
    pub fn mark_stale(&mut self, store: &Store, token: TokenId, column: ColumnId) {
        let dependencies = &store.program().dependencies;
        let Some(rank) = dependencies.columns[column].rank else { return };
        let row = store.row(token);
        if store.columns().get(row, builtin::PRESENT) != 0 {
            self.stale.push(rank, row, dependencies.order.len());
        }
    }

    /// Counts a change to a derived column. A made-up effect that wards itself off would change it for ever.
    #[inline]
    pub fn count_revision(&mut self, store: &Store, token: TokenId, column: ColumnId) -> Outcome {
        // A value that settles changes at most once for each thing that its token bears.
        const MOST_REVISIONS: usize = limits::ATTACHED;
        if notice::improvised_may_change(store, token) {
            let revisions = self.revisions.entry((token, column)).or_default();
            *revisions += 1;
            if *revisions > MOST_REVISIONS {
                return Err(Stop::invalid("a made-up effect would make a value depend on itself"));
            }
        }
        Ok(())
    }

    pub fn mark_dirty(&mut self, store: &Store, token: TokenId) {
        self.dirty_tokens.extend(store.is_present(token).then_some(token));
    }

    pub fn take_dirty_tokens(&mut self) -> BTreeSet<TokenId> {
        take(&mut self.dirty_tokens)
    }

    pub fn first_dirty_token(&self) -> Option<TokenId> {
        self.dirty_tokens.first().copied()
    }

    /// Remembers a column's old value, if anything is to follow from its change.
    #[inline]
    pub fn note_change(&mut self, program: &Program, token: TokenId, column: ColumnId, old: Word, chain: &[Reaction]) {
        let dependents = &program.dependencies.columns[column];
        if matches!(program.pack.columns[column].kind, ColumnKind::Condition(_)) {
            self.changed_conditions.entry((token, column)).or_insert(old);
            self.unannounced.push((token, column));
        } else if dependents.is_watched || !dependents.bounds.is_empty() {
            let change = self.changed_stats.entry((token, column)).or_insert(StatChange { old, causes: Vec::new() });
            if dependents.is_watched {
                add_causes(&mut change.causes, chain);
            }
        }
    }

    /// Marks the next announcement of a column's change as that of a host's edit.
    pub fn note_edit(&mut self, token: TokenId, column: ColumnId, edit: HostEdit) {
        self.edits.insert((token, column), edit);
    }

    pub fn has_edit(&self, token: TokenId, column: ColumnId) -> bool {
        self.edits.contains_key(&(token, column))
    }

    #[inline]
    pub fn take_edit(&mut self, token: TokenId, column: ColumnId) -> Option<HostEdit> {
        self.edits.remove(&(token, column))
    }

    /// Forgets the changes to the stats of the newest token, as arriving with a stat is no change to it.
    pub fn forget_stat_changes_from(&mut self, token: TokenId) {
        self.changed_stats.split_off(&(token, ColumnId(0)));
    }

    pub fn run_later(&mut self, event: AfterEvent) {
        self.after.push_back(event);
    }

    pub fn after_count(&self) -> usize {
        self.after.len()
    }

    /// Drops the `after` activations of the events that have been rolled back.
    pub fn keep_first_after(&mut self, count: usize) {
        self.after.truncate(count);
    }
}

impl Engine<'_> {
    #[inline(always)]
    pub fn settle(&mut self, due: Due) -> Outcome {
        let queues = &*self.scheduler;
        let is_settled = queues.stale.is_empty()
            && (due < Due::Conditions || queues.dirty_tokens.is_empty() && queues.unannounced.is_empty())
            && (due < Due::Everything || queues.changed_stats.is_empty() && queues.after.is_empty());
        if !is_settled {
            while self.run_next_task(due)? {}
        }
        Ok(())
    }

    /// Does the most urgent task, and returns whether there was one.
    pub fn run_next_task(&mut self, due: Due) -> Outcome<bool> {
        let queues = &mut *self.scheduler;
        let order = &self.program.dependencies.order;
        if let Some((rank, row)) = queues.stale.pop(order.len()) {
            self.recompute(self.store.token_in(row), order[rank as usize])?;
            if self.scheduler.stale.is_empty() {
                self.scheduler.revisions.clear();
            }
        } else if due < Due::Conditions {
            return Ok(false);
        } else if !queues.dirty_tokens.is_empty() {
            let tokens = self.update_dormancy()?;
            tokens.iter().try_for_each(|&token| self.update_areas(token))?;
            self.end_lapsed(tokens)?;
        } else if !queues.unannounced.is_empty() {
            self.announce_conditions()?;
        } else if due < Due::Everything {
            return Ok(false);
        } else if !queues.changed_stats.is_empty() {
            self.announce_stats()?;
        } else if let Some(event) = queues.after.pop_front() {
            self.run_after(event)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Has every token's effects and areas looked at again.
    pub fn mark_everyone_dirty(&mut self) {
        self.scheduler.dirty_tokens.extend(self.store.present());
    }

    /// Runs `work` with a queue of `after` activations of its own, so that an action finishes only its own.
    pub fn with_own_after_queue<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (!self.scheduler.after.is_empty()).then(|| take(&mut self.scheduler.after));
        let result = work(self);
        match outer {
            Some(outer) => self.scheduler.after = outer,
            None => self.scheduler.after.clear(),
        }
        result
    }
}
