//! What an instance ends with, and when.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use turnwright_pack::{EndReason, Sort, builtin};

use super::Store;
use super::instance::Until;
use crate::data::{InstanceId, Outcome, TokenId};

impl Until {
    pub(crate) fn token(&self) -> Option<TokenId> {
        match *self {
            Until::Turn { token, .. } | Until::Token(token) => Some(token),
            Until::Round { anchor, .. } => anchor,
            Until::Event(_) | Until::Combat | Until::Scene | Until::Parent(_) => None,
        }
    }

    /// Whether it is the end or the removal of something else, and not a time.
    pub(crate) fn is_link(&self) -> bool {
        matches!(self, Until::Parent(_) | Until::Token(_))
    }
}

impl Store {
    /// Whether the first ends with the second, directly or through others.
    pub(crate) fn depends_on(&self, id: InstanceId, ancestor: InstanceId) -> bool {
        let mut seen = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            pending.extend(self.instance(id).iter().flat_map(|it| it.parents()).filter(|&parent| seen.insert(parent)));
        }
        id == ancestor || seen.contains(&ancestor)
    }

    /// What a duration is there to end: an effect, or a declared duration that `lasts` so long.
    pub(crate) fn timed_by(&self, id: InstanceId) -> Option<InstanceId> {
        self.instance(id).filter(|_| self.sort_of(id) == Some(Sort::Duration))?.parents().next()
    }

    pub fn durations(&self, id: InstanceId) -> Vec<InstanceId> {
        self.children(id).into_iter().filter(|&child| self.timed_by(child) == Some(id)).collect()
    }

    /// Why it cannot last, if what it is to end with has gone already.
    pub fn broken_link(&self, id: InstanceId) -> Outcome<Option<EndReason>> {
        let effect = self.require_instance(id)?;
        let is_gone = |until: &Until| matches!(until, Until::Token(token) if !self.is_present(*token));
        Ok(if effect.bearer.is_some_and(|bearer| !self.is_present(bearer)) {
            Some(EndReason::BearerGone)
        } else if effect.parents().any(|parent| self.running(parent).is_none()) {
            Some(EndReason::ParentEnded)
        } else {
            effect.until.iter().any(is_gone).then_some(EndReason::SourceGone)
        })
    }

    #[inline]
    pub(crate) fn first_due(&self, range: RangeInclusive<Until>) -> Option<(Until, InstanceId)> {
        self.may_have_deadlines(&range).then(|| self.deadlines(range))?.find(|&(_, id)| self.running(id).is_some())
    }

    /// Rounds or turns to the nearest deadline of its own, its durations' or its parents'.
    pub(crate) fn rounds_left(&self, id: InstanceId) -> Option<u32> {
        let mut seen = BTreeSet::new();
        let mut pending = vec![id];
        let mut least = None;
        while let Some(id) = pending.pop() {
            pending.extend(self.durations(id).into_iter().filter(|&duration| seen.insert(duration)));
            for until in self.running(id).iter().flat_map(|instance| &instance.until) {
                let left = match *until {
                    Until::Round { round, .. } => Some(round.saturating_sub(self.clock().round)),
                    Until::Turn { token, count, .. } => {
                        Some(count.saturating_sub(self.get(token, builtin::TURNS_TAKEN) as u32))
                    }
                    Until::Event(_) => Some(0),
                    Until::Parent(parent) => {
                        pending.extend(seen.insert(parent).then_some(parent));
                        None
                    }
                    Until::Combat | Until::Scene | Until::Token(_) => None,
                };
                least = least.into_iter().chain(left).min();
            }
        }
        least
    }

    /// The effect whose charges an instance spends: itself, or the nearest parent that has any.
    pub(crate) fn charge_holder(&self, id: InstanceId) -> InstanceId {
        let mut line = std::iter::successors(Some(id), |&id| self.running(id)?.parents().find(|&parent| parent < id));
        line.find(|&id| self.running(id).is_some_and(|it| it.charges.is_some())).unwrap_or(id)
    }
}
