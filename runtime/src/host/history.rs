//! Undo and redo by command, from the changes that each one recorded.

use super::{Happening, Refusal, Status, World};
use crate::state::Change;
use crate::{Value, limits};

pub(crate) struct History {
    limit: usize,
    /// The commands' undo logs, end to end, so that a command allocates nothing.
    changes: Vec<Change>,
    lengths: Vec<usize>,
    /// What redoes each command that has been undone, from last change to first.
    undone: Vec<Vec<Change>>,
}

impl History {
    pub fn new(limit: usize) -> History {
        History { limit, changes: Vec::new(), lengths: Vec::new(), undone: Vec::new() }
    }

    pub fn clear(&mut self) {
        *self = History::new(self.limit);
    }

    /// Takes the undo log of a command that is done.
    #[inline(always)]
    pub fn record(&mut self, undo: &mut Vec<Change>) {
        if self.limit == 0 {
            return undo.clear();
        }
        self.undone.clear();
        self.push(undo);
    }

    #[inline]
    fn push(&mut self, undo: &mut Vec<Change>) {
        self.lengths.push(undo.len());
        self.changes.append(undo);
        if self.lengths.len() / 2 >= self.limit || self.changes.len() > 2 * limits::HISTORY_CHANGES {
            self.trim();
        }
    }

    /// Forgets the commands that are past the limits. So that each is cheap, they pile up until it would show.
    fn trim(&mut self) {
        let (mut commands, mut changes) = (0, 0);
        while self.lengths.len() - commands > self.limit
            || self.lengths.len() - commands > 1 && self.changes.len() - changes > limits::HISTORY_CHANGES
        {
            changes += self.lengths[commands];
            commands += 1;
        }
        self.lengths.drain(..commands);
        self.changes.drain(..changes);
    }
}

impl World {
    /// Sets how many commands can be undone, which starts at [`limits::HISTORY`]. A simulation saves time with 0.
    pub fn set_history(&mut self, commands: usize) {
        self.history.trim();
        self.history.limit = commands;
        self.history.undone.clear();
        self.history.trim();
    }

    pub fn can_undo(&self) -> bool {
        self.pending.is_some() || !self.history.lengths.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        self.pending.is_none() && !self.history.undone.is_empty()
    }

    /// Counts the undos, redos and reloads. An id from an earlier epoch may now mean something else.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub(super) fn undo(&mut self) -> Result<Status, Refusal> {
        if let Some(pending) = self.pending.take() {
            self.machine().roll_back(0);
            self.retract(pending.first_output);
        } else {
            self.history.trim();
            let length = self.history.lengths.pop().ok_or(Refusal::Invalid("there is nothing to undo".into()))?;
            let changes = self.history.changes.split_off(self.history.changes.len() - length);
            let redo = self.revert(changes, Happening::Undone);
            self.history.undone.push(redo);
        }
        self.epoch += 1;
        Ok(Status::Done(Value::None))
    }

    pub(super) fn redo(&mut self) -> Result<Status, Refusal> {
        let changes = self.history.undone.pop().ok_or(Refusal::Invalid("there is nothing to redo".into()))?;
        let mut undo = self.revert(changes, Happening::Redone);
        self.history.push(&mut undo);
        self.epoch += 1;
        Ok(Status::Done(Value::None))
    }

    /// Applies changes from last to first, and returns those that take them back in turn.
    fn revert(&mut self, changes: Vec<Change>, happening: Happening) -> Vec<Change> {
        self.deliver(vec![happening.into()]);
        changes.into_iter().rev().map(|change| self.state.apply(&self.rules.0, change)).collect()
    }
}
