//! Why an action cannot be taken.

use serde::Serialize;

use super::phrases::phrase;
use super::text::Text;
use super::value::Value;

/// Why an action cannot be taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Denial {
    pub kind: DenialKind,
    pub reason: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DenialKind {
    /// There is no such action, or the actor does not have it.
    Unknown,
    /// The sender may not start it.
    NotPermitted,
    /// Something that the actor bears forbids it.
    Forbidden,
    /// One of its own gates is shut, or an argument is not allowed.
    Refused,
}

/// Only a world knows its tokens' names: see [`World::render_text`](crate::World::render_text).
impl std::fmt::Display for Denial {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.reason.render(&|token| format!("token {}", token.0)))
    }
}

impl DenialKind {
    pub(crate) fn because<const N: usize>(self, template: &str, values: [(&str, Value); N]) -> Denial {
        Denial { kind: self, reason: phrase(template, values) }
    }
}
