//! Finds who reacts to an event, by the plan. It must agree with judging every candidate.
//!
//! The two differ only in what they report. A check that faults is no match either way, but the
//! sweep says nothing of the fault if a clause that it took from inside that check is false.

mod clauses;
mod sift;

use clauses::Scope;
use sift::Candidates;

use super::judge::{Occasion, Verdict};
use super::masks::Memory;
use super::plan::{Channel, Entry};
use super::{Reaction, Skip};
use crate::machine::Machine;
use crate::pack::NONE;
use crate::state::{all_if, bits};
use crate::{Fault, TokenId};

/// Working memory, kept to save allocating it for each event.
#[derive(Default)]
pub(crate) struct Sweep {
    /// One for each block.
    live: Vec<Live>,
    candidates: Candidates,
    survivors: Vec<Survivor>,
    /// The positions of some survivors.
    picks: Vec<u32>,
    /// The matches that faulted, and so were skipped.
    pub problems: Vec<(Reaction, Fault)>,
}

/// What an event makes of a block's triggers.
#[derive(Clone, Copy)]
struct Live {
    /// Those that it allows.
    triggers: u64,
    /// Those whose paired clauses it does not settle.
    paired: u64,
    /// Those with a check that faulted, which are judged one by one.
    suspect: u64,
    /// Those that take more than clauses to decide.
    particular: u64,
}

#[derive(Clone, Copy, Default)]
struct Survivor {
    token: u32,
    block: u32,
    mask: u64,
}

/// Where a sweep's results go.
struct Results<'a> {
    found: &'a mut Vec<Reaction>,
    /// Those before this one are of earlier stages.
    first: usize,
    problems: &'a mut Vec<(Reaction, Fault)>,
}

