//! A template's `set` gives way to its child's, and to a value that the token was given.

use turnwright_pack::{Modifier, NONE, Operation, Party, Sort};

use super::StatQuery;
use crate::data::Outcome;
use crate::engine::reader::Reader;
use crate::eval::Environment;
use crate::store::Attachment;

/// Whether it sets the bearer's own stat, whoever that is read against.
pub(super) fn sets_base(modifier: &Modifier) -> bool {
    modifier.operation == Operation::Set && modifier.party == Party::Alone
}

impl Reader<'_, '_> {
    /// How many templates of a lineage, counted from its root, have had their `set` of the stat replaced.
    pub(super) fn replaced_templates(&mut self, query: StatQuery, from: Attachment) -> Outcome<usize> {
        if from.bearer != query.token || self.pack.classes[from.class].sort != Sort::Template {
            return Ok(0);
        }
        let lineage = &self.program.classes[from.class].lineage;
        if self.store.token(query.token).given.contains_key(&query.column) {
            return Ok(lineage.len());
        }
        for (depth, &class) in lineage.iter().rev().enumerate().skip(1).rev() {
            let modifiers = self.pack.classes[class].modifiers.iter();
            for set in modifiers.filter(|it| sets_base(it) && it.targets.contains(&query.column)) {
                if set.when.as_ref().map_or(Ok(1), |when| self.call(when.function, &from.arguments(NONE)))? != 0 {
                    return Ok(depth);
                }
            }
        }
        Ok(0)
    }
}
