//! Taking, offering and asking about actions from inside the rules.

use turnwright_pack::{ActionId, NONE, Type, Word};

use super::Call;
use crate::data::{Duration, Outcome, Stop};
use crate::engine::Engine;
use crate::engine::outputs::EventReport;
use crate::engine::reader::Reader;
use crate::program::Program;

fn subject(program: &Program, call: Call) -> Outcome<ActionId> {
    let action = if let Type::Event(event) = call.ty() { program.actions.of_event[*event] } else { None };
    action.ok_or_else(|| Stop::invalid("that event is not an action"))
}

pub fn take(engine: &mut Engine, call: Call) -> Outcome<Option<Word>> {
    engine.take_action(subject(engine.program, call)?, call.words)
}

pub fn offer(engine: &mut Engine, call: Call) -> Outcome<Option<Word>> {
    let question = (call[0] != NONE).then(|| engine.vm.heap.text(call[0]).clone());
    engine.offer_action(subject(engine.program, call)?, &call.words[1..], question)
}

pub fn refusal(reader: &mut Reader, call: Call) -> Outcome<Option<Word>> {
    let denial = reader.refusal(subject(reader.program, call)?, call.words)?;
    denial.map(|denial| reader.add_text(denial.reason)).transpose()
}

pub fn base(engine: &mut Engine, _: Call) -> Outcome {
    engine.run_next_body()
}

pub fn delegate(engine: &mut Engine, call: Call) -> Outcome {
    engine.output_event(EventReport::Delegated(subject(engine.program, call)?), call.event(), call[0])
}

pub fn is_in_group(reader: &mut Reader, call: Call) -> Outcome<bool> {
    Ok(reader.pack.groups(ActionId(call[0] as u32)).any(|group| group.0 == call[1] as u32))
}

pub fn is_in_category(reader: &mut Reader, call: Call) -> Outcome<bool> {
    let mut groups = reader.pack.groups(ActionId(call[0] as u32));
    Ok(groups.any(|group| reader.pack.actions[group].categories.contains(&(call[1] as u32))))
}

pub fn until_action_ends(reader: &mut Reader, _: Call) -> Outcome<Word> {
    reader.vm.heap.add_duration(Duration::ThisAction)
}
