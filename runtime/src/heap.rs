//! The lists, records, texts and dice of one command. It is emptied when the next begins.

use crate::fault::{Outcome, within};
use crate::limits;
use crate::pack::{LIST_HEADER, Word};
use crate::value::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct Heap {
    words: Vec<Word>,
    /// Texts, dice and durations, which code holds by position and never looks into.
    boxed: Vec<Value>,
    boxed_bytes: usize,
}

/// A copy of a heap. A small one has a fixed size and no pointer to follow, which makes it quick to load.
#[derive(Clone)]
pub(crate) struct Image {
    first: [Word; 16],
    whole: Option<Box<Heap>>,
}

/// How full the heap was.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark(usize, usize, usize);

impl Heap {
    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline]
    pub fn field(&self, record: Word, index: u32) -> Word {
        self.words[record as usize + index as usize]
    }

    pub fn set_field(&mut self, record: Word, index: u32, value: Word) {
        self.words[record as usize + index as usize] = value;
    }

    #[inline]
    pub fn list(&self, list: Word) -> &[Word] {
        &self.words[list as usize + LIST_HEADER..][..self.words[list as usize] as usize]
    }

    pub fn boxed(&self, word: Word) -> &Value {
        &self.boxed[word as usize]
    }

    pub fn add_record(&mut self, fields: &[Word]) -> Outcome<Word> {
        let record = self.words.len();
        self.words.extend_from_slice(fields);
        self.placed(record)
    }

    /// The record of an event that has not been cancelled.
    pub fn add_event(&mut self, fields: &[Word]) -> Outcome<Word> {
        let record = self.add_record(&[false.into()])?;
        self.add_record(fields).map(|_| record)
    }

    #[inline]
    pub fn add_list(&mut self, elements: impl IntoIterator<Item = Word>) -> Outcome<Word> {
        let list = self.words.len();
        self.words.extend([0; LIST_HEADER]);
        self.words.extend(elements);
        let length = self.words.len() - list - LIST_HEADER;
        within(length, limits::LIST_LENGTH, "elements in one list")?;
        self.words[list..list + LIST_HEADER].fill(length as Word);
        self.placed(list)
    }

    /// Grows a list in place, or moves it to where it has room.
    pub fn push(&mut self, list: Word, element: Word) -> Outcome<Word> {
        let mut list = list as usize;
        let length = self.words[list] as usize;
        within(length + 1, limits::LIST_LENGTH, "elements in one list")?;
        if length == self.words[list + 1] as usize {
            let (moved, capacity) = (self.words.len(), (length * 2).max(4));
            self.words.extend_from_within(list..list + LIST_HEADER + length);
            self.words.resize(moved + LIST_HEADER + capacity, 0);
            self.words[moved + 1] = capacity as Word;
            list = moved;
        }
        self.words[list + LIST_HEADER + length] = element;
        self.words[list] += 1;
        self.placed(list)
    }

    pub fn add_boxed(&mut self, value: Value) -> Outcome<Word> {
        self.boxed_bytes += value.size();
        self.boxed.push(value);
        self.placed(self.boxed.len() - 1)
    }

    #[inline]
    fn placed(&self, position: usize) -> Outcome<Word> {
        within(size_of_val(&self.words[..]) + self.boxed_bytes, limits::COMMAND_MEMORY, "bytes in one command")?;
        Ok(position as Word)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.words.len(), self.boxed.len(), self.boxed_bytes)
    }

    #[inline]
    pub fn release(&mut self, Mark(words, boxed, boxed_bytes): Mark) {
        self.words.truncate(words);
        if self.boxed.len() > boxed {
            self.boxed.truncate(boxed);
            self.boxed_bytes = boxed_bytes;
        }
    }

    pub fn image(&self) -> Image {
        let mut first = [0; _];
        first.iter_mut().zip(&self.words).for_each(|(to, &word)| *to = word);
        let is_more = self.words.len() > first.len() || !self.boxed.is_empty();
        Image { first, whole: is_more.then(|| Box::new(self.clone())) }
    }

    /// Becomes a copy of `image`, in the memory that it already has. It must be empty.
    #[inline]
    pub fn load(&mut self, image: &Image) {
        match &image.whole {
            None => self.words.extend_from_slice(&image.first),
            Some(whole) => {
                self.words.extend_from_slice(&whole.words);
                self.boxed.extend_from_slice(&whole.boxed);
                self.boxed_bytes = whole.boxed_bytes;
            }
        }
    }
}
