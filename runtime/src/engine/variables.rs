//! The stored state that rules declare: on the scene, on tokens, and in items and effects.

use std::sync::Arc;

use turnwright_pack::{Field, NONE, Type, Variable, Word};

use super::Engine;
use super::reader::Reader;
use crate::data::{InstanceId, Outcome, Stop, TokenId, Value};
use crate::eval::Environment;
use crate::store::{Change, Edit, OwnedValue, Stored, Walk};

impl Reader<'_, '_> {
    /// `owner` is the token or the instance, and is ignored for the scene.
    #[inline(always)]
    pub fn variable(&mut self, variable: Variable, owner: Word) -> Outcome<Word> {
        let word = match self.store.stored(variable, owner)? {
            &Stored::Word(word) => word,
            stored => self.load(variable, stored)?,
        };
        match variable {
            Variable::Instance(class, index) if self.program.classes[class].modified_fields.contains(&index) => {
                self.modified_field(variable, InstanceId(owner as u32), word)
            }
            _ => Ok(word),
        }
    }

    pub fn decode_variable(&mut self, variable: Variable, owner: Word) -> Outcome<Value> {
        let word = self.variable(variable, owner)?;
        self.decode(word, self.program.type_of(variable))
    }

    /// Copies a variable's value to the command's heap.
    #[inline(never)]
    fn load(&mut self, variable: Variable, stored: &Stored) -> Outcome<Word> {
        match stored {
            Stored::Word(word) => Ok(*word),
            Stored::Large(value) => {
                let (heap, fuel) = self.vm.heap_and_fuel();
                Walk::new(self.pack, &value.heap, fuel, |_| ()).copy(value.word, self.program.type_of(variable), heap)
            }
            Stored::Unset => {
                let name = self.pack.variable(variable).map_or("", |field| &field.name);
                Err(Stop::invalid(format!("`{name}` is read before it has a value")))
            }
        }
    }

    /// A value as a variable holds it, apart from the command's heap.
    #[inline]
    pub fn make_stored(&mut self, word: Word, ty: &Type) -> Outcome<Stored> {
        if ty.is_scalar() || word == NONE {
            return Ok(Stored::Word(word));
        }
        let (heap, fuel) = self.vm.heap_and_fuel();
        Ok(Stored::Large(Arc::new(OwnedValue::copy(self.pack, heap, word, ty, fuel)?)))
    }
}

impl Engine<'_> {
    pub fn set_variable(&mut self, variable: Variable, owner: Word, word: Word) -> Outcome {
        let ty = self.program.type_of(variable);
        let value = self.reader().make_stored(word, ty)?;
        match variable {
            _ if *self.store.stored(variable, owner)? == value => Ok(()),
            Variable::Scene(index) => self.change(Change::Variable { token: None, index, value }),
            Variable::Token(index) => self.change(Change::Variable { token: TokenId::from_word(owner), index, value }),
            Variable::Instance(class, index) => {
                let position = self.program.classes[class].first_field + index as usize;
                self.edit(InstanceId(owner as u32), Edit::Field(position, value))
            }
        }
    }

    /// Sets a variable to a host's value.
    pub fn assign(&mut self, variable: Variable, owner: Word, value: &Value) -> Outcome {
        let ty = self.program.type_of(variable);
        let word = self.reader().encode(value, ty)?;
        self.set_variable(variable, owner, word)
    }

    /// Gives a new scene's or token's variables their first values.
    pub fn initialise(&mut self, fields: &[Field], variable: fn(u32) -> Variable, owner: Word) -> Outcome {
        for (default, index) in fields.iter().zip(0..).filter_map(|(field, index)| Some((field.default?, index))) {
            let word = self.call(default, &[])?;
            self.set_variable(variable(index), owner, word)?;
        }
        Ok(())
    }
}
