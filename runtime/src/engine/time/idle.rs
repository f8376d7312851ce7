//! Turns for tokens that take none: outside combat, outside the order, or passed over.
//!
//! Each counts as taking one as the round ends. That raises no event, but deadlines arrive and durations are asked.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use turnwright_pack::builtin;

use crate::data::{Edge, Outcome, TokenId};
use crate::engine::Engine;
use crate::store::Until;

const LAST_TOKEN: TokenId = TokenId(u32::MAX);

pub(super) fn rounds_up_to(round: u32) -> RangeInclusive<Until> {
    Until::Round { round: 0, anchor: None }..=Until::Round { round, anchor: Some(LAST_TOKEN) }
}

fn turns_from(token: TokenId) -> RangeInclusive<Until> {
    Until::Turn { token, edge: Edge::Start, count: 0 }..=Until::Turn {
        token: LAST_TOKEN,
        edge: Edge::End,
        count: u32::MAX,
    }
}

impl Engine<'_> {
    /// The first round in which a deadline of the clock arrives, or an effect is to start.
    pub(super) fn next_deadline(&self) -> u32 {
        let deadline = match self.store.deadlines(rounds_up_to(u32::MAX)).next() {
            Some((Until::Round { round, .. }, _)) => round,
            _ => u32::MAX,
        };
        self.store.scheduled().next().map_or(deadline, |(round, _)| round.min(deadline))
    }

    /// How many turns a token can take before the one in which a deadline on its turns arrives.
    pub(super) fn turns_before_deadline(&self, token: TokenId) -> Option<u32> {
        let first = |edge| {
            let counts = Until::Turn { token, edge, count: 0 }..=Until::Turn { token, edge, count: u32::MAX };
            let (Until::Turn { count, .. }, _) = self.store.deadlines(counts).next()? else { return None };
            Some(count)
        };
        let count = [Edge::Start, Edge::End].into_iter().filter_map(first).min()?;
        Some(count.saturating_sub(self.store.get(token, builtin::TURNS_TAKEN) as u32 + 1))
    }

    pub(super) fn has_tokens_with_timed_turns(&self) -> bool {
        let has_bearers = |&class| self.store.bearers(class).next().is_some();
        self.program.dependencies.deciding.iter().any(has_bearers)
            || self.store.deadlines(turns_from(TokenId(0))).next().is_some()
    }

    /// The tokens whose turns some effect counts, or is decided on.
    pub(super) fn tokens_with_timed_turns(&self) -> BTreeSet<TokenId> {
        let first_from = |token| match self.store.deadlines(turns_from(token)).next() {
            Some((Until::Turn { token, .. }, _)) => Some(token),
            _ => None,
        };
        let anchors = std::iter::successors(first_from(TokenId(0)), |token| first_from(TokenId(token.0 + 1)));
        anchors.chain(self.program.dependencies.deciding.iter().flat_map(|&class| self.store.bearers(class))).collect()
    }

    pub(super) fn close_round(&mut self) -> Outcome {
        for token in self.tokens_with_timed_turns() {
            if !self.store.has_acted(token) {
                self.pass_turn(token)?;
            }
        }
        self.expire_and_settle(rounds_up_to(self.store.clock().round))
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
