//! The turn commands, which alone raise turn events.

use std::sync::Arc;

use turnwright_pack::{EventId, Period, Word, builtin};

use crate::data::{Edge, Outcome, Stop, TokenId};
use crate::engine::Engine;
use crate::engine::scheduler::Due;
use crate::limits;
use crate::store::{Combat, ExactSeat, Order, OrderSlot, Until};

impl Engine<'_> {
    pub(super) fn edit_combat(&mut self, edit: impl FnOnce(&mut Combat)) -> Outcome {
        self.set_clock(|clock| clock.combat.iter_mut().next().map_or((), edit))
    }

    /// Raises a turn event, and lets all that follows from it finish before time moves on.
    fn announce_and_settle(&mut self, event: EventId, fields: &[Word]) -> Outcome<bool> {
        let happened = self.announce(event, fields)?;
        self.settle(Due::Everything).map(|()| happened)
    }

    fn restart_all(&mut self) -> Outcome {
        [Period::Turn, Period::Round, Period::Combat]
            .into_iter()
            .try_for_each(|period| self.restart_period(period, None))
    }

    pub(crate) fn start_combat(&mut self, order: Order, seats: &[impl Copy + Into<ExactSeat>]) -> Outcome {
        if self.store.require_combat().is_ok() {
            return Err(Stop::invalid("a combat has already started"));
        }
        let mut places =
            Vec::from_iter(seats.iter().map(|&seat| OrderSlot { seat: seat.into(), vacant: false, delayed: false }));
        let mut seen = std::collections::BTreeSet::new();
        for OrderSlot { seat, .. } in &places {
            if !seen.insert(self.store.require_present(seat.token)?) {
                return Err(Stop::invalid(format!("{} is in the order twice", self.store.name(seat.token))));
            }
        }
        places.sort_by_key(|place| std::cmp::Reverse(place.seat.initiative));
        let began = self.store.clock().round;
        self.set_clock(|clock| {
            clock.combat =
                Some(Combat { order, places: Arc::new(places), acting: None, began, cursor: 0, revisit: None })
        })?;
        self.restart_all()?;
        self.store.present().collect::<Vec<_>>().into_iter().try_for_each(|token| self.clear_history(token))?;
        self.announce_and_settle(builtin::COMBAT_START, &[])?;
        self.open_round()?;
        if order == Order::Fixed { self.next_in_round().map(drop) } else { Ok(()) }
    }

    pub(crate) fn end_combat(&mut self) -> Outcome {
        self.store.require_combat()?;
        self.finish_turn()?;
        for place in self.store.require_combat()?.places.clone().iter().filter(|place| place.delayed) {
            self.reach(place.seat.token, Edge::End)?;
        }
        self.announce_and_settle(builtin::COMBAT_END, &[])?;
        self.expire_and_settle(Until::Combat..=Until::Combat)?;
        self.give_everyone_turns(0)?;
        self.set_clock(|clock| clock.combat = None)?;
        self.restart_all()
    }

    /// Ends what lasts until the end of the scene, and starts the limits `per scene` again.
    pub(crate) fn end_scene(&mut self) -> Outcome {
        // What starts meanwhile belongs to the next scene.
        for (until, id) in Vec::from_iter(self.store.deadlines(Until::Scene..=Until::Scene)) {
            self.expire_one(id, until)?;
        }
        self.settle(Due::Everything)?;
        self.restart_period(Period::Scene, None)
    }

    /// Sets how many turns each token in the order has left.
    fn give_everyone_turns(&mut self, turns: Word) -> Outcome {
        let places = self.store.require_combat()?.places.clone();
        self.batch(|engine| {
            places.iter().try_for_each(|place| engine.put(place.seat.token, builtin::TURNS_LEFT, turns))
        })
    }

    fn open_round(&mut self) -> Outcome {
        self.give_everyone_turns(1)?;
        self.edit_combat(|combat| combat.cursor = 0)?;
        self.announce_and_settle(builtin::ROUND_START, &[self.store.clock().combat_round() as Word])?;
        self.reach_round(None)
    }

    /// Ends the turn in progress, if any, and in a fixed order starts the next.
    pub(crate) fn end_turn(&mut self) -> Outcome {
        let combat = self.store.require_combat()?;
        if let Some(revisit) = combat.revisit {
            return self.revisit_next(revisit);
        } else if combat.order == Order::Chosen && combat.acting.is_none() {
            return Err(Stop::invalid("nobody is taking a turn"));
        }
        self.finish_turn()?;
        self.move_on()
    }

    /// Ends the turn of a token that has been removed. The next to start may be removed in turn.
    #[inline]
    pub(crate) fn end_abandoned_turns(&mut self) -> Outcome {
        while self.store.clock().acting().is_some_and(|token| !self.store.is_present(token)) {
            self.end_turn()?;
            self.settle(Due::Everything)?;
        }
        Ok(())
    }

    pub(super) fn move_on(&mut self) -> Outcome {
        if self.next_in_round()? { Ok(()) } else { self.turn_round() }
    }

    /// Ends the round now. Those who have not acted lose their turn.
    pub(crate) fn end_round(&mut self) -> Outcome {
        self.finish_turn()?;
        for place in self.store.require_combat()?.places.clone().iter().filter(|place| place.delayed) {
            self.begin_turn(place.seat.token)?;
            self.finish_turn()?;
        }
        self.turn_round()
    }

    fn turn_round(&mut self) -> Outcome {
        self.change_round()?;
        self.next_in_round().map(drop)
    }

    /// Ends this round and starts the next, in which nobody is acting yet.
    pub(super) fn change_round(&mut self) -> Outcome {
        self.announce_and_settle(builtin::ROUND_END, &[self.store.clock().combat_round() as Word])?;
        self.close_round()?;
        self.enter_round(self.store.clock().round + 1)?;
        self.open_round()
    }

    /// Whether anyone has a turn left. In a fixed order, the first of them starts it.
    fn next_in_round(&mut self) -> Outcome<bool> {
        loop {
            let Combat { order, places, cursor, .. } = self.store.require_combat()?.clone();
            let is_empty = |place: &OrderSlot| place.vacant || !self.store.is_present(place.seat.token);
            let waits = |&index: &usize| {
                self.store.get(places[index].seat.token, builtin::TURNS_LEFT) > 0
                    && (order == Order::Fixed || !is_empty(&places[index]))
            };
            let Some(index) = (cursor..places.len()).chain(0..cursor).find(waits) else { return Ok(false) };
            let (token, is_empty) = (places[index].seat.token, is_empty(&places[index]));
            if index != cursor {
                self.edit_combat(|combat| combat.cursor = index)?;
            }
            if order == Order::Chosen {
                return Ok(true);
            } else if !is_empty {
                return self.begin_turn(token).map(|()| true);
            }
            self.pass_over(places[index])?;
        }
    }

    /// Takes away a place's turn. No event is raised, but its deadlines arrive.
    pub(super) fn pass_over(&mut self, place: OrderSlot) -> Outcome {
        let token = place.seat.token;
        self.vm.burn(limits::STEP_FUEL)?;
        self.put(token, builtin::TURNS_LEFT, 0)?;
        if place.delayed {
            self.set_delayed(token, false)?;
            self.reach(token, Edge::End)
        } else {
            self.pass_turn(token)
        }
    }

    /// Gives the turn to a token that has one left, ending any in progress.
    pub(crate) fn start_turn(&mut self, token: TokenId) -> Outcome {
        self.require_seated(token)?;
        self.finish_turn()?;
        if self.store.require_combat()?.order == Order::Chosen {
            self.move_on()?;
        }
        if self.store.get(self.store.require_present(token)?, builtin::TURNS_LEFT) <= 0 {
            return Err(Stop::invalid(format!("{} has no turn left in this round", self.store.name(token))));
        }
        self.begin_turn(token)
    }

    pub(super) fn begin_turn(&mut self, token: TokenId) -> Outcome {
        self.reach_round(None)?;
        self.put(token, builtin::TURNS_LEFT, (self.store.get(token, builtin::TURNS_LEFT) - 1).max(0))?;
        self.restart_period(Period::Turn, None)?;
        self.edit_combat(|combat| combat.acting = Some(token))?;
        if self.slot_of(token)?.is_some_and(|(_, place)| place.delayed) {
            return self.set_delayed(token, false);
        }
        self.count_turn(token)?;
        self.announce_and_settle(builtin::TURN_START, &[token.word()])?;
        self.reach(token, Edge::Start)
    }

    pub(super) fn finish_turn(&mut self) -> Outcome {
        self.stop_revisiting()?;
        let Some(token) = self.store.require_combat()?.acting else { return Ok(()) };
        if self.store.is_present(token) {
            self.announce_and_settle(builtin::TURN_END, &[token.word()])?;
        }
        self.reach(token, Edge::End)?;
        self.edit_combat(|combat| combat.acting = None)
    }

    /// Puts off the rest of the turn in progress, in a fixed order until after another token's.
    pub(crate) fn delay(&mut self, after: Option<TokenId>) -> Outcome {
        if self.store.require_combat()?.revisit.is_some() {
            return Err(Stop::invalid("a turn that has been played already cannot be delayed"));
        }
        let token = self.store.require_combat()?.acting.ok_or_else(|| Stop::invalid("nobody is taking a turn"))?;
        let waits = |other| {
            self.slot_of(other).is_ok_and(|place| place.is_some()) && self.store.get(other, builtin::TURNS_LEFT) > 0
        };
        if after.map_or(self.store.require_combat()?.order == Order::Fixed, |other| other == token || !waits(other)) {
            return Err(Stop::invalid("a turn can be delayed only until after someone who has yet to act"));
        }
        if !self.announce_and_settle(builtin::TURN_DELAY, &[token.word()])? {
            return Ok(());
        }
        if let Some(other) = after {
            self.move_after(token, other)?;
        }
        self.set_delayed(token, true)?;
        self.put(token, builtin::TURNS_LEFT, self.store.get(token, builtin::TURNS_LEFT).saturating_add(1))?;
        self.edit_combat(|combat| combat.acting = None)?;
        self.move_on()
    }
}
