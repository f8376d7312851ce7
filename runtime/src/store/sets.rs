//! Sets of tokens as bits, so that one step combines many of them, and members come out in scene order.
//!
//! Tokens are divided into pages, and a set holds those of one page in what can be a single vector register.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::columns::Row;
use crate::data::{all_if, bits};

/// Tokens in a page, and words in a set.
pub(crate) const PAGE: usize = 256;
const WORDS: usize = PAGE / 64;

/// The tokens of one page, a bit each. Its operations spell out each word, as a build for size would leave a loop over them rolled up.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Set(pub [u64; WORDS]);

impl Row {
    #[inline(always)]
    pub(crate) fn page(self) -> usize {
        self.index() / PAGE
    }
}

impl Set {
    pub const EMPTY: Set = Set([0; WORDS]);
    pub const FULL: Set = Set([u64::MAX; WORDS]);

    /// The set of one row, or the empty set if the row is on another page.
    #[inline(always)]
    pub fn of(page: usize, row: Row) -> Set {
        static SINGLES: [Set; PAGE + 1] = {
            let (mut singles, mut index) = ([Set::EMPTY; _], 0);
            while index < PAGE {
                singles[index].0[index / 64] = 1 << (index % 64);
                index += 1;
            }
            singles
        };
        SINGLES[row.index().wrapping_sub(page * PAGE).min(PAGE)]
    }

    #[inline(always)]
    pub fn full_if(condition: bool) -> Set {
        Set([all_if(condition); WORDS])
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        let Set([a, b, c, d]) = self;
        a | b | c | d == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        let Set([a, b, c, d]) = self;
        a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
    }

    #[inline(always)]
    pub fn has(&self, row: Row) -> bool {
        self.0[row.index() / 64 % WORDS] >> (row.0 % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn put(&mut self, row: Row, is_member: bool) {
        let (word, bit) = (&mut self.0[row.index() / 64 % WORDS], 1 << (row.0 % 64));
        *word = std::hint::select_unpredictable(is_member, *word | bit, *word & !bit);
    }

    /// The words that have members, with their positions, found without a branch to mispredict.
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = (usize, u64)> {
        let occupied = (0..WORDS).fold(0, |all, index| all | u64::from(self.0[index] != 0) << index);
        bits(occupied).map(move |index| (index % WORDS, self.0[index % WORDS]))
    }

    #[inline(always)]
    pub fn retain(&mut self, page: usize, mut keeps: impl FnMut(Row) -> bool) {
        for (index, word) in self.words() {
            let mut kept = 0;
            for bit in bits(word) {
                kept |= u64::from(keeps(Row((page * PAGE + index * 64 + bit) as u32))) << bit;
            }
            self.0[index] = kept;
        }
    }

    #[inline(always)]
    pub fn members(&self, page: usize) -> impl Iterator<Item = Row> {
        let words = self.0.iter().zip((page * PAGE..).step_by(64));
        words.flat_map(|(&word, first)| bits(word).map(move |bit| Row((first + bit) as u32)))
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Set {
            type Output = Set;

            #[inline(always)]
            fn $method(self, other: Set) -> Set {
                let (Set([a, b, c, d]), Set([e, f, g, h])) = (self, other);
                Set([a.$method(e), b.$method(f), c.$method(g), d.$method(h)])
            }
        }
    )*};
}

word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Set {
    type Output = Set;

    #[inline(always)]
    fn not(self) -> Set {
        self ^ Set::FULL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(set: Set, page: usize) -> Vec<u32> {
        set.members(page).map(|row| row.0).collect()
    }

    #[test]
    fn a_single_row_is_only_in_the_set_of_its_own_page() {
        assert_eq!([0, 1, 2].map(|page| rows(Set::of(page, Row(300)), page)), [vec![], vec![300], vec![]]);
    }

    #[test]
    fn members_are_kept_across_the_ends_of_words() {
        let mut set = Set::EMPTY;
        [256, 319, 320, 447, 511].into_iter().for_each(|row| set.put(Row(row), true));
        set.put(Row(447), false);
        assert_eq!(rows(set, 1), [256, 319, 320, 511]);
        assert_eq!((set.len(), (!set).len()), (4, 252));
        set.retain(1, |row| row.0 % 2 == 1);
        assert_eq!(rows(set, 1), [319, 511]);
    }
}
