//! Which of a parameter's options get an action through its gates.

use super::Denial;
use super::attempt::Attempt;
use crate::fault::Outcome;
use crate::intrinsics::Options;
use crate::limits;
use crate::machine::Machine;
use crate::pack::Word;

pub(super) enum Search {
    /// One option that passes, or for a list, some that pass together.
    Found(Vec<Word>),
    /// Nothing passes. With why the first try did not, if there was anything to try.
    Denied(Option<Denial>),
    /// There are too many lists to try them all.
    Unknown,
}

impl Machine<'_> {
    /// Looks for an argument that passes. Lists are tried from the shortest up.
    pub(super) fn find_argument(&mut self, attempt: &Attempt, field: u32, options: &Options) -> Outcome<Search> {
        let count = options.words.len();
        if options.most == Some(0) && count > 0 {
            return Ok(self
                .try_argument(attempt, field, options, &[])?
                .map_or(Search::Unknown, |it| Search::Denied(Some(it))));
        }
        let longest = count.min(options.most.unwrap_or(1) as usize);
        // A gate may want a certain number, so the first list of each length is tried before the rest.
        let prefixes = (2..=longest).map(|length| Vec::from_iter(0..length));
        let mut longer = prefixes.chain((2..=longest).flat_map(|length| combinations(count, length).skip(1)));
        let mut first = None;
        for positions in combinations(count, 1).chain(longer.by_ref().take(limits::LISTS_TRIED)) {
            let words = Vec::from_iter(positions.into_iter().map(|position| options.words[position]));
            match self.try_argument(attempt, field, options, &words)? {
                None => return Ok(Search::Found(words)),
                denial => first = first.or(denial),
            }
        }
        Ok(if longer.next().is_some() { Search::Unknown } else { Search::Denied(first) })
    }

    /// The options with which the action can be taken.
    pub(super) fn viable(&mut self, attempt: &Attempt, field: u32, options: Options) -> Outcome<Options> {
        let found = match options.most.map(|_| self.find_argument(attempt, field, &options)).transpose()? {
            None => Vec::new(),
            Some(Search::Found(found)) => found,
            Some(Search::Denied(_)) => return Ok(Options { words: Vec::new(), ..options }),
            Some(Search::Unknown) => return Ok(options),
        };
        let mut words = Vec::new();
        for &word in &options.words {
            if found.contains(&word) || self.passes_with(attempt, field, &options, &found, word)? {
                words.push(word);
            }
        }
        Ok(Options { words, ..options })
    }

    /// Whether an option passes alone, in place of one of those that were `found`, or together with them.
    fn passes_with(
        &mut self,
        attempt: &Attempt,
        field: u32,
        options: &Options,
        found: &[Word],
        word: Word,
    ) -> Outcome<bool> {
        let replacing = |index| [&found[..index], &[word], &found[index + 1..]].concat();
        let replaced = (0..found.len()).filter(|_| found.len() > 1).map(replacing);
        let has_room = options.most.is_some_and(|most| found.len() < most as usize);
        for words in std::iter::once(vec![word]).chain(replaced).chain(has_room.then(|| [found, &[word]].concat())) {
            if self.try_argument(attempt, field, options, &words)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each try counts as searching, so the number of options cannot use up the fuel for taking the action.
    fn try_argument(
        &mut self,
        attempt: &Attempt,
        field: u32,
        options: &Options,
        words: &[Word],
    ) -> Outcome<Option<Denial>> {
        let mark = self.run.heap.mark();
        let denial = self.as_search(|machine| {
            machine.burn(words.len())?;
            let word =
                if options.most.is_some() { machine.run.heap.add_list(words.iter().copied())? } else { words[0] };
            let mut attempt = attempt.with(machine, field, word)?;
            attempt.vetted.push(field);
            machine.denial(&attempt)
        });
        self.run.heap.release(mark);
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
