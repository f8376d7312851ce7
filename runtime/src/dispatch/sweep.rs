//! Finds who reacts to an event, by the plan. It must agree with judging every candidate.

use super::Reaction;
use super::judge::{Occasion, Verdict};
use super::plan::{Channel, DISTANCES, Entry, FAR};
use crate::machine::Machine;
use crate::pack::{NONE, Relation, Roles, builtin};
use crate::{Cell, Fault, TokenId};

/// Working memory, kept to save allocating it for each event.
#[derive(Default)]
pub(crate) struct Sweep {
    /// For each block, the triggers that the event allows, and those whose shared checks faulted.
    live: Vec<u64>,
    suspect: Vec<u64>,
    keys: Vec<u8>,
    parties: Vec<TokenId>,
    survivors: Vec<Survivor>,
    /// The matches that faulted, and so were skipped.
    pub problems: Vec<(Reaction, Fault)>,
}

#[derive(Clone, Copy, Default)]
struct Survivor {
    token: u32,
    block: u32,
    mask: u64,
}

impl Machine<'_> {
    /// Adds a channel's matches to `found`, in reactor order.
    #[inline]
    pub(super) fn sweep(&mut self, index: usize, occasion: &Occasion, sweep: &mut Sweep, found: &mut Vec<Reaction>) {
        let channel = &self.rules.plan.channels[index];
        let first = found.len();
        for entry in &channel.scene {
            self.admit_by_judging(entry.reaction(None), occasion, sweep, found);
        }
        let has_bystanders = self.test_shared(channel, occasion, sweep);
        let survivors = match has_bystanders && !occasion.is_concealed(self.state) {
            true => self.sift_everyone(index, occasion, sweep),
            false => self.sift_parties(index, occasion, sweep),
        };
        let (mut reactor, mut first_of_reactor) = (u32::MAX, found.len());
        for position in 0..survivors {
            let survivor = sweep.survivors[position];
            if survivor.token != reactor {
                self.order(&mut found[first_of_reactor..]);
                (reactor, first_of_reactor) = (survivor.token, found.len());
            }
            self.examine(index, survivor, occasion, sweep, found);
        }
        self.order(&mut found[first_of_reactor..]);
        if channel.has_twins {
            let mut matches = found.split_off(first);
            matches.dedup_by(|later, earlier| later.is_same_rule(earlier));
            found.append(&mut matches);
        }
    }

    /// Runs the checks that are the same for every token. Returns whether bystanders still matter.
    #[inline]
    fn test_shared(&mut self, channel: &Channel, occasion: &Occasion, sweep: &mut Sweep) -> bool {
        sweep.live.clear();
        sweep.suspect.clear();
        let mut bystanders = 0;
        for block in &channel.blocks {
            let (mut live, mut suspect) = (u64::MAX, 0);
            for &(function, mask) in &block.shared {
                if live & mask != 0 {
                    match self.evaluate(function, &[NONE, NONE, occasion.record]) {
                        Ok(holds) => live &= if holds == 0 { !mask } else { u64::MAX },
                        Err(_) => suspect |= mask,
                    }
                }
            }
            bystanders |= live & block.bystanders;
            sweep.live.push(live);
            sweep.suspect.push(suspect);
        }
        bystanders != 0
    }

    fn sift_everyone(&mut self, index: usize, occasion: &Occasion, sweep: &mut Sweep) -> usize {
        self.find_keys(occasion, &mut sweep.keys);
        let (table, masks) = (&self.rules.plan.channels[index].table, &self.state.masks.channels[index]);
        if sweep.survivors.len() <= masks.open.len() {
            sweep.survivors.resize(masks.open.len() + 1, Survivor::default());
        }
        let mut count = 0;
        let mut keep = |token, block, mask| {
            sweep.survivors[count] = Survivor { token, block, mask };
            count += usize::from(mask != 0);
        };
        if let (&[live], Ok(table)) = (&sweep.live[..], <&[u64; 256]>::try_from(&table[..])) {
            for ((&open, &key), token) in masks.open.iter().zip(&sweep.keys).zip(0..) {
                keep(token, 0, open & live & table[usize::from(key)]);
            }
        } else {
            for ((open, &key), token) in masks.open.chunks_exact(masks.blocks).zip(&sweep.keys).zip(0..) {
                let row = &table[usize::from(key) * masks.blocks..];
                for (((open, live), allowed), block) in open.iter().zip(&sweep.live).zip(row).zip(0..) {
                    keep(token, block, open & live & allowed);
                }
            }
        }
        count
    }

    /// Each token's row in a channel's table.
    #[inline]
    fn find_keys(&self, occasion: &Occasion, keys: &mut Vec<u8>) {
        let standing = |relation| Roles::standing(relation, false) * DISTANCES;
        keys.clear();
        if let Some(source) = occasion.source {
            let (grid, centre) = (self.pack.grid, self.state.at(source));
            let distance = |&word| grid.distance(centre, Cell::from_word(word)).min(FAR.into()) as u8;
            keys.extend(self.state.column(builtin::AT).iter().map(distance));
            let relations = &self.rules.relations[self.state.get(source, builtin::SIDE) as usize];
            for (key, &side) in keys.iter_mut().zip(self.state.column(builtin::SIDE)) {
                *key |= standing(relations[side as usize]);
            }
            keys[source.index()] = standing(Relation::Itself);
        } else {
            keys.resize(self.state.token_count(), standing(Relation::Neutral) | FAR);
        }
        occasion.targets(&self.run.heap).for_each(|target| keys[target.index()] |= DISTANCES);
    }

    /// Looks only at the source and the targets.
    fn sift_parties(&mut self, index: usize, occasion: &Occasion, sweep: &mut Sweep) -> usize {
        let (table, masks) = (&self.rules.plan.channels[index].table, &self.state.masks.channels[index]);
        sweep.parties.clear();
        sweep.parties.extend(occasion.targets(&self.run.heap).chain(occasion.source));
        sweep.parties.sort_unstable();
        sweep.parties.dedup();
        let mut count = 0;
        for &token in &sweep.parties {
            let targeted = Some(token) != occasion.source || occasion.targets(&self.run.heap).any(|it| it == token);
            let distance = self.distance_from_source(occasion, token).unwrap_or(i32::MAX).min(FAR.into()) as u8;
            let key = Roles::standing(self.relation_to_source(occasion, token), targeted) * DISTANCES + distance;
            for (block, live) in sweep.live.iter().enumerate() {
                let mask =
                    masks.open[token.index() * masks.blocks + block] & table[usize::from(key) * masks.blocks + block];
                if sweep.survivors.len() == count {
                    sweep.survivors.push(Survivor::default());
                }
                sweep.survivors[count] = Survivor { token: token.0, block: block as u32, mask: mask & live };
                count += usize::from(mask & live != 0);
            }
        }
        count
    }

    /// Runs what is left of the checks of one token's surviving triggers.
    #[inline]
    fn examine(
        &mut self,
        index: usize,
        survivor: Survivor,
        occasion: &Occasion,
        sweep: &mut Sweep,
        found: &mut Vec<Reaction>,
    ) {
        let channel = &self.rules.plan.channels[index];
        let (token, block) = (TokenId(survivor.token), &channel.blocks[survivor.block as usize]);
        let row = token.index() * channel.blocks.len() + survivor.block as usize;
        let (mut mask, mut suspect) = (survivor.mask, sweep.suspect[survivor.block as usize]);

        let unknown = mask & block.remembering & !self.state.masks.channels[index].memory[row].passed;
        for bit in bits(unknown) {
            let mut results =
                block.entries[bit].remembered.iter().map(|&check| self.evaluate(check, &[token.word(), NONE, NONE]));
            let failure = results.find(|result| !matches!(result, Ok(1)));
            let masks = &mut self.state.masks.channels[index];
            match failure {
                None => masks.memory[row].passed |= 1 << bit,
                Some(Err(_)) => suspect |= 1 << bit,
                Some(Ok(_)) => {
                    masks.open[row] &= !(1 << bit);
                    mask &= !(1 << bit);
                }
            }
        }
        for bit in bits(mask) {
            let (entry, suspect) = (&block.entries[bit], suspect >> bit & 1 == 1);
            let reaction = entry.reaction(Some(token));
            let Some(holder) = entry.instances else {
                self.admit(reaction, entry, suspect, occasion, sweep, found);
                continue;
            };
            for position in 0..self.state.token(token).borne.len() {
                let (instance, class) = self.state.token(token).borne[position];
                if self.rules.is_a(class, holder) {
                    self.admit(
                        Reaction { instance: Some(instance), ..reaction },
                        entry,
                        suspect,
                        occasion,
                        sweep,
                        found,
                    );
                }
            }
        }
    }

    #[inline]
    fn admit(
        &mut self,
        reaction: Reaction,
        entry: &Entry,
        suspect: bool,
        occasion: &Occasion,
        sweep: &mut Sweep,
        found: &mut Vec<Reaction>,
    ) {
        let failure = entry
            .rest
            .iter()
            .map(|&test| self.test(test, reaction, occasion))
            .find(|result| !matches!(result, Ok(true)));
        match failure {
            Some(Ok(_)) => {}
            None if !suspect => found.push(reaction),
            _ => self.admit_by_judging(reaction, occasion, sweep, found),
        }
    }

    #[cold]
    fn admit_by_judging(
        &mut self,
        reaction: Reaction,
        occasion: &Occasion,
        sweep: &mut Sweep,
        found: &mut Vec<Reaction>,
    ) {
        match self.judge(reaction, occasion) {
            Verdict::Passes => found.push(reaction),
            Verdict::Fails(_) => {}
            Verdict::Faults(_, fault) => sweep.problems.push((reaction, *fault)),
        }
    }

    /// Puts one token's matches in the order of its items, its effects, and the general activations.
    #[inline]
    pub(super) fn order(&self, matches: &mut [Reaction]) {
        if matches.len() > 1 {
            matches.sort_unstable_by_key(|it| (it.precedence, it.instance, it.activation, it.trigger));
        }
    }
}

impl Entry {
    #[inline]
    pub(super) fn reaction(&self, reactor: Option<TokenId>) -> Reaction {
        Reaction {
            reactor,
            activation: self.activation,
            instance: None,
            trigger: self.trigger,
            precedence: self.precedence,
        }
    }
}

#[inline]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
