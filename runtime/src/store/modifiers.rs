//! Quick tests of what a token's items, effects and conditions may alter.

use turnwright_pack::{ClassId, ColumnId};

use super::Store;
use crate::data::TokenId;

impl Store {
    /// False if the token has nothing with a modifier for the column.
    #[inline]
    pub fn may_modify(&self, token: TokenId, column: ColumnId) -> bool {
        let (row, conditions) = (self.row(token), &self.program.dependencies.columns[column].conditions);
        self.token(token).summary.targets.may_have(column)
            || conditions.iter().any(|&(condition, _)| self.columns.get(row, condition) != 0)
    }

    /// Those of a token's conditions that alter the fields of items.
    #[inline]
    pub fn field_conditions(&self, token: TokenId) -> impl Iterator<Item = ClassId> {
        let conditions = self.program.dependencies.field_conditions.iter();
        conditions.filter(move |&&(column, _)| self.get(token, column) != 0).map(|&(_, class)| class)
    }

    /// Whether anything that a token has may alter the fields of its items.
    #[inline]
    pub fn alters_items(&self, token: TokenId) -> bool {
        self.token(token).summary.alters_items || self.field_conditions(token).next().is_some()
    }
}
