//! One clock, in and out of combat, and the deadlines that arrive as it runs.

mod order;
mod turns;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Period, Word, builtin};
use crate::state::Change;
use crate::{Edge, TokenId, Until};

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    pub round: u32,
    pub combat: Option<Combat>,
}

#[derive(Clone, Debug)]
pub(crate) struct Combat {
    pub order: Order,
    /// Shared, so that a change of turn does not copy it.
    pub places: Arc<Vec<Place>>,
    pub acting: Option<TokenId>,
    /// The clock's round when it began.
    pub began: u32,
    /// No place before this one had a turn left when last looked at.
    pub cursor: usize,
}

/// How the next turn is decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Highest initiative first. Of equals, whoever was seated first.
    Fixed,
    /// The host names who acts next.
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub token: TokenId,
    pub initiative: i32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub seat: Seat,
    /// Its token has left the fight. The place stays, so that deadlines on it arrive on time.
    pub vacant: bool,
    /// Its token has put off the rest of a turn.
    pub delayed: bool,
}

impl Clock {
    pub fn acting(&self) -> Option<TokenId> {
        self.combat.as_ref()?.acting
    }

    /// Counted from 1 in each combat; 0 outside one.
    pub fn combat_round(&self) -> u32 {
        self.combat.as_ref().map_or(0, |combat| self.round - combat.began + 1)
    }
}

const LAST_TOKEN: TokenId = TokenId(u32::MAX);

fn rounds_up_to(round: u32) -> std::ops::RangeInclusive<Until> {
    Until::Round { round: 0, anchor: None }..=Until::Round { round, anchor: Some(LAST_TOKEN) }
}

impl Machine<'_> {
    fn set_clock(&mut self, edit: impl FnOnce(&mut Clock)) -> Outcome {
        let mut clock = Box::new(self.state.clock().clone());
        edit(&mut clock);
        self.change(Change::Clock(clock))?;
        self.refresh()
    }

    /// Turn commands come from outside the rules, so that no event finds the turn changed under it.
    pub(crate) fn at_top_level(&self) -> Outcome {
        if self.run.nesting == 0 { Ok(()) } else { Err(Stop::invalid("turns can change only between events")) }
    }

    /// Lets time pass outside combat.
    pub(crate) fn advance(&mut self, rounds: u32) -> Outcome {
        if self.state.clock().combat.is_some() {
            return Err(Stop::invalid("in combat, time passes by turns"));
        }
        let goal = self.state.clock().round.checked_add(rounds).filter(|&round| round < Word::MAX as u32);
        let goal = goal.ok_or(FaultKind::Overflow)?;
        while self.state.clock().round < goal {
            self.close_round()?;
            let next = self.state.clock().round + 1;
            let nearest =
                match self.state.deadlines(Self::ALL_TURNS).chain(self.state.deadlines(rounds_up_to(goal))).next() {
                    Some((Until::Round { round, .. }, _)) => round.max(next),
                    Some(_) => next,
                    None => goal,
                };
            self.enter_round(nearest)?;
            self.expire(rounds_up_to(nearest))?;
            self.settle()?;
        }
        Ok(())
    }

    const ALL_TURNS: std::ops::RangeInclusive<Until> = Until::Turn { token: TokenId(0), edge: Edge::Start, count: 0 }
        ..=Until::Turn { token: LAST_TOKEN, edge: Edge::End, count: u32::MAX };

    fn enter_round(&mut self, round: u32) -> Outcome {
        self.burn(crate::limits::STEP_FUEL)?;
        self.set_clock(|clock| clock.round = round)?;
        self.restart(Period::Round, None)?;
        self.restart(Period::Turn, None)
    }

    /// Whoever anchors a deadline and has had no turn this round counts as taking one now.
    fn close_round(&mut self) -> Outcome {
        let round = self.state.clock().round;
        let mut rest = Self::ALL_TURNS;
        loop {
            let next = self.state.deadlines(rest.clone()).next();
            let Some((Until::Turn { token, .. }, _)) = next else { break };
            if !self.has_acted(token) {
                self.pass_turn(token)?;
            }
            rest = Until::Turn { token: TokenId(token.0 + 1), edge: Edge::Start, count: 0 }..=*rest.end();
        }
        self.expire(rounds_up_to(round))
    }

    fn has_acted(&self, token: TokenId) -> bool {
        self.state.get(token, builtin::TURNS_TAKEN) > 0
            && self.state.get(token, builtin::LAST_ROUND) as u32 == self.state.clock().round
    }

    /// A turn in which nothing happens but deadlines.
    fn pass_turn(&mut self, token: TokenId) -> Outcome {
        self.count_turn(token)?;
        self.reach(token, Edge::Start)?;
        self.reach(token, Edge::End)
    }

    fn count_turn(&mut self, token: TokenId) -> Outcome {
        self.put(token, builtin::TURNS_TAKEN, self.state.get(token, builtin::TURNS_TAKEN).saturating_add(1))?;
        self.put(token, builtin::LAST_ROUND, self.state.clock().round as Word)?;
        self.refresh()
    }

    /// Ends what lasts until this edge of the token's present turn.
    fn reach(&mut self, token: TokenId, edge: Edge) -> Outcome {
        let count = self.state.get(token, builtin::TURNS_TAKEN) as u32;
        self.expire(Until::Turn { token, edge, count: 0 }..=Until::Turn { token, edge, count })?;
        let round = Until::Round { round: self.state.clock().round, anchor: Some(token) };
        if edge == Edge::Start { self.expire(round..=round) } else { Ok(()) }
    }
}
