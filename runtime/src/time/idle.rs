//! Time for those who take no turn: outside combat, outside the order, or passed over.
//!
//! Each counts as taking one as the round ends. It raises no event, but deadlines arrive and
//! durations are asked.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Word, builtin};
use crate::{Edge, TokenId, Until};

const LAST_TOKEN: TokenId = TokenId(u32::MAX);

fn rounds_up_to(round: u32) -> RangeInclusive<Until> {
    Until::Round { round: 0, anchor: None }..=Until::Round { round, anchor: Some(LAST_TOKEN) }
}

fn turns_from(token: TokenId) -> RangeInclusive<Until> {
    Until::Turn { token, edge: Edge::Start, count: 0 }..=Until::Turn {
        token: LAST_TOKEN,
        edge: Edge::End,
        count: u32::MAX,
    }
}

impl Machine<'_> {
    /// Lets time pass outside combat, skipping the rounds in which nothing can happen.
    pub(crate) fn advance(&mut self, rounds: u32) -> Outcome {
        if self.state.clock().combat.is_some() {
            return Err(Stop::invalid("in combat, time passes by turns"));
        }
        let goal = self.state.clock().round.checked_add(rounds).filter(|&round| round < Word::MAX as u32);
        let goal = goal.ok_or(FaultKind::Overflow)?;
        while self.state.clock().round < goal {
            self.close_round()?;
            let round = self.next_eventful_round().clamp(self.state.clock().round + 1, goal);
            self.enter_round(round)?;
            self.expire_and_settle(rounds_up_to(round))?;
        }
        Ok(())
    }

    fn next_eventful_round(&self) -> u32 {
        if !self.turn_keepers().is_empty() {
            return 0;
        }
        let deadline = match self.state.deadlines(rounds_up_to(u32::MAX)).next() {
            Some((Until::Round { round, .. }, _)) => round,
            _ => u32::MAX,
        };
        self.state.scheduled().next().map_or(deadline, |(round, _)| round.min(deadline))
    }

    /// The tokens whose turns some effect counts, or is decided on.
    fn turn_keepers(&self) -> BTreeSet<TokenId> {
        let first_from = |token| match self.state.deadlines(turns_from(token)).next() {
            Some((Until::Turn { token, .. }, _)) => Some(token),
            _ => None,
        };
        let anchors = std::iter::successors(first_from(TokenId(0)), |token| first_from(TokenId(token.0 + 1)));
        anchors.chain(self.rules.wiring.deciding.iter().flat_map(|&class| self.state.bearers(class))).collect()
    }

    pub(super) fn close_round(&mut self) -> Outcome {
        for token in self.turn_keepers() {
            if !self.has_acted(token) {
                self.pass_turn(token)?;
            }
        }
        self.expire_and_settle(rounds_up_to(self.state.clock().round))
    }

    pub(super) fn pass_turn(&mut self, token: TokenId) -> Outcome {
        self.count_turn(token)?;
        for (event, edge) in [(builtin::TURN_START, Edge::Start), (builtin::TURN_END, Edge::End)] {
            self.consult_durations(event, token)?;
            self.reach(token, edge)?;
        }
        Ok(())
    }
}
