//! Values as hosts see them and as the world stores them: whole, and keyed by name.

mod convert;
mod dice;
mod flatten;
mod plain;
mod text;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use convert::cell_word;
pub use dice::{Dice, DiceTerm};
pub use text::Text;

use crate::{Cell, InstanceId, TokenId};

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
        let join = |parts: Vec<String>| parts.join(", ");
        match self {
            Value::None => "none".into(),
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Text(text) => text.render(name),
            Value::Dice(dice) => dice.to_string(),
            Value::Duration(duration) => duration.render(name),
            Value::Cell(cell) => cell.to_string(),
            Value::Token(token) => name(*token),
            Value::Instance { label, .. } | Value::Name { label, .. } => label.to_string(),
            Value::List(values) => format!("[{}]", join(values.iter().map(|value| value.render(name)).collect())),
            Value::Record(fields) => {
                let fields = fields.iter().map(|(field, value)| format!("{field}: {}", value.render(name)));
                format!("({})", join(fields.collect()))
            }
        }
    }

    /// How many texts, lists and records lie inside one another here.
    fn depth(&self) -> usize {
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

/// How long something is to last, counted from when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Duration {
    /// 0 is until the end of this turn.
    Rounds(u32),
    /// Until an edge of the token's `nth` turn to begin from now, counting from 1.
    Turn {
        token: TokenId,
        edge: Edge,
        nth: u32,
    },
    ThisEvent,
    ThisAction,
    Combat,
    Indefinite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Edge {
    Start,
    End,
}

impl Duration {
    pub fn render(&self, name: &dyn Fn(TokenId) -> String) -> String {
        match *self {
            Duration::Rounds(0) => "until end of this turn".into(),
            Duration::Rounds(1) => "1 round".into(),
            Duration::Rounds(rounds) => format!("{rounds} rounds"),
            Duration::Turn { token, edge, nth } => {
                let edge = if edge == Edge::Start { "start" } else { "end" };
                match nth {
                    0 => format!("until {edge} of {}'s turn", name(token)),
                    1 => format!("until {edge} of {}'s next turn", name(token)),
                    _ => format!("until {edge} of {}'s turn, {nth} turns on", name(token)),
                }
            }
            Duration::ThisEvent => "until end of this event".into(),
            Duration::ThisAction => "until end of this action".into(),
            Duration::Combat => "until end of combat".into(),
            Duration::Indefinite => "indefinitely".into(),
        }
    }
}
