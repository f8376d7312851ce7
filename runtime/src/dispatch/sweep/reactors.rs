//! Tests what is left of a trigger's checks, one candidate at a time.

use super::clauses::Scope;
use super::{Event, Sweep};
use crate::Fault;
use crate::backend::Batch;
use crate::dispatch::Reaction;
use crate::dispatch::judge::{Occasion, Verdict};
use crate::dispatch::plan::{Entry, Memo};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{ClassId, NONE, Test};
use crate::state::{PAGE, Row, Set, bits};

/// One trigger, whose checks need more than clauses.
#[derive(Clone, Copy)]
struct Trial<'a> {
    entry: &'a Entry,
    occasion: &'a Occasion,
    /// A check has faulted, so the trigger is judged in full.
    is_suspect: bool,
}

impl Machine<'_> {
    /// Leaves only the candidates that match.
    #[inline(never)]
    pub(super) fn test_candidates(&mut self, event: &Event, index: usize, page: usize, sweep: &mut Sweep) -> Outcome {
        let Event { channel, occasion, is_exact, .. } = *event;
        let (block, live, found) = (&channel.blocks[index], sweep.live[index], &mut sweep.candidates[index]);
        let mut scope = Scope::of_event(occasion.record);
        for bit in bits(found.triggers & live.unsettled) {
            let (entry, set) = (&block.entries[bit], &mut found.sets[bit]);
            if !entry.paired.is_empty() || !is_exact {
                set.retain(page, |row| {
                    scope.reactor = self.state.token_in(row);
                    self.all_hold(&entry.paired, &mut scope) && (is_exact || self.all_hold(&entry.measured, &mut scope))
                });
            }
            if live.particular >> bit & 1 == 1 {
                let (trial, (reaction, holder)) = (
                    Trial { entry, occasion, is_suspect: live.suspect >> bit & 1 == 1 },
                    channel.reactions[index * 64 + bit],
                );
                if holder.is_none()
                    && let Some(passed) = self.pass_together(trial, page, *set)
                {
                    *set = passed;
                    continue;
                }
                let (strays, problems) = (&mut sweep.matches.strays, &mut sweep.problems);
                set.retain(page, |row| self.examine(trial, row, reaction, holder, strays, problems));
            }
        }
        self.burn_searching(scope.work)
    }

    /// Runs checks that are only code on a word of tokens at a time. A fault leaves them to be examined one by one.
    fn pass_together(&mut self, trial: Trial, page: usize, mut set: Set) -> Option<Set> {
        let Trial { entry: Entry { memos, rest, .. }, occasion, is_suspect } = trial;
        let code = |test: &Test| if let Test::Code(check) = *test { Some(check) } else { None };
        if is_suspect || !memos.is_empty() || rest.iter().any(|test| code(test).is_none()) {
            return None;
        }
        let mut tokens = [NONE; 64];
        for (word, asked) in set.0.iter_mut().enumerate() {
            let first = page * PAGE + word * 64;
            bits(*asked).for_each(|bit| tokens[bit] = self.state.columns().tokens()[first + bit].word());
            for check in rest.iter().filter_map(code) {
                if *asked != 0 {
                    let batch = Batch { tokens: &tokens, asked: *asked, event: occasion.record };
                    *asked = self.evaluate_batch(check, batch).ok()?;
                }
            }
        }
        Some(set)
    }

    /// Whether a token matches. If it has several instances of the holder, each that matches is a stray instead.
    #[inline]
    fn examine(
        &mut self,
        mut trial: Trial,
        row: Row,
        reaction: Reaction,
        holder: Option<ClassId>,
        strays: &mut Vec<Reaction>,
        problems: &mut Vec<(Reaction, Fault)>,
    ) -> bool {
        let token = self.state.token_in(row);
        let reaction = reaction.by(token);
        for &memo in &trial.entry.memos {
            match self.recall(memo, row) {
                Ok(true) => {}
                Ok(false) => return false,
                Err(_) => trial.is_suspect = true,
            }
        }
        let Some(holder) = holder else { return self.passes(trial, reaction, problems) };
        if let Some(sole) = self.state.masks.sole_instance(row, holder) {
            return self.passes(trial, Reaction { instance: Some(sole), ..reaction }, problems);
        }
        for position in 0..self.state.token(token).borne.len() {
            let (instance, class) = self.state.token(token).borne[position];
            let reaction = Reaction { instance: Some(instance), ..reaction };
            if self.rules.is_a(class, holder) && self.passes(trial, reaction, problems) {
                strays.push(reaction);
            }
        }
        false
    }

    #[inline(always)]
    fn passes(&mut self, trial: Trial, reaction: Reaction, problems: &mut Vec<(Reaction, Fault)>) -> bool {
        let mut tests = trial.entry.rest.iter().map(|&test| self.test(test, reaction, trial.occasion));
        match tests.find(|result| !matches!(result, Ok(true))) {
            Some(Ok(_)) => false,
            None if !trial.is_suspect => true,
            _ => self.passes_judging(reaction, trial.occasion, problems),
        }
    }

    /// Runs a remembered check, if a change has put it in doubt.
    fn recall(&mut self, memo: Memo, row: Row) -> Outcome<bool> {
        let [is_open, is_sure] =
            [memo.open, memo.sure].map(|set| self.state.masks.pages[row.page()][set as usize].has(row));
        if is_sure || !is_open {
            return Ok(is_open);
        }
        let holds = self.evaluate(memo.function, &[self.state.token_in(row).word(), NONE, NONE])? != 0;
        let sets = &mut self.state.masks.pages[row.page()];
        [memo.open, memo.sure].into_iter().for_each(|set| sets[set as usize].put(row, holds));
        Ok(holds)
    }

    #[inline(never)]
    pub(super) fn passes_judging(
        &mut self,
        reaction: Reaction,
        occasion: &Occasion,
        problems: &mut Vec<(Reaction, Fault)>,
    ) -> bool {
        match self.judge(reaction, occasion) {
            Verdict::Passes => return true,
            Verdict::Fails(_) => {}
            Verdict::Faults(_, fault) => problems.push((reaction, *fault)),
        }
        false
    }
}
