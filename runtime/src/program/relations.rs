//! Sets of the relations that one token can have to another.

use turnwright_pack::Relation;

/// A choice among the [`Relation`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Relations(u8);

impl Relations {
    pub const ANY: Relations = Relations(0b1111);

    pub fn such_that(admits: impl Fn(Relation) -> bool) -> Relations {
        let all = [Relation::Itself, Relation::Ally, Relation::Hostile, Relation::Neutral];
        Relations(all.into_iter().map(|relation| u8::from(admits(relation)) << relation as u8).sum())
    }

    #[inline(always)]
    pub fn has(self, relation: Relation) -> bool {
        self.0 >> relation as u8 & 1 == 1
    }

    pub fn and(self, other: Relations) -> Relations {
        Relations(self.0 & other.0)
    }

    pub fn or(self, other: Relations) -> Relations {
        Relations(self.0 | other.0)
    }

    pub fn has_others(self) -> bool {
        self.others() != Others::default()
    }

    #[inline(always)]
    pub fn others(self) -> Others {
        Others(self.0 >> 1)
    }
}

/// A choice among the relations that another token can have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Others(u8);

impl Others {
    /// How many such choices there are.
    pub const COUNT: usize = 8;

    pub fn all() -> impl Iterator<Item = Others> {
        (0..Others::COUNT as u8).map(Others)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Others::COUNT
    }

    pub fn has(self, relation: Relation) -> bool {
        Relations(self.0 << 1).has(relation)
    }
}
