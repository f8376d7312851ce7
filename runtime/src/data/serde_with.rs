//! Helpers for fields and types whose JSON is not what serde would derive.

use std::fmt;
use std::fmt::Display;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// For `#[serde(with)]`: a list of names and values is an object.
pub(crate) struct Fields;

impl Fields {
    pub fn serialize<K: Serialize, V: Serialize, S: Serializer>(pairs: &[(K, V)], to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
    }

    pub fn deserialize<'de, K, V, All, D>(from: D) -> Result<All, D::Error>
    where
        K: Deserialize<'de>,
        V: Deserialize<'de>,
        All: FromIterator<(K, V)> + AsRef<[(K, V)]>,
        D: Deserializer<'de>,
    {
        struct Pairs<K, V>(PhantomData<(K, V)>);
        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Pairs<K, V> {
            type Value = Vec<(K, V)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object of names and values")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }
        Ok(from.deserialize_map(Pairs(PhantomData))?.into_iter().collect())
    }
}

/// For `#[serde(with)]`: a value is the string that it displays as.
pub(crate) struct Words;

impl Words {
    pub fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&value.to_string())
    }

    pub fn deserialize<'de, T: std::str::FromStr<Err: Display>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Gives a type whose serde traits are written by hand its JSON Schema.
macro_rules! schema {
    ($ty:ty, $($schema:tt)*) => {
        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $ty {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($ty).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($($schema)*)
            }
        }
    };
}
pub(crate) use schema;

schema!(Fields, { "description": "Values by name.", "type": "object" });
schema!(Words, { "type": "string" });
