//! A change to one part of an instance, and how to read the instance as it was before.

use std::mem::swap;
use std::sync::Arc;

use turnwright_pack::ClassId;

use super::areas::Area;
use super::instance::{Extra, Instance, Life, ParentState, Until};
use super::stored::Stored;
use crate::data::TokenId;

#[derive(Clone)]
pub(crate) enum Edit {
    Life(Life),
    Outranked(bool),
    Inherited(ParentState),
    Charges(Option<i32>),
    Started(u32),
    Hue(u32),
    /// By its position among all of the instance's fields.
    Field(usize, Stored),
    Until(Vec<Until>),
    Extra(Option<Arc<Extra>>),
}

impl Edit {
    /// Swaps its value with the instance's, which turns it into its inverse.
    pub(super) fn exchange(&mut self, instance: &mut Instance) {
        match self {
            Edit::Life(life) => swap(&mut instance.life, life),
            Edit::Outranked(outranked) => swap(&mut instance.outranked, outranked),
            Edit::Inherited(inherited) => swap(&mut instance.inherited, inherited),
            Edit::Charges(charges) => swap(&mut instance.charges, charges),
            Edit::Started(started) => swap(&mut instance.started, started),
            Edit::Hue(hue) => swap(&mut instance.hue, hue),
            Edit::Field(position, value) => swap(&mut instance.fields[*position], value),
            Edit::Until(until) => swap(&mut instance.until, until),
            Edit::Extra(extra) => swap(&mut instance.extra, extra),
        }
    }

    /// Whether any index depends on the part.
    pub(super) fn is_indexed(&self) -> bool {
        matches!(self, Edit::Life(_) | Edit::Started(_) | Edit::Until(_) | Edit::Extra(_))
    }

    /// The part's share of [`Instance::size`], where that varies.
    pub(super) fn size(&self) -> usize {
        match self {
            Edit::Field(_, value) => value.size(),
            Edit::Until(until) => size_of_val(&until[..]),
            Edit::Extra(Some(extra)) => extra.size(),
            _ => 0,
        }
    }
}

/// What an instance was before a change, as the change's inverse tells it.
#[derive(Clone, Copy)]
pub(crate) enum Earlier<'a> {
    Whole(Option<&'a Instance>),
    Undoing(&'a Edit),
}

/// The parts of an instance that indexes and stats depend on, borrowed so that no copy is needed.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub class: ClassId,
    pub bearer: Option<TokenId>,
    pub life: Life,
    pub outranked: bool,
    pub inherited: ParentState,
    pub started: u32,
    pub until: &'a [Until],
    pub extra: Option<&'a Extra>,
}

impl<'a> Version<'a> {
    /// The instance before a change and after it. Each is none if it was not there.
    #[inline]
    pub fn around(earlier: Earlier<'a>, now: Option<&'a Instance>) -> [Option<Version<'a>>; 2] {
        let now = now.map(Version::of);
        match earlier {
            Earlier::Whole(was) => [was.map(Version::of), now],
            Earlier::Undoing(edit) => [now.map(|version| version.with(edit)), now],
        }
    }

    #[inline]
    fn of(instance: &'a Instance) -> Version<'a> {
        let &Instance { class, bearer, life, outranked, inherited, started, ref until, .. } = instance;
        Version { class, bearer, life, outranked, inherited, started, until, extra: instance.extra() }
    }

    #[inline]
    fn with(self, edit: &'a Edit) -> Version<'a> {
        match *edit {
            Edit::Life(life) => Version { life, ..self },
            Edit::Outranked(outranked) => Version { outranked, ..self },
            Edit::Inherited(inherited) => Version { inherited, ..self },
            Edit::Started(started) => Version { started, ..self },
            Edit::Until(ref until) => Version { until, ..self },
            Edit::Extra(ref extra) => Version { extra: extra.as_deref(), ..self },
            Edit::Charges(_) | Edit::Hue(_) | Edit::Field(..) => self,
        }
    }

    pub fn area(self) -> Option<&'a Area> {
        self.extra?.area.as_ref()
    }
}
