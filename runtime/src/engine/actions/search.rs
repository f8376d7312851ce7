//! Which of a parameter's options get an action through its gates.

use turnwright_pack::Word;

use super::attempt::Attempt;
use super::gates::ActorRules;
use crate::data::{Denial, Outcome};
use crate::engine::prompts::Options;
use crate::engine::reader::Reader;
use crate::eval::Budgets;
use crate::limits;

/// A search among the options of one parameter.
#[derive(Clone, Copy)]
pub(super) struct ArgumentSearch<'a> {
    pub attempt: &'a Attempt,
    pub rules: &'a ActorRules,
    pub field: u32,
    pub options: &'a Options,
}

pub(super) enum Found {
    /// One option that passes, or for a list, some that pass together.
    Argument(Vec<Word>),
    /// Nothing passes. With why the first try did not, if there was anything to try.
    Nothing(Option<Denial>),
    /// There are too many lists to try them all.
    Unknown,
}

impl Reader<'_, '_> {
    /// The options with which the action can be taken.
    pub(super) fn viable(&mut self, attempt: &Attempt, field: u32, options: Options) -> Outcome<Options> {
        let search = ArgumentSearch { attempt, rules: &self.actor_rules(attempt)?, field, options: &options };
        let found = match options.most.map(|_| search.find(self)).transpose()? {
            None => Vec::new(),
            Some(Found::Argument(found)) => found,
            Some(Found::Nothing(_)) => return Ok(Options { words: Vec::new(), ..options }),
            Some(Found::Unknown) => return Ok(options),
        };
        let mut words = Vec::new();
        for &word in &options.words {
            if found.contains(&word) || search.passes_with(self, &found, word)? {
                words.push(word);
            }
        }
        Ok(Options { words, ..options })
    }
}

impl ArgumentSearch<'_> {
    /// Looks for an argument that passes. Lists are tried from the shortest up.
    pub fn find(self, reader: &mut Reader) -> Outcome<Found> {
        let Options { words, most } = self.options;
        let count = words.len();
        if *most == Some(0) && count > 0 {
            return Ok(self.denial(reader, &[])?.map_or(Found::Unknown, |it| Found::Nothing(Some(it))));
        }
        let longest = count.min(most.unwrap_or(1) as usize);
        // A gate may want a certain number, so the first list of each length is tried before the rest.
        let prefixes = (2..=longest).map(|length| Vec::from_iter(0..length));
        let mut longer = prefixes.chain((2..=longest).flat_map(|length| combinations(count, length).skip(1)));
        let mut first = None;
        for positions in combinations(count, 1).chain(longer.by_ref().take(limits::LISTS_TRIED)) {
            let tried = Vec::from_iter(positions.into_iter().map(|position| words[position]));
            match self.denial(reader, &tried)? {
                None => return Ok(Found::Argument(tried)),
                denial => first = first.or(denial),
            }
        }
        Ok(if longer.next().is_some() { Found::Unknown } else { Found::Nothing(first) })
    }

    /// Whether an option passes alone, in place of one of those that were `found`, or together with them.
    fn passes_with(self, reader: &mut Reader, found: &[Word], word: Word) -> Outcome<bool> {
        let replacing = |index| [&found[..index], &[word], &found[index + 1..]].concat();
        let replaced = (0..found.len()).filter(|_| found.len() > 1).map(replacing);
        let has_room = self.options.most.is_some_and(|most| found.len() < most as usize);
        for words in std::iter::once(vec![word]).chain(replaced).chain(has_room.then(|| [found, &[word]].concat())) {
            if self.denial(reader, &words)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each try counts as searching, so the number of options cannot use up the fuel for taking the action.
    fn denial(self, reader: &mut Reader, words: &[Word]) -> Outcome<Option<Denial>> {
        let mark = reader.vm.heap.mark();
        let denial = reader.as_search(|reader| {
            reader.vm.burn(words.len())?;
            let heap = &mut reader.vm.heap;
            let word = if self.options.most.is_some() { heap.add_list(words.iter().copied())? } else { words[0] };
            let mut attempt = self.attempt.with(reader.pack, heap, self.field, word)?;
            attempt.vetted.push(self.field);
            reader.denial_under(&attempt, Some(self.rules))
        });
        reader.vm.heap.release(mark);
        denial
    }
}

/// Every way to take `length` positions out of `count`, in order.
fn combinations(count: usize, length: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors((length <= count).then(|| Vec::from_iter(0..length)), move |last| {
        let moved = (0..length).rfind(|&index| last[index] < count - length + index)?;
        Some(last[..moved].iter().copied().chain(last[moved] + 1..).take(length).collect())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn combinations_are_listed_in_order() {
        assert_eq!(Vec::from_iter(super::combinations(4, 3)), [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]);
        assert_eq!(super::combinations(0, 1).count(), 0);
    }
}
