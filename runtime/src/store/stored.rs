//! The value of a variable or a field between commands. It is the same words that running code holds.

use std::sync::Arc;

use turnwright_pack::{Pack, Type, Variable, Word};

use super::Store;
use super::heap::Heap;
use super::walk::Walk;
use crate::data::{InstanceId, Outcome, TokenId, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stored {
    #[default]
    Unset,
    Word(Word),
    Large(Arc<OwnedValue>),
}

/// A value with a heap of its own.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OwnedValue {
    pub heap: Heap,
    pub word: Word,
    /// About how many bytes it takes as a [`Value`], which a save has to make of it.
    size: usize,
}

impl OwnedValue {
    pub fn copy(pack: &Pack, from: &Heap, word: Word, ty: &Type, fuel: &mut i64) -> Outcome<OwnedValue> {
        let mut heap = Heap::default();
        let mut walk = Walk::new(pack, from, fuel, |_| ());
        let word = walk.copy(word, ty, &mut heap)?;
        Ok(OwnedValue { heap, word, size: walk.size() })
    }
}

impl Stored {
    pub fn size(&self) -> usize {
        if let Stored::Large(value) = self { size_of::<OwnedValue>() + value.size } else { 0 }
    }
}

impl Store {
    /// `owner` is the token or the instance, and is ignored for the scene.
    #[inline(always)]
    pub fn stored(&self, variable: Variable, owner: Word) -> Outcome<&Stored> {
        Ok(match variable {
            Variable::Scene(index) => &self.variables(None)[index as usize],
            Variable::Token(index) => &self.variables(TokenId::from_word(owner))[index as usize],
            Variable::Instance(..) => {
                &self.require_instance(InstanceId(owner as u32))?.fields[self.program.position_of(variable)]
            }
        })
    }

    /// None if it is unset.
    pub fn value_of(&self, stored: &Stored, ty: &Type) -> Option<Value> {
        match stored {
            Stored::Unset => None,
            Stored::Word(word) => Some(Value::of_word(self.pack(), *word, ty)),
            Stored::Large(value) => Some(value.heap.decode_copy(self.pack(), value.word, ty, |id| self.label(id))),
        }
    }
}
