//! One clock, in and out of combat, and the deadlines that arrive as it runs.

mod abridge;
mod downtime;
mod idle;
mod order;
mod trial;
mod turns;

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use trial::Trial;

use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Input, Period, Word, builtin};
use crate::state::Change;
use crate::{Edge, TokenId, Until};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clock {
    pub round: u32,
    pub combat: Option<Combat>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Highest initiative first. Of equals, whoever was seated first.
    Fixed,
    /// The host names who acts next.
    Chosen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Seat {
    pub token: TokenId,
    pub initiative: i32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    pub seat: Seat,
    /// Its token has left the fight. The place stays, so that deadlines on it arrive on time.
    pub vacant: bool,
    /// Its token has put off the rest of a turn.
    pub delayed: bool,
}

impl Clock {
    /// Whether the engine could have come to it, for one that is read from a save.
    pub fn is_sound(&self) -> bool {
        let is_sound = |combat: &Combat| {
            let is_seated = |token| combat.places.iter().any(|place| place.seat.token == token);
            combat.began <= self.round && combat.cursor <= combat.places.len() && combat.acting.is_none_or(is_seated)
        };
        self.round < Word::MAX as u32 && self.combat.as_ref().is_none_or(is_sound)
    }

    pub fn acting(&self) -> Option<TokenId> {
        self.combat.as_ref()?.acting
    }

    /// What rules can read of it that is not as it was.
    pub fn changes_from(&self, old: &Clock) -> impl Iterator<Item = Input> + use<> {
        let began = |clock: &Clock| clock.combat.as_ref().map(|combat| combat.began);
        let places = |clock: &Clock| clock.combat.as_ref().map(|combat| Arc::as_ptr(&combat.places));
        let changes = [
            (self.round != old.round, Input::Clock),
            (began(self) != began(old), Input::Combat),
            (self.acting() != old.acting(), Input::Acting),
            (places(self) != places(old), Input::Order),
        ];
        changes.into_iter().filter_map(|(has_changed, input)| has_changed.then_some(input))
    }

    /// Counted from 1 in each combat; 0 outside one.
    pub fn combat_round(&self) -> u32 {
        self.combat.as_ref().map_or(0, |combat| self.round - combat.began + 1)
    }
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

    fn enter_round(&mut self, round: u32) -> Outcome {
        self.burn(crate::limits::STEP_FUEL)?;
        self.set_clock(|clock| clock.round = round)?;
        self.restart(Period::Round, None)?;
        self.restart(Period::Turn, None)?;
        self.start_scheduled()
    }

    pub(crate) fn has_acted(&self, token: TokenId) -> bool {
        self.state.get(token, builtin::TURNS_TAKEN) > 0
            && self.state.get(token, builtin::LAST_ROUND) as u32 == self.state.clock().round
    }

    fn count_turn(&mut self, token: TokenId) -> Outcome {
        self.put(token, builtin::TURNS_TAKEN, self.state.get(token, builtin::TURNS_TAKEN).saturating_add(1))?;
        self.put(token, builtin::LAST_ROUND, self.state.clock().round as Word)?;
        self.refresh()
    }

    /// Ends what lasts until this edge of the token's present turn.
    fn reach(&mut self, token: TokenId, edge: Edge) -> Outcome {
        let count = self.state.get(token, builtin::TURNS_TAKEN) as u32;
        self.expire_and_settle(Until::Turn { token, edge, count: 0 }..=Until::Turn { token, edge, count })?;
        if edge == Edge::Start { self.reach_round(Some(token)) } else { Ok(()) }
    }

    /// Ends what lasts until a token's place in this round, or with none, until no later than now.
    fn reach_round(&mut self, anchor: Option<TokenId>) -> Outcome {
        let round = Until::Round { round: self.state.clock().round, anchor };
        self.expire_and_settle(round..=round)
    }

    /// Nothing that an ending starts can slip past a moment that is already here.
    fn expire_and_settle(&mut self, moment: RangeInclusive<Until>) -> Outcome {
        self.settle()?;
        while self.first_due(moment.clone()).is_some() {
            self.expire(moment.clone())?;
            self.settle()?;
        }
        Ok(())
    }
}
