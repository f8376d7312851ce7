//! Keeps a text shallow, however often it is built from itself.
//!
//! `journal = "{journal} {who} acted."` puts each text inside the next. Past a depth, the inner ones
//! are merged into one template. Tokens, items, effects and variants stay values in it, so that each
//! reader can still be shown their own version.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::duration::{Duration, Edge};
use super::fault::{Outcome, within};
use super::ids::{InstanceId, TokenId};
use super::text::{Piece, Text};
use super::value::Value;
use crate::limits;

impl Text {
    /// The same words, with each of its values merged into one shallow text.
    pub(crate) fn flattened(&self, name: &dyn Fn(TokenId) -> String) -> Outcome<Text> {
        let flatten = |(hole, value): &(Arc<str>, Value)| {
            if value.depth() == 0 {
                return Ok((hole.clone(), value.clone()));
            }
            let mut flat = FlatText::default();
            flat.add(value, name)?;
            Ok((hole.clone(), Value::Text(flat.finish())))
        };
        Ok(Text { template: self.template.clone(), values: self.values.iter().map(flatten).collect::<Outcome<_>>()? })
    }
}

/// Such a list stays whole, as a player's view leaves out the elements that are hidden from them.
fn is_list_of_references(value: &Value) -> bool {
    let is_reference = |value: &Value| matches!(value, Value::Token(_) | Value::Instance { .. } | Value::Duration(_));
    match value {
        Value::List(elements) => elements.iter().any(is_reference) && value.depth() == 1,
        Value::Text(text) => text.depth() <= 2 && text.joined_without(is_reference).is_some(),
        _ => false,
    }
}

/// Equal references share one hole.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reference {
    Token(TokenId),
    Instance(InstanceId, Arc<str>),
    Name(Arc<str>, Arc<str>),
    Turn(TokenId, Edge, u32),
}

#[derive(Default)]
struct FlatText {
    template: String,
    values: Vec<(Arc<str>, Value)>,
    /// The position in `values` of each reference, and the length of its words.
    holes: BTreeMap<Reference, (usize, usize)>,
    /// The bytes of the text as it reads.
    length: usize,
}

impl FlatText {
    fn add(&mut self, value: &Value, name: &dyn Fn(TokenId) -> String) -> Outcome {
        let words = || value.render(name);
        let reference = match value {
            &Value::Token(token) => Reference::Token(token),
            Value::Instance { id, label } => Reference::Instance(*id, label.clone()),
            Value::Name { name, label } => Reference::Name(name.clone(), label.clone()),
            &Value::Duration(Duration::Turn { token, edge, nth }) => Reference::Turn(token, edge, nth),
            _ if is_list_of_references(value) => {
                let position = self.new_hole(value);
                return self.add_hole(position, words().len());
            }
            Value::Text(text) => {
                return text.pieces().try_for_each(|piece| match piece {
                    Piece::Words(words) => self.add_words(words),
                    Piece::Value(value) => self.add(value, name),
                });
            }
            Value::List(values) => return self.add_parts(["[", "]"], values.iter().map(|it| (None, it)), name),
            Value::Record(fields) => {
                return self.add_parts(["(", ")"], fields.iter().map(|(field, it)| (Some(&**field), it)), name);
            }
            _ => return self.add_words(&words()),
        };
        let known = self.holes.get(&reference).copied();
        let (position, length) = known.unwrap_or_else(|| (self.new_hole(value), words().len()));
        self.holes.insert(reference, (position, length));
        self.add_hole(position, length)
    }

    fn new_hole(&mut self, value: &Value) -> usize {
        let position = self.values.len();
        self.values.push((position.to_string().into(), value.clone()));
        position
    }

    fn add_hole(&mut self, position: usize, length: usize) -> Outcome {
        self.template.extend(["{", &self.values[position].0, "}"]);
        self.grow(length)
    }

    /// Writes a list or a record as [`Value::render`] does.
    fn add_parts<'v>(
        &mut self,
        [open, close]: [&str; 2],
        parts: impl Iterator<Item = (Option<&'v str>, &'v Value)>,
        name: &dyn Fn(TokenId) -> String,
    ) -> Outcome {
        self.add_words(open)?;
        for (index, (field, value)) in parts.enumerate() {
            self.add_words(if index == 0 { "" } else { ", " })?;
            field.iter().try_for_each(|field| self.add_words(&format!("{field}: ")))?;
            self.add(value, name)?;
        }
        self.add_words(close)
    }

    fn add_words(&mut self, words: &str) -> Outcome {
        self.template += &words.replace('{', "{{");
        self.grow(words.len())
    }

    fn grow(&mut self, bytes: usize) -> Outcome {
        // Even an empty piece counts, so that the work has a bound.
        self.length += bytes.max(1);
        within(self.length, limits::TEXT_LENGTH, "bytes in one text")
    }

    fn finish(self) -> Text {
        if self.values.is_empty() {
            // A text with no values is taken letter for letter.
            return self.template.replace("{{", "{")[..].into();
        }
        Text { template: self.template.into(), values: self.values.into() }
    }
}
