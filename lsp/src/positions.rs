//! Converts between offsets in bytes and the protocol's lines and columns, clamping what is out of range.

use lsp_types::{Position, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

pub struct Lines {
    text: std::sync::Arc<str>,
    encoding: Encoding,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: std::sync::Arc<str>, encoding: Encoding) -> Lines {
        let bytes = text.as_bytes();
        let is_break = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let starts = [0].into_iter().chain((0..bytes.len()).filter(is_break).map(|at| at + 1)).collect();
        Lines { text, encoding, starts }
    }

    fn width(&self, character: char) -> u32 {
        (if self.encoding == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() }) as u32
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].chars().map(|it| self.width(it)).sum())
    }

    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut column = 0;
        let before = self.text[start..].chars().take_while(|&character| {
            column += self.width(character);
            column <= position.character && !matches!(character, '\n' | '\r')
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn range(&self, bytes: &std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn bytes(&self, range: Range) -> std::ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }
}
