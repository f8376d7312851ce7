//! Values as JSON gives them, which mean something only once their type is known.

use turnwright_pack::{Cell, Type};

use super::duration::Duration;
use super::ids::{InstanceId, TokenId};
use super::value::Value;

impl Value {
    /// What a number, a string, a pair or an object stands for where the rules want another type.
    pub(crate) fn coerced_to(&self, ty: &Type) -> Option<Value> {
        let cell = |x: &Value, y: &Value| match (x, y) {
            (&Value::Int(x), &Value::Int(y)) => {
                Some(Value::Cell(Cell { x: x.try_into().ok()?, y: y.try_into().ok()? }))
            }
            _ => None,
        };
        match (self, ty) {
            (&Value::Int(id), Type::Token) => Some(TokenId(id.try_into().ok()?).into()),
            (&Value::Int(id), Type::Instance(_)) => Some(InstanceId(id.try_into().ok()?).into()),
            (Value::Text(name), Type::Enum(_)) => Some(Value::name(&name.template)),
            (Value::Text(dice), Type::Dice) => dice.template.parse().ok().map(Value::Dice),
            (Value::List(pair), Type::Cell) if pair.len() == 2 => cell(&pair[0], &pair[1]),
            (Value::Record(pair), Type::Cell) if pair.len() == 2 => cell(self.field("x")?, self.field("y")?),
            (Value::Text(_) | Value::Record(_), Type::Duration) => {
                serde_json::to_value(self).and_then(serde_json::from_value::<Duration>).ok().map(Value::Duration)
            }
            _ => None,
        }
    }
}
