//! Plays a scene for an author to watch, or a test to its verdict. Unlike a command, each keeps what led up to a fault.

use turnwright_pack::{Filter, ScriptId};

use super::status::Status;
use super::world::World;
use crate::data::{Fault, Stop, Value};
use crate::engine::Rules;
use crate::engine::effects::Timeline;
use crate::engine::outputs::{Happening, Output};
use crate::limits;

/// A scene, as far as it got.
pub struct Performance {
    /// As the scene left it, to be asked about and not to be played on.
    pub world: World,
    pub outputs: Vec<Output>,
    /// The timeline after each line of the scene that changed it, with how many outputs came before.
    pub timelines: Vec<(usize, Timeline)>,
    /// To go on from [`Status::Waiting`], perform again with a host that answers the world's prompts too.
    pub ending: Result<Status, Fault>,
}

/// How a test went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestReport {
    /// None if it passed.
    pub fault: Option<Fault>,
    /// What happened in words, with the activations that nearly fired and the stats that were asked for.
    pub log: Vec<String>,
}

impl World {
    /// Plays a scene until it ends, faults, or asks what neither it nor the host answers.
    pub fn perform(mut self, scene: ScriptId, with_timelines: bool) -> Performance {
        self.game.clear_journal();
        let mut engine = self.game.engine();
        engine.begin();
        if with_timelines {
            engine.start_timelines();
        }
        let ending = match engine.play(scene) {
            Ok(()) => Ok(Status::Done(Value::None)),
            Err(Stop::Waiting) => Ok(Status::Waiting),
            Err(stop) => Err(stop.into_fault()),
        };
        let timelines = engine.take_timelines();
        engine.abandon();
        self.deliver_from(0);
        Performance { outputs: self.outputs().to_vec(), world: self, timelines, ending }
    }
}

impl Rules {
    /// Runs a test in a world of its own.
    pub fn run_test(&self, test: ScriptId, seed: u64) -> TestReport {
        let play = |is_tracing| self.play_test(test, seed, is_tracing);
        let fault = match play(false) {
            Ok((fault, _)) => fault,
            Err(fault) => Some(fault),
        };
        // Tracing costs time, so only a test that has failed runs again with it.
        let traced = fault.is_some().then(|| play(true).ok()).flatten();
        TestReport { fault, log: traced.map(|(_, world)| story(&world)).unwrap_or_default() }
    }

    /// Runs a test for its verdict alone.
    pub fn passes(&self, test: ScriptId, seed: u64) -> bool {
        matches!(self.play_test(test, seed, false), Ok((None, _)))
    }

    fn play_test(&self, test: ScriptId, seed: u64, is_tracing: bool) -> Result<(Option<Fault>, World), Fault> {
        let mut world = World::new(self, seed)?;
        world.game.events.is_tracing = is_tracing;
        let mut engine = world.game.engine();
        engine.begin();
        Ok((engine.play(test).err().map(Stop::into_fault), world))
    }
}

/// The last lines of what happened, without the activations that the events did not concern.
fn story(world: &World) -> Vec<String> {
    let is_relevant = |it: &&Output| !matches!(&it.happening, Happening::Skipped(skip) if skip.filter == Filter::Role);
    let lines = world.recorded_outputs().iter().filter(is_relevant).filter_map(|output| world.trace(output));
    let mut log = Vec::from_iter(lines.rev().take(limits::TEST_LOG + 1));
    if let Some(earliest) = log.get_mut(limits::TEST_LOG) {
        *earliest = "(Earlier lines are left out.)".into();
    }
    log.reverse();
    log
}
