//! Each token's moves in this combat, kept in the prelude's `move_history`.

use super::mover::{Plan, Stance};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{NONE, Word, builtin};
use crate::{Cell, TokenId};

/// What a move has done so far.
pub(super) struct Journey {
    start: Stance,
    pub cause: Option<TokenId>,
    pub cells: Vec<Cell>,
    pub distance: i32,
    pub cost: i32,
    /// The part of the cost that counted towards the turn's limit.
    pub spent: i32,
}

impl Journey {
    pub fn new(start: Stance, cause: Option<TokenId>) -> Journey {
        Journey { start, cause, cells: Vec::new(), distance: 0, cost: 0, spent: 0 }
    }
}

impl Machine<'_> {
    fn history(&mut self, token: TokenId) -> Outcome<Vec<Word>> {
        if self.pack.movements.is_empty() {
            return Ok(Vec::new());
        }
        let list = self.variable(builtin::MOVE_HISTORY, token.word())?;
        self.elements(list)
    }

    fn set_history(&mut self, token: TokenId, moves: Vec<Word>) -> Outcome {
        let list = self.run.heap.add_list(moves)?;
        self.set_variable(builtin::MOVE_HISTORY, token.word(), list)
    }

    pub(super) fn record_journey(&mut self, Plan { token, kind, free, .. }: Plan, journey: &Journey) -> Outcome {
        if journey.cells.is_empty() || self.state.clock().combat.is_none() {
            return Ok(());
        }
        let &Journey { start, cause, distance, cost, spent, .. } = journey;
        let (path, turn) = (self.add_cells(&journey.cells)?, self.state.get(token, builtin::TURNS_TAKEN));
        let cause = cause.map_or(NONE, TokenId::word);
        let fields = [start.cell.word(), start.elevation, path, spent, turn, kind, cause, free.into(), distance, cost];
        let mut moves = self.history(token)?;
        moves.push(self.run.heap.add_record(&fields)?);
        self.set_history(token, moves)
    }

    pub(crate) fn clear_history(&mut self, token: TokenId) -> Outcome {
        if self.history(token)?.is_empty() { Ok(()) } else { self.set_history(token, Vec::new()) }
    }

    /// Takes a token back to where its last move began, and gives the cells that it retraces. What the
    /// move cost is given back if its turn has not passed; what it set off stays done.
    pub(crate) fn revert_move(&mut self, token: TokenId) -> Outcome<Vec<Cell>> {
        let mut moves = self.history(self.present(token)?)?;
        let Some(last) = moves.pop() else { return Ok(Vec::new()) };
        let [from, elevation, path, spent, turn] = [0, 1, 2, 3, 4].map(|index| self.run.heap.field(last, index));
        self.set_history(token, moves)?;
        if turn == self.state.get(token, builtin::TURNS_TAKEN) {
            let travelled = self.state.get(token, self.rules.travelled);
            self.write(token, self.rules.travelled, travelled.saturating_sub(spent).max(0))?;
        }
        self.stand(token, Cell::from_word(from), elevation)?;
        self.survey_quietly(token)?;
        Ok(self.cells(path)?.into_iter().rev().skip(1).chain([Cell::from_word(from)]).collect())
    }
}
