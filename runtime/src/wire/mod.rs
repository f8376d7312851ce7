//! The JSON form of the runtime's types, which saves, logs and the protocol share.
//!
//! In JSON a pack's ids are written as names. Serde passes no context, so the rules are lent to the
//! thread for the length of one call. Any type that derives its serde traits is thereby keyed by name.

mod files;
mod names;
mod values;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::marker::PhantomData;

use scoped_tls::scoped_thread_local;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

pub(crate) use files::read_file;
pub(crate) use names::{Naming, read_id, write_id};

use crate::{Rules, TokenId, World};

scoped_thread_local!(static MENTIONED: RefCell<Vec<TokenId>>);
// While this is set, values are plain JSON for a host to read. Otherwise they read back exactly.
scoped_thread_local!(static IS_PLAIN: ());
scoped_thread_local!(static WORLD: World);

pub(crate) type Json = Box<RawValue>;

pub(crate) fn to_json(value: &impl Serialize) -> Json {
    serde_json::value::to_raw_value(value).expect("the runtime's types all have a JSON form")
}

/// JSON that reads back as the same value.
pub(crate) fn exact(rules: &Rules, value: &impl Serialize) -> Json {
    Naming::new(rules).lend(|| to_json(value))
}

/// Plain JSON for a host, with no world at hand to name the tokens in a text.
pub(crate) fn plain(value: &impl Serialize) -> Json {
    IS_PLAIN.set(&(), || to_json(value))
}

/// Plain JSON for a host, with the tokens in texts named. It hides nothing: a player's view has done that.
pub(crate) fn shown(world: &World, value: &impl Serialize) -> Json {
    WORLD.set(world, || IS_PLAIN.set(&(), || exact(world.rules(), value)))
}

/// Every token that a value refers to, however deeply.
pub(crate) fn mentions(value: &impl Serialize) -> Vec<TokenId> {
    mentioned_in(|| to_json(value))
}

/// Every token that is written on the way to some JSON.
pub(crate) fn mentioned_in(write: impl FnOnce() -> Json) -> Vec<TokenId> {
    let mentioned = RefCell::default();
    MENTIONED.set(&mentioned, write);
    mentioned.into_inner()
}

impl Serialize for TokenId {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if MENTIONED.is_set() {
            MENTIONED.with(|mentioned| mentioned.borrow_mut().push(*self));
        }
        to.serialize_u32(self.0)
    }
}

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
