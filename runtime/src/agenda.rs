//! An ordered set of work to do, which most often has one member or none.

use std::collections::BTreeSet;

pub(crate) struct Agenda<T> {
    /// Below all the rest. While it is alone, no tree is touched.
    least: Option<T>,
    rest: BTreeSet<T>,
}

impl<T> Default for Agenda<T> {
    fn default() -> Agenda<T> {
        Agenda { least: None, rest: BTreeSet::new() }
    }
}

impl<T: Copy + Ord> Agenda<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.least.is_none()
    }

    #[inline]
    pub fn insert(&mut self, new: T) {
        let least = self.least.get_or_insert(new);
        if *least != new {
            self.rest.insert(new.max(*least));
            *least = new.min(*least);
        }
    }

    #[inline]
    pub fn pop_first(&mut self) -> Option<T> {
        let next = if self.rest.is_empty() { None } else { self.rest.pop_first() };
        std::mem::replace(&mut self.least, next)
    }

    pub fn clear(&mut self) {
        *self = Agenda::default();
    }
}
