//! Effects that a host dates: those that wait for a later round, and those whose time has gone by.

use super::EndReason;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::builtin;
use crate::state::Life;
use crate::{Edge, InstanceId, TokenId, Until};

impl Machine<'_> {
    /// Keeps a draft and its durations until its round.
    pub(super) fn schedule(&mut self, id: InstanceId) -> Outcome {
        self.set_life(id, Life::Scheduled)
    }

    fn set_life(&mut self, id: InstanceId, life: Life) -> Outcome {
        for id in self.durations(id).into_iter().chain([id]) {
            self.edit(id, |instance| instance.life = life)?;
            self.run.litter.push(id);
        }
        Ok(())
    }

    /// Starts the effects whose round has come.
    pub(crate) fn start_scheduled(&mut self) -> Outcome {
        loop {
            let next = self.state.scheduled().next().filter(|&(round, _)| round <= self.state.clock().round);
            let Some((_, id)) = next else { return Ok(()) };
            let mut deadlines = self.instance(id)?.until.clone();
            for until in &mut deadlines {
                if let Until::Turn { token, count, .. } = until {
                    *count += self.state.get(*token, builtin::TURNS_TAKEN) as u32;
                }
            }
            self.set_life(id, Life::Draft)?;
            self.edit(id, |effect| effect.until = deadlines)?;
            let standing = self.launch(id)?;
            self.end_if_overdue(standing)?;
        }
    }

    /// Takes off the timeline what was to start on a token, or to end with it.
    pub(crate) fn unschedule(&mut self, token: TokenId) -> Outcome {
        let needs_it = |&id: &InstanceId| {
            self.state
                .instance(id)
                .is_some_and(|it| it.bearer == Some(token) || it.until.contains(&Until::Token(token)))
        };
        let stranded: Vec<_> = self.state.scheduled().map(|(_, id)| id).filter(needs_it).collect();
        stranded.into_iter().try_for_each(|id| self.end(id, EndReason::BearerGone))
    }

    /// Ends an effect that was dated or shortened so that its last moment is in the past.
    pub(super) fn end_if_overdue(&mut self, id: InstanceId) -> Outcome {
        let (clock, Some(effect)) = (self.state.clock(), self.state.running(id)) else { return Ok(()) };
        let has_passed = |until: &Until| match *until {
            Until::Round { round, anchor } if round == clock.round => {
                round > effect.started && (clock.combat.is_none() || anchor.is_none_or(|token| self.has_acted(token)))
            }
            Until::Round { round, .. } => round < clock.round,
            Until::Turn { token, edge, count } => {
                let is_open = edge == Edge::End && clock.acting() == Some(token);
                count + u32::from(is_open) <= self.state.get(token, builtin::TURNS_TAKEN) as u32
            }
            _ => false,
        };
        if effect.until.iter().any(has_passed) { self.end(id, EndReason::Expired) } else { Ok(()) }
    }
}
