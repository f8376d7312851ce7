//! Raises the events for the conditions and the stats that have changed.

use std::mem::take;

use turnwright_pack::{ColumnId, ColumnKind, EndReason, NONE, Word, builtin};

use super::StatChange;
use crate::data::{Outcome, TokenId};
use crate::engine::Engine;
use crate::program::Reaction;
use crate::store::Attachment;

impl Engine<'_> {
    /// Takes all that are due at once, so that each event comes after the last and not inside it.
    pub(super) fn announce_conditions(&mut self) -> Outcome {
        let mut due = take(&mut self.scheduler.unannounced);
        due.sort_unstable();
        due.dedup();
        for (token, column) in due {
            if let Some(old) = self.scheduler.changed_conditions.remove(&(token, column)) {
                self.announce_condition(token, column, old)?;
            }
        }
        Ok(())
    }

    fn announce_condition(&mut self, token: TokenId, column: ColumnId, old: Word) -> Outcome {
        let ColumnKind::Condition(class) = self.pack.columns[column].kind else { return Ok(()) };
        if self.store.get(token, column) == old || !self.store.is_present(token) {
            return Ok(());
        }
        let declared = &self.pack.classes[class];
        let (event, handler, reason) = match old {
            0 => (builtin::CONDITION_GAINED, declared.on_start, NONE),
            _ => (builtin::CONDITION_LOST, declared.on_end, EndReason::Lapsed as Word),
        };
        let arguments = Attachment { bearer: token, class, instance: None }.arguments(reason);
        let condition = (column.0 - builtin::FIRST_CONDITION.0) as Word;
        self.announce_with(event, &[token.word(), condition], |engine| engine.run_bodies(handler, &arguments)).map(drop)
    }

    /// Raises the change events of stats, and only then clamps the pools that they bound.
    pub(super) fn announce_stats(&mut self) -> Outcome {
        let mut changed = take(&mut self.scheduler.changed_stats);
        for (&(token, column), StatChange { old, causes }) in &mut changed {
            // This event also covers whatever the ones before it have done to the stat.
            if let Some(later) = self.scheduler.changed_stats.remove(&(token, column)) {
                add_causes(causes, &later.causes);
            }
            let new = self.store.get(token, column);
            if new != *old && self.program.dependencies.columns[column].is_watched && self.store.is_present(token) {
                let fields = [token.word(), column.0 as Word, *old, new];
                self.with_chain(take(causes), |engine| engine.announce(builtin::STAT_CHANGE, &fields))?;
            }
        }
        for (token, column) in changed.into_keys() {
            for &pool in &self.program.dependencies.columns[column].bounds {
                self.write(token, pool, self.store.get(token, pool))?;
            }
        }
        Ok(())
    }
}

/// Merges a chain of activations into the causes of a stat's change. An activation that is in the chain
/// twice must be among the causes twice, as `reenters` counts them.
pub(super) fn add_causes(causes: &mut Vec<Reaction>, chain: &[Reaction]) {
    for (index, cause) in chain.iter().enumerate() {
        let entries = |list: &[Reaction]| list.iter().filter(|other| *other == cause).count();
        if entries(causes) < entries(&chain[..=index]) {
            causes.push(*cause);
        }
    }
}
