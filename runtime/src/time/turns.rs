//! The turn commands, which alone raise turn events.

use std::sync::Arc;

use super::{Combat, Order, Place, Seat};
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{EventId, Period, Word, builtin};
use crate::sorting::OrderBy;
use crate::{Edge, TokenId, Until};

impl Machine<'_> {
    pub(crate) fn combat(&self) -> Outcome<&Combat> {
        self.state.clock().combat.as_ref().ok_or_else(|| Stop::invalid("no combat has started"))
    }

    pub(super) fn edit_combat(&mut self, edit: impl FnOnce(&mut Combat)) -> Outcome {
        self.set_clock(|clock| clock.combat.iter_mut().next().map_or((), edit))
    }

    /// Raises a turn event, and lets all that follows from it finish before time moves on.
    fn mark_time(&mut self, event: EventId, fields: &[Word]) -> Outcome<bool> {
        let happened = self.announce(event, fields)?;
        self.settle().map(|()| happened)
    }

    fn restart_all(&mut self) -> Outcome {
        [Period::Turn, Period::Round, Period::Combat].into_iter().try_for_each(|period| self.restart(period, None))
    }

    pub(crate) fn start_combat(&mut self, order: Order, seats: &[Seat]) -> Outcome {
        if self.combat().is_ok() {
            return Err(Stop::invalid("a combat has already started"));
        }
        let mut seen = std::collections::BTreeSet::new();
        for seat in seats {
            if !seen.insert(self.present(seat.token)?) {
                return Err(Stop::invalid(format!("{} is in the order twice", self.state.name(seat.token))));
            }
        }
        let mut places: Vec<_> = seats.iter().map(|&seat| Place { seat, vacant: false, delayed: false }).collect();
        places.order_by(|place| std::cmp::Reverse(place.seat.initiative));
        let began = self.state.clock().round;
        self.set_clock(|clock| {
            clock.combat = Some(Combat { order, places: Arc::new(places), acting: None, began, cursor: 0 })
        })?;
        self.restart_all()?;
        self.state.present().collect::<Vec<_>>().into_iter().try_for_each(|token| self.clear_history(token))?;
        self.mark_time(builtin::COMBAT_START, &[])?;
        self.open_round()?;
        if order == Order::Fixed { self.next_in_round().map(drop) } else { Ok(()) }
    }

    pub(crate) fn end_combat(&mut self) -> Outcome {
        self.combat()?;
        self.finish_turn()?;
        for place in self.combat()?.places.clone().iter().filter(|place| place.delayed) {
            self.reach(place.seat.token, Edge::End)?;
        }
        self.mark_time(builtin::COMBAT_END, &[])?;
        self.expire_and_settle(Until::Combat..=Until::Combat)?;
        for place in self.combat()?.places.clone().iter() {
            self.put(place.seat.token, builtin::TURNS_LEFT, 0)?;
        }
        self.set_clock(|clock| clock.combat = None)?;
        self.restart_all()
    }

    fn open_round(&mut self) -> Outcome {
        for place in self.combat()?.places.clone().iter() {
            self.put(place.seat.token, builtin::TURNS_LEFT, 1)?;
        }
        self.edit_combat(|combat| combat.cursor = 0)?;
        self.mark_time(builtin::ROUND_START, &[self.state.clock().combat_round() as Word])?;
        self.reach_round(None)
    }

    /// Ends the turn in progress, if any, and in a fixed order starts the next.
    pub(crate) fn end_turn(&mut self) -> Outcome {
        let combat = self.combat()?;
        if combat.order == Order::Chosen && combat.acting.is_none() {
            return Err(Stop::invalid("nobody is taking a turn"));
        }
        self.finish_turn()?;
        self.move_on()
    }

    /// Ends the turn of a token that has been removed. The next to start may be removed in turn.
    #[inline]
    pub(crate) fn end_abandoned_turns(&mut self) -> Outcome {
        while self.state.clock().acting().is_some_and(|token| !self.state.is_present(token)) {
            self.end_turn()?;
            self.settle()?;
        }
        Ok(())
    }

    pub(super) fn move_on(&mut self) -> Outcome {
        if self.next_in_round()? { Ok(()) } else { self.turn_round() }
    }

    /// Ends the round now. Those who have not acted lose their turn.
    pub(crate) fn end_round(&mut self) -> Outcome {
        self.finish_turn()?;
        for place in self.combat()?.places.clone().iter().filter(|place| place.delayed) {
            self.begin_turn(place.seat.token)?;
            self.finish_turn()?;
        }
        self.turn_round()
    }

    fn turn_round(&mut self) -> Outcome {
        self.mark_time(builtin::ROUND_END, &[self.state.clock().combat_round() as Word])?;
        self.close_round()?;
        self.enter_round(self.state.clock().round + 1)?;
        self.open_round()?;
        self.next_in_round().map(drop)
    }

    /// Whether anyone has a turn left. In a fixed order, the first of them starts it.
    fn next_in_round(&mut self) -> Outcome<bool> {
        loop {
            let Combat { order, places, cursor, .. } = self.combat()?.clone();
            let is_empty = |place: &Place| place.vacant || !self.state.is_present(place.seat.token);
            let waits = |&index: &usize| {
                self.state.get(places[index].seat.token, builtin::TURNS_LEFT) > 0
                    && (order == Order::Fixed || !is_empty(&places[index]))
            };
            let Some(index) = (cursor..places.len()).chain(0..cursor).find(waits) else { return Ok(false) };
            let (token, is_empty) = (places[index].seat.token, is_empty(&places[index]));
            self.edit_combat(|combat| combat.cursor = index)?;
            if order == Order::Chosen {
                return Ok(true);
            } else if !is_empty {
                return self.begin_turn(token).map(|()| true);
            }
            self.burn(crate::limits::STEP_FUEL)?;
            self.put(token, builtin::TURNS_LEFT, 0)?;
            if places[index].delayed {
                self.set_delayed(token, false)?;
                self.reach(token, Edge::End)?;
            } else {
                self.pass_turn(token)?;
            }
        }
    }

    /// Gives the turn to a token that has one left, ending any in progress.
    pub(crate) fn start_turn(&mut self, token: TokenId) -> Outcome {
        let name = self.state.name(self.present(token)?);
        if self.place_of(token)?.is_none_or(|(_, place)| place.vacant) {
            return Err(Stop::invalid(format!("{name} is not in this combat")));
        }
        self.finish_turn()?;
        if self.combat()?.order == Order::Chosen {
            self.move_on()?;
        }
        if self.state.get(self.present(token)?, builtin::TURNS_LEFT) <= 0 {
            return Err(Stop::invalid(format!("{name} has no turn left in this round")));
        }
        self.begin_turn(token)
    }

    fn begin_turn(&mut self, token: TokenId) -> Outcome {
        self.reach_round(None)?;
        self.put(token, builtin::TURNS_LEFT, (self.state.get(token, builtin::TURNS_LEFT) - 1).max(0))?;
        self.restart(Period::Turn, None)?;
        self.edit_combat(|combat| combat.acting = Some(token))?;
        if self.place_of(token)?.is_some_and(|(_, place)| place.delayed) {
            return self.set_delayed(token, false);
        }
        self.count_turn(token)?;
        self.mark_time(builtin::TURN_START, &[token.word()])?;
        self.reach(token, Edge::Start)
    }

    fn finish_turn(&mut self) -> Outcome {
        let Some(token) = self.combat()?.acting else { return Ok(()) };
        if self.state.is_present(token) {
            self.mark_time(builtin::TURN_END, &[token.word()])?;
        }
        self.reach(token, Edge::End)?;
        self.edit_combat(|combat| combat.acting = None)
    }

    /// Puts off the rest of the turn in progress, in a fixed order until after another token's.
    pub(crate) fn delay(&mut self, after: Option<TokenId>) -> Outcome {
        let token = self.combat()?.acting.ok_or_else(|| Stop::invalid("nobody is taking a turn"))?;
        let waits = |other| {
            self.place_of(other).is_ok_and(|place| place.is_some()) && self.state.get(other, builtin::TURNS_LEFT) > 0
        };
        if after.map_or(self.combat()?.order == Order::Fixed, |other| other == token || !waits(other)) {
            return Err(Stop::invalid("a turn can be delayed only until after someone who has yet to act"));
        }
        if !self.mark_time(builtin::TURN_DELAY, &[token.word()])? {
            return Ok(());
        }
        if let Some(other) = after {
            self.move_after(token, other)?;
        }
        self.set_delayed(token, true)?;
        self.put(token, builtin::TURNS_LEFT, self.state.get(token, builtin::TURNS_LEFT).saturating_add(1))?;
        self.edit_combat(|combat| combat.acting = None)?;
        self.move_on()
    }
}
