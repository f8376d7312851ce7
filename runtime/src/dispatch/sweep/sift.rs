//! Narrows a sweep down by masks alone: first the triggers, then the tokens, then the pairs of them.

use std::hint::select_unpredictable;

use super::clauses::Scope;
use super::{Live, Survivor, Sweep};
use crate::dispatch::judge::Occasion;
use crate::dispatch::masks::Memory;
use crate::dispatch::plan::{ANCHORED, Block, Channel, FAR, Shared, TARGETED, key};
use crate::machine::Machine;
use crate::pack::{NONE, Relation, Word, builtin};
use crate::state::{all_if, bits, members};
use crate::{Cell, ColumnId, TokenId};

/// Up to this many tokens, measuring to them all in vector registers beats measuring to the near ones.
const FEW: usize = 256;

/// The tokens for which some live trigger might fire.
#[derive(Default)]
pub(super) struct Candidates {
    set: Vec<u64>,
    /// Each token's distance from the source, with its flags. It is [`FAR`] between sweeps.
    marks: Vec<u8>,
}

impl Candidates {
    #[inline]
    fn add(&mut self, token: TokenId, flags: u8) {
        self.set[token.index() / 64] |= 1 << (token.0 % 64);
        self.marks[token.index()] |= flags;
    }
}

/// What the innermost loop reads.
struct Sieve<'a> {
    table: &'a [u64],
    memory: &'a [Memory],
    live: &'a [Live],
    sides: &'a [Word],
    source: usize,
    /// What each side is to the source. It is empty with no source.
    relations: &'a [Relation],
}

