//! The compiler counts bytes of UTF-8, and JavaScript counts units of UTF-16.

use std::ops::Range;

use crate::answers::Span;

/// Where each character outside ASCII ends, as (bytes, units), after the start of the text.
pub struct Offsets(Vec<(usize, usize)>);

impl Offsets {
    pub fn new(text: &str) -> Offsets {
        let mut ends = vec![(0, 0)];
        let mut saved = 0;
        for (start, character) in text.char_indices().filter(|(_, character)| !character.is_ascii()) {
            let end = start + character.len_utf8();
            saved += character.len_utf8() - character.len_utf16();
            ends.push((end, end - saved));
        }
        Offsets(ends)
    }

    pub fn units(&self, offset: usize) -> usize {
        let (bytes, units) = self.0[self.0.partition_point(|end| end.0 <= offset) - 1];
        units + (offset - bytes)
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { from: self.units(bytes.start), to: self.units(bytes.end) }
    }

    /// Past the end is the end, and inside a character is its start.
    pub fn bytes(&self, text: &str, offset: usize) -> usize {
        let (bytes, units) = self.0[self.0.partition_point(|end| end.1 <= offset) - 1];
        text.floor_char_boundary(bytes.saturating_add(offset - units))
    }
}