impl Machine<'_> {
    /// Adds a channel's matches to `found`, in reactor order.
    #[inline]
    pub(super) fn sweep(&mut self, index: usize, occasion: &Occasion, sweep: &mut Sweep, found: &mut Vec<Reaction>) {
        let (channel, first) = (&self.rules.plan.channels[index], found.len());
        if self.might_overflow(channel, occasion) {
            return self.sweep_by_judging(index, occasion, sweep, found);
        }
        sweep.live.clear();
        for block in &channel.blocks {
            sweep.live.push(self.test_shared(block, occasion));
        }
        self.find_candidates(channel, occasion, &sweep.live, &mut sweep.candidates);
        let count = self.sift(index, occasion, sweep);

        let (survivors, live) = (&mut sweep.survivors[..count], &mut sweep.live[..]);
        self.test_own(index, survivors, live, &mut sweep.picks);
        if live.iter().any(|live| live.paired & live.triggers != 0) {
            self.test_paired(channel, occasion, survivors, live, &mut sweep.picks);
        }
        let mut results = Results { found, first, problems: &mut sweep.problems };
        channel.scene.iter().for_each(|entry| self.admit_by_judging(entry.reaction(None), occasion, &mut results));
        self.admit_survivors(channel, occasion, survivors, live, &mut results);
        if channel.has_twins {
            let mut matches = found.split_off(first);
            matches.dedup_by(|later, earlier| later.is_same_rule(earlier));
            found.append(&mut matches);
        }
    }

    #[inline]
    fn might_overflow(&self, channel: &Channel, occasion: &Occasion) -> bool {
        let is_past = |&(field, limit): &(u32, u32)| {
            let word = self.run.heap.field(occasion.record, field);
            word != NONE && word.unsigned_abs() > limit
        };
        self.state.masks.outliers > 0 || channel.limits.iter().any(is_past)
    }

    #[cold]
    fn sweep_by_judging(&mut self, index: usize, occasion: &Occasion, sweep: &mut Sweep, found: &mut Vec<Reaction>) {
        for result in self.judge_all(index, occasion) {
            match result {
                Ok(reaction) => found.push(reaction),
                Err(Skip { reaction, fault, .. }) => sweep.problems.extend(fault.map(|fault| (reaction, *fault))),
            }
        }
    }

    /// Works out the remembered checks that a change has put in doubt.
    #[inline(never)]
    fn test_own(&mut self, index: usize, survivors: &mut [Survivor], live: &mut [Live], picks: &mut Vec<u32>) {
        let blocks = live.len();
        let unsure =
            |memory: &[Memory], it: &Survivor| it.mask & memory[it.token as usize * blocks + it.block as usize].unsure;
        let memory = &self.state.masks.channels[index].memory[..];
        for &position in pick(survivors, picks, |survivor| unsure(memory, survivor) != 0) {
            let survivor = &mut survivors[position as usize];
            let (block, unsure) = (survivor.block as usize, unsure(&self.state.masks.channels[index].memory, survivor));
            let (failed, faulted) = self.recall(index, block, TokenId(survivor.token), unsure);
            survivor.mask &= !failed;
            live[block].suspect |= faulted;
            live[block].particular |= faulted;
        }
    }

    #[inline(never)]
    fn test_paired(
        &mut self,
        channel: &Channel,
        occasion: &Occasion,
        survivors: &mut [Survivor],
        live: &[Live],
        picks: &mut Vec<u32>,
    ) {
        let paired = |survivor: &Survivor| survivor.mask & live[survivor.block as usize].paired;
        for &position in pick(survivors, picks, |survivor| paired(survivor) != 0) {
            let survivor = &mut survivors[position as usize];
            let entries = &channel.blocks[survivor.block as usize].entries;
            let mut scope = Scope::new(TokenId(survivor.token), occasion.record);
            for bit in bits(paired(survivor)) {
                survivor.mask ^= u64::from(!self.passes(&entries[bit].paired, occasion.source, &mut scope)) << bit;
            }
            // Once the fuel has gone, the command is about to fault.
            if self.burn_searching(scope.work).is_err() {
                return survivors.fill(Survivor::default());
            }
        }
    }

    #[inline(never)]
    fn admit_survivors(
        &mut self,
        channel: &Channel,
        occasion: &Occasion,
        survivors: &[Survivor],
        live: &[Live],
        results: &mut Results,
    ) {
        let blocks = &channel.blocks[..live.len()];
        for &Survivor { token, block, mask } in survivors {
            let (token, live, block) = (TokenId(token), &live[block as usize], &blocks[block as usize]);
            for bit in bits(mask) {
                let (reaction, holder) = block.reactions[bit];
                let instance = holder.map(|holder| self.state.masks.sole.get(&(token, holder)).copied());
                if live.particular >> bit & 1 == 1 || instance == Some(None) {
                    self.examine(&block.entries[bit], token, live.suspect >> bit & 1 == 1, occasion, results);
                } else {
                    results.add(Reaction { reactor: Some(token), instance: instance.flatten(), ..reaction });
                }
            }
        }
    }

    /// Runs what is left of the checks of one token's trigger, for each instance that holds it.
    #[inline(never)]
    fn examine(&mut self, entry: &Entry, token: TokenId, is_suspect: bool, occasion: &Occasion, results: &mut Results) {
        let reaction = entry.reaction(Some(token));
        let Some(holder) = entry.instances else { return self.admit(reaction, entry, is_suspect, occasion, results) };
        for position in 0..self.state.token(token).borne.len() {
            let (instance, class) = self.state.token(token).borne[position];
            if class == holder || entry.has_subclasses && self.rules.is_a(class, holder) {
                self.admit(Reaction { instance: Some(instance), ..reaction }, entry, is_suspect, occasion, results);
            }
        }
    }

    /// Runs and remembers the own checks of some open triggers. Gives those that fail, and those that fault.
    #[inline(always)]
    fn recall(&mut self, index: usize, block: usize, token: TokenId, triggers: u64) -> (u64, u64) {
        let channel = &self.rules.plan.channels[index];
        let (mut scope, mut failed, mut faulted) = (Scope::new(token, NONE), 0, 0);
        for bit in bits(triggers) {
            let entry = &channel.blocks[block].entries[bit];
            let mut passes = self.passes(&entry.own, None, &mut scope);
            for &check in &entry.own_code {
                match self.evaluate(check, &[token.word(), NONE, NONE]) {
                    Ok(holds) => passes &= holds != 0,
                    Err(_) => faulted |= 1 << bit,
                }
            }
            failed |= 1 << bit & all_if(!passes);
        }
        for bit in bits(failed & channel.blocks[block].distant) {
            let distant = channel.blocks[block].entries[bit].distant.iter();
            distant.for_each(|distant| self.state.masks.distant.put(distant.set, token, false));
        }
        let memory = &mut self.state.masks.channels[index].memory[token.index() * channel.blocks.len() + block];
        memory.open &= !failed;
        memory.unsure &= !triggers | faulted;
        (failed, faulted)
    }

    /// Works out a new token's remembered checks, so that its first events need not.
    pub(crate) fn index_token(&mut self, token: TokenId) {
        for (index, channel) in self.rules.plan.channels.iter().enumerate() {
            for block in 0..channel.blocks.len() {
                let open = self.state.masks.channels[index].memory[token.index() * channel.blocks.len() + block].open;
                self.recall(index, block, token, open);
            }
        }
    }

    #[inline(always)]
    fn admit(
        &mut self,
        reaction: Reaction,
        entry: &Entry,
        is_suspect: bool,
        occasion: &Occasion,
        results: &mut Results,
    ) {
        let mut tests = entry.rest.iter().map(|&test| self.test(test, reaction, occasion));
        match tests.find(|result| !matches!(result, Ok(true))) {
            Some(Ok(_)) => {}
            None if !is_suspect => results.add(reaction),
            _ => self.admit_by_judging(reaction, occasion, results),
        }
    }

    #[cold]
    fn admit_by_judging(&mut self, reaction: Reaction, occasion: &Occasion, results: &mut Results) {
        match self.judge(reaction, occasion) {
            Verdict::Passes => results.add(reaction),
            Verdict::Fails(_) => {}
            Verdict::Faults(_, fault) => results.problems.push((reaction, *fault)),
        }
    }

    /// Puts one token's matches in the order of its items, its effects, and the general activations.
    pub(super) fn order(&self, matches: &mut [Reaction]) {
        matches.sort_unstable_by_key(|it| (it.reactor, it.precedence, it.instance, it.activation, it.trigger));
    }
}

/// The positions of the survivors that pass a test, found without a branch to mispredict.
#[inline(always)]
fn pick<'p>(survivors: &[Survivor], picks: &'p mut Vec<u32>, test: impl Fn(&Survivor) -> bool) -> &'p [u32] {
    picks.resize(picks.len().max(survivors.len()), 0);
    let (picks, mut count) = (&mut picks[..], 0);
    for (position, survivor) in survivors.iter().enumerate() {
        picks[count] = position as u32;
        count += usize::from(test(survivor));
    }
    &picks[..count]
}

impl Results<'_> {
    /// Triggers come in declaration order, but the items and effects that hold them go oldest first.
    #[inline(always)]
    fn add(&mut self, new: Reaction) {
        let follows = |other: &Reaction| {
            (other.reactor == new.reactor) & (other.precedence == new.precedence) & (other.instance > new.instance)
        };
        let mut position = self.found.len();
        self.found.push(new);
        while position > self.first && follows(&self.found[position - 1]) {
            self.found.swap(position - 1, position);
            position -= 1;
        }
    }
}
