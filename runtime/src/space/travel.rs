//! Real moves, which resolve cell by cell so that the rules can stop or redirect them.

use std::collections::VecDeque;

use super::history::Journey;
use super::mover::{Mover, Plan, Stance, Step, Stride};
use super::{Footing, Move, Obstacle};
use crate::fault::{Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{NONE, Type, Word, builtin};
use crate::phrases::UNAVAILABLE;
use crate::secrets::ScopeKind;
use crate::value::cell_word;
use crate::{Cell, Sender, TokenId, Value};

/// The positions of the fields of the prelude's `move`.
mod field {
    pub const SOURCE: u32 = 1;
    pub const PATH: u32 = 2;
    pub const KIND: u32 = 3;
    pub const CAUSE: u32 = 4;
    pub const FREE: u32 = 5;
    pub const OFFSET: u32 = 6;
    pub const FOOTING: u32 = 7;
    pub const FROM: u32 = 8;
    pub const COST: u32 = 9;
    pub const STOPPED: u32 = 10;
}

/// Those of `step`.
const STEP_TO: u32 = 3;
const STEP_COST: u32 = 6;

/// A move in progress.
struct Trip {
    plan: Plan,
    stance: Stance,
    ahead: VecDeque<Stride>,
    journey: Journey,
}

impl<'w> Machine<'w> {
    /// Gives the `move` event's fields as they ended up, or none for a silent move.
    pub(crate) fn move_for_host(&mut self, wanted: &Move, sender: &Sender) -> Outcome<Value> {
        let plan = self.plan_for(wanted)?;
        if wanted.silent {
            let quote = self.quote(plan, &wanted.path, Default::default())?;
            self.stand(plan.token, quote.end, quote.elevation)?;
            return self.survey_quietly(plan.token).map(|()| Value::None);
        } else if self.mover(plan)?.refusal(self)?.is_some() {
            let reason = self.as_known_to(sender.player(), |machine| {
                let reason = machine.if_known(|machine| machine.mover(plan)?.refusal(machine))?.flatten();
                Ok::<_, Stop>(machine.render(&Value::Text(reason.unwrap_or(UNAVAILABLE.into()))))
            })?;
            return Err(Stop::invalid(reason));
        }
        let (path, footing) = (self.add_cells(&wanted.path)?, plan.footing.map_or(NONE, |it| it as Word));
        let fields = [0, plan.token.word(), path, plan.kind, NONE, plan.free.into(), plan.offset, footing, 0, 0, 0];
        let record = self.run.heap.add_record(&fields)?;
        self.make_move(record)?;
        self.decode(record, &Type::Event(builtin::MOVE))
    }

    /// Whether a move is one that a token may make of its own accord.
    pub(crate) fn is_voluntary(&self, wanted: &Move) -> bool {
        let named = self.pack.movements.iter().find(|it| wanted.movement.as_ref() == Some(&it.name));
        !(wanted.free || wanted.silent || wanted.footing == Some(Footing::Ignore))
            && named.is_none_or(|it| it.is_metered())
    }

    fn plan_of(&self, record: Word) -> Outcome<Plan> {
        let get = |index| self.run.heap.field(record, index);
        Ok(Plan {
            free: get(field::FREE) != 0,
            offset: super::height(get(field::OFFSET))?,
            footing: Footing::ALL.get(get(field::FOOTING) as usize).copied(),
            ..self.plan(TokenId(get(field::SOURCE) as u32), get(field::KIND))?
        })
    }

    /// Raises `move`, unless the token cannot move in that way at all. Returns whether it went ahead.
    pub(crate) fn make_move(&mut self, record: Word) -> Outcome<bool> {
        let token = TokenId(self.run.heap.field(record, field::SOURCE) as u32);
        self.run.heap.set_field(record, field::FROM, self.state.at(token).word());
        let reason = match self.state.is_present(token) {
            true => self.mover(self.plan_of(record)?)?.refusal(self)?,
            false => None,
        };
        if reason.is_some() || !self.state.is_present(token) {
            self.call_off(record)?;
            let cancel = |machine: &mut Self| machine.output(Happening::Cancelled { event: builtin::MOVE, reason });
            return self.within_scope(ScopeKind::Rule(Some(token), None), cancel).map(|()| false);
        }
        self.happen(
            builtin::MOVE,
            record,
            |_| Ok(()),
            |machine| match machine.state.is_present(token) {
                true => machine.travel(record),
                false => machine.call_off(record),
            },
        )
    }

    /// Marks an event as cancelled, so that nothing more answers it.
    fn call_off(&mut self, record: Word) -> Outcome {
        self.run.heap.set_field(record, 0, true.into());
        Ok(())
    }

    fn travel(&mut self, record: Word) -> Outcome {
        let plan = self.plan_of(record)?;
        let (mover, path) = (self.mover(plan)?, self.cells(self.run.heap.field(record, field::PATH))?);
        let stance = mover.start(self)?;
        let journey = Journey::new(stance, TokenId::from_word(self.run.heap.field(record, field::CAUSE)));
        let mut trip = Trip { plan, stance, ahead: mover.strides(self, stance.cell, &path)?, journey };
        while !trip.ahead.is_empty() && self.raise_step(&mut trip)? {}

        let passed = self.add_cells(&trip.journey.cells)?;
        let results = [
            (field::FROM, stance.cell.word()),
            (field::PATH, passed),
            (field::COST, trip.journey.cost),
            (field::STOPPED, (!trip.ahead.is_empty()).into()),
        ];
        results.into_iter().for_each(|(index, word)| self.run.heap.set_field(record, index, word));
        self.record_journey(plan, &trip.journey)
    }

    /// Returns whether the token took the step.
    fn raise_step(&mut self, trip: &mut Trip) -> Outcome<bool> {
        let Some((_, step)) = self.next_step(trip)? else { return Ok(false) };
        let (Plan { token, kind, .. }, from, to) = (trip.plan, trip.stance.cell, step.stance.cell);
        let (cause, diagonal) = (trip.journey.cause.map_or(NONE, TokenId::word), self.pack.grid.is_diagonal(from, to));
        let fields = [0, token.word(), from.word(), to.word(), kind, cause, step.cost, diagonal.into()];
        let record = self.run.heap.add_record(&fields)?;
        self.happen(
            builtin::STEP,
            record,
            |_| Ok(()),
            |machine| {
                let wanted = Cell::from_word(machine.run.heap.field(record, STEP_TO));
                if wanted != to {
                    trip.ahead = machine.mover(trip.plan)?.strides(machine, from, &[wanted])?;
                    trip.ahead.iter_mut().for_each(|stride| stride.is_single &= trip.journey.cells.is_empty());
                }
                // The `before` activations may have changed anything, so it is priced again.
                let Some((mover, step)) = machine.next_step(trip)? else {
                    return machine.call_off(record);
                };
                machine.run.heap.set_field(record, STEP_TO, step.stance.cell.word());
                machine.run.heap.set_field(record, STEP_COST, step.cost);
                machine.take_step(trip, &mover, step)
            },
        )?;
        Ok(self.run.heap.field(record, 0) == 0)
    }

    /// The next step as things stand, unless the move must end here.
    fn next_step(&mut self, trip: &Trip) -> Outcome<Option<(Mover<'w>, Step)>> {
        let token = trip.plan.token;
        let is_on_course = self.state.is_present(token) && self.state.at(token) == trip.stance.cell;
        let Some(&stride) = trip.ahead.front().filter(|_| is_on_course) else { return Ok(None) };
        let mut mover = self.mover(trip.plan)?;
        let obstacle = match mover.refusal(self)? {
            Some(reason) => Obstacle::Refused(Box::new(reason)),
            None => match mover.step(self, Stance { elevation: self.elevation(token), ..trip.stance }, stride)? {
                Ok(step) if mover.allowance(self)?.is_none_or(|left| step.cost <= left) => {
                    return Ok(Some((mover, step)));
                }
                Ok(_) => Obstacle::Limit,
                Err(obstacle) => obstacle,
            },
        };
        self.output(Happening::Stopped { token, obstacle }).map(|()| None)
    }

    fn take_step(&mut self, trip: &mut Trip, mover: &Mover, step: Step) -> Outcome {
        let (token, Trip { journey, .. }) = (trip.plan.token, &mut *trip);
        journey.cells.push(step.stance.cell);
        journey.cost = journey.cost.saturating_add(step.cost);
        if mover.counts(self) {
            journey.spent = journey.spent.saturating_add(step.cost);
            self.write(token, self.rules.travelled, mover.travelled(self).saturating_add(step.cost))?;
        }
        trip.journey.distance += trip.ahead.pop_front().map_or(0, |stride| stride.length);
        trip.stance = step.stance;
        self.stand(token, step.stance.cell, step.stance.elevation)
    }

    pub(super) fn stand(&mut self, token: TokenId, cell: Cell, elevation: i32) -> Outcome {
        self.put(token, builtin::AT, cell.word())?;
        self.put(token, builtin::ELEVATION, super::height(elevation)?)?;
        self.refresh()
    }

    /// The elevation at which a token would rest if it were put on a cell.
    fn resting(&mut self, token: TokenId, cell: Cell) -> Outcome<i32> {
        if self.pack.movements.is_empty() {
            return Ok(self.elevation(token));
        }
        let plan = self.preferred_movement(token).and_then(|kind| self.plan(token, kind))?;
        Ok(self.mover(plan)?.settle(self, cell, plan.start, false))
    }

    /// Puts a token on a cell, with no move. Areas still notice it.
    pub(crate) fn place(&mut self, token: TokenId, cell: Cell) -> Outcome {
        cell_word(cell.x.into(), cell.y.into())?;
        let elevation = self.resting(self.present(token)?, cell)?;
        self.stand(token, cell, elevation)?;
        self.react()
    }

    /// Lifts a token that has just arrived out of the terrain.
    pub(crate) fn surface(&mut self, token: TokenId) -> Outcome {
        let cell = self.state.at(token);
        let elevation = self.resting(token, cell)?;
        self.stand(token, cell, elevation.max(self.elevation(token)))
    }
}
