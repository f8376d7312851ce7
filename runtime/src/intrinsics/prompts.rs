//! Questions from inside a body.

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::host::{Question, QuestionKind};
use crate::machine::Machine;
use crate::pack::{Type, Word};
use crate::{Text, TokenId, Value};

fn ask(machine: &mut Machine, to: Option<TokenId>, text: Word, kind: QuestionKind) -> Outcome<Value> {
    let text = machine.text(text);
    let answers = machine.ask(vec![Question { to: machine.safe_addressee(to, &text), text, kind }])?;
    Ok(answers.into_iter().next().unwrap_or(Value::None))
}

/// The prompt has checked the answer, so it is a number wherever this is used.
fn number(answer: &Value) -> Word {
    if let Value::Int(number) = answer { *number } else { 0 }
}

pub fn confirm(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(ask(machine, call.maybe_token(0), call[1], QuestionKind::Confirm)? == Value::Bool(true))
}

/// What may be chosen.
pub(crate) struct Options {
    pub words: Vec<Word>,
    /// Set when a list of them is chosen.
    pub most: Option<u32>,
}

impl Machine<'_> {
    /// Has a player choose among options. If an edit changes what `list` gives, they are asked again.
    pub(crate) fn pick(
        &mut self,
        to: Option<TokenId>,
        text: Text,
        ty: &Type,
        mut list: impl FnMut(&mut Self) -> Outcome<Options>,
    ) -> Outcome<Word> {
        let to = self.safe_addressee(to, &text);
        let mut list = |machine: &mut Self| {
            let Options { words, most } = list(machine)?;
            Ok::<_, Stop>(Options { words: machine.visible_options(to, ty, words)?, most })
        };
        let mut options = list(self)?;
        let answer = loop {
            match (&options.words[..], options.most) {
                ([only], None) => return Ok(*only),
                ([], _) | (_, Some(0)) => break None,
                _ => {}
            }
            let kind = self.choice(&options, ty)?;
            let ticket = self.put_question(Question { to, text: text.clone(), kind: kind.clone() })?;
            if self.make_edits(&ticket)? {
                options = list(self)?;
                if self.choice(&options, ty)? != kind {
                    self.withdraw(ticket);
                    continue;
                }
            }
            break self.read_answer(ticket)?;
        };
        let word = |position: &Value| options.words[number(position) as usize];
        match (answer, options.most) {
            (Some(Value::List(positions)), _) => self.run.heap.add_list(positions.iter().map(word)),
            (Some(position), _) => Ok(word(&position)),
            (None, Some(_)) => self.run.heap.add_list([]),
            (None, None) => Err(Stop::NoChoice(None)),
        }
    }

    fn choice(&mut self, options: &Options, ty: &Type) -> Outcome<QuestionKind> {
        let values = options.words.iter().map(|&word| self.decode(word, ty)).collect::<Outcome<_>>()?;
        Ok(QuestionKind::Choose { options: values, up_to: options.most })
    }
}

/// What the GM has taken away since the list was made is no longer an option.
fn choose_from_list(machine: &mut Machine, call: Call, most: Option<u32>) -> Outcome<Word> {
    machine.pick(call.maybe_token(0), machine.text(call[1]), call.ty(), |machine| {
        let mut words = machine.elements(call[2])?;
        words.retain(|&word| !machine.run.journal.has_taken(word, call.ty()));
        Ok(Options { words, most })
    })
}

pub fn choose(machine: &mut Machine, call: Call) -> Outcome<Word> {
    choose_from_list(machine, call, None)
}

pub fn choose_some(machine: &mut Machine, call: Call) -> Outcome<Word> {
    choose_from_list(machine, call, Some(call[3].max(0) as u32))
}

pub fn ask_each(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (tokens, text) = (machine.elements(call[0])?, machine.text(call[1]));
    let question = |&token| Question {
        to: machine.safe_addressee(TokenId::from_word(token), &text),
        text: text.clone(),
        kind: QuestionKind::Confirm,
    };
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
