//! Between whole values and the words that running code holds.

use std::sync::Arc;

use super::{Dice, Duration, Text, Value};
use crate::fault::{Outcome, Stop, within};
use crate::machine::Machine;
use crate::pack::{EventId, Field, Lineage, NONE, Pack, Type, Word};
use crate::state::Stored;
use crate::{Cell, InstanceId, TokenId, limits};

/// The fuel for converting one value, which may be a part of a larger one.
const COST: usize = 8;

impl Machine<'_> {
    #[inline]
    pub(crate) fn decode(&mut self, word: Word, ty: &Type) -> Outcome<Value> {
        match ty {
            Type::Bool if word != NONE => Ok(Value::Bool(word != 0)),
            Type::Int if word != NONE => Ok(Value::Int(word)),
            _ => self.decode_within(word, ty, 0),
        }
    }

    /// Fills in a record that has been output before, if there is one, as copying names is most of the work.
    pub(crate) fn decode_event(&mut self, record: Word, event: EventId) -> Outcome<Value> {
        let declared = &self.pack.events[event].fields;
        let blank = || declared.iter().map(|field| (field.name.clone(), Value::None)).collect();
        let mut fields = self.run.spare_records.get_mut(event.0 as usize).and_then(Option::take).unwrap_or_else(blank);
        self.burn(COST)?;
        for ((_, value), (field, index)) in fields.iter_mut().zip(declared.iter().zip(0..)) {
            *value = match (self.run.heap.field(record, index), &field.ty) {
                (word, ty @ (Type::Bool | Type::Int | Type::Token | Type::Enum(_))) if word != NONE => {
                    self.burn(COST)?;
                    self.pack.scalar(word, ty)
                }
                (word, ty) => self.decode_within(word, ty, 1)?,
            };
        }
        Ok(Value::Record(fields))
    }

    fn decode_within(&mut self, word: Word, ty: &Type, depth: usize) -> Outcome<Value> {
        within(depth, limits::VALUE_DEPTH, "values inside one another")?;
        self.burn(COST)?;
        Ok(match ty.present() {
            _ if word == NONE => Value::None,
            Type::Text | Type::Dice | Type::Duration => {
                let value = self.run.heap.boxed(word).clone();
                self.burn(value.size() / COST)?;
                value
            }
            Type::Instance(_) => {
                let id = InstanceId(word as u32);
                Value::Instance { id, label: self.state.label(self.rules, id) }
            }
            Type::List(element) => {
                let words = self.run.heap.list(word).to_vec();
                let values = words.into_iter().map(|word| self.decode_within(word, element, depth + 1));
                Value::List(values.collect::<Outcome<_>>()?)
            }
            ty @ (Type::Record(_) | Type::Event(_)) => {
                let declared = self.pack.fields(ty).unwrap_or_default();
                let mut fields = Vec::with_capacity(declared.len());
                for (field, index) in declared.iter().zip(0..) {
                    let value = self.decode_within(self.run.heap.field(word, index), &field.ty, depth + 1)?;
                    fields.push((field.name.clone(), value));
                }
                Value::Record(fields)
            }
            ty => self.pack.scalar(word, ty),
        })
    }

    /// The tokens in an event's record, however deep in its lists and records.
    pub(crate) fn tokens_in_event(&mut self, event: EventId, record: Word) -> Outcome<Vec<TokenId>> {
        let whole = Type::Event(event);
        let (mut waiting, mut found) = (Vec::with_capacity(16), Vec::new());
        waiting.push((record, &whole));
        while let Some((word, ty)) = waiting.pop() {
            let (heap, before) = (&self.run.heap, waiting.len());
            match ty.present() {
                _ if word == NONE => {}
                Type::Token => found.extend(TokenId::from_word(word)),
                Type::List(element) => waiting.extend(heap.list(word).iter().map(|&word| (word, &**element))),
                ty => {
                    let fields = self.pack.fields(ty).unwrap_or_default().iter().zip(0..);
                    waiting.extend(fields.map(|(field, index)| (heap.field(word, index), &field.ty)));
                }
            }
            self.burn(COST * (waiting.len() - before))?;
        }
        Ok(found)
    }

    /// The word for a value from anywhere, or a fault that says how it is not of the type.
    #[inline(always)]
    pub(crate) fn encode(&mut self, value: &Value, ty: &Type) -> Outcome<Word> {
        match (value, ty) {
            (Value::Bool(value), Type::Bool) => Ok((*value).into()),
            (Value::Int(value), Type::Int) if *value != NONE => Ok(*value),
            (Value::Cell(cell), Type::Cell) if cell.is_on_map() => Ok(cell.word()),
            (Value::Token(token), Type::Token) => Ok(self.known(*token)?.word()),
            _ => self.encode_within(value, ty, 0),
        }
    }

    fn encode_within(&mut self, value: &Value, ty: &Type, depth: usize) -> Outcome<Word> {
        within(depth, limits::VALUE_DEPTH, "values inside one another")?;
        self.burn(COST)?;
        match (value, ty.present()) {
            (Value::None, _) if matches!(ty, Type::Optional(_) | Type::Unit) => Ok(NONE),
            (Value::Bool(value), Type::Bool) => Ok((*value).into()),
            (Value::Int(value), Type::Int) => Ok(crate::pack::number(*value)?),
            (Value::Int(flat), Type::Dice) => self.add_dice(Dice { terms: Vec::new(), flat: *flat }),
            (Value::Dice(dice), Type::Dice) => self.add_dice(dice.clone()),
            (Value::Text(text), Type::Text) => {
                self.check_shown(value)?;
                self.add_text(text.clone())
            }
            (Value::Duration(duration), Type::Duration) => {
                if let Duration::Turn { token, .. } = duration {
                    self.known(*token)?;
                }
                self.run.heap.add_boxed(value.clone())
            }
            (Value::Cell(cell), Type::Cell) => cell_word(cell.x.into(), cell.y.into()),
            (Value::Token(token), Type::Token) => Ok(self.known(*token)?.word()),
            (Value::Instance { id, .. }, Type::Instance(class))
                if self
                    .state
                    .instance(*id)
                    .map_or(self.state.has_issued(*id), |it| self.pack.descends(it.class, *class))
                    && self.guesser().is_none_or(|viewer| viewer.knows_of(*id)) =>
            {
                Ok(id.word())
            }
            (Value::Name { name, .. }, Type::Enum(id)) => self
                .rules
                .variant(*id, name)
                .ok_or_else(|| Stop::invalid(format!("`{}` has nothing called `{name}`", self.pack.enums[*id].name))),
            (Value::List(values), Type::List(element)) => {
                let words = values.iter().map(|value| self.encode_within(value, element, depth + 1));
                let words = words.collect::<Outcome<Vec<_>>>()?;
                self.run.heap.add_list(words)
            }
            (Value::Record(given), ty @ (Type::Record(_) | Type::Event(_))) => self.encode_fields(given, ty, depth),
            (_, wanted) if let Some(meant) = value.standing_for(wanted) => self.encode_within(&meant, ty, depth),
            _ => {
                let value = value.render(&|token| self.state.name(token).to_string());
                Err(Stop::invalid(format!("`{value}` is not of type `{}`", self.pack.type_name(ty))))
            }
        }
    }

    /// Refuses a value in a host's text that a save could not hold. Such a value has no type to be checked against.
    fn check_shown(&self, value: &Value) -> Outcome {
        let mut outcome = Ok(());
        value.visit(&mut |part| match *part {
            Value::Int(NONE) => outcome = Err(crate::FaultKind::Overflow.into()),
            Value::Token(token) | Value::Duration(Duration::Turn { token, .. }) if !self.state.knows(token) => {
                outcome = self.known(token).map(drop);
            }
            _ => {}
        });
        outcome
    }

    /// A record or an event, with defaults for the fields that are not given.
    pub(crate) fn encode_fields(&mut self, given: &[(Arc<str>, Value)], ty: &Type, depth: usize) -> Outcome<Word> {
        let pack = self.pack;
        let fields = pack.fields(ty).unwrap_or_default();
        let flaw = |flaw: String| Stop::invalid(format!("`{}` {flaw}", pack.type_name(ty)));
        if let Some((name, _)) = given.iter().find(|(name, _)| fields.iter().all(|field| field.name != *name)) {
            return Err(flaw(format!("has no field `{name}`")));
        }
        let word = |(index, field): (usize, &Field)| match given.iter().find(|(name, _)| *name == field.name) {
            Some((_, value)) => self.encode_within(value, &field.ty, depth + 1),
            None if index == 0 && matches!(ty, Type::Event(_)) => Ok(false.into()),
            None => match (field.default, &field.ty) {
                (Some(default), _) => self.call(default, &[]),
                (None, Type::Optional(_)) => Ok(NONE),
                (None, _) => Err(flaw(format!("needs a value for `{}`", field.name))),
            },
        };
        let words = fields.iter().enumerate().map(word).collect::<Outcome<Vec<_>>>()?;
        self.run.heap.add_record(&words)
    }

    pub(crate) fn store(&mut self, word: Word, ty: &Type) -> Outcome<Stored> {
        if ty.is_scalar() { Ok(Stored::Word(word)) } else { self.decode(word, ty).map(Stored::tree) }
    }

    pub(crate) fn add_dice(&mut self, mut dice: Dice) -> Outcome<Word> {
        self.burn(dice.terms.len())?;
        // Only neighbours are joined, so that dice are still rolled in the order written.
        dice.terms.dedup_by(|next, last| {
            let is_alike =
                (next.sides, next.keep, last.keep, next.count.signum()) == (last.sides, 0, 0, last.count.signum());
            last.count = if is_alike { last.count.saturating_add(next.count).max(-Word::MAX) } else { last.count };
            is_alike
        });
        match dice.flaw() {
            Some(flaw) => Err(Stop::invalid(flaw)),
            None => self.run.heap.add_boxed(Value::Dice(dice)),
        }
    }

    pub(crate) fn add_text(&mut self, mut text: Text) -> Outcome<Word> {
        if text.depth() > limits::TEXT_DEPTH {
            text = text.flattened(self.state)?;
            self.burn(text.size() / COST)?;
        }
        within(text.size(), limits::TEXT_LENGTH, "bytes in one text")?;
        self.run.heap.add_boxed(Value::Text(text))
    }

    pub(crate) fn dice(&self, word: Word) -> Dice {
        let Value::Dice(dice) = self.run.heap.boxed(word) else { unreachable!("verified to be dice") };
        dice.clone()
    }

    pub(crate) fn text(&self, word: Word) -> Text {
        let Value::Text(text) = self.run.heap.boxed(word) else { unreachable!("verified to be a text") };
        text.clone()
    }

    pub(crate) fn duration(&self, word: Word) -> Duration {
        let Value::Duration(duration) = self.run.heap.boxed(word) else { unreachable!("verified to be a duration") };
        *duration
    }
}

