//! The host's results as a waiting save holds them, so that loading it needs no host.

use std::collections::BTreeSet;
use std::sync::Arc;

use turnwright_pack::{HostFunctionId, Pack};

use super::{HostCall, HostLink};
use crate::data::Value;

/// By the function's name, how many changes the command had made, and a hash of the arguments.
pub(crate) type SavedResults = Vec<((Arc<str>, usize, i32), Vec<HostCall>)>;

/// What the host said before a save. After an update, a call may come after another number of changes.
#[derive(Default)]
pub(super) struct SavedCalls {
    /// In the order in which they were made.
    unclaimed: Vec<(HostFunctionId, HostCall)>,
    /// The functions that the host left to their own bodies.
    not_provided: BTreeSet<HostFunctionId>,
    /// The functions that have now been called with arguments that the save has no result for.
    unanswered: BTreeSet<HostFunctionId>,
}

impl SavedCalls {
    pub fn claim(&mut self, id: HostFunctionId, arguments: &[Value]) -> Option<HostCall> {
        let position = self.unclaimed.iter().position(|(called, (given, _))| *called == id && given == arguments);
        self.unanswered.extend(position.is_none().then_some(id));
        position.map(|position| self.unclaimed.remove(position).1)
    }
}

impl HostLink {
    pub fn save(&self, pack: &Pack) -> SavedResults {
        let mut results = Vec::from_iter(self.results.iter().filter(|(_, calls)| !calls.is_empty()));
        results.sort_unstable_by_key(|&(&key, _)| key);
        let name = |id: HostFunctionId| pack.host_functions[id].name.clone();
        results.into_iter().map(|(&(id, changes, hash), calls)| ((name(id), changes, hash), calls.clone())).collect()
    }

    /// Until [`finish_restoring`](Self::finish_restoring), calls are answered from the save alone.
    pub fn restore(
        &mut self,
        results: SavedResults,
        find_function: impl Fn(&str) -> Option<HostFunctionId>,
        is_update: bool,
    ) {
        let mut saved = SavedCalls::default();
        for ((name, changes, hash), calls) in results {
            let Some(id) = find_function(&name) else { continue };
            saved.not_provided.extend(calls.iter().any(|(_, result)| result.is_none()).then_some(id));
            saved.unclaimed.extend(calls.iter().map(|call| (id, call.clone())));
            self.results.extend((!is_update).then_some(((id, changes, hash), calls)));
        }
        self.saved = Some(Box::new(saved));
    }

    /// Returns the functions that the host provides, and that were called with arguments that the save lacks.
    pub fn finish_restoring(&mut self) -> Vec<HostFunctionId> {
        let saved = self.saved.take().unwrap_or_default();
        saved.unanswered.difference(&saved.not_provided).copied().collect()
    }
}
