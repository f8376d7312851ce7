//! Whole values, as hosts see them: with names in place of ids, and with no heap to look things up in.

use std::fmt::Write;
use std::sync::Arc;

use turnwright_pack::{Cell, NONE, Pack, Type, Word};

use super::dice::Dice;
use super::duration::Duration;
use super::fault::{Outcome, Stop};
use super::ids::{InstanceId, TokenId};
use super::text::Text;
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    None,
    Bool(bool),
    Int(i32),
    Text(Text),
    Dice(Dice),
    Duration(Duration),
    Cell(Cell),
    Token(TokenId),
    /// An item or an effect. The label is for showing it after it has gone; a host may leave it empty.
    Instance {
        id: InstanceId,
        label: Arc<str>,
    },
    /// A variant of an enum, a side, a condition or a category. A host may leave the label empty.
    Name {
        name: Arc<str>,
        label: Arc<str>,
    },
    List(Vec<Value>),
    /// A record or an event.
    Record(Vec<(Arc<str>, Value)>),
}

impl Value {
    /// An enum variant, a side, a condition or a category.
    pub fn name(name: &str) -> Value {
        Value::Name { name: name.into(), label: name.into() }
    }

    /// The value of a word that needs no heap and no world to understand. An item or an effect has no label.
    pub(crate) fn of_word(pack: &Pack, word: Word, ty: &Type) -> Value {
        match ty.present() {
            _ if word == NONE => Value::None,
            Type::Instance(_) => InstanceId(word as u32).into(),
            ty => Value::scalar(pack, word, ty),
        }
    }

    /// Likewise for a word that is there, and is no item or effect.
    #[inline]
    pub(crate) fn scalar(pack: &Pack, word: Word, ty: &Type) -> Value {
        match ty {
            Type::Bool => Value::Bool(word != 0),
            Type::Int => Value::Int(word),
            Type::Cell => Value::Cell(Cell::from_word(word)),
            Type::Token => Value::Token(TokenId(word as u32)),
            Type::Enum(id) => {
                let variant = &pack.enums[*id].variants[word as usize];
                Value::Name { name: variant.name.clone(), label: variant.label.clone() }
            }
            _ => Value::None,
        }
    }

    /// Every token that it names, however deeply.
    pub(crate) fn tokens(&self) -> Vec<TokenId> {
        let mut tokens = Vec::new();
        self.visit(&mut |part| {
            if let Value::Token(token) | Value::Duration(Duration::Turn { token, .. }) = *part {
                tokens.push(token);
            }
        });
        tokens
    }

    /// A field of a record or an event.
    pub fn field(&self, name: &str) -> Option<&Value> {
        let Value::Record(fields) = self else { return None };
        fields.iter().find(|(field, _)| &**field == name).map(|(_, value)| value)
    }

    /// Calls `visit` on the value, and on each one inside it.
    pub(crate) fn visit(&self, visit: &mut impl FnMut(&Value)) {
        visit(self);
        match self {
            Value::Text(text) => text.values.iter().for_each(|(_, value)| value.visit(visit)),
            Value::List(values) => values.iter().for_each(|value| value.visit(visit)),
            Value::Record(fields) => fields.iter().for_each(|(_, value)| value.visit(visit)),
            _ => {}
        }
    }

    /// The value in words, with each token named by `name`.
    pub fn render(&self, name: &dyn Fn(TokenId) -> String) -> String {
        let mut words = String::new();
        self.render_onto(&mut words, name);
        words
    }

    pub(super) fn render_onto(&self, words: &mut String, name: &dyn Fn(TokenId) -> String) {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Value::None => *words += "none",
            Value::Bool(value) => _ = write!(words, "{value}"),
            Value::Int(value) => _ = write!(words, "{value}"),
            Value::Text(text) => text.render_onto(words, name),
            Value::Dice(dice) => _ = write!(words, "{dice}"),
            Value::Duration(duration) => *words += &duration.render(name),
            Value::Cell(cell) => _ = write!(words, "{cell}"),
            Value::Token(token) => *words += &name(*token),
            Value::Instance { label, .. } | Value::Name { label, .. } => *words += label,
            Value::List(values) => {
                words.push('[');
                for (index, value) in values.iter().enumerate() {
                    *words += separator(index);
                    value.render_onto(words, name);
                }
                words.push(']');
            }
            Value::Record(fields) => {
                words.push('(');
                for (index, (field, value)) in fields.iter().enumerate() {
                    words.extend([separator(index), field, ": "]);
                    value.render_onto(words, name);
                }
                words.push(')');
            }
        }
    }

    /// How many texts, lists and records lie inside one another here.
    pub(super) fn depth(&self) -> usize {
        match self {
            Value::Text(text) => text.depth(),
            Value::List(values) => 1 + values.iter().map(Value::depth).max().unwrap_or(0),
            Value::Record(fields) => 1 + fields.iter().map(|(_, value)| value.depth()).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// About how many bytes it takes, for the limits.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        let has_parts = matches!(self, Value::Text(_) | Value::Dice(_) | Value::List(_) | Value::Record(_));
        size_of::<Value>() + if has_parts { self.size_of_parts() } else { 0 }
    }

    fn size_of_parts(&self) -> usize {
        match self {
            Value::Text(text) => text.size(),
            Value::Dice(dice) => size_of_val(&dice.terms[..]),
            Value::List(values) => values.iter().map(Value::size).sum(),
            Value::Record(fields) => fields.iter().map(|(_, value)| value.size()).sum(),
            _ => 0,
        }
    }
}

macro_rules! from {
    ($($ty:ty => $convert:expr),* $(,)?) => {$(
        impl From<$ty> for Value {
            #[inline]
            fn from(value: $ty) -> Value {
                $convert(value)
            }
        }
    )*};
}

from! {
    () => |()| Value::None,
    bool => Value::Bool,
    i32 => Value::Int,
    Dice => Value::Dice,
    Duration => Value::Duration,
    Cell => Value::Cell,
    TokenId => Value::Token,
    InstanceId => |id| Value::Instance { id, label: Arc::default() },
    String => |text: String| text[..].into(),
    &str => |text: &str| Value::Text(text.into()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(values: Vec<T>) -> Value {
        Value::List(values.into_iter().map(Into::into).collect())
    }
}

pub(crate) fn cell_word(x: i32, y: i32) -> Outcome<Word> {
    let off_map = || Stop::invalid(format!("({x}, {y}) is more than {} cells from the origin", limits::COORDINATE));
    Cell::new(x, y).map(Cell::word).ok_or_else(off_map)
}
