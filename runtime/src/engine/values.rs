//! Between the words that code holds, and the whole [`Value`]s that hosts, questions and texts hold.

use std::sync::Arc;

use smallvec::SmallVec;
use turnwright_pack::{ClassId, EventId, Field, NONE, Type, Word, number};

use super::reader::Reader;
use crate::data::{DiceTerm, FaultKind, InstanceId, Outcome, Stop, Text, Value, cell_word, dice_flaw, within};
use crate::eval::Environment;
use crate::limits;
use crate::store::{DiceTerms, VALUE_FUEL, Walk};

impl Reader<'_, '_> {
    #[inline]
    pub fn decode(&mut self, word: Word, ty: &Type) -> Outcome<Value> {
        match ty {
            Type::Bool if word != NONE => Ok(Value::Bool(word != 0)),
            Type::Int if word != NONE => Ok(Value::Int(word)),
            _ => {
                let (heap, fuel) = self.vm.heap_and_fuel();
                let label = |id| self.work.labels.get(&id).cloned().unwrap_or_else(|| self.store.label(id));
                Walk::new(self.pack, heap, fuel, label).decode(word, ty)
            }
        }
    }

    pub fn decode_all(&mut self, words: &[Word], ty: &Type) -> Outcome<Vec<Value>> {
        words.iter().map(|&word| self.decode(word, ty)).collect()
    }

    /// The word for a value from anywhere, or a fault that says how it is not of the type.
    #[inline(always)]
    pub fn encode(&mut self, value: &Value, ty: &Type) -> Outcome<Word> {
        match (value, ty) {
            (Value::Bool(value), Type::Bool) => Ok((*value).into()),
            (Value::Int(value), Type::Int) if *value != NONE => Ok(*value),
            (Value::Cell(cell), Type::Cell) if cell.is_on_map() => Ok(cell.word()),
            (Value::Token(token), Type::Token) => Ok(self.store.require_known(*token)?.word()),
            _ => self.encode_within(value, ty, 0),
        }
    }

    fn encode_within(&mut self, value: &Value, ty: &Type, depth: usize) -> Outcome<Word> {
        within(depth, limits::VALUE_DEPTH, "values inside one another")?;
        self.vm.burn(VALUE_FUEL)?;
        match (value, ty.present()) {
            (Value::None, _) if matches!(ty, Type::Optional(_) | Type::Unit) => Ok(NONE),
            (Value::Bool(value), Type::Bool) => Ok((*value).into()),
            (Value::Int(value), Type::Int) => Ok(number(*value)?),
            (Value::Int(flat), Type::Dice) => self.add_dice([], *flat),
            (Value::Dice(dice), Type::Dice) => self.add_dice(dice.terms.iter().copied(), dice.flat),
            (Value::Text(text), Type::Text) => {
                self.check_untyped(value)?;
                self.add_text(text.clone())
            }
            (Value::Duration(duration), Type::Duration) => {
                self.check_untyped(value)?;
                self.vm.heap.add_duration(*duration)
            }
            (Value::Cell(cell), Type::Cell) => cell_word(cell.x.into(), cell.y.into()),
            (Value::Token(token), Type::Token) => Ok(self.store.require_known(*token)?.word()),
            (&Value::Instance { id, .. }, &Type::Instance(class)) if self.may_be_a(id, class) => Ok(id.word()),
            (Value::Name { name, .. }, Type::Enum(id)) => self
                .program
                .variant(*id, name)
                .ok_or_else(|| Stop::invalid(format!("`{}` has nothing called `{name}`", self.pack.enums[*id].name))),
            (Value::List(values), Type::List(element)) => {
                let words = values.iter().map(|value| self.encode_within(value, element, depth + 1));
                let words = words.collect::<Outcome<Vec<_>>>()?;
                self.vm.heap.add_list(words)
            }
            (Value::Record(given), ty @ (Type::Record(_) | Type::Event(_))) => self.encode_fields(given, ty, depth),
            (_, wanted) if let Some(meant) = value.coerced_to(wanted) => self.encode_within(&meant, ty, depth),
            _ => Err(Stop::invalid(format!(
                "`{}` is not of type `{}`",
                self.store.render(value),
                self.pack.type_name(ty)
            ))),
        }
    }

