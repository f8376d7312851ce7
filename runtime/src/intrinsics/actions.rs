//! Taking, offering and asking about actions from inside the rules.

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::host::Happening;
use crate::machine::Machine;
use crate::pack::{ActionId, NONE, Type, Word};
use crate::{Duration, Value};

fn subject(machine: &Machine, call: Call) -> Outcome<ActionId> {
    let action = if let Type::Event(event) = call.ty() { machine.rules.actions.of_event[*event] } else { None };
    action.ok_or_else(|| Stop::invalid("that event is not an action"))
}

pub fn take(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    machine.take_action(subject(machine, call)?, call.words)
}

pub fn offer(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let question = (call[0] != NONE).then(|| machine.text(call[0]));
    machine.offer_action(subject(machine, call)?, &call.words[1..], question)
}

pub fn refusal(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let denial = machine.refusal(subject(machine, call)?, call.words)?;
    denial.map(|denial| machine.add_text(denial.reason)).transpose()
}

pub fn base(machine: &mut Machine, _: Call) -> Outcome {
    machine.run_next_body()
}

pub fn delegate(machine: &mut Machine, call: Call) -> Outcome {
    let (action, fields) = (subject(machine, call)?, machine.decode(call[0], call.ty())?);
    machine.output(Happening::Delegated { action, fields })
}

pub fn is_in_group(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.pack.groups(ActionId(call[0] as u32)).any(|group| group.0 == call[1] as u32))
}

pub fn is_in_category(machine: &mut Machine, call: Call) -> Outcome<bool> {
    let mut groups = machine.pack.groups(ActionId(call[0] as u32));
    Ok(groups.any(|group| machine.pack.actions[group].categories.contains(&(call[1] as u32))))
}

pub fn until_action_ends(machine: &mut Machine, _: Call) -> Outcome<Word> {
    machine.run.heap.add_boxed(Value::Duration(Duration::ThisAction))
}
