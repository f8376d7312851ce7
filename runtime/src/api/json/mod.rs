//! The JSON form of the runtime's types, which saves, logs and the protocol share.
//!
//! The types derive their serde traits, which write a pack's ids as numbers and values with tags. In JSON
//! the ids must be names, so reading and writing go through adapters that hold the rules.

mod files;
mod ids;
mod read;
mod write;

use serde::Serialize;
use serde_json::value::RawValue;

pub(crate) use files::{JsonReader, file_reader, read_file};
pub(crate) use ids::IdKind;
pub(crate) use read::ByName;
use write::WithNames;

use crate::engine::Rules;

pub(crate) type Json = Box<RawValue>;

/// For a value that holds no id.
pub(crate) fn to_json(value: &impl Serialize) -> Json {
    serde_json::value::to_raw_value(value).expect("the runtime's types all have a JSON form")
}

/// JSON with each id as its name. It reads back as the same value.
pub(crate) fn to_named_json(rules: &Rules, value: &impl Serialize) -> Json {
    to_json(&WithNames { inner: value, pack: rules.pack() })
}
