//! Has a player choose among options.

use turnwright_pack::{Type, Word};

use super::question::{Question, QuestionKind};
use crate::data::{Outcome, Stop, Text, TokenId, Value};
use crate::engine::Engine;

/// What may be chosen.
pub(crate) struct Options {
    pub words: Vec<Word>,
    /// Set when a list of them is chosen.
    pub most: Option<u32>,
}

impl Engine<'_> {
    /// Has a player choose among options. If an edit changes what `list` gives, they are asked again.
    pub(crate) fn pick(
        &mut self,
        to: Option<TokenId>,
        text: Text,
        ty: &Type,
        mut list: impl FnMut(&mut Self) -> Outcome<Options>,
    ) -> Outcome<Word> {
        let to = self.safe_addressee(to, &text);
        let mut list = |engine: &mut Self| {
            let Options { words, most } = list(engine)?;
            Ok::<_, Stop>(Options { words: engine.visible_options(to, ty, words)?, most })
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
        let word = |position: &Value| options.words[answered_number(position) as usize];
        match (answer, options.most) {
            (Some(Value::List(positions)), _) => self.vm.heap.add_list(positions.iter().map(word)),
            (Some(position), _) => Ok(word(&position)),
            (None, Some(_)) => self.vm.heap.add_list([]),
            (None, None) => Err(Stop::NoChoice(None)),
        }
    }

    fn choice(&mut self, options: &Options, ty: &Type) -> Outcome<QuestionKind> {
        let values = options.words.iter().map(|&word| self.reader().decode(word, ty)).collect::<Outcome<_>>()?;
        Ok(QuestionKind::Choose { options: values, up_to: options.most })
    }
}

/// The prompt has checked the answer, so it is a number wherever this is used.
pub(crate) fn answered_number(answer: &Value) -> Word {
    if let Value::Int(number) = answer { *number } else { 0 }
}
