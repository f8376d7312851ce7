//! Values in JSON. So that they read back with no type to go by, most are tagged, as in `{"$token": 3}`.

use std::fmt;
use std::sync::Arc;

use serde::de::Error;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::colour::Colour;
use super::dice::{Dice, DiceTerm};
use super::serde_with::{Fields, Words};
use super::text::Text;
use super::value::Value;
use crate::data::schema;

schema!(Value, {
    "description": "A value of the type that the rules declare. A token, an item or an effect is its number; \
        a variant, a text or dice is a string; a cell is `{x, y}`; a record is an object; `none` is null."
});

schema!(Text, { "description": "Words for one reader.", "type": "string" });
schema!(Dice, { "description": "Dice, such as `2d6 + 3`, or a plain number.", "type": ["string", "integer"] });
schema!(Colour, { "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" });

fn tagged<S: Serializer>(to: S, tag: &'static str, value: &impl Serialize) -> Result<S::Ok, S::Error> {
    to.serialize_newtype_variant("Value", 0, tag, value)
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => to.serialize_none(),
            Value::Bool(value) => to.serialize_bool(*value),
            Value::Int(value) => to.serialize_i32(*value),
            Value::Text(text) if text.values.is_empty() => text.serialize(to),
            Value::Text(text) => tagged(to, "$text", text),
            Value::Dice(dice) => tagged(to, "$dice", dice),
            Value::Duration(duration) => tagged(to, "$duration", duration),
            Value::Cell(cell) => tagged(to, "$cell", cell),
            Value::Token(token) => tagged(to, "$token", token),
            Value::Instance { id, label } => tagged(to, "$instance", &(id, label)),
            Value::Name { name, label } => tagged(to, "$name", &(name, label)),
            Value::List(values) => to.collect_seq(values),
            Value::Record(fields) => Fields::serialize(fields, to),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
        from.deserialize_any(AnyValue)
    }
}

struct AnyValue;

fn whole<E: Error>(number: Option<i32>) -> Result<Value, E> {
    let flaw = || E::custom(format!("a number must be whole, and at most {} either side of zero", i32::MAX));
    number.filter(|&number| number != i32::MIN).map(Value::Int).ok_or_else(flaw)
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        whole(number.try_into().ok())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        whole(number.try_into().ok())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        whole(Some(number as i32).filter(|&whole| f64::from(whole) == number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(key) = map.next_key::<Arc<str>>()? {
            return Ok(match &*key {
                "$text" => Value::Text(map.next_value()?),
                "$dice" => Value::Dice(map.next_value()?),
                "$duration" => Value::Duration(map.next_value()?),
                "$cell" => Value::Cell(map.next_value()?),
                "$token" => Value::Token(map.next_value()?),
                "$instance" => map.next_value().map(|(id, label)| Value::Instance { id, label })?,
                "$name" => map.next_value().map(|(name, label)| Value::Name { name, label })?,
                _ => {
                    fields.push((key, map.next_value()?));
                    continue;
                }
            });
        }
        Ok(Value::Record(fields))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TextWithValues {
    template: Arc<str>,
    #[serde(with = "Fields")]
    values: Arc<[(Arc<str>, Value)]>,
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.values.is_empty() {
            self.template.serialize(to)
        } else {
            // In order of name, as whatever rewrites a save may put them in any.
            let mut values = self.values.to_vec();
            values.sort_by_key(|(name, _)| name.clone());
            TextWithValues { template: self.template.clone(), values: values.into() }.serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Text, D::Error> {
        struct AnyText;
        impl<'de> Visitor<'de> for AnyText {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a text")
            }

            fn visit_str<E>(self, text: &str) -> Result<Text, E> {
                Ok(text.into())
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Text, A::Error> {
                let TextWithValues { template, values } = TextWithValues::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Text { template, values })
            }
        }
        from.deserialize_any(AnyText)
    }
}

impl Serialize for Dice {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { Words::serialize(self, to) } else { (&self.terms, self.flat).serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Dice {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Dice, D::Error> {
        if !from.is_human_readable() {
            return <(Vec<DiceTerm>, i32)>::deserialize(from).map(|(terms, flat)| Dice { terms, flat });
        }
        match Value::deserialize(from)? {
            Value::Int(flat) => Ok(flat.into()),
            Value::Text(text) => text.template.parse().map_err(D::Error::custom),
            _ => Err(D::Error::custom("dice are a number, or a string such as `2d6 + 3`")),
        }
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Words::serialize(self, to)
    }
}

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Colour, D::Error> {
        Words::deserialize(from)
    }
}
