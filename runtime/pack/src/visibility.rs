//! Who may know of each thing that a pack declares.

use serde::{Deserialize, Serialize};

use crate::{ClassId, ColumnId, EventId, Pack, Variable};

/// The GM knows everything, so this says only which players do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    /// No player, unless it is revealed to them.
    Secret,
    /// Those who read the sheet of the token that it belongs to.
    Private,
    /// All who can see that token.
    Public,
}

/// A declaration that can be marked `secret`, `private` or `public`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Marked {
    Column(ColumnId),
    Variable(Variable),
    Class(ClassId),
    Event(EventId),
    /// A field of an event, by its position.
    Field(EventId, u32),
}

impl Pack {
    pub(crate) fn declares(&self, marked: Marked) -> bool {
        match marked {
            Marked::Column(column) => self.columns.get(column).is_some(),
            Marked::Variable(variable) => self.variable(variable).is_some(),
            Marked::Class(class) => self.classes.get(class).is_some(),
            Marked::Event(event) => self.events.get(event).is_some(),
            Marked::Field(event, index) => self.events.get(event).is_some_and(|it| (index as usize) < it.fields.len()),
        }
    }
}
