//! Turns durations into deadlines, and ends the effects whose time has come.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::EndReason;
use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Sort, builtin};
use crate::state::Life;
use crate::{Duration, Edge, InstanceId, TokenId, Until};

impl Until {
    pub(super) fn is_link(&self) -> bool {
        matches!(self, Until::Parent(_) | Until::Token(_))
    }
}

impl Machine<'_> {
    /// Whether an effect waits, or is to wait, for a round that has not come.
    pub(super) fn is_for_later(&self, id: InstanceId) -> Outcome<bool> {
        let effect = self.instance(id)?;
        Ok(effect.life == Life::Scheduled || effect.started > self.state.clock().round)
    }

    /// When a duration ends, if it is counted from an effect's start.
    pub(super) fn deadline(&self, duration: Duration, id: InstanceId) -> Outcome<Option<Until>> {
        let (from, waits) = (self.instance(id)?.started, self.is_for_later(id)?);
        let later =
            |count: u32, more| count.checked_add(more).filter(|&sum| sum <= i32::MAX as u32).ok_or(FaultKind::Overflow);
        let turn = |token, edge, nth| {
            let count = later(if waits { 0 } else { self.state.get(token, builtin::TURNS_TAKEN) as u32 }, nth)?;
            Ok(Some(Until::Turn { token, edge, count }))
        };
        match (duration, self.state.clock().acting().filter(|_| !waits)) {
            (Duration::Rounds(0), Some(acting)) => turn(acting, Edge::End, 0),
            (Duration::Rounds(rounds), anchor) => Ok(Some(Until::Round { round: later(from, rounds)?, anchor })),
            (Duration::Turn { token, edge, nth }, _) => turn(self.known(token)?, edge, nth.max(1)),
            (Duration::ThisEvent, _) => match self.run.frames.len().checked_sub(1) {
                Some(depth) => Ok(Some(Until::Event(depth as u32))),
                None => Err(Stop::invalid("`until end of this event` needs an event in progress")),
            },
            (Duration::ThisAction, _) => {
                let depth =
                    self.run.frames.iter().rposition(|frame| self.rules.actions.of_event[frame.event].is_some());
                let outside = || Stop::invalid("`until end of this action` needs an event in progress");
                // An event that a host or a test raises by itself is the whole of what is being done.
                let depth = depth.or((!self.run.frames.is_empty()).then_some(0)).ok_or_else(outside)?;
                Ok(Some(Until::Event(depth as u32)))
            }
            (Duration::Combat, _) => Ok(Some(Until::Combat)),
            (Duration::Indefinite, _) => Ok(None),
        }
    }

    pub(crate) fn last_for(&mut self, id: InstanceId, duration: Duration) -> Outcome {
        let deadline = self.deadline(duration, id)?;
        deadline.map_or(Ok(()), |until| self.last_until(id, until))
    }

    pub(crate) fn last_until(&mut self, id: InstanceId, until: Until) -> Outcome {
        if self.instance(id)?.life != Life::Draft {
            return Err(Stop::invalid("only a new effect can be given a lifetime"));
        }
        self.edit(id, |instance| instance.until.push(until))
    }

    /// Whether the first ends with the second, directly or through others.
    pub(crate) fn depends_on(&self, id: InstanceId, ancestor: InstanceId) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            pending.extend(
                self.state.instance(id).iter().flat_map(|it| it.parents()).filter(|&parent| seen.insert(parent)),
            );
        }
        id == ancestor || seen.contains(&ancestor)
    }

    /// What a duration is there to end: an effect, or a declared duration that `lasts` so long.
    pub(crate) fn timed_by(&self, id: InstanceId) -> Option<InstanceId> {
        self.state.instance(id).filter(|_| self.sort_of(id) == Some(Sort::Duration))?.parents().next()
    }

    pub(super) fn durations(&self, id: InstanceId) -> Vec<InstanceId> {
        self.state.children(id).into_iter().filter(|&child| self.timed_by(child) == Some(id)).collect()
    }

    pub(super) fn start_durations(&mut self, id: InstanceId) -> Outcome {
        let started = self.instance(id)?.started;
        for duration in self.durations(id) {
            if self.instance(duration)?.life != Life::Draft {
                continue;
            }
            self.edit(duration, |duration| duration.started = started)?;
            self.complete(duration)?;
            self.run_lasts(duration)?;
            self.set_running(duration)?;
            let cause = |machine: &Self| format!("the duration {}", machine.state.label(machine.rules, duration));
            self.nested(cause, |machine| machine.start_durations(duration))?;
            if let Some(reason) = self.broken_link(duration)? {
                self.end(duration, reason)?;
            }
            if self.state.running(id).is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Takes an effect's durations away, and leaves it running.
    pub(super) fn drop_durations(&mut self, id: InstanceId) -> Outcome {
        for duration in self.durations(id) {
            self.drop_durations(duration)?;
            self.edit(duration, |duration| duration.life = Life::Ended(EndReason::Replaced))?;
            self.run.litter.push(duration);
        }
        Ok(())
    }

    /// Why it cannot last, if what it is to end with has gone already.
    pub(super) fn broken_link(&self, id: InstanceId) -> Outcome<Option<EndReason>> {
        let effect = self.instance(id)?;
        let is_gone = |until: &Until| matches!(until, Until::Token(token) if !self.state.is_present(*token));
        Ok(if effect.bearer.is_some_and(|bearer| !self.state.is_present(bearer)) {
            Some(EndReason::BearerGone)
        } else if effect.parents().any(|parent| self.state.running(parent).is_none()) {
            Some(EndReason::ParentEnded)
        } else {
            effect.until.iter().any(is_gone).then_some(EndReason::SourceGone)
        })
    }

    pub(crate) fn first_due(&self, range: RangeInclusive<Until>) -> Option<(Until, InstanceId)> {
        self.state.deadlines(range).find(|&(_, id)| self.state.running(id).is_some())
    }

    /// Ends the running effects with a deadline in the range, those that start meanwhile included.
    pub(crate) fn expire(&mut self, range: RangeInclusive<Until>) -> Outcome {
        loop {
            let Some((until, id)) = self.first_due(range.clone()) else { return Ok(()) };
            self.end(id, if matches!(until, Until::Token(_)) { EndReason::SourceGone } else { EndReason::Expired })?;
        }
    }

    /// Ends together all whose `while` is false, so that it cannot matter which is looked at first.
    pub(crate) fn end_lapsed(&mut self, tokens: BTreeSet<TokenId>) -> Outcome {
        let borne = tokens.into_iter().flat_map(|token| &self.state.token(token).borne);
        let lapsing = borne.filter(|(_, class)| self.rules.wiring.classes[*class].lapses);
        let mut lapsed = Vec::new();
        for bearing in lapsing.filter_map(|&(id, _)| self.bearing_of(id)).collect::<Vec<_>>() {
            if self.false_guard(bearing, |class| &class.lasts_while)?.is_some() {
                lapsed.extend(bearing.instance);
            }
        }
        let Some(&first) = lapsed.first() else { return Ok(()) };
        let cause = |machine: &Self| format!("the end of {}", machine.state.label(machine.rules, first));
        self.nested(cause, |machine| machine.end_trees(&lapsed, EndReason::Lapsed))
    }

    /// Rounds or turns to the nearest deadline of its own, its durations' or its parents'.
    pub(crate) fn rounds_left(&self, id: InstanceId) -> Option<u32> {
        let (mut seen, mut pending, mut least) = (BTreeSet::new(), vec![id], None);
        while let Some(id) = pending.pop() {
            pending.extend(self.durations(id).into_iter().filter(|&duration| seen.insert(duration)));
            for until in self.state.running(id).iter().flat_map(|instance| &instance.until) {
                let left = match *until {
                    Until::Round { round, .. } => Some(round.saturating_sub(self.state.clock().round)),
                    Until::Turn { token, count, .. } => {
                        Some(count.saturating_sub(self.state.get(token, builtin::TURNS_TAKEN) as u32))
                    }
                    Until::Event(_) => Some(0),
                    Until::Parent(parent) => {
                        pending.extend(seen.insert(parent).then_some(parent));
                        None
                    }
                    Until::Combat | Until::Token(_) => None,
                };
                least = least.into_iter().chain(left).min();
            }
        }
        least
    }
}