impl Machine<'_> {
    /// The triggers for which one of the tests fails.
    #[inline(always)]
    fn failing(&self, shared: &Shared, occasion: &Occasion) -> u64 {
        let mut dead = 0;
        if let Some(source) = occasion.source {
            for &(threshold, triggers) in &shared.columns {
                dead |= threshold.excludes(self.state.get(source, ColumnId(threshold.index)), triggers);
            }
        }
        for &(threshold, triggers) in &shared.fields {
            dead |= threshold.excludes(self.run.heap.field(occasion.record, threshold.index), triggers);
        }
        for (field, triggers, by_value) in &shared.lists {
            let listed = self.list_in(occasion.record, *field).iter().filter_map(|&value| by_value.get(value as usize));
            dead |= listed.fold(*triggers, |lacking, served| lacking & !served);
        }
        for (clause, triggers) in &shared.clauses {
            dead |= triggers & all_if(!self.holds(clause, &mut Scope::of_event(occasion.record)));
        }
        dead
    }

    /// Runs the checks that are the same for every token.
    #[inline]
    pub(super) fn test_shared(&mut self, block: &Block, occasion: &Occasion) -> Live {
        let (mut dead, mut suspect) = (self.failing(&block.shared, occasion), 0);
        let paired = block.paired | self.failing(&block.excuses, occasion);
        for &(function, triggers) in &block.shared_code {
            if triggers & !dead != 0 {
                match self.evaluate(function, &[NONE, NONE, occasion.record]) {
                    Ok(holds) => dead |= triggers & all_if(holds == 0),
                    Err(_) => suspect |= triggers,
                }
            }
        }
        Live { triggers: !dead, paired, suspect, particular: suspect | block.particular }
    }

    #[inline(never)]
    pub(super) fn find_candidates(
        &self,
        channel: &Channel,
        occasion: &Occasion,
        live: &[Live],
        found: &mut Candidates,
    ) {
        found.set.resize(self.state.present_set().len(), 0);
        found.marks.resize(self.state.token_count(), FAR);
        if !occasion.is_concealed(self.state) {
            if let (Some(source), Some(reach)) = (occasion.source, channel.reach) {
                self.add_near(source, reach, &mut found.set, &mut found.marks);
            }
            for (block, live) in channel.blocks.iter().zip(live) {
                self.add_anchored(block, live.triggers, occasion, found);
                self.add_distant(block, live.triggers, occasion, &mut found.set);
            }
        }
        if let Some(source) = occasion.source {
            found.marks[source.index()] = 0;
            found.add(source, ANCHORED);
        }
        for target in occasion.targets(&self.run.heap) {
            found.marks[target.index()] = occasion.source.map_or(FAR, |source| self.mark_distance(source, target));
            found.add(target, ANCHORED | TARGETED);
        }
    }

    #[inline]
    fn mark_distance(&self, source: TokenId, token: TokenId) -> u8 {
        self.distance(source, token).min(FAR.into()) as u8
    }

    #[inline(never)]
    fn add_near(&self, source: TokenId, reach: i32, set: &mut [u64], marks: &mut [u8]) {
        set.iter_mut().zip(self.state.around_token(source, reach)).for_each(|(word, near)| *word = near);
        if marks.len() <= FEW && self.is_flat() {
            let (grid, centre) = (self.pack.grid, self.state.at(source));
            for (mark, &word) in marks.iter_mut().zip(self.state.column(builtin::AT)) {
                *mark = grid.steps(centre, Cell::from_word(word)).min(FAR.into()) as u8;
            }
            return;
        }
        for (position, &word) in set.iter().enumerate() {
            for token in members(position, word) {
                marks[token.index()] = self.mark_distance(source, token);
            }
        }
    }

    #[inline]
    fn add_anchored(&self, block: &Block, live: u64, occasion: &Occasion, found: &mut Candidates) {
        for (anchor, _) in block.anchors.iter().filter(|(_, triggers)| triggers & live != 0) {
            let reach = anchor.reach.with(|column| self.state.masks.highest[column]);
            let one = [self.run.heap.field(occasion.record, anchor.field)];
            let words = if anchor.is_list { self.list_in(occasion.record, anchor.field) } else { &one };
            for centre in words.iter().filter_map(|&word| TokenId::from_word(word)) {
                found.add(centre, ANCHORED);
                self.for_each_around(centre, reach, anchor.relations, |token| found.add(token, ANCHORED));
            }
        }
    }

    #[inline]
    fn add_distant(&self, block: &Block, live: u64, occasion: &Occasion, set: &mut [u64]) {
        for bit in bits(block.distant & live) {
            let Some(distant) = &block.entries[bit].distant else { continue };
            let words = set.iter_mut().zip(self.state.masks.distant.row(distant.set));
            match occasion.source {
                Some(source) => (words.zip(self.state.related(source, distant.relations)))
                    .for_each(|((word, open), related)| *word |= open & related),
                None => words.for_each(|(word, open)| *word |= open),
            }
        }
    }

    /// Lists the candidates' triggers that every mask lets through, and gives the list's length.
    #[inline]
    pub(super) fn sift(&self, index: usize, occasion: &Occasion, sweep: &mut Sweep) -> usize {
        let sides = self.state.column(builtin::SIDE);
        let sieve = Sieve {
            table: &self.rules.plan.channels[index].table,
            memory: &self.state.masks.channels[index].memory,
            live: &sweep.live,
            sides,
            source: occasion.source.map_or(usize::MAX, TokenId::index),
            relations: occasion.source.map_or(&[], |source| &self.rules.relations[sides[source.index()] as usize]),
        };
        // A constant number of blocks unrolls the innermost loop.
        let pass = match sweep.live.len() {
            1 => Sieve::pass::<1>,
            2 => Sieve::pass::<2>,
            3 => Sieve::pass::<3>,
            _ => Sieve::pass::<0>,
        };
        let (Candidates { set, marks }, most, mut count) = (&mut sweep.candidates, 64 * sweep.live.len(), 0);
        for (position, (word, present)) in set.iter_mut().zip(self.state.present_set()).enumerate() {
            if sweep.survivors.len() < count + most {
                sweep.survivors.resize(count + most, Survivor::default());
            }
            count += pass(&sieve, position, std::mem::take(word) & present, marks, &mut sweep.survivors[count..]);
        }
        marks.fill(FAR);
        count
    }
}

impl Sieve<'_> {
    /// Sifts one word of candidates. `BLOCKS` is 0 for any number.
    #[inline(never)]
    fn pass<const BLOCKS: usize>(&self, position: usize, word: u64, marks: &[u8], survivors: &mut [Survivor]) -> usize {
        let (blocks, mut count) = (if BLOCKS == 0 { self.live.len() } else { BLOCKS }, 0);
        let (live, sides) = (&self.live[..blocks], &self.sides[..marks.len()]);
        for token in bits(word).map(|bit| position * 64 + bit) {
            let relation = self.relations.get(sides[token] as usize).copied().unwrap_or(Relation::Neutral);
            let key = key(select_unpredictable(token == self.source, Relation::Itself, relation), marks[token]);
            let allowed = &self.table[key * blocks..key * blocks + blocks];
            let memory = &self.memory[token * blocks..token * blocks + blocks];
            for block in 0..blocks {
                let mask = memory[block].open & live[block].triggers & allowed[block];
                survivors[count] = Survivor { token: token as u32, block: block as u32, mask };
                count += usize::from(mask != 0);
            }
        }
        count
    }
}
