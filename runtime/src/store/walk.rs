//! Goes through a value on a heap by its type, to copy it to another heap or to make a [`Value`] of it.
//!
//! A list may hold one long list many times over, so a small heap can hold a vast value. Each walk pays in fuel.

use std::sync::Arc;

use turnwright_pack::{LIST_HEADER, NONE, Pack, Type, Word};

use super::heap::Heap;
use crate::data::{FaultKind, InstanceId, Outcome, Value, within};
use crate::limits;

/// The fuel for one value, which may be a part of a larger one.
pub(crate) const VALUE_FUEL: usize = 8;

pub(crate) struct Walk<'a, OnInstance> {
    pack: &'a Pack,
    heap: &'a Heap,
    fuel: &'a mut i64,
    /// About how many bytes the parts so far take as [`Value`]s, for the limits.
    size: usize,
    /// It is called for each item and effect. Copying and decoding meet them in the same order.
    on_instance: OnInstance,
}

impl<'a, OnInstance> Walk<'a, OnInstance> {
    #[inline]
    pub fn new(pack: &'a Pack, heap: &'a Heap, fuel: &'a mut i64, on_instance: OnInstance) -> Self {
        Walk { pack, heap, fuel, size: 0, on_instance }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    #[inline]
    fn pay(&mut self, values: usize, extra_bytes: usize) -> Outcome {
        self.size += values * size_of::<Value>() + extra_bytes;
        *self.fuel -= (values * VALUE_FUEL + extra_bytes / VALUE_FUEL) as i64;
        if *self.fuel < 0 { Err(FaultKind::OutOfFuel.into()) } else { Ok(()) }
    }
}

/// Whether copying the word is all that there is to do.
#[inline]
fn is_plain(ty: &Type) -> bool {
    matches!(ty.present(), Type::Bool | Type::Int | Type::Cell | Type::Token | Type::Enum(_))
}

impl<OnInstance: FnMut(InstanceId)> Walk<'_, OnInstance> {
    /// Returns the value's word in `to`.
    #[inline]
    pub fn copy(&mut self, word: Word, ty: &Type, to: &mut Heap) -> Outcome<Word> {
        self.pay(1, 0)?;
        self.copy_parts(word, ty, to, 0)
    }

    fn copy_parts(&mut self, word: Word, ty: &Type, to: &mut Heap, depth: usize) -> Outcome<Word> {
        within(depth, limits::VALUE_DEPTH, "values inside one another")?;
        let from = self.heap;
        match ty.present() {
            _ if word == NONE => Ok(NONE),
            Type::Text => {
                self.pay(0, from.text_size(word))?;
                to.add_text(from.text(word).clone(), from.text_size(word))
            }
            Type::Dice => {
                self.pay(0, size_of_val(from.dice_words(word)))?;
                to.add_record(from.dice_words(word))
            }
            Type::Duration => to.add_record(from.duration_words(word)),
            Type::Instance(_) => {
                (self.on_instance)(InstanceId(word as u32));
                Ok(word)
            }
            Type::List(element) => {
                let elements = from.list(word);
                self.pay(elements.len(), 0)?;
                let list = to.add_list(elements.iter().copied())?;
                if !is_plain(element) {
                    for (&part, index) in elements.iter().zip(LIST_HEADER as u32..) {
                        let part = self.copy_parts(part, element, to, depth + 1)?;
                        to.set_field(list, index, part);
                    }
                }
                Ok(list)
            }
            ty @ (Type::Record(_) | Type::Event(_)) => {
                let fields = self.pack.fields(ty).unwrap_or_default();
                self.pay(fields.len(), 0)?;
                let parts = from.fields(word, fields.len());
                let record = to.add_record(parts)?;
                for ((field, &part), index) in fields.iter().zip(parts).zip(0..) {
                    if part != NONE && !is_plain(&field.ty) {
                        let part = self.copy_parts(part, &field.ty, to, depth + 1)?;
                        to.set_field(record, index, part);
                    }
                }
                Ok(record)
            }
            _ => Ok(word),
        }
    }
}

impl<Label: FnMut(InstanceId) -> Arc<str>> Walk<'_, Label> {
    #[inline]
    pub fn decode(&mut self, word: Word, ty: &Type) -> Outcome<Value> {
        self.decode_within(word, ty, 0)
    }

    fn decode_within(&mut self, word: Word, ty: &Type, depth: usize) -> Outcome<Value> {
        self.pay(1, 0)?;
        if word == NONE {
            return Ok(Value::None);
        } else if is_plain(ty) {
            return Ok(Value::scalar(self.pack, word, ty.present()));
        }
        within(depth, limits::VALUE_DEPTH, "values inside one another")?;
        let heap = self.heap;
        Ok(match ty.present() {
            Type::Text => self.pay(0, heap.text_size(word)).map(|()| Value::Text(heap.text(word).clone()))?,
            Type::Dice => self.pay(0, size_of_val(heap.dice_words(word))).map(|()| Value::Dice(heap.dice(word)))?,
            Type::Duration => Value::Duration(heap.duration(word)),
            Type::Instance(_) => {
                let id = InstanceId(word as u32);
                Value::Instance { id, label: (self.on_instance)(id) }
            }
            Type::List(element) => {
                let values = heap.list(word).iter().map(|&part| self.decode_within(part, element, depth + 1));
                Value::List(values.collect::<Outcome<_>>()?)
            }
            ty @ (Type::Record(_) | Type::Event(_)) => {
                let declared = self.pack.fields(ty).unwrap_or_default();
                let mut fields = Vec::with_capacity(declared.len());
                for (field, &part) in declared.iter().zip(heap.fields(word, declared.len())) {
                    fields.push((field.name.clone(), self.decode_within(part, &field.ty, depth + 1)?));
                }
                Value::Record(fields)
            }
            _ => Value::None,
        })
    }
}

impl Heap {
    /// Decodes a value that was [copied](Walk::copy) here, and so has been checked and paid for.
    pub(crate) fn decode_copy(
        &self,
        pack: &Pack,
        word: Word,
        ty: &Type,
        label: impl FnMut(InstanceId) -> Arc<str>,
    ) -> Value {
        let mut fuel = i64::MAX;
        Walk::new(pack, self, &mut fuel, label).decode(word, ty).expect("copying has checked its depth")
    }
}
