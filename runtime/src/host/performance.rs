//! Plays a scene for an author to watch. Unlike a command, it keeps all that led up to a fault.

use super::{Output, Status, World};
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::ScriptId;
use crate::{Fault, Timeline};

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

impl World {
    /// Plays a scene until it ends, faults, or asks what neither it nor the host answers.
    pub fn perform(mut self, scene: ScriptId, with_timelines: bool) -> Performance {
        let mut machine = self.machine();
        machine.run.journal.clear();
        machine.run.begin();
        machine.scripted().timelines = with_timelines.then(Vec::new);
        let ending = match machine.play(scene) {
            Ok(()) => Ok(Status::Done(crate::Value::None)),
            Err(Stop::Waiting) => Ok(Status::Waiting),
            Err(stop) => Err(stop.into_fault()),
        };
        let timelines = machine.scripted().timelines.take().unwrap_or_default();
        machine.run.abandon();
        Performance { outputs: self.run.outputs.clone(), world: self, timelines, ending }
    }
}

impl Machine<'_> {
    pub(crate) fn record_timeline(&mut self) -> Outcome {
        if self.run.scripted.as_ref().is_none_or(|scripted| scripted.timelines.is_none()) {
            return Ok(());
        }
        let (position, timeline) = (self.run.outputs.len(), self.timeline()?);
        self.reserve(size_of_val(&timeline.effects[..]))?;
        let timelines = self.scripted().timelines.get_or_insert_default();
        if timelines.last().is_none_or(|(_, last)| *last != timeline) {
            timelines.push((position, timeline));
        }
        Ok(())
    }
}
