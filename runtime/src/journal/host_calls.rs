//! Calls of host functions, whose results are kept for when the command runs again.

use std::collections::BTreeSet;

use crate::fault::{FaultKind, Outcome, Stop};
use crate::host::contained;
use crate::limits;
use crate::machine::Machine;
use crate::pack::{HostFunctionId, Word};
use crate::value::Value;

/// The function, how many changes the command had made, and a hash of the arguments that are single words.
pub(super) type CallKey = (HostFunctionId, usize, i32);
/// The arguments, and what the host said.
pub(crate) type HostCall = (Vec<Value>, Option<Result<Value, String>>);

/// What the host said before a save. Under changed rules a call may come after another number of changes.
#[derive(Default)]
pub(super) struct SavedCalls {
    /// In the order in which they were made.
    pub unclaimed: Vec<(HostFunctionId, HostCall)>,
    /// The functions that the host left to their own bodies.
    pub not_provided: BTreeSet<HostFunctionId>,
    /// The functions that have now been called with arguments that the save has no result for.
    pub unanswered: BTreeSet<HostFunctionId>,
}

impl SavedCalls {
    fn claim(&mut self, id: HostFunctionId, arguments: &[Value]) -> Option<HostCall> {
        let position = self.unclaimed.iter().position(|(called, (given, _))| *called == id && given == arguments);
        self.unanswered.extend(position.is_none().then_some(id));
        position.map(|position| self.unclaimed.remove(position).1)
    }
}

impl Machine<'_> {
    /// A failure is remembered, so that it refuses the command even where faults are only reported.
    pub(crate) fn call_host(&mut self, id: HostFunctionId, arguments: &[Word]) -> Outcome<Word> {
        if let Some(failure) = self.run.journal.host_failure.clone().filter(|_| !self.run.journal.is_querying) {
            return Err(failure.into());
        }
        let declared = &self.pack.host_functions[id];
        let result = match &mut self.run.trial {
            None => self.host_result(id, arguments)?,
            Some(_) if self.run.journal.is_provided.get(&id) == Some(&false) => None,
            Some(trial) => return Err(trial.spoil()),
        };
        *self.run.journal.is_provided.entry(id).or_default() |= result.is_some();
        let message = match (result, declared.fallback) {
            (Some(Ok(value)), _) => match self.encode(&value, &declared.returns) {
                Ok(word) => return Ok(word),
                Err(stop) => stop.into_fault().kind.to_string(),
            },
            (Some(Err(message)), _) => message,
            (None, Some(fallback)) => return self.call(fallback, arguments),
            (None, None) => "this host does not provide it, and it has no body to fall back on".into(),
        };
        let failure = FaultKind::Host { name: declared.name.clone(), message };
        self.run.journal.host_failure = Some(failure.clone());
        Err(failure.into())
    }

    /// Fails if a host function has failed during this command.
    #[inline]
    pub(crate) fn check_host_calls(&self) -> Outcome {
        self.run.journal.host_failure.as_ref().map_or(Ok(()), |failure| Err(Stop::from(failure.clone())))
    }

    /// Asks the host at most once for the same arguments in the same state.
    fn host_result(&mut self, id: HostFunctionId, arguments: &[Word]) -> Outcome<Option<Result<Value, String>>> {
        let declared = &self.pack.host_functions[id];
        let mut values = Vec::new();
        for (&word, ty) in arguments.iter().zip(&declared.parameters) {
            // The host cannot ask the world for a token's name while the world is asking the host.
            values.push(match self.decode(word, ty)? {
                text @ Value::Text(_) => self.render(&text).into(),
                value => value,
            });
        }
        self.burn_searching(limits::STEP_FUEL * 20)?;
        if !self.run.journal.is_querying {
            self.reserve(size_of::<(CallKey, Vec<HostCall>, HostCall)>())?;
        }
        let journal = &mut self.run.journal;
        let mut ask = || contained(|| self.host.call(&declared.name, &values)).unwrap_or_else(|panic| Some(Err(panic)));
        if journal.is_querying {
            return Ok(ask());
        }
        let scalars = arguments.iter().zip(&declared.parameters).filter(|(_, ty)| ty.is_scalar());
        let hash = scalars.fold(0, |hash: i32, (&word, _)| hash.wrapping_mul(65_599).wrapping_add(word));
        let calls = journal.calls.entry((id, self.run.undo.len() + self.run.compacted, hash)).or_default();
        let earlier = calls.iter().find(|(earlier, _)| *earlier == values).map(|(_, result)| result.clone());
        if let (None, Some(saved)) = (&earlier, &mut journal.saved_calls) {
            // A call with no saved result is not kept, so that the next run puts it to the host.
            return Ok(saved.claim(id, &values).and_then(|call| calls.push_mut(call).1.clone()));
        }
        Ok(earlier.unwrap_or_else(|| {
            let call = (values.clone(), ask());
            journal.tape.iter_mut().for_each(|tape| tape.calls.push_back((declared.name.clone(), call.clone())));
            calls.push_mut(call).1.clone()
        }))
    }
}
