//! Reads the JSON of a save or a log, which may nest deeper than a message.
//!
//! A log wraps the deepest message in a few more levels, and a save of format 1 takes three levels
//! for each of up to 64 texts inside one another. Both pass the 128 that `serde_json` allows.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Deserializer, Error};

use crate::limits;

pub(crate) type JsonReader<'a> = Deserializer<serde_json::de::StrRead<'a>>;

pub(crate) fn read_file<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    let mut reader = file_reader(json)?;
    let value = T::deserialize(&mut reader)?;
    reader.end().map(|()| value)
}

pub(crate) fn file_reader(json: &str) -> Result<JsonReader<'_>, Error> {
    if depth(json) > limits::FILE_DEPTH {
        return Err(Error::custom(format!("it nests more than {} deep", limits::FILE_DEPTH)));
    }
    let mut reader = Deserializer::from_str(json);
    reader.disable_recursion_limit();
    Ok(reader)
}

/// The most arrays and objects that are open at once.
fn depth(json: &str) -> usize {
    let mut bytes = json.bytes();
    let mut in_string = false;
    let mut open = 0_usize;
    let mut most = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => _ = bytes.next(),
            b'[' | b'{' if !in_string => open += 1,
            b']' | b'}' if !in_string => open = open.saturating_sub(1),
            _ => {}
        }
        most = most.max(open);
    }
    most
}
