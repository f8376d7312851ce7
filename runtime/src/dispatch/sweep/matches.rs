//! Lists matches in reactor order, though they are found trigger by trigger.

use super::candidates::Candidates;
use crate::dispatch::Reaction;
use crate::dispatch::plan::Channel;
use crate::state::{PAGE, Row, Set, State, bits};

/// Puts matches in reactor order, and one token's in the order of its items, its effects, and the general activations.
pub(crate) fn order(matches: &mut [Reaction]) {
    matches.sort_unstable_by_key(|it| (it.reactor, it.precedence, it.instance, it.activation, it.trigger));
}

#[derive(Default)]
pub(crate) struct Matches {
    /// The first `count` are in order. The rest are stale, and save making room again.
    listed: Vec<Reaction>,
    count: usize,
    /// The candidates of every block in one list, which is quicker to go through once for each word.
    sets: Vec<(Set, usize)>,
    /// One word of tokens for each trigger that has any, and the trigger's position.
    lines: Vec<(u64, usize)>,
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

    /// For lines so dense that a [`Tally`] cannot count them. Says whether a token had several instances' matches.
    #[inline(never)]
    fn add_token_by_token(&mut self, state: &State, channel: &Channel, first_row: usize, lines: usize) -> bool {
        let (lines, mut is_jumbled) = (&self.lines[..lines], false);
        self.listed.truncate(self.count);
        for index in bits(lines.iter().fold(0, |all, (tokens, _)| all | tokens)) {
            let row = Row((first_row + index) as u32);
            for (rank, &(_, trigger)) in lines.iter().filter(|(tokens, _)| tokens >> index & 1 == 1).enumerate() {
                let (reaction, holder) = channel.reactions[trigger];
                let instance = holder.and_then(|holder| state.masks.sole_instance(row, holder));
                is_jumbled |= instance.is_some() & (rank > 0);
                self.listed.push(Reaction { instance, ..reaction.by(state.token_in(row)) });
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

/// Visits each trigger that has candidates, with its position.
#[inline(always)]
fn each_set(found: &[Candidates], mut visit: impl FnMut(&Set, usize)) {
    for (block, Candidates { triggers, sets }) in found.iter().enumerate() {
        bits(*triggers).for_each(|bit| visit(&sets[bit], block * 64 + bit));
    }
}

/// Adds a page's matches, 64 tokens at a time, writing each straight to its place.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn add(matches: &mut Matches, state: &State, channel: &Channel, page: usize, found: &[Candidates]) {
    let (first, mut is_jumbled) = (matches.count, false);
    if matches.lines.len() < 64 * found.len() {
        matches.lines.resize(64 * found.len(), (0, 0));
    }
    let words = state.token_count().saturating_sub(page * PAGE).min(PAGE).div_ceil(64);
    if words > 1 {
        matches.sets.clear();
        each_set(found, |set, trigger| matches.sets.push((*set, trigger)));
    }
    for word in 0..words {
        let (lines, mut tally, mut count) = (&mut matches.lines[..], Tally::default(), 0);
        let mut note = |set: &Set, trigger| {
            tally.add(set.0[word]);
            lines[count] = (set.0[word], trigger);
            count += usize::from(set.0[word] != 0);
        };
        match words {
            1 => each_set(found, note),
            _ => matches.sets.iter().for_each(|(set, trigger)| note(set, *trigger)),
        }
        let first_row = page * PAGE + word * 64;
        if tally.overflow != 0 {
            is_jumbled |= matches.add_token_by_token(state, channel, first_row, count);
            continue;
        }
        let in_rows = &state.columns().tokens()[first_row..];
        let start = matches.count;
        matches.count += tally.sum(u64::MAX);
        if matches.listed.len() < matches.count {
            matches.listed.resize(matches.count, channel.reactions[0].0);
        }
        let (listed, mut ranks) = (&mut matches.listed[start..], [0_u8; 64]);
        for &(tokens, trigger) in &lines[..count] {
            let (reaction, holder) = &channel.reactions[trigger];
            let mut place = |index: usize| {
                ranks[index] += 1;
                (tally.sum((1 << index) - 1) + usize::from(ranks[index] - 1), ranks[index] > 1)
            };
            let Some(holder) = *holder else {
                let reaction = *reaction;
                bits(tokens).for_each(|index| listed[place(index).0] = reaction.by(in_rows[index]));
                continue;
            };
            for index in bits(tokens) {
                let (position, has_earlier) = place(index);
                let instance = state.masks.sole_instance(Row((first_row + index) as u32), holder);
                listed[position] = Reaction { instance, ..reaction.by(in_rows[index]) };
                // Triggers come in declaration order, but a token's items and effects go oldest first.
                is_jumbled |= has_earlier;
            }
        }
    }
    if is_jumbled || !matches.strays.is_empty() {
        matches.merge_strays(first);
    }
}
