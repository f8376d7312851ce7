//! The stored state that rules declare: on the scene, on tokens, and in items and effects.

use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Field, Type, Variable, Word};
use crate::state::{Change, Stored};
use crate::{InstanceId, TokenId};

impl<'w> Machine<'w> {
    pub(crate) fn type_of(&self, variable: Variable) -> &'w Type {
        self.pack.variable(variable).map_or(&Type::Never, |field| &field.ty)
    }

    /// `owner` is the token or the instance, and is ignored for the scene.
    pub(crate) fn variable(&mut self, variable: Variable, owner: Word) -> Outcome<Word> {
        let stored = match variable {
            Variable::Scene(index) => self.state.variable(None, index),
            Variable::Token(index) => self.state.variable(TokenId::from_word(owner), index),
            Variable::Instance(class, index) => {
                &self.instance(InstanceId(owner as u32))?.fields[self.rules.classes[class].first_field + index as usize]
            }
        };
        match stored.clone() {
            Stored::Word(word) => Ok(word),
            Stored::Tree(value, _) => self.encode(&value, self.type_of(variable)),
            Stored::Unset => {
                let name = self.pack.variable(variable).map_or("", |field| &field.name);
                Err(Stop::invalid(format!("`{name}` is read before it has a value")))
            }
        }
    }

    pub(crate) fn set_variable(&mut self, variable: Variable, owner: Word, word: Word) -> Outcome {
        let value = self.store(word, self.type_of(variable))?;
        match variable {
            Variable::Scene(index) => self.change(Change::Variable { token: None, index, value })?,
            Variable::Token(index) => {
                self.change(Change::Variable { token: TokenId::from_word(owner), index, value })?
            }
            Variable::Instance(class, index) => {
                let position = self.rules.classes[class].first_field + index as usize;
                self.edit(InstanceId(owner as u32), |instance| instance.fields[position] = value)?;
            }
        }
        self.refresh()
    }

    /// Gives a new scene's or token's variables their first values.
    pub(crate) fn initialise(&mut self, fields: &[Field], variable: fn(u32) -> Variable, owner: Word) -> Outcome {
        for (default, index) in fields.iter().zip(0..).filter_map(|(field, index)| Some((field.default?, index))) {
            let word = self.call(default, &[])?;
            self.set_variable(variable(index), owner, word)?;
        }
        Ok(())
    }
}