pub(crate) fn cell_word(x: i32, y: i32) -> Outcome<Word> {
    let off_map = || Stop::invalid(format!("({x}, {y}) is more than {} cells from the origin", limits::COORDINATE));
    Cell::new(x, y).map(Cell::word).ok_or_else(off_map)
}

impl Pack {
    /// The value of a word that needs no heap or world to understand.
    #[inline]
    pub(crate) fn scalar(&self, word: Word, ty: &Type) -> Value {
        match ty {
            Type::Bool => Value::Bool(word != 0),
            Type::Int => Value::Int(word),
            Type::Cell => Value::Cell(Cell::from_word(word)),
            Type::Token => Value::Token(TokenId(word as u32)),
            Type::Enum(id) => {
                let variant = &self.enums[*id].variants[word as usize];
                Value::Name { name: variant.name.clone(), label: variant.label.clone() }
            }
            _ => Value::None,
        }
    }

    /// As an author writes it.
    pub fn type_name(&self, ty: &Type) -> String {
        ty.name(&|named| match named {
            Type::Enum(id) => self.enums[*id].name.to_string(),
            Type::Record(id) => self.records[*id].name.to_string(),
            Type::Event(id) => self.events[*id].name.to_string(),
            Type::Instance(id) => self.classes[*id].name.to_string(),
            _ => String::new(),
        })
    }
}
