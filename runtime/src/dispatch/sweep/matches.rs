//! Lists matches in reactor order, though they are found trigger by trigger.

use super::candidates::Candidates;
use crate::TokenId;
use crate::dispatch::Reaction;
use crate::dispatch::plan::Channel;
use crate::state::{PAGE, State, bits};

/// Puts matches in reactor order, and one token's in the order of its items, its effects, and the general activations.
pub(crate) fn order(matches: &mut [Reaction]) {
    matches.sort_unstable_by_key(|it| (it.reactor, it.precedence, it.instance, it.activation, it.trigger));
}

#[derive(Default)]
pub(crate) struct Matches {
    /// The first `count` are in order. The rest are stale, and save making room again.
    listed: Vec<Reaction>,
    count: usize,
    /// One word of tokens for each trigger that has any, and the trigger's position.
    rows: Vec<(u64, usize)>,
    /// Those of the page that no set stands for, as their token has several instances.
    pub(super) strays: Vec<Reaction>,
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

    /// For rows so dense that a [`Tally`] cannot count them. Says whether a token had several instances' matches.
    #[inline(never)]
    fn add_token_by_token(&mut self, state: &State, channel: &Channel, first_token: usize, rows: usize) -> bool {
        let (rows, mut is_jumbled) = (&self.rows[..rows], false);
        self.listed.truncate(self.count);
        for index in bits(rows.iter().fold(0, |all, (tokens, _)| all | tokens)) {
            let token = TokenId((first_token + index) as u32);
            for (rank, &(_, trigger)) in rows.iter().filter(|(tokens, _)| tokens >> index & 1 == 1).enumerate() {
                let (reaction, holder) = channel.reactions[trigger];
                let instance = holder.and_then(|holder| state.masks.sole_instance(token, holder));
                is_jumbled |= instance.is_some() & (rank > 0);
                self.listed.push(Reaction { instance, ..reaction.by(token) });
            }
        }
        self.count = self.listed.len();
        is_jumbled
    }

    #[cold]
    fn merge_strays(&mut self, first: usize) {
        let strays = std::mem::take(&mut self.strays);
        self.edit(|list| {
            list.extend(strays);
            order(&mut list[first..]);
        });
    }

    /// Changes the list as a whole.
    pub(super) fn edit(&mut self, edit: impl FnOnce(&mut Vec<Reaction>)) {
        self.listed.truncate(self.count);
        edit(&mut self.listed);
        self.count = self.listed.len();
    }
}

/// How many matches each of 64 tokens has, as a word for each binary digit.
#[derive(Default)]
struct Tally {
    digits: [u64; 4],
    overflow: u64,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, mut carry: u64) {
        for digit in &mut self.digits {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        self.overflow |= carry;
    }

    #[inline(always)]
    fn sum(&self, tokens: u64) -> usize {
        let [ones, twos, fours, eights] = self.digits;
        let count = |digit: u64| (digit & tokens).count_ones() as usize;
        count(ones) + 2 * count(twos) + if fours | eights == 0 { 0 } else { 4 * count(fours) + 8 * count(eights) }
    }
}

/// Adds a page's matches, 64 tokens at a time, writing each straight to its place.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn add(matches: &mut Matches, state: &State, channel: &Channel, page: usize, found: &[Candidates]) {
    let (first, mut is_jumbled) = (matches.count, false);
    if matches.rows.len() < 64 * found.len() {
        matches.rows.resize(64 * found.len(), (0, 0));
    }
    for word in 0..(state.token_count().saturating_sub(page * PAGE)).div_ceil(64).min(PAGE / 64) {
        let (rows, mut tally, mut count) = (&mut matches.rows[..], Tally::default(), 0);
        for (block, Candidates { triggers, sets }) in found.iter().enumerate() {
            for bit in bits(*triggers) {
                let tokens = sets[bit].0[word];
                tally.add(tokens);
                rows[count] = (tokens, block * 64 + bit);
                count += usize::from(tokens != 0);
            }
        }
        let first_token = page * PAGE + word * 64;
        if tally.overflow != 0 {
            is_jumbled |= matches.add_token_by_token(state, channel, first_token, count);
            continue;
        }
        let token = |index| TokenId((first_token + index) as u32);
        let start = matches.count;
        matches.count += tally.sum(u64::MAX);
        if matches.listed.len() < matches.count {
            matches.listed.resize(matches.count, channel.reactions[0].0);
        }
        let (listed, mut ranks) = (&mut matches.listed[start..], [0_u8; 64]);
        for &(tokens, trigger) in &rows[..count] {
            let (reaction, holder) = &channel.reactions[trigger];
            let mut place = |index: usize| {
                ranks[index] += 1;
                (tally.sum((1 << index) - 1) + usize::from(ranks[index] - 1), ranks[index] > 1)
            };
            let Some(holder) = *holder else {
                let reaction = *reaction;
                bits(tokens).for_each(|index| listed[place(index).0] = reaction.by(token(index)));
                continue;
            };
            for index in bits(tokens) {
                let (position, has_earlier) = place(index);
                listed[position] =
                    Reaction { instance: state.masks.sole_instance(token(index), holder), ..reaction.by(token(index)) };
                // Triggers come in declaration order, but a token's items and effects go oldest first.
                is_jumbled |= has_earlier;
            }
        }
    }
    if is_jumbled || !matches.strays.is_empty() {
        matches.merge_strays(first);
    }
}
