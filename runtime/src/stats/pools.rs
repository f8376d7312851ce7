//! Writes to a token's columns, which keep each pool within its bounds.

use crate::fault::{Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{ColumnId, ColumnKind, EventId, Word, builtin};
use crate::state::{Change, TokenId};

impl Machine<'_> {
    /// Sets a pool or a property, or the base of a stat or a condition.
    #[inline(always)]
    pub(crate) fn write(&mut self, token: TokenId, column: ColumnId, word: Word) -> Outcome {
        match self.pack.columns[column].kind {
            ColumnKind::Engine if column >= builtin::PRESENT => {
                return Err(Stop::invalid(format!("only the engine sets `{}`", self.pack.columns[column].name)));
            }
            ColumnKind::Engine if column == builtin::CONCEALED => self.conceal(token, word != 0)?,
            ColumnKind::Engine => self.check_body(column, word).and_then(|()| self.put(token, column, word))?,
            ColumnKind::Pool { .. } if self.state.is_present(token) => {
                let (from, to) = (self.state.get(token, column), self.clamped(token, column, word));
                if from != to {
                    self.put(token, column, to)?;
                    self.note_change(token, column, from);
                    self.output(Happening::Changed { token, column, from, to })?;
                }
            }
            // A pool's first value waits here until its token arrives and its maximum is known.
            _ => self.change(Change::Given { token, column, word: Some(word) })?,
        }
        self.refresh()
    }

    #[inline]
    pub(crate) fn put(&mut self, token: TokenId, column: ColumnId, word: Word) -> Outcome {
        if self.state.get(token, column) == word { Ok(()) } else { self.change(Change::Column { token, column, word }) }
    }

    #[inline]
    pub(crate) fn clamped(&self, token: TokenId, column: ColumnId, word: Word) -> Word {
        let ColumnKind::Pool { minimum, maximum, .. } = self.pack.columns[column].kind else { return word };
        maximum.map_or(word, |maximum| word.min(self.state.get(token, maximum))).max(minimum)
    }

    pub(crate) fn starting_value(&mut self, token: TokenId, pool: ColumnId) -> Outcome<Word> {
        match self.pack.columns[pool].kind {
            ColumnKind::Pool { start: Some(start), member, .. } => {
                self.evaluate(start, &[token.word(), member as Word])
            }
            ColumnKind::Pool { maximum: Some(maximum), .. } => Ok(self.state.get(token, maximum)),
            _ => Ok(self.clamped(token, pool, 0)),
        }
    }

    /// Gives a token that has just arrived its stats, and fills its pools.
    pub(crate) fn prepare_columns(&mut self, token: TokenId) -> Outcome {
        self.pack.columns.ids().for_each(|column| self.mark(token, Some(column)));
        for (column, declared) in self.pack.columns.entries() {
            if let ColumnKind::Pool { .. } = declared.kind {
                self.refresh()?;
                let word = match self.state.token(token).given.get(&column) {
                    Some(&given) => self.change(Change::Given { token, column, word: None }).map(|()| given)?,
                    None => self.starting_value(token, column)?,
                };
                self.put(token, column, self.clamped(token, column, word))?;
            }
        }
        self.refresh()?;
        // Arriving with a stat is not a change to it.
        self.run.moved.split_off(&(token, ColumnId(0)));
        Ok(())
    }

    /// Puts the source's pools, or with no source everyone's, back to how they start.
    pub(crate) fn refill(&mut self, event: EventId, source: Option<TokenId>) -> Outcome {
        for &pool in &self.rules.wiring.refills[event] {
            for token in source.map_or_else(|| self.state.present().collect(), |source| vec![source]) {
                let word = self.starting_value(token, pool)?;
                self.write(token, pool, word)?;
            }
        }
        Ok(())
    }
}
