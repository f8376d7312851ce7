//! What tests and scenes do in place of a host and its players.

use super::Call;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::Word;
use crate::script::Reply;
use crate::{Duration, Order, Seat, TokenId, Value};

/// With no order given, everyone is seated and the script names who acts.
pub fn start_combat(machine: &mut Machine, call: Call) -> Outcome {
    machine.at_top_level()?;
    let listed: Vec<_> = machine.elements(call[0])?.into_iter().filter_map(TokenId::from_word).collect();
    let (order, tokens) =
        if listed.is_empty() { (Order::Chosen, machine.state.present().collect()) } else { (Order::Fixed, listed) };
    let seat = |(token, places_from_last): (TokenId, Word)| Seat { token, initiative: places_from_last * 10 };
    let count = tokens.len() as Word;
    machine.start_combat(order, &tokens.into_iter().zip((1..=count).rev()).map(seat).collect::<Vec<_>>())
}

pub fn start_turn(machine: &mut Machine, call: Call) -> Outcome {
    machine.at_top_level()?;
    machine.start_turn(call.token(0))
}

pub fn end_turn(machine: &mut Machine, _: Call) -> Outcome {
    machine.at_top_level()?;
    machine.end_turn()
}

pub fn end_round(machine: &mut Machine, _: Call) -> Outcome {
    machine.at_top_level()?;
    machine.end_round()
}

pub fn end_combat(machine: &mut Machine, _: Call) -> Outcome {
    machine.at_top_level()?;
    machine.end_combat()
}

pub fn advance(machine: &mut Machine, call: Call) -> Outcome {
    machine.at_top_level()?;
    let Duration::Rounds(rounds) = machine.duration(call[0]) else {
        return Err(Stop::invalid("time can advance only by rounds, minutes or hours"));
    };
    machine.advance(rounds)
}

pub fn delay(machine: &mut Machine, call: Call) -> Outcome {
    machine.at_top_level()?;
    machine.delay(call.maybe_token(0))
}

pub fn seat(machine: &mut Machine, call: Call) -> Outcome {
    machine.seat(Seat { token: call.token(0), initiative: call[1] })
}

pub fn unseat(machine: &mut Machine, call: Call) -> Outcome {
    machine.unseat(call.token(0))
}

/// Each statement of a script ends as a host's command would.
pub fn settle(machine: &mut Machine, _: Call) -> Outcome {
    machine.at_top_level()?;
    machine.run.hue = None;
    machine.come_to_rest()?;
    machine.record_timeline()
}

pub fn fail(machine: &mut Machine, call: Call) -> Outcome {
    Err(FaultKind::Expectation(machine.render(&Value::Text(machine.text(call[0])))).into())
}

pub fn next_roll(machine: &mut Machine, call: Call) -> Outcome {
    machine.scripted().rolls.push_back(call[0]);
    Ok(())
}

pub fn reply(machine: &mut Machine, call: Call) -> Outcome {
    let offer = Some(machine.render(&Value::Text(machine.text(call[1]))));
    add(machine, Reply { who: call.maybe_token(0), offer, answer: Value::Bool(call[2] != 0) })
}

pub fn answer(machine: &mut Machine, call: Call) -> Outcome {
    let answer = machine.decode(call[1], call.ty())?;
    add(machine, Reply { who: call.maybe_token(0), offer: None, answer })
}

fn add(machine: &mut Machine, reply: Reply) -> Outcome {
    machine.scripted().replies.push(reply);
    crate::fault::within(machine.scripted().replies.len(), crate::limits::PROMPTS, "scripted answers")
}
