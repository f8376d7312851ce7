//! Tokens, their columns and variables, events, and the clock.

use super::{Call, space};
use crate::fault::{FaultKind, Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{ColumnId, NONE, Relation, Subject, Type, Variable, Word, builtin};
use crate::value::cell_word;
use crate::{Cell, TokenId, Value};

pub fn cell(_: &mut Machine, call: Call) -> Outcome<Word> {
    cell_word(call[0], call[1])
}

pub fn x(_: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(Cell::from_word(call[0]).x.into())
}

pub fn y(_: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(Cell::from_word(call[0]).y.into())
}

pub fn cell_distance(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.pack.grid.distance(Cell::from_word(call[0]), Cell::from_word(call[1])))
}

pub fn distance(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.distance(call.token(0), call.token(1)))
}

pub fn tokens(machine: &mut Machine, _: Call) -> Outcome<Word> {
    machine.burn(machine.state.token_count())?;
    machine.run.heap.add_list(machine.state.present().map(TokenId::word))
}

#[inline]
fn near(machine: &mut Machine, centre: Cell, reach: Word, except: Word) -> Outcome<Word> {
    let found = &mut machine.run.scratch;
    found.clear();
    machine.state.tokens_near(machine.pack.grid, centre, reach, found);
    let list = machine.run.heap.add_list(found.iter().copied().filter(|&token| token != except))?;
    machine.burn(machine.run.scratch.len() + reach.clamp(0, 128).pow(2) as usize / 16).map(|()| list)
}

pub fn within(machine: &mut Machine, call: Call) -> Outcome<Word> {
    if !machine.is_flat() {
        return space::near(machine, machine.body(call.token(0)), machine.elevation(call.token(0)), call[1], call[0]);
    }
    near(machine, machine.state.at(call.token(0)), call[1], call[0])
}

pub fn tokens_near(machine: &mut Machine, call: Call) -> Outcome<Word> {
    space::near_cell(machine, Cell::from_word(call[0]), call[1])
}

pub fn is_ally(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.state.relation(machine.rules, call.token(0), call.token(1)) == Relation::Ally)
}

pub fn is_hostile(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.state.relation(machine.rules, call.token(0), call.token(1)) == Relation::Hostile)
}

impl Call<'_> {
    pub(super) fn variable(self) -> Variable {
        let Subject::Variable(variable) = self.subject else { unreachable!("verified to be a variable") };
        *variable
    }

    /// The column that the second argument picks from the subject's family.
    pub(super) fn column(self) -> Outcome<ColumnId> {
        match *self.subject {
            Subject::Columns { first, count } if (self[1] as u32) < count => Ok(ColumnId(first.0 + self[1] as u32)),
            _ => Err(FaultKind::OutOfRange.into()),
        }
    }

    fn event(self) -> crate::EventId {
        let Type::Event(event) = self.ty() else { unreachable!("verified to be an event") };
        *event
    }
}

pub fn variable(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.variable(call.variable(), call[0])
}

pub fn set_variable(machine: &mut Machine, call: Call) -> Outcome {
    machine.set_variable(call.variable(), call[0], call[1])
}

pub fn set_column(machine: &mut Machine, call: Call) -> Outcome {
    machine.write(call.token(0), call.column()?, call[2])
}

pub fn rolled(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.burn(crate::limits::STEP_FUEL)?;
    let dice = machine.resolve(call.token(0), call.column()?, call.maybe_token(2))?;
    machine.add_dice(dice)
}

pub fn against(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.burn(crate::limits::STEP_FUEL)?;
    Ok(machine.resolve(call.token(0), call.column()?, call.maybe_token(2))?.flat)
}

pub fn show(machine: &mut Machine, call: Call) -> Outcome {
    machine.burn(crate::limits::STEP_FUEL)?;
    let breakdown = machine.breakdown(call.token(0), call.column()?, call.maybe_token(2))?;
    machine.output(Happening::Shown(Box::new(breakdown)))
}

/// A token that another makes has the same player.
pub fn new_token(machine: &mut Machine, call: Call) -> Outcome<TokenId> {
    let name = machine.render(&Value::Text(machine.text(call[0])));
    let owner = call.maybe_token(1).and_then(|maker| machine.state.token(maker).owner.clone());
    machine.new_token(name.into(), owner)
}

pub fn arrive(machine: &mut Machine, call: Call) -> Outcome {
    let template = matches!(call.subject, Subject::Class(_)).then(|| call.class());
    let (rules, items) = (machine.rules, machine.elements(call[1])?);
    machine.arrive(call.token(0), template.into_iter().chain(items.into_iter().map(|kind| rules.items[kind as usize])))
}

pub fn remove(machine: &mut Machine, call: Call) -> Outcome {
    machine.remove_token(call.token(0))
}

pub fn raise(machine: &mut Machine, call: Call) -> Outcome<Word> {
    if builtin::is_engine_event(call.event()) {
        return Err(Stop::invalid("only the engine raises that event"));
    }
    machine.raise(call.event(), call[0]).map(|_| call[0])
}

pub fn set_field(machine: &mut Machine, call: Call) -> Outcome {
    match *call.subject {
        Subject::Field(Type::Event(event), index)
            if index > 0 && (event == builtin::STEP || !builtin::is_engine_event(event)) =>
        {
            machine.run.heap.set_field(call[0], index, call[1]);
            Ok(())
        }
        _ => Err(Stop::invalid("that field cannot change")),
    }
}

pub fn cancel(machine: &mut Machine, call: Call) -> Outcome {
    if !builtin::is_cancellable(call.event()) {
        return Err(Stop::invalid("that event cannot be cancelled"));
    }
    machine.run.heap.set_field(call[0], 0, true.into());
    let reason = (call[1] != NONE).then(|| machine.text(call[1]));
    machine.output(Happening::Cancelled { event: call.event(), reason })
}

pub fn say(machine: &mut Machine, call: Call) -> Outcome {
    machine.output(Happening::Said(machine.text(call[0])))
}

pub fn call_host(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let Subject::HostFunction(id) = call.subject else { unreachable!("verified to be a host function") };
    machine.call_host(*id, call.words)
}

pub fn round(machine: &mut Machine, _: Call) -> Outcome<Word> {
    Ok(machine.state.clock().combat_round() as Word)
}

pub fn clock(machine: &mut Machine, _: Call) -> Outcome<Word> {
    Ok(machine.state.clock().round as Word)
}

pub fn in_combat(machine: &mut Machine, _: Call) -> Outcome<bool> {
    Ok(machine.state.clock().combat.is_some())
}

pub fn acting(machine: &mut Machine, _: Call) -> Outcome<Option<TokenId>> {
    Ok(machine.state.clock().acting())
}

pub fn initiative(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let places = machine.state.clock().combat.as_ref().map_or(&[][..], |combat| &combat.places);
    let place = places.iter().find(|place| !place.vacant && place.seat.token == call.token(0));
    // A host may give any number, and the lowest stands for `none`.
    let initiative = place.map(|place| place.seat.initiative.max(-Word::MAX));
    machine.burn(places.len()).map(|()| initiative)
}
