//! Questions from inside a body.

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::host::{Question, QuestionKind};
use crate::machine::Machine;
use crate::pack::Word;
use crate::{TokenId, Value};

fn ask(machine: &mut Machine, to: Option<TokenId>, text: Word, kind: QuestionKind) -> Outcome<Value> {
    let answers = machine.ask(vec![Question { to, text: machine.text(text), kind }])?;
    Ok(answers.into_iter().next().unwrap_or(Value::None))
}

/// The prompt has checked the answer, so it is a number wherever this is used.
fn number(answer: &Value) -> Word {
    if let Value::Int(number) = answer { *number } else { 0 }
}

pub fn confirm(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(ask(machine, call.maybe_token(0), call[1], QuestionKind::Confirm)? == Value::Bool(true))
}

fn put_choice(machine: &mut Machine, call: Call, words: &[Word], up_to: Option<u32>) -> Outcome<Value> {
    let options = words.iter().map(|&word| machine.decode(word, call.ty())).collect::<Outcome<_>>()?;
    ask(machine, call.maybe_token(0), call[1], QuestionKind::Choose { options, up_to })
}

pub fn choose(machine: &mut Machine, call: Call) -> Outcome<Word> {
    match machine.elements(call[2])?[..] {
        [] => Err(Stop::NoChoice(None)),
        [only] => Ok(only),
        ref words => Ok(words[number(&put_choice(machine, call, words, None)?) as usize]),
    }
}

pub fn choose_some(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let words = machine.elements(call[2])?;
    let answer = if words.is_empty() || call[3] <= 0 {
        Value::None
    } else {
        put_choice(machine, call, &words, Some(call[3] as u32))?
    };
    let positions = if let Value::List(positions) = answer { positions } else { Vec::new() };
    machine.run.heap.add_list(positions.iter().map(|position| words[number(position) as usize]))
}

pub fn ask_each(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (tokens, text) = (machine.elements(call[0])?, machine.text(call[1]));
    let question = |&token| Question { to: TokenId::from_word(token), text: text.clone(), kind: QuestionKind::Confirm };
    let answers = machine.ask(tokens.iter().map(question).collect())?;
    machine
        .run
        .heap
        .add_list(tokens.into_iter().zip(answers).filter(|(_, yes)| *yes == Value::Bool(true)).map(|(token, _)| token))
}

pub fn ask_number(machine: &mut Machine, call: Call) -> Outcome<Word> {
    match (call[2], call[3]) {
        (least, most) if least > most => Err(Stop::NoChoice(None)),
        (least, most) if least == most => Ok(least),
        (least, most) => Ok(number(&ask(machine, call.maybe_token(0), call[1], QuestionKind::Number { least, most })?)),
    }
}

pub fn request_roll(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let dice = machine.dice(call[1]);
    Ok(match ask(machine, call.maybe_token(0), call[2], QuestionKind::Roll(dice.clone()))? {
        Value::Bool(true) => Some(machine.roll(dice)?.0),
        Value::Int(total) => Some(total),
        _ => None,
    })
}
