//! Host functions that the other side answers, in the middle of a message of its own.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::Session;
use super::plain::Plain;
use super::replies::{Error, ErrorKind, Reply};
use crate::api::json::{Json, to_json};
use crate::data::Value;
use crate::engine::Rules;
use crate::engine::host::{Host, HostError};

pub(super) type Peer = Arc<Mutex<dyn FnMut(&str) -> String + Send>>;

/// What a session asks of the host.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct HostCall<'a> {
    call: &'a str,
    world: u32,
    arguments: &'a [Value],
}

/// What the host says to a `HostCall`.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(super) enum HostAnswer {
    Return(Value),
    Fail(String),
}

/// Whether a line from a stream is a message, which must wait its turn, or is meant to answer a call.
pub fn is_host_answer(line: &str) -> bool {
    #[derive(Deserialize)]
    struct Message {
        #[serde(rename = "method")]
        _method: serde::de::IgnoredAny,
    }
    serde_json::from_str::<Message>(line).is_err()
}

impl Session {
    /// As [`handle`](Self::handle), for a line from a stream, which may not be UTF-8.
    pub fn handle_bytes(&mut self, line: &[u8]) -> String {
        #[derive(Deserialize)]
        struct Id {
            id: Option<Json>,
        }
        let flaw = match std::str::from_utf8(line) {
            Ok(message) => return self.handle(message),
            Err(error) => format!("the line is not UTF-8, at byte {}", error.valid_up_to() + 1),
        };
        let readable = String::from_utf8_lossy(line).replace(['\n', '\r'], " ");
        let id = serde_json::from_str::<Id>(&readable).ok().and_then(|it| it.id);
        to_json(&Reply::new(id, Err(Error::new(ErrorKind::Malformed, flaw)))).to_string()
    }
}

pub(super) struct Remote {
    pub peer: Option<Peer>,
    pub world: u32,
    pub provides: Vec<String>,
}

impl Host for Remote {
    fn check(&self, rules: &Rules) -> Result<(), HostError> {
        rules.check_host(&Vec::from_iter(self.provides.iter().map(String::as_str)))
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        let peer = self.peer.as_ref().filter(|_| self.provides.iter().any(|it| it == name))?;
        let mut arguments = arguments.to_vec();
        // The world is busy asking, so it cannot name a token in a text.
        arguments.make_plain(&|token| format!("token {}", token.0));
        let call = to_json(&HostCall { call: name, world: self.world, arguments: &arguments });
        let answer = peer.lock().unwrap_or_else(PoisonError::into_inner)(call.get());
        Some(match serde_json::from_str(&answer) {
            Ok(HostAnswer::Return(value)) => Ok(value),
            Ok(HostAnswer::Fail(message)) => Err(message),
            Err(error) => Err(format!("its answer is malformed: {error}")),
        })
    }
}
