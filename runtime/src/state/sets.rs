//! Sets of tokens as bits, so that one step combines 64 of them, and members come out in scene order.

use super::TokenId;

/// A fixed number of sets, each a row of words.
#[derive(Clone, Default)]
pub(crate) struct TokenSets {
    words: Vec<u64>,
    count: usize,
    width: usize,
}

impl TokenSets {
    pub fn new(count: usize) -> TokenSets {
        TokenSets { words: Vec::new(), count, width: 0 }
    }

    /// Sets that were given the same room have rows of the same length.
    pub fn make_room(&mut self, tokens: usize) {
        if tokens > self.width * 64 {
            let width = (tokens + tokens / 8).div_ceil(64);
            let widened = |set| self.row(set).iter().copied().chain(std::iter::repeat(0)).take(width);
            self.words = (0..self.count).flat_map(widened).collect();
            self.width = width;
        }
    }

    #[inline]
    pub fn row(&self, set: usize) -> &[u64] {
        &self.words[set * self.width..][..self.width]
    }

    #[inline]
    pub fn put(&mut self, set: usize, token: TokenId, is_member: bool) {
        let (word, bit) = (&mut self.words[set * self.width + token.index() / 64], token.0 % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
    }

    #[inline]
    pub fn toggle(&mut self, set: usize, token: TokenId) {
        self.words[set * self.width + token.index() / 64] ^= 1 << (token.0 % 64);
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// The tokens in the word at a position of a row.
#[inline]
pub(crate) fn members(position: usize, word: u64) -> impl Iterator<Item = TokenId> {
    bits(word).map(move |bit| TokenId((position * 64 + bit) as u32))
}

/// All ones or all zeros, to choose without a branch.
#[inline]
pub(crate) fn all_if(condition: bool) -> u64 {
    0_u64.wrapping_sub(condition.into())
}
