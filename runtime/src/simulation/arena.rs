//! The scenes to fight out, and what the fighters have learned in rehearsing them.

use std::sync::{Arc, OnceLock};

use turnwright_pack::{EventId, ScriptId};

use super::answers::Habits;
use super::fight::{Fight, Opening};
use super::hooks::Hooks;
use super::ledger::Record;
use super::tactics::Memory;
use crate::api::{Refusal, World};
use crate::engine::Rules;

/// How many fights are played to learn from, before any that counts.
const REHEARSALS: u64 = 16;

/// How many fights must come to the same impasse for it to be taken as certain.
const FIGHTS_TO_BE_SURE: u64 = 4;

/// What is to be fought.
#[derive(Clone)]
pub struct Schedule {
    /// One for each fight. A later one is played in the same world, if the heroes have won so far.
    pub scenes: Vec<ScriptId>,
    /// The event that is raised for each of the heroes between two fights.
    pub rest: Option<EventId>,
    /// The position of the side whose chances are asked about. With none, it is the first declared that has a token.
    pub heroes: Option<usize>,
}

/// Why no fight of a scene can come to anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Impasse {
    #[error("No two of its tokens are hostile. Give them sides that are, with `side:`.")]
    NoFoes,
    #[error(
        "No token did anything. Mark an action as `default`, answer the event `tactics`, \
         or declare `fn fighting_worth(token: Token) -> Int` so that tokens can judge their own actions."
    )]
    NoTactics,
    #[error("Nobody can be defeated. Say who is, with `fn is_defeated(token: Token) -> Bool`.")]
    NoDefeat,
    #[error(
        "No token can harm a foe. Give them attacks that their foes are not immune to, \
         and check that they stand in range, or have a way to get there."
    )]
    NoHarm,
}

#[derive(Clone)]
pub struct Arena {
    rules: Rules,
    pub(super) schedule: Schedule,
    pub(super) hooks: Hooks,
    /// Every fight starts from these, so that its course depends on its seed alone.
    pub(super) memory: Arc<Memory>,
    pub(super) habits: Arc<Habits>,
    pub(super) opening: Arc<OnceLock<Opening>>,
    impasse: Option<Impasse>,
}

impl Arena {
    /// Rehearses the scenes, on seeds of its own. It fails if the pack declares one of the hooks wrongly.
    pub fn new(rules: Rules, schedule: Schedule) -> Result<Arena, String> {
        Arena::rehearsed_in(rules, schedule, &|rules, seed| {
            World::new(rules, seed).map_err(|fault| Refusal::Fault(fault.into()))
        })
    }

    /// Likewise, for fights that do not start in an empty world. `world_for` makes the world of each seed.
    pub fn rehearsed_in(
        rules: Rules,
        schedule: Schedule,
        world_for: &dyn Fn(&Rules, u64) -> Result<World, Refusal>,
    ) -> Result<Arena, String> {
        let hooks = Hooks::of(&rules)?;
        let (memory, habits, opening) = Default::default();
        let mut arena = Arena { rules, schedule, hooks, memory, habits, opening, impasse: None };
        let mut is_stuck = true;
        for count in 1..=REHEARSALS {
            // A fault is left for a fight that counts, whose seed can be named.
            let record = world_for(&arena.rules, u64::MAX - count).and_then(|world| arena.rehearse(world));
            let impasse = record.ok().and_then(|record| record.impasse);
            is_stuck &= impasse.is_some();
            // A pack with no `is_defeated` may still remove a token now and then, so it is given longer.
            if is_stuck && count == if impasse == Some(Impasse::NoDefeat) { REHEARSALS } else { FIGHTS_TO_BE_SURE } {
                arena.impasse = impasse;
                break;
            } else if !is_stuck && hooks.fighting_worth.is_none() {
                break;
            }
        }
        Ok(arena)
    }

    fn rehearse(&mut self, world: World) -> Result<Record, Refusal> {
        let mut fight = Fight::new(self, world, None, true);
        let record = fight.play_schedule();
        (self.memory, self.habits) = fight.into_lessons();
        Ok(record?)
    }

    /// The same on another load of the same pack. Threads that share one load wait on its reference counts.
    pub fn with_rules(&self, rules: Rules) -> Arena {
        Arena { rules, opening: Arc::default(), ..self.clone() }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Why the rehearsals all came to nothing, if they did.
    pub fn impasse(&self) -> Option<Impasse> {
        self.impasse
    }

    /// Plays the schedule on a seed, with nobody watching.
    pub fn play(&self, seed: u64) -> Result<Record, Refusal> {
        let world = World::new(&self.rules, seed).map_err(|fault| Refusal::Fault(fault.into()))?;
        Ok(Fight::new(self, world, None, false).play_schedule()?)
    }

    /// Plays the schedule in a new world of these rules. `watch` sees the world after each command.
    pub fn fight(&self, world: World, watch: &mut dyn FnMut(&World)) -> Result<Record, Refusal> {
        Ok(Fight::new(self, world, Some(watch), false).play_schedule()?)
    }
}
