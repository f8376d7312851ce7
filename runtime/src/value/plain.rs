//! Values as JSON gives them, which mean something only once their type is known.

use std::str::FromStr;

use super::{Dice, DiceTerm, Duration, Value};
use crate::pack::Type;
use crate::{Cell, InstanceId, TokenId};

impl Value {
    /// What a number, a string, a pair or an object stands for where the rules want another type.
    pub(crate) fn standing_for(&self, ty: &Type) -> Option<Value> {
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
                serde_json::from_str::<Duration>(crate::wire::to_json(self).get()).ok().map(Value::Duration)
            }
            _ => None,
        }
    }
}

/// Reads dice as they display: `4d6kh3 - d4 + 2`.
impl FromStr for Dice {
    type Err = String;

    fn from_str(text: &str) -> Result<Dice, String> {
        parse_dice(text).ok_or_else(|| format!("`{text}` is not dice such as `2d6 + 3`"))
    }
}

fn parse_dice(text: &str) -> Option<Dice> {
    let number = |digits: &str| digits.parse::<i32>().ok().filter(|_| digits.bytes().all(|it| it.is_ascii_digit()));
    let (signed, mut dice) = (text.trim().replace('-', "+-"), Dice::default());
    for part in signed.strip_prefix('+').unwrap_or(&signed).split('+').map(str::trim) {
        let (sign, part) = part.strip_prefix('-').map_or((1, part), |rest| (-1, rest.trim_start()));
        let Some((count, rest)) = part.split_once('d') else {
            dice.flat = dice.flat.checked_add(sign * number(part)?)?;
            continue;
        };
        let (sides, keep) = match (rest.split_once("kh"), rest.split_once("kl")) {
            (Some((sides, highest)), _) => (sides, number(highest)?),
            (_, Some((sides, lowest))) => (sides, -number(lowest)?),
            _ => (rest, 0),
        };
        let count = if count.is_empty() { 1 } else { number(count)? };
        dice.terms.push(DiceTerm { count: sign * count, sides: number(sides)?, keep });
    }
    Some(dice)
}
