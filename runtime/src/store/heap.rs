//! Memory for the values that do not fit in one word: lists, records, dice, durations and texts.
//!
//! Such a value is a position in a heap, and its type says what lies there. A command runs on one heap,
//! its outputs are kept in another, and each variable that holds such a value has a small one to itself.

use std::sync::Arc;

use smallvec::SmallVec;
use turnwright_pack::{LIST_HEADER, Word};

use crate::data::{Dice, DiceTerm, DieOptions, Duration, Edge, Outcome, Text, TokenId, within};
use crate::limits;

/// The words before the terms of some dice: the number that is added, and how many terms follow.
/// That count is negated if any term has options. Only then does each term have the words for them.
const DICE_HEADER: usize = 2;
const WORDS_PER_TERM: usize = 3;
const WORDS_PER_TERM_WITH_OPTIONS: usize = 5;
const DURATION_WORDS: usize = 3;

pub(crate) type DiceTerms = SmallVec<[DiceTerm; 4]>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heap {
    words: Vec<Word>,
    /// Each with its size. A text is kept whole, as it may outlive the effects and the rules that it names.
    texts: Vec<(Text, usize)>,
    text_bytes: usize,
}

/// The contents of a heap. Most are held inline, which spares two cache misses each time one is loaded.
#[derive(Clone)]
pub(crate) enum HeapImage {
    Small([Word; SMALL_IMAGE]),
    Large(Arc<Heap>),
}

const SMALL_IMAGE: usize = 20;

/// How full a heap was.
#[derive(Clone, Copy, Default)]
pub(crate) struct HeapMark {
    words: usize,
    texts: usize,
    text_bytes: usize,
}

