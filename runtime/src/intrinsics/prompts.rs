//! Questions from inside a body.

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::host::{Question, QuestionKind};
use crate::machine::Machine;
use crate::pack::{Type, Word};
use crate::{Text, TokenId, Value};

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

impl Machine<'_> {
    /// Has a player choose one of the options, or with `up_to`, a list of them.
    pub(crate) fn pick(
        &mut self,
        to: Option<TokenId>,
        text: Text,
        ty: &Type,
        words: &[Word],
        up_to: Option<u32>,
    ) -> Outcome<Word> {
        let answer = match (words, up_to) {
            ([], None) => return Err(Stop::NoChoice(None)),
            ([only], None) => return Ok(*only),
            ([], _) | (_, Some(0)) => Value::List(Vec::new()),
            _ => {
                let options = words.iter().map(|&word| self.decode(word, ty)).collect::<Outcome<_>>()?;
                self.ask(vec![Question { to, text, kind: QuestionKind::Choose { options, up_to } }])?.remove(0)
            }
        };
        match answer {
            Value::List(positions) => self.run.heap.add_list(positions.iter().map(|it| words[number(it) as usize])),
            position => Ok(words[number(&position) as usize]),
        }
    }
}

pub fn choose(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let words = machine.elements(call[2])?;
    machine.pick(call.maybe_token(0), machine.text(call[1]), call.ty(), &words, None)
}

pub fn choose_some(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let words = machine.elements(call[2])?;
    machine.pick(call.maybe_token(0), machine.text(call[1]), call.ty(), &words, Some(call[3].max(0) as u32))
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
