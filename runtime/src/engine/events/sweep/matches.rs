//! Lists matches in reactor order, though a sweep finds them trigger by trigger.

use std::mem::{replace, take};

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

/// Adds a page's matches by a counting sort, 64 tokens at a time.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn add_page(matches: &mut Matches, store: &Store, channel: &Channel, page: usize, found: &[Candidates]) {
    let first = matches.count;
    let mut everyone = Set::EMPTY;
    matches.sets.clear();
    for (block, Candidates { triggers, sets }) in found.iter().enumerate() {
        for bit in bits(*triggers) {
            matches.sets.push((sets[bit], block * 64 + bit));
            everyone = everyone | sets[bit];
        }
    }
    matches.words.resize(matches.words.len().max(matches.sets.len()), (0, 0));

    let mut is_sorted = matches.extra_copies.is_empty();
    for (word, reactors) in everyone.words() {
        // An empty word is written and then overwritten, which is quicker than a branch that cannot be predicted.
        let mut filled = 0;
        for (set, trigger) in &matches.sets {
            matches.words[filled] = (set.0[word], *trigger);
            filled += usize::from(set.0[word] != 0);
        }
        let words = &matches.words[..filled];

        // For each token, first how many matches it has, and then where its next one goes.
        let mut next = [0_u32; 64];
        words.iter().for_each(|&(tokens, _)| bits(tokens).for_each(|token| next[token] += 1));
        for token in bits(reactors) {
            matches.count += replace(&mut next[token], matches.count as u32) as usize;
        }
        if matches.listed.len() < matches.count {
            matches.listed.resize(matches.count, channel.reactions[0].0);
        }

        let first_row = page * PAGE + word * 64;
        let tokens = &store.columns().tokens()[first_row..];
        let mut has_earlier = 0;
        for &(matching, trigger) in words {
            let (reaction, holder) = channel.reactions[trigger];
            for token in bits(matching) {
                let row = Row((first_row + token) as u32);
                let instance = holder.and_then(|holder| store.masks().sole_instance(row, holder));
                matches.listed[next[token] as usize] = Reaction { instance, ..reaction.by(tokens[token]) };
                next[token] += 1;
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