    /// Whether an instance can be of a class. One that has gone may have been of any.
    fn may_be_a(&self, id: InstanceId, class: ClassId) -> bool {
        self.store.instance(id).map_or(self.store.has_issued(id), |it| self.program.is_a(it.class, class))
            && self.is_known(id)
    }

    /// Refuses what a save could not hold, in a part of a value that has no type to be checked against.
    fn check_untyped(&self, value: &Value) -> Outcome {
        let mut has_overflow = false;
        value.visit(&mut |part| has_overflow |= *part == Value::Int(NONE));
        if has_overflow {
            return Err(FaultKind::Overflow.into());
        }
        value.tokens().into_iter().try_for_each(|token| self.store.require_known(token).map(drop))
    }

    /// The record of an event whose fields a host has given by name.
    pub fn encode_event(&mut self, event: EventId, fields: &[(Arc<str>, Value)]) -> Outcome<Word> {
        self.pack.events.get(event).ok_or_else(|| Stop::invalid("that event is not of these rules"))?;
        self.encode_fields(fields, &Type::Event(event), 0)
    }

    /// A record or an event, with defaults for the fields that are not given.
    fn encode_fields(&mut self, given: &[(Arc<str>, Value)], ty: &Type, depth: usize) -> Outcome<Word> {
        let pack = self.pack;
        let fields = pack.fields(ty).unwrap_or_default();
        let flaw = |flaw: String| Stop::invalid(format!("`{}` {flaw}", pack.type_name(ty)));
        let mut values = SmallVec::<[Option<&Value>; 12]>::from_elem(None, fields.len());
        for (name, value) in given {
            let position = fields.iter().position(|field| field.name == *name);
            values[position.ok_or_else(|| flaw(format!("has no field `{name}`")))?].get_or_insert(value);
        }
        let word = |(index, (field, value)): (usize, (&Field, Option<&Value>))| match (value, field.default) {
            (Some(value), _) => self.encode_within(value, &field.ty, depth + 1),
            (None, _) if index == 0 && matches!(ty, Type::Event(_)) => Ok(false.into()),
            (None, Some(default)) => self.call(default, &[]),
            (None, None) if matches!(field.ty, Type::Optional(_)) => Ok(NONE),
            (None, None) => Err(flaw(format!("needs a value for `{}`", field.name))),
        };
        let words = fields.iter().zip(values).enumerate().map(word).collect::<Outcome<Words>>()?;
        self.vm.heap.add_record(&words)
    }

    #[inline]
    pub fn add_dice(&mut self, given: impl IntoIterator<Item = DiceTerm>, flat: Word) -> Outcome<Word> {
        let mut terms = DiceTerms::new();
        given.into_iter().for_each(|term| terms.push(term));
        self.vm.burn(terms.len())?;
        // Only neighbours are joined, so that dice are still rolled in the order written.
        terms.dedup_by(|next, last| {
            let is_alike = last.joins(*next);
            last.count = if is_alike { last.count.saturating_add(next.count).max(-Word::MAX) } else { last.count };
            is_alike
        });
        match dice_flaw(&terms, flat) {
            Some(flaw) => Err(Stop::invalid(flaw)),
            None => self.vm.heap.add_dice(&terms, flat),
        }
    }

    pub fn add_text(&mut self, mut text: Text) -> Outcome<Word> {
        if text.depth() > limits::TEXT_DEPTH {
            text = text.flattened(&|token| self.store.name(token).to_string())?;
            self.vm.burn(text.size() / VALUE_FUEL)?;
        }
        let size = text.size();
        within(size, limits::TEXT_LENGTH, "bytes in one text")?;
        self.vm.heap.add_text(text, size)
    }
}

/// A few words, such as the fields of one record.
pub(crate) type Words = SmallVec<[Word; 16]>;
