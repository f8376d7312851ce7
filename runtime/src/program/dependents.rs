//! What is out of date when one input changes.

use rustc_hash::FxHashMap;
use turnwright_pack::{ClassId, ColumnId};

/// A column to work out again. With none, the token's items and effects are checked again.
pub(crate) type Dependent = Option<ColumnId>;

/// The tokens for which a dependent is out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Whose {
    /// The one that has changed.
    Own,
    /// The one that has changed, if it bears the class.
    OwnIfBearing(ClassId),
    Bearers(ClassId),
    Everyone,
}

/// The dependents of one input, by [`Whose`] they are.
#[derive(Default)]
pub(crate) struct Dependents {
    pub own: Vec<Dependent>,
    pub own_if_bearing: FxHashMap<ClassId, Vec<Dependent>>,
    pub bearers: FxHashMap<ClassId, Vec<Dependent>>,
    pub everyone: Vec<Dependent>,
    has_any: bool,
}

impl Dependents {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        !self.has_any
    }

    pub(super) fn add(&mut self, whose: Whose, dependent: Dependent) {
        let list = match whose {
            Whose::Own => &mut self.own,
            Whose::OwnIfBearing(class) => self.own_if_bearing.entry(class).or_default(),
            Whose::Bearers(class) => self.bearers.entry(class).or_default(),
            Whose::Everyone => &mut self.everyone,
        };
        // One dependent's inputs are added together, so a repeat is always the last.
        if list.last() != Some(&dependent) {
            list.push(dependent);
        }
        self.has_any = true;
    }
}