impl Heap {
    #[inline]
    pub(crate) fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline]
    pub(crate) fn field(&self, record: Word, index: u32) -> Word {
        self.words[record as usize + index as usize]
    }

    #[inline]
    pub(crate) fn set_field(&mut self, record: Word, index: u32, value: Word) {
        self.words[record as usize + index as usize] = value;
    }

    /// The first `count` fields of a record.
    #[inline]
    pub(crate) fn fields(&self, record: Word, count: usize) -> &[Word] {
        &self.words[record as usize..][..count]
    }

    #[inline]
    pub(crate) fn list(&self, list: Word) -> &[Word] {
        &self.words[list as usize + LIST_HEADER..][..self.words[list as usize] as usize]
    }

    #[inline]
    pub(crate) fn add_record(&mut self, fields: &[Word]) -> Outcome<Word> {
        let record = self.words.len();
        self.words.extend_from_slice(fields);
        self.checked(record)
    }

    pub(crate) fn copy_record(&mut self, record: Word, fields: usize) -> Outcome<Word> {
        let copy = self.words.len();
        self.words.extend_from_within(record as usize..record as usize + fields);
        self.checked(copy)
    }

    /// The record of an event that has not been cancelled.
    #[inline]
    pub(crate) fn add_event(&mut self, fields: &[Word]) -> Outcome<Word> {
        let record = self.add_record(&[false.into()])?;
        self.add_record(fields).map(|_| record)
    }

    #[inline]
    pub(crate) fn add_list(&mut self, elements: impl IntoIterator<Item = Word>) -> Outcome<Word> {
        let list = self.words.len();
        self.words.extend([0; LIST_HEADER]);
        self.words.extend(elements);
        self.close_list(list)
    }

    /// A new list with the elements of both.
    pub(crate) fn join(&mut self, lists: [Word; 2]) -> Outcome<Word> {
        let joined = self.words.len();
        self.words.extend([0; LIST_HEADER]);
        for list in lists {
            let first = list as usize + LIST_HEADER;
            self.words.extend_from_within(first..first + self.field(list, 0) as usize);
        }
        self.close_list(joined)
    }

    /// Fills in the header of a list that runs to the end of the heap.
    #[inline]
    fn close_list(&mut self, list: usize) -> Outcome<Word> {
        let length = self.words.len() - list - LIST_HEADER;
        within(length, limits::LIST_LENGTH, "elements in one list")?;
        self.words[list..list + LIST_HEADER].fill(length as Word);
        self.checked(list)
    }

    /// Grows a list in place, or moves it to where it has room.
    #[inline]
    pub(crate) fn push(&mut self, list: Word, element: Word) -> Outcome<Word> {
        let mut list = list as usize;
        let length = self.words[list] as usize;
        within(length + 1, limits::LIST_LENGTH, "elements in one list")?;
        if length == self.words[list + 1] as usize {
            let moved = self.words.len();
            let capacity = (length * 2).max(8);
            self.words.extend_from_within(list..list + LIST_HEADER + length);
            self.words.resize(moved + LIST_HEADER + capacity, 0);
            self.words[moved + 1] = capacity as Word;
            list = moved;
        }
        self.words[list + LIST_HEADER + length] = element;
        self.words[list] += 1;
        self.checked(list)
    }

    #[inline]
    pub(crate) fn text(&self, word: Word) -> &Text {
        &self.texts[word as usize].0
    }

    #[inline]
    pub(crate) fn text_size(&self, word: Word) -> usize {
        self.texts[word as usize].1
    }

    /// `size` is the text's [`Text::size`], which the caller has had to work out already.
    pub(crate) fn add_text(&mut self, text: Text, size: usize) -> Outcome<Word> {
        self.text_bytes += size_of::<Text>() + size;
        self.texts.push((text, size));
        self.checked(self.texts.len() - 1)
    }

    /// The number that is added to some dice.
    #[inline]
    pub(crate) fn flat(&self, dice: Word) -> Word {
        self.field(dice, 0)
    }

    #[inline]
    fn words_per_term(&self, dice: Word) -> usize {
        if self.field(dice, 1) < 0 { WORDS_PER_TERM_WITH_OPTIONS } else { WORDS_PER_TERM }
    }

    #[inline]
    pub(super) fn dice_words(&self, dice: Word) -> &[Word] {
        self.fields(dice, DICE_HEADER + self.words_per_term(dice) * self.field(dice, 1).unsigned_abs() as usize)
    }

    #[inline]
    pub(crate) fn terms(&self, dice: Word) -> impl Iterator<Item = DiceTerm> {
        self.dice_words(dice)[DICE_HEADER..].chunks(self.words_per_term(dice)).map(|words| {
            let options = match *words {
                [_, _, _, first, second] => DieOptions::from_words([first, second]),
                _ => DieOptions::default(),
            };
            DiceTerm { count: words[0], sides: words[1], keep: words[2], options }
        })
    }

    pub(crate) fn dice(&self, dice: Word) -> Dice {
        Dice { terms: self.terms(dice).collect(), flat: self.flat(dice) }
    }

    #[inline]
    pub(crate) fn add_dice(&mut self, terms: &[DiceTerm], flat: Word) -> Outcome<Word> {
        let dice = self.words.len();
        let has_options = terms.iter().any(|term| !term.options.is_plain());
        let count = terms.len() as Word;
        self.words.extend([flat, if has_options { -count } else { count }]);
        for term in terms {
            self.words.extend([term.count, term.sides, term.keep]);
            if has_options {
                self.words.extend(term.options.to_words());
            }
        }
        self.checked(dice)
    }

    pub(super) fn duration_words(&self, duration: Word) -> &[Word] {
        self.fields(duration, DURATION_WORDS)
    }

    pub(crate) fn duration(&self, duration: Word) -> Duration {
        let [form, count, token] = [0, 1, 2].map(|index| self.field(duration, index) as u32);
        match form {
            0 => Duration::Rounds(count),
            1 => Duration::Turn { token: TokenId(token), edge: Edge::Start, nth: count },
            2 => Duration::Turn { token: TokenId(token), edge: Edge::End, nth: count },
            3 => Duration::ThisEvent,
            4 => Duration::ThisAction,
            5 => Duration::Combat,
            7 => Duration::Scene,
            _ => Duration::Indefinite,
        }
    }

    pub(crate) fn add_duration(&mut self, duration: Duration) -> Outcome<Word> {
        let words: [u32; DURATION_WORDS] = match duration {
            Duration::Rounds(count) => [0, count, 0],
            Duration::Turn { token, edge: Edge::Start, nth } => [1, nth, token.0],
            Duration::Turn { token, edge: Edge::End, nth } => [2, nth, token.0],
            Duration::ThisEvent => [3, 0, 0],
            Duration::ThisAction => [4, 0, 0],
            Duration::Combat => [5, 0, 0],
            Duration::Indefinite => [6, 0, 0],
            Duration::Scene => [7, 0, 0],
        };
        self.add_record(&words.map(|word| word as Word))
    }

    /// The position of what was just added, unless that has taken the heap past its limit.
    #[inline]
    fn checked(&self, position: usize) -> Outcome<Word> {
        within(size_of_val(&self.words[..]) + self.text_bytes, limits::COMMAND_MEMORY, "bytes in one command")?;
        Ok(position as Word)
    }

    #[inline]
    pub(crate) fn mark(&self) -> HeapMark {
        HeapMark { words: self.words.len(), texts: self.texts.len(), text_bytes: self.text_bytes }
    }

    /// Frees all that was added since the mark.
    #[inline(always)]
    pub(crate) fn release(&mut self, mark: HeapMark) {
        self.words.truncate(mark.words);
        if self.texts.len() > mark.texts {
            self.release_texts(mark);
        }
    }

    #[inline(never)]
    fn release_texts(&mut self, mark: HeapMark) {
        self.texts.truncate(mark.texts);
        self.text_bytes = mark.text_bytes;
    }

    /// A copy that is quick to load again and again.
    pub(crate) fn to_image(&self) -> HeapImage {
        let mut words = [0; SMALL_IMAGE];
        match words.get_mut(..self.words.len()).filter(|_| self.texts.is_empty()) {
            Some(used) => used.copy_from_slice(&self.words),
            None => return HeapImage::Large(Arc::new(self.clone())),
        }
        HeapImage::Small(words)
    }

    /// Fills an empty heap from an image.
    #[inline(always)]
    pub(crate) fn load(&mut self, image: &HeapImage) {
        match image {
            HeapImage::Small(words) => self.words.extend_from_slice(words),
            HeapImage::Large(heap) => self.clone_from(heap),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_list_moves_and_leaves_its_neighbour_alone() {
        let mut heap = Heap::default();
        let mut list = heap.add_list([1]).unwrap();
        let neighbour = heap.add_list([7, 8]).unwrap();
        for element in 2..=20 {
            list = heap.push(list, element).unwrap();
        }
        assert_eq!(heap.list(list), Vec::from_iter(1..=20));
        assert_eq!(heap.list(neighbour), [7, 8]);
    }

    #[test]
    fn dice_and_durations_read_back() {
        let mut heap = Heap::default();
        for text in ["4d6kh3 - 1d4 + 2", "1d8 + 5d10x>=9cs>=8"] {
            let dice: Dice = text.parse().unwrap();
            let word = heap.add_dice(&dice.terms, dice.flat).unwrap();
            assert_eq!(heap.dice(word), dice);
        }

        let turn = |edge| Duration::Turn { token: TokenId(5), edge, nth: 2 };
        let plain =
            [Duration::ThisEvent, Duration::ThisAction, Duration::Combat, Duration::Scene, Duration::Indefinite];
        for duration in [Duration::Rounds(u32::MAX), turn(Edge::Start), turn(Edge::End)].into_iter().chain(plain) {
            let word = heap.add_duration(duration).unwrap();
            assert_eq!(heap.duration(word), duration);
        }
    }
}
