//! What happens when a token bears several of one effect.

use super::EndReason;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{ClassId, NONE, Operation, Party, Policy, Stacking, Type, Word};
use crate::state::{Life, Sleep, Stored};
use crate::{InstanceId, TokenId, Until};

impl<'w> Machine<'w> {
    /// The rule that a class stacks by, and the class that states it.
    fn stacking(&self, class: ClassId) -> Option<(ClassId, &'w Stacking)> {
        let pack = self.pack;
        self.rules.classes[class].lineage.iter().find_map(|&id| Some((id, pack.classes[id].stacking.as_ref()?)))
    }

    /// An instance's policy, and the running ones that it competes with, oldest first.
    fn rivals(&self, id: InstanceId) -> Option<(&'w Policy, Vec<InstanceId>)> {
        let instance = self.state.instance(id)?;
        let (root, stacking) = self.stacking(instance.class).filter(|(_, it)| it.policy != Policy::Freely)?;
        let competes = |&&(other, class): &&(InstanceId, ClassId)| {
            self.stacking(class).is_some_and(|(theirs, _)| theirs == root)
                && (!stacking.per_source || self.state.instance(other).is_some_and(|it| it.source == instance.source))
        };
        let borne = self.state.token(instance.bearer?).borne.iter();
        Some((&stacking.policy, borne.filter(competes).map(|&(other, _)| other).collect()))
    }

    pub(super) fn are_rivals(&self, first: InstanceId, second: InstanceId) -> bool {
        self.rivals(second).is_some_and(|(_, rivals)| rivals.contains(&first))
    }

    /// Replaces the oldest to make room for a draft, or returns the rival that it refreshes.
    pub(super) fn make_room(&mut self, id: InstanceId) -> Outcome<Option<InstanceId>> {
        let (Some((policy, rivals)), Some(bearing)) = (self.rivals(id), self.bearing_of(id)) else { return Ok(None) };
        match (policy, rivals.first()) {
            (Policy::Refresh, Some(&running)) if self.can_refresh(running, id)? => {
                self.take_lifetimes(running, id)?;
                return Ok(Some(running));
            }
            (Policy::Refresh, Some(&running)) => self.end(running, EndReason::Replaced)?,
            (&Policy::UpTo(limit), _) => {
                let limit = self.evaluate(limit, &bearing.arguments(NONE))?.max(1) as usize;
                // Looked up each time, as an ending may start another.
                while let Some((_, rivals)) = self.rivals(id).filter(|(_, rivals)| rivals.len() >= limit) {
                    self.end(rivals[0], EndReason::Replaced)?;
                }
            }
            _ => {}
        }
        Ok(None)
    }

    /// An effect of another class has other members, and none may become its own ancestor.
    fn can_refresh(&self, running: InstanceId, draft: InstanceId) -> Outcome<bool> {
        Ok(self.instance(running)?.class == self.instance(draft)?.class && !self.depends_on(draft, running))
    }

    fn take_lifetimes(&mut self, running: InstanceId, draft: InstanceId) -> Outcome {
        self.drop_durations(running)?;
        for duration in self.durations(draft) {
            // One that is written in a `lasts` reaches its effect's fields through a field of its own.
            let fields = &self.pack.classes[self.instance(duration)?.class].fields;
            self.edit(duration, |duration| {
                duration.until = vec![Until::Parent(running)];
                for (value, field) in duration.fields.iter_mut().zip(fields) {
                    if matches!(field.ty, Type::Instance(_)) && *value == Stored::Word(draft.word()) {
                        *value = Stored::Word(running.word());
                    }
                }
            })?;
        }
        let new = self.instance(draft)?.clone();
        self.edit(running, |it| (it.until, it.charges, it.started) = (new.until, new.charges, new.started))?;
        self.edit(draft, |it| it.life = Life::Ended(EndReason::Replaced))?;
        self.spare_charges(running);
        self.follow_parents(vec![running])?;
        self.start_durations(running)
    }

    /// By `stacks strongest by`, or else the total size of its modifiers.
    fn strength(&mut self, id: InstanceId) -> Outcome<Word> {
        let Some(bearing) = self.bearing_of(id) else { return Ok(0) };
        let arguments = bearing.arguments(NONE);
        match self.stacking(bearing.class).map(|(_, stacking)| &stacking.policy) {
            Some(&Policy::Strongest(Some(function))) => self.evaluate(function, &arguments),
            Some(Policy::Strongest(None)) => {
                let mut total = 0_i64;
                let modifiers = self.rules.ancestry(bearing.class).flat_map(|class| &class.modifiers);
                for modifier in modifiers.filter(|modifier| modifier.party == Party::Alone) {
                    // A conditional modifier's value need not make sense while its condition is false.
                    let Ok(amount) = self.purely(|machine| machine.amount(modifier, &arguments)) else { continue };
                    let mean = i64::midpoint(amount.range().0, amount.range().1);
                    total += match modifier.operation {
                        Operation::Cap => -mean,
                        Operation::Set | Operation::Floor => mean,
                        Operation::Multiply => (mean - 100).abs(),
                        _ => mean.abs(),
                    };
                }
                Ok(total.clamp((-Word::MAX).into(), Word::MAX.into()) as Word)
            }
            _ => Ok(0),
        }
    }

    /// Those that could work come first. Parameters break ties before age does, so that the order of
    /// arrival changes no value.
    fn rank(&mut self, id: InstanceId) -> Outcome<impl Ord + use<>> {
        let guard = self.bearing_of(id).map(|bearing| self.false_guard(bearing, |class| &class.works));
        let (works, strength) = (matches!(guard, Some(Ok(None))), self.strength(id)?);
        let it = self.instance(id)?;
        let words = Vec::from_iter(it.fields.iter().map(|it| if let Stored::Word(word) = it { *word } else { 0 }));
        Ok((works && it.inherited == Sleep::Awake, strength, words, it.class, std::cmp::Reverse(id)))
    }

    /// Lets the strongest of an instance's rivals be the one in force, and returns them.
    pub(crate) fn restack(&mut self, id: InstanceId) -> Outcome<Vec<InstanceId>> {
        let Some((Policy::Strongest(_), rivals)) = self.rivals(id) else { return Ok(Vec::new()) };
        self.burn(rivals.len())?;
        let strongest = if let [only] = rivals[..] {
            Some(only)
        } else {
            let ranks = rivals.iter().map(|&rival| Ok((self.rank(rival)?, rival))).collect::<Outcome<Vec<_>>>()?;
            ranks.into_iter().max().map(|(_, rival)| rival)
        };
        for &rival in &rivals {
            let outranked = Some(rival) != strongest;
            if self.instance(rival)?.outranked != outranked {
                self.edit(rival, |instance| instance.outranked = outranked)?;
            }
        }
        Ok(rivals)
    }

    /// Holds each of a token's contests again, as strength may follow its stats.
    pub(super) fn restack_all(&mut self, token: TokenId) -> Outcome {
        let borne = self.state.token(token).borne.iter().map(|&(id, _)| id);
        let mut losers: Vec<_> = borne.filter(|&id| self.state.instance(id).is_some_and(|it| it.outranked)).collect();
        while let Some(loser) = losers.pop() {
            let rivals = self.restack(loser)?;
            losers.retain(|other| rivals.binary_search(other).is_err());
        }
        self.refresh()
    }
}
