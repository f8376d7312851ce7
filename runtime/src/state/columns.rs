//! One word for every token in each column, in a single block that native code loads from.

use super::TokenId;
use crate::pack::{ColumnId, Id, Word};

#[derive(Clone)]
pub(crate) struct Columns {
    words: Vec<Word>,
    /// The room for tokens in each column. The words of tokens yet to come are zero.
    stride: usize,
}

impl Columns {
    pub fn new(count: usize) -> Columns {
        const FIRST_STRIDE: usize = 8;
        Columns { words: vec![0; count * FIRST_STRIDE], stride: FIRST_STRIDE }
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn get(&self, token: TokenId, column: ColumnId) -> Word {
        self.words[column.index() * self.stride + token.index()]
    }

    #[inline]
    pub fn column(&self, column: ColumnId) -> &[Word] {
        &self.words[column.index() * self.stride..][..self.stride]
    }

    #[inline]
    pub(super) fn replace(&mut self, token: TokenId, column: ColumnId, word: Word) -> Word {
        std::mem::replace(&mut self.words[column.index() * self.stride + token.index()], word)
    }

    pub(super) fn make_room(&mut self, tokens: usize) {
        if tokens > self.stride {
            // Not a power of two, which would put all of a token's words in one cache set.
            let stride = tokens + tokens / 2;
            let widen =
                |column: &[Word]| column.iter().copied().chain(std::iter::repeat(0)).take(stride).collect::<Vec<_>>();
            self.words = self.words.chunks(self.stride).flat_map(widen).collect();
            self.stride = stride;
        }
    }
}
