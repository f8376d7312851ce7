//! One word for every token in each column, in a single block that native code loads from.

use turnwright_pack::{ColumnId, Id, Word};

use crate::data::TokenId;

/// Where a token is kept. Rows are in scene order, and close up when a token is forgotten.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Row(pub(crate) u32);

impl Row {
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub(crate) struct Columns {
    words: Vec<Word>,
    count: usize,
    /// The room for tokens in each column. The words of tokens yet to come are zero.
    stride: usize,
    /// The token in each row.
    tokens: Vec<TokenId>,
    /// The row of every token that there has been. A forgotten one has row 0, so that no token can lead out of bounds.
    rows: Vec<Row>,
}

impl Columns {
    pub fn new(count: usize) -> Columns {
        const FIRST_STRIDE: usize = 8;
        let words = vec![0; count * FIRST_STRIDE];
        Columns { words, count, stride: FIRST_STRIDE, tokens: Vec::new(), rows: Vec::new() }
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Whether a token has a row, and so has every one before it.
    #[inline(always)]
    pub(crate) fn has_all_up_to(&self, token: TokenId) -> bool {
        self.tokens().get(token.0 as usize) == Some(&token)
    }

    #[inline]
    pub fn tokens(&self) -> &[TokenId] {
        &self.tokens
    }

    #[inline]
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    #[inline(always)]
    pub fn row(&self, token: TokenId) -> Row {
        self.rows[token.0 as usize]
    }

    #[inline]
    pub fn has(&self, token: TokenId) -> bool {
        self.rows.get(token.0 as usize).and_then(|row| self.tokens.get(row.index())) == Some(&token)
    }

    #[inline]
    pub fn get(&self, row: Row, column: ColumnId) -> Word {
        self.words[column.index() * self.stride + row.index()]
    }

    /// One word for each row.
    #[inline]
    pub fn column(&self, column: ColumnId) -> &[Word] {
        &self.words[column.index() * self.stride..][..self.tokens.len()]
    }

    pub fn size(&self) -> usize {
        size_of::<Word>() * self.count * self.tokens.len()
    }

    #[inline]
    pub(super) fn replace(&mut self, row: Row, column: ColumnId, word: Word) -> Word {
        std::mem::replace(&mut self.words[column.index() * self.stride + row.index()], word)
    }

    pub(super) fn set_known(&mut self, token: TokenId, is_known: bool) {
        let row = self.row(token);
        self.tokens[row.index()] = if is_known { token } else { TokenId(u32::MAX) };
    }

    pub fn next_token(&self) -> TokenId {
        TokenId(self.rows.len() as u32)
    }

    /// Passes over the numbers of forgotten tokens. It never goes back.
    pub(super) fn skip_to(&mut self, token: TokenId) {
        self.rows.resize(self.rows.len().max(token.0 as usize), Row(0));
    }

    /// Gives the next token a row.
    pub(super) fn push(&mut self) -> Row {
        let row = Row(self.tokens.len() as u32);
        self.tokens.push(self.next_token());
        self.rows.push(row);
        if self.tokens.len() > self.stride {
            // Not a power of two, which would put all of a token's words in one cache set.
            let stride = self.tokens.len() + self.tokens.len() / 2;
            let widen =
                |column: &[Word]| column.iter().copied().chain(std::iter::repeat(0)).take(stride).collect::<Vec<_>>();
            self.words = self.words.chunks(self.stride).flat_map(widen).collect();
            self.stride = stride;
        }
        row
    }

    pub(super) fn pop(&mut self) {
        self.tokens.pop();
        self.rows.pop();
    }
}
