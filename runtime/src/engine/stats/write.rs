//! Writes to a token's columns: pools are kept within their bounds, and derived columns are worked out again.

use turnwright_pack::{ColumnId, ColumnKind, EventId, Word, builtin};

use crate::data::{Outcome, Stop, TokenId};
use crate::engine::Engine;
use crate::engine::outputs::Happening;
use crate::limits;
use crate::store::Change;

impl Engine<'_> {
    /// Sets a pool or a property, or the base of a stat or a condition.
    #[inline(always)]
    pub fn write(&mut self, token: TokenId, column: ColumnId, word: Word) -> Outcome {
        match self.pack.columns[column].kind {
            ColumnKind::Engine if column >= builtin::PRESENT => {
                Err(Stop::invalid(format!("only the engine sets `{}`", self.pack.columns[column].name)))
            }
            ColumnKind::Engine if column == builtin::CONCEALED => self.conceal(token, word != 0),
            ColumnKind::Engine => self.store.check_body(column, word).and_then(|()| self.put(token, column, word)),
            ColumnKind::Pool { .. } if self.store.is_present(token) => {
                let from = self.store.get(token, column);
                let to = self.clamped(token, column, word);
                if from == to {
                    return Ok(());
                }
                self.change(Change::Column { token, column, word: to })?;
                self.scheduler.note_change(self.program, token, column, from, self.events.chain());
                self.output(Happening::Changed { token, column, from, to })
            }
            // A pool's first value also waits here, until its token arrives and its maximum is known.
            _ => self.change(Change::Given { token, column, word: Some(word) }),
        }
    }

    /// The nearest word that a pool can hold.
    #[inline]
    pub fn clamped(&self, token: TokenId, column: ColumnId, word: Word) -> Word {
        let ColumnKind::Pool { minimum, maximum, .. } = self.pack.columns[column].kind else { return word };
        maximum.map_or(word, |maximum| word.min(self.store.get(token, maximum))).max(minimum)
    }

    #[inline]
    pub fn starting_value(&mut self, token: TokenId, pool: ColumnId) -> Outcome<Word> {
        match self.pack.columns[pool].kind {
            ColumnKind::Pool { start: Some(start), member, .. } => {
                self.reader().evaluate(start, &[token.word(), member as Word])
            }
            ColumnKind::Pool { maximum: Some(maximum), .. } => Ok(self.store.get(token, maximum)),
            _ => Ok(self.clamped(token, pool, 0)),
        }
    }

    /// Queues all of a token's stats and conditions to be worked out.
    pub fn mark_all_stale(&mut self, token: TokenId) {
        self.program.dependencies.order.iter().for_each(|&column| self.scheduler.mark_stale(self.store, token, column));
    }

    /// Gives each pool of a token that has just arrived its first value.
    pub fn fill_pools(&mut self, token: TokenId) -> Outcome {
        for (column, declared) in self.pack.columns.entries() {
            if let ColumnKind::Pool { .. } = declared.kind {
                let word = match self.store.token(token).given.get(&column) {
                    Some(&given) => self.change(Change::Given { token, column, word: None }).map(|()| given)?,
                    None => self.starting_value(token, column)?,
                };
                self.put(token, column, self.clamped(token, column, word))?;
            }
        }
        Ok(())
    }

    /// Puts the source's pools, or with no source everyone's, back to how they start.
    pub fn refill(&mut self, event: EventId, source: Option<TokenId>) -> Outcome {
        let everyone = if source.is_none() { self.store.present().collect() } else { Vec::new() };
        for &pool in &self.program.dependencies.refills[event] {
            for &token in if source.is_some() { source.as_slice() } else { &everyone } {
                let word = self.starting_value(token, pool)?;
                if word != self.store.get(token, pool) || !self.store.is_present(token) {
                    self.write(token, pool, word)?;
                }
            }
        }
        Ok(())
    }

    /// Works out a stat or a condition again, for the scheduler.
    #[inline]
    pub fn recompute(&mut self, token: TokenId, column: ColumnId) -> Outcome {
        self.vm.burn_searching(limits::STEP_FUEL + self.store.token(token).attached.len())?;
        let blame = |engine: &Self, stop: Stop| {
            stop.caused_by(|| format!("`{}` of {}", engine.pack.columns[column].name, engine.store.name(token)))
        };
        let word = self.reader().derive(token, column, None).map_err(|stop| blame(self, stop))?;
        let old = self.store.get(token, column);
        if word != old {
            self.scheduler.count_revision(self.store, token, column).map_err(|stop| blame(self, stop))?;
            self.store.check_body(column, word).map_err(|stop| blame(self, stop))?;
            self.change_without_settling(Change::Column { token, column, word })?;
            self.scheduler.note_change(self.program, token, column, old, self.events.chain());
        }
        Ok(())
    }
}
