//! Each token's moves in this combat, kept in the prelude's `move_history`.

use turnwright_pack::{Cell, NONE, Word, builtin};

use super::mover::{MovePlan, MoverState};
use crate::data::{Outcome, TokenId};
use crate::engine::Engine;

/// What a move has done so far.
pub(super) struct MoveLog {
    start: MoverState,
    pub cause: Option<TokenId>,
    pub cells: Vec<Cell>,
    pub distance: i32,
    pub cost: i32,
    /// The part of the cost that counted towards the turn's limit.
    pub spent: i32,
}

impl MoveLog {
    pub fn new(start: MoverState, cause: Option<TokenId>) -> MoveLog {
        MoveLog { start, cause, cells: Vec::new(), distance: 0, cost: 0, spent: 0 }
    }
}

impl Engine<'_> {
    fn history(&mut self, token: TokenId) -> Outcome<Vec<Word>> {
        if self.pack.movements.is_empty() {
            return Ok(Vec::new());
        }
        let list = self.reader().variable(builtin::MOVE_HISTORY, token.word())?;
        self.vm.elements(list)
    }

    fn set_history(&mut self, token: TokenId, moves: Vec<Word>) -> Outcome {
        let list = self.vm.heap.add_list(moves)?;
        self.set_variable(builtin::MOVE_HISTORY, token.word(), list)
    }

    pub(super) fn record_move(&mut self, MovePlan { token, kind, free, .. }: MovePlan, log: &MoveLog) -> Outcome {
        if log.cells.is_empty() || self.store.clock().combat.is_none() {
            return Ok(());
        }
        let &MoveLog { start, cause, distance, cost, spent, .. } = log;
        let path = self.vm.add_cells(&log.cells)?;
        let turn = self.store.get(token, builtin::TURNS_TAKEN);
        let cause = cause.map_or(NONE, TokenId::word);
        let fields = [start.cell.word(), start.elevation, path, spent, turn, kind, cause, free.into(), distance, cost];
        let mut moves = self.history(token)?;
        moves.push(self.vm.heap.add_record(&fields)?);
        self.set_history(token, moves)
    }

    pub(crate) fn clear_history(&mut self, token: TokenId) -> Outcome {
        if self.history(token)?.is_empty() { Ok(()) } else { self.set_history(token, Vec::new()) }
    }

    /// Takes a token back to where its last move began, and gives the cells that it retraces. What the
    /// move cost is given back if its turn has not passed; what it set off stays done.
    pub(crate) fn revert_move(&mut self, token: TokenId) -> Outcome<Vec<Cell>> {
        let mut moves = self.history(self.store.require_present(token)?)?;
        let Some(last) = moves.pop() else { return Ok(Vec::new()) };
        let [from, elevation, path, spent, turn] = [0, 1, 2, 3, 4].map(|index| self.vm.heap.field(last, index));
        self.set_history(token, moves)?;
        if turn == self.store.get(token, builtin::TURNS_TAKEN) {
            let travelled = self.store.get(token, self.program.travelled);
            self.write(token, self.program.travelled, travelled.saturating_sub(spent).max(0))?;
        }
        self.stand(token, Cell::from_word(from), elevation)?;
        self.update_areas_quietly(token)?;
        Ok(self.vm.cells(path)?.into_iter().rev().skip(1).chain([Cell::from_word(from)]).collect())
    }
}
