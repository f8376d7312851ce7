//! A pack's words for its events and actions.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{ColumnId, EventId, Function, FunctionId, Instruction};

/// Who an output is worth telling to. A log at one level also shows the levels before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// What a GM would say aloud.
    Story,
    /// How it came about: the rolls, the pools and the rules that fired.
    Detail,
    /// The engine's own steps, for an author who is looking for a mistake.
    Trace,
}

impl Level {
    pub const NAMES: [(&str, Level); 3] = [("story", Level::Story), ("detail", Level::Detail), ("trace", Level::Trace)];
}

/// One `narrate` line, for one event. Its functions take the event, and read nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Narration {
    pub event: EventId,
    /// For a change, the one stat or pool that it tells of.
    pub stat: Option<ColumnId>,
    pub level: Level,
    pub when: Option<FunctionId>,
    /// With none, the event has its default sentence.
    pub words: Option<FunctionId>,
    /// Whether it reads a field that may change, and so fits only an event that has finished.
    pub needs_result: bool,
}

impl Narration {
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        self.when.into_iter().chain(self.words)
    }
}

impl Function {
    /// The fields that it may read of its first parameter, which is a record or an event of `count` fields.
    pub fn parameter_fields_read(&self, count: usize) -> BTreeSet<usize> {
        let mut fields = BTreeSet::new();
        for instruction in &self.code {
            match *instruction {
                Instruction::Field { record: 0, index, .. } => _ = fields.insert(index as usize),
                _ if instruction.reads(0) => return (0..count).collect(),
                _ => {}
            }
        }
        fields
    }
}
