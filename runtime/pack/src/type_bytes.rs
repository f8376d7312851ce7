//! How a [`Type`] is stored: its `[]` and `?` wrappers from the outside in, and then what they wrap.
//!
//! A derived reader would recurse, so a damaged file could overflow the stack. This one loops.

use std::fmt;
use std::sync::Arc;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ClassId, EnumId, EventId, RecordId, Type, limits};

/// The verifier's own limit on nesting is lower, and has the better message.
const MOST_LAYERS: usize = 4 * limits::VALUE_DEPTH;

/// One level of a type. The order of the variants is part of the file format.
#[derive(Serialize, Deserialize)]
enum Layer {
    Unknown,
    Never,
    Unit,
    Bool,
    Int,
    Text,
    Dice,
    Duration,
    Cell,
    Token,
    Enum(EnumId),
    Record(RecordId),
    Event(EventId),
    Instance(ClassId),
    List,
    Optional,
}

macro_rules! conversions {
    ($($variant:ident $(($id:ident))?),*) => {
        impl Layer {
            fn of(ty: &Type) -> Layer {
                match *ty {
                    $(Type::$variant $(($id))? => Layer::$variant $(($id))?,)*
                    Type::List(_) => Layer::List,
                    Type::Optional(_) => Layer::Optional,
                }
            }

            /// The type, or for a wrapper, the function that wraps one.
            fn into_type(self) -> Result<Type, fn(Arc<Type>) -> Type> {
                match self {
                    $(Layer::$variant $(($id))? => Ok(Type::$variant $(($id))?),)*
                    Layer::List => Err(Type::List),
                    Layer::Optional => Err(Type::Optional),
                }
            }
        }
    };
}

conversions! {
    Unknown, Never, Unit, Bool, Int, Text, Dice, Duration, Cell, Token, Enum(id), Record(id), Event(id), Instance(id)
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut levels = std::iter::successors(Some(self), |ty| match ty {
            Type::List(inner) | Type::Optional(inner) => Some(inner),
            _ => None,
        });
        let mut layers = to.serialize_tuple(levels.clone().count())?;
        levels.try_for_each(|ty| layers.serialize_element(&Layer::of(ty)))?;
        layers.end()
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Type, D::Error> {
        from.deserialize_tuple(MOST_LAYERS, Layers)
    }
}

struct Layers;

impl<'de> Visitor<'de> for Layers {
    type Value = Type;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a type")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut layers: A) -> Result<Type, A::Error> {
        let mut wrappers = Vec::new();
        while let Some(layer) = layers.next_element::<Layer>()? {
            match layer.into_type() {
                Ok(inner) => return Ok(wrappers.into_iter().rfold(inner, |ty, wrap: fn(_) -> _| wrap(Arc::new(ty)))),
                Err(wrap) => wrappers.push(wrap),
            }
        }
        Err(A::Error::custom("types lie too deep inside one another"))
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn wrappers_come_first() {
        let ty = Type::Enum(EnumId(3)).optional().list();
        assert_eq!(postcard::to_allocvec(&ty).unwrap(), [14, 15, 10, 3]);
        assert_eq!(postcard::from_bytes::<Type>(&[14, 15, 10, 3]), Ok(ty));
    }

    #[test]
    fn endless_wrappers_are_refused() {
        assert!(postcard::from_bytes::<Type>(&[14; 1_000_000]).is_err());
    }
}
