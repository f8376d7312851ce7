//! What a player has been shown of a token.

use std::sync::Arc;

use turnwright_pack::{ColumnId, Pack, Variable, builtin};

use crate::program::Program;

/// What a player has been shown of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Revealed {
    Sheet,
    Column(ColumnId),
    /// A `token var`, by its position.
    Variable(u32),
}

impl Revealed {
    /// Whoever knows where a concealed token is can see it.
    pub const PRESENCE: Revealed = Revealed::Column(builtin::AT);

    /// Its name, as [`Reveal::name`](crate::Reveal::name) has it.
    pub fn name(self, pack: &Pack) -> Option<Arc<str>> {
        match self {
            Revealed::Sheet => None,
            Revealed::Column(column) => Some(pack.columns[column].name.clone()),
            Revealed::Variable(index) => pack.variable(Variable::Token(index)).map(|field| field.name.clone()),
        }
    }

    pub fn named(program: &Program, name: &str) -> Option<Revealed> {
        let column = program.variant(builtin::STATS, name).map(|word| Revealed::Column(ColumnId(word as u32)));
        let variable = || program.pack.token_variables.iter().position(|field| *field.name == *name);
        column.or_else(|| variable().map(|index| Revealed::Variable(index as u32)))
    }
}
