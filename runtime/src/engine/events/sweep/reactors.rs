//! Tests what is left of a trigger's checks, one candidate at a time.

use turnwright_pack::{ClassId, NONE, Test};

use super::clauses::Bindings;
use super::{Sweep, SweptEvent};
use crate::data::{Fault, Outcome, bits};
use crate::engine::events::context::EventContext;
use crate::engine::events::judge::Judgement;
use crate::engine::reader::Reader;
use crate::eval::Batch;
use crate::program::Reaction;
use crate::program::plan::{Memo, TriggerPlan};
use crate::store::{PAGE, Row, Set};

/// One trigger, whose checks need more than clauses.
#[derive(Clone, Copy)]
struct TriggerTest<'a> {
    plan: &'a TriggerPlan,
    context: &'a EventContext,
    /// A check has faulted, so the trigger is judged in full.
    is_suspect: bool,
}

/// Where examining a candidate puts what it finds, besides whether the candidate matches.
struct Findings<'s> {
    extra_copies: &'s mut Vec<Reaction>,
    problems: &'s mut Vec<(Reaction, Fault)>,
    learned: &'s mut Vec<(Memo, Row, bool)>,
}

impl Reader<'_, '_> {
    /// Leaves only the candidates that match.
    #[inline(never)]
    pub(super) fn test_candidates(
        &mut self,
        event: &SweptEvent,
        index: usize,
        page: usize,
        sweep: &mut Sweep,
    ) -> Outcome {
        let SweptEvent { channel, context, is_exact, .. } = *event;
        let (block, live, found) = (&channel.blocks[index], sweep.live[index], &mut sweep.candidates[index]);
        let mut bindings = Bindings::of_event(context.record);
        for bit in bits(found.triggers & live.unsettled) {
            let (plan, set) = (&block.triggers[bit], &mut found.sets[bit]);
            if !plan.paired.is_empty() || !is_exact {
                set.retain(page, |row| {
                    bindings.reactor = self.store.token_in(row);
                    self.all_hold(&plan.paired, &mut bindings)
                        && (is_exact || self.all_hold(&plan.measured, &mut bindings))
                });
            }
            if live.needs_code >> bit & 1 == 1 {
                let (trigger, (reaction, holder)) = (
                    TriggerTest { plan, context, is_suspect: live.suspect >> bit & 1 == 1 },
                    channel.reactions[index * 64 + bit],
                );
                if holder.is_none()
                    && let Some(passed) = self.pass_together(trigger, page, *set)
                {
                    *set = passed;
                    continue;
                }
                let findings = &mut Findings {
                    extra_copies: &mut sweep.matches.extra_copies,
                    problems: &mut sweep.problems,
                    learned: &mut sweep.learned,
                };
                set.retain(page, |row| self.examine(trigger, row, reaction, holder, findings));
            }
        }
        self.vm.burn_searching(bindings.work)
    }

    /// Runs checks that are only code on a word of tokens at a time. A fault leaves them to be examined one by one.
    fn pass_together(&mut self, trigger: TriggerTest, page: usize, mut set: Set) -> Option<Set> {
        let TriggerTest { plan: TriggerPlan { memos, rest, .. }, context, is_suspect } = trigger;
        let code = |test: &Test| if let Test::Code(check) = *test { Some(check) } else { None };
        if is_suspect || !memos.is_empty() || rest.iter().any(|test| code(test).is_none()) {
            return None;
        }
        let mut tokens = [NONE; 64];
        for (word, asked) in set.0.iter_mut().enumerate() {
            let first = page * PAGE + word * 64;
            bits(*asked).for_each(|bit| tokens[bit] = self.store.columns().tokens()[first + bit].word());
            for check in rest.iter().filter_map(code) {
                if *asked != 0 {
                    let batch = Batch { tokens: &tokens, asked: *asked, event: context.record };
                    *asked = self.evaluate_batch(check, batch).ok()?;
                }
            }
        }
        Some(set)
    }

    /// Whether a token matches. If it has several instances of the holder, this returns false, and puts each that
    /// matches in `extra_copies`.
    #[inline]
    fn examine(
        &mut self,
        mut trigger: TriggerTest,
        row: Row,
        reaction: Reaction,
        holder: Option<ClassId>,
        findings: &mut Findings,
    ) -> bool {
        let problems = &mut *findings.problems;
        let token = self.store.token_in(row);
        let reaction = reaction.by(token);
        for &memo in &trigger.plan.memos {
            match self.recall(memo, row, findings.learned) {
                Ok(true) => {}
                Ok(false) => return false,
                Err(_) => trigger.is_suspect = true,
            }
        }
        let Some(holder) = holder else { return self.passes(trigger, reaction, problems) };
        if let Some(sole) = self.store.masks().sole_instance(row, holder) {
            return self.passes(trigger, Reaction { instance: Some(sole), ..reaction }, problems);
        }
        for position in 0..self.store.token(token).attached.len() {
            let (instance, class) = self.store.token(token).attached[position];
            let reaction = Reaction { instance: Some(instance), ..reaction };
            if self.program.is_a(class, holder) && self.passes(trigger, reaction, problems) {
                findings.extra_copies.push(reaction);
            }
        }
        false
    }

    #[inline(always)]
    fn passes(&mut self, trigger: TriggerTest, reaction: Reaction, problems: &mut Vec<(Reaction, Fault)>) -> bool {
        let mut tests = trigger.plan.rest.iter().map(|&test| self.test(test, reaction, trigger.context));
        match tests.find(|result| !matches!(result, Ok(true))) {
            Some(Ok(_)) => false,
            None if !trigger.is_suspect => true,
            _ => self.passes_judging(reaction, trigger.context, problems),
        }
    }

    /// Runs a remembered check, if a change has put it in doubt. `learned` takes the result, for the store to keep.
    fn recall(&mut self, memo: Memo, row: Row, learned: &mut Vec<(Memo, Row, bool)>) -> Outcome<bool> {
        if let Some(passes) = self.store.masks().recall(memo, row) {
            return Ok(passes);
        }
        let passes = self.evaluate(memo.function, &[self.store.token_in(row).word(), NONE, NONE])? != 0;
        learned.push((memo, row, passes));
        Ok(passes)
    }

    #[inline(never)]
    pub(super) fn passes_judging(
        &mut self,
        reaction: Reaction,
        context: &EventContext,
        problems: &mut Vec<(Reaction, Fault)>,
    ) -> bool {
        match self.judge(reaction, context) {
            Judgement::Passes => return true,
            Judgement::Fails(_) => {}
            Judgement::Faults(_, fault) => problems.push((reaction, *fault)),
        }
        false
    }
}
