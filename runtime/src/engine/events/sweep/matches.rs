//! Lists matches in reactor order, though a sweep finds them trigger by trigger.

use std::mem::take;

use super::candidates::Candidates;
use crate::data::bits;
use crate::program::Reaction;
use crate::program::plan::Channel;
use crate::store::{PAGE, Row, Set, Store};

/// Puts matches in reactor order, and one token's in the order of its items, its effects, and the general activations.
pub(crate) fn sort_matches(matches: &mut [Reaction]) {
    matches.sort_unstable_by_key(|it| (it.reactor, it.precedence, it.instance, it.activation, it.trigger));
}

#[derive(Default)]
pub(crate) struct Matches {
    /// The first `count` are the matches. The rest are left over from earlier sweeps, and save making room again.
    listed: Vec<Reaction>,
    count: usize,
    /// The matches on this page of tokens that have several copies of what holds a trigger. A set cannot tell those apart.
    pub(super) extra_copies: Vec<Reaction>,
    /// Working memory: each trigger that has matches on this page, by its position in its channel.
    sets: Vec<(Set, usize)>,
    /// Likewise for the 64 tokens that are being listed.
    words: Vec<(u64, usize)>,
    /// See [`Counts::sixteens`].
    sixteens: Vec<u64>,
}

impl Matches {
    #[inline]
    pub fn list(&self) -> &[Reaction] {
        &self.listed[..self.count]
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    /// Changes the list as a whole.
    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Vec<Reaction>)) {
        self.listed.truncate(self.count);
        edit(&mut self.listed);
        self.count = self.listed.len();
    }
}

/// How many matches each of 64 tokens has. Adding and summing take no branch for each token, and so none to mispredict.
struct Counts<'m> {
    /// Bit `n` of `digits[d]` is the binary digit `d` of token `n`'s count.
    digits: [u64; 4],
    /// Each word has a bit for the tokens whose count carried past the digits. There is rarely any.
    sixteens: &'m mut Vec<u64>,
}

impl Counts<'_> {
    /// Adds 1 for each of the tokens.
    #[inline(always)]
    fn add(&mut self, tokens: u64) {
        let mut carry = tokens;
        for digit in &mut self.digits {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        if carry != 0 {
            std::hint::cold_path();
            self.sixteens.push(carry);
        }
    }

    /// The total of the tokens' counts.
    #[inline(always)]
    fn sum(&self, tokens: u64) -> usize {
        let count = |digit: &u64| (digit & tokens).count_ones() as usize;
        let [ones, twos, fours, eights] = &self.digits;
        let low = count(ones) + 2 * count(twos);
        if fours | eights | self.sixteens.len() as u64 == 0 {
            return low;
        }
        low + 4 * count(fours) + 8 * count(eights) + 16 * self.sixteens.iter().map(count).sum::<usize>()
    }
}

/// Adds a page's matches by a counting sort, 64 tokens at a time.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn add_page(matches: &mut Matches, store: &Store, channel: &Channel, page: usize, found: &[Candidates]) {
    let first = matches.count;
    matches.sets.clear();
    for (block, Candidates { triggers, sets }) in found.iter().enumerate() {
        for bit in bits(*triggers) {
            matches.sets.push((sets[bit], block * 64 + bit));
        }
    }
    matches.words.resize(matches.words.len().max(matches.sets.len()), (0, 0));

    let mut is_sorted = matches.extra_copies.is_empty();
    for word in 0..store.token_count().saturating_sub(page * PAGE).min(PAGE).div_ceil(64) {
        matches.sixteens.clear();
        let mut counts = Counts { digits: [0; _], sixteens: &mut matches.sixteens };
        // An empty word is written and then overwritten, which is quicker than a branch that cannot be predicted.
        let mut filled = 0;
        for (set, trigger) in &matches.sets {
            counts.add(set.0[word]);
            matches.words[filled] = (set.0[word], *trigger);
            filled += usize::from(set.0[word] != 0);
        }
        let start = matches.count;
        matches.count += counts.sum(u64::MAX);
        if matches.listed.len() < matches.count {
            matches.listed.resize(matches.count, channel.reactions[0].0);
        }

        let first_row = page * PAGE + word * 64;
        let tokens = &store.columns().tokens()[first_row..];
        let listed = &mut matches.listed[start..];
        let mut placed = [0_u32; 64];
        let mut has_earlier = 0;
        for &(matching, trigger) in &matches.words[..filled] {
            let (reaction, holder) = channel.reactions[trigger];
            let mut place = |token: usize, instance| {
                let position = counts.sum((1 << token) - 1) + placed[token] as usize;
                listed[position] = Reaction { instance, ..reaction.by(tokens[token]) };
                placed[token] += 1;
            };
            let instance = |token, holder| store.masks().sole_instance(Row((first_row + token) as u32), holder);
            match holder {
                None => bits(matching).for_each(|token| place(token, None)),
                Some(holder) => bits(matching).for_each(|token| place(token, instance(token, holder))),
            }
            // Triggers come in declaration order, but a token's items and effects must go oldest first.
            is_sorted &= holder.is_none() || matching & has_earlier == 0;
            has_earlier |= matching;
        }
    }

    if !is_sorted {
        let extra_copies = take(&mut matches.extra_copies);
        matches.edit(|list| {
            list.extend(extra_copies);
            sort_matches(&mut list[first..]);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_right_past_their_digits() {
        let mut counts = Counts { digits: [0; _], sixteens: &mut Vec::new() };
        (0..40).for_each(|turn| counts.add(1 << 63 | u64::from(turn < 17) << 5 | u64::from(turn < 3)));
        assert_eq!([1, 1 << 5, 1 << 63, u64::MAX].map(|tokens| counts.sum(tokens)), [3, 17, 40, 60]);
    }
}
