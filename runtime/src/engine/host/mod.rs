//! The engine's link to the program that embeds it: host functions, and answers on the spot.

mod saved;
mod tape;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{HostFunctionId, Word};

use saved::SavedCalls;
pub(crate) use saved::SavedResults;
pub(crate) use tape::Tape;

use crate::data::{FaultKind, Outcome, Stop, Value};
use crate::engine::Rules;
use crate::engine::prompts::Prompt;
use crate::engine::reader::Reader;
use crate::eval::Environment;
use crate::limits;

/// What the program that embeds the rules can do for them. A panic in it faults the command, and no more.
pub trait Host: Send {
    /// Whether it suits the rules. `World::set_host` and `World::reload` ask.
    fn check(&self, rules: &Rules) -> Result<(), HostError> {
        let _ = rules;
        Ok(())
    }

    /// The result of a `host fn`. With none, the function's own body answers.
    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        let _ = (name, arguments);
        None
    }

    /// Answers a prompt on the spot, so that the command need not wait and run again.
    fn answer(&mut self, prompt: &Prompt) -> Option<Value> {
        let _ = prompt;
        None
    }
}

impl Host for () {}

/// How a host's functions differ from what the rules declare.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    #[error("the rules declare no host function called `{0}`")]
    Undeclared(String),
    #[error("the host must provide `{0}`, which has no body in the rules")]
    Missing(String),
    #[error("the rules declare `{name}` as `{declared}`, and the host's function has other types")]
    Signature { name: String, declared: String },
}

/// The host, and what it has said during the command in progress. A run after a prompt reuses those results.
pub(crate) struct HostLink {
    host: Box<dyn Host>,
    results: FxHashMap<CallKey, Vec<HostCall>>,
    /// How many changes this run has made. It tells one state of the game from another.
    changes: usize,
    /// Some while a save is being loaded, when there is no host to ask.
    saved: Option<Box<SavedCalls>>,
    failure: Option<FaultKind>,
    /// Whether the host has answered any call of each function that this run has called.
    is_provided: FxHashMap<HostFunctionId, bool>,
    /// A query is running, which leaves no trace here.
    is_querying: bool,
    /// The run has guessed an answer to look ahead, so what the host says of its states is not kept.
    is_guessing: bool,
    /// Some while what the host says is noted for the command log.
    tape: Option<Tape>,
}

/// The function, how many changes the command had made, and a hash of the arguments that are single words.
type CallKey = (HostFunctionId, usize, i32);

/// The arguments, and what the host said.
pub(crate) type HostCall = (Vec<Value>, Option<Result<Value, String>>);

impl Default for HostLink {
    fn default() -> HostLink {
        HostLink {
            host: Box::new(()),
            results: FxHashMap::default(),
            changes: 0,
            saved: None,
            failure: None,
            is_provided: FxHashMap::default(),
            is_querying: false,
            is_guessing: false,
            tape: None,
        }
    }
}

impl HostLink {
    pub fn set(&mut self, host: Box<dyn Host>) {
        self.host = host;
    }

    pub fn suits(&self, rules: &Rules) -> Result<(), HostError> {
        self.host.check(rules)
    }

    #[inline]
    pub fn begin_query(&mut self) {
        self.is_querying = true;
    }

    pub fn begin_guessing(&mut self) {
        self.is_guessing = true;
    }

    /// Makes ready for another run of the same command.
    #[inline]
    pub fn rewind(&mut self) {
        if !self.is_provided.is_empty() {
            self.is_provided.clear();
            self.failure = None;
        }
        self.changes = 0;
        self.is_querying = false;
        self.is_guessing = false;
    }

    /// Makes ready for another command.
    #[inline]
    pub fn clear(&mut self) {
        if !self.results.is_empty() {
            self.results.clear();
        }
    }

    #[inline(always)]
    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    /// Fails if a host function has failed during this run, even where its fault was only reported.
    #[inline]
    pub fn check(&self) -> Outcome {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.clone().into()))
    }

    pub fn start_tape(&mut self) {
        self.tape = Some(Tape::default());
    }

    pub fn take_tape(&mut self) -> Tape {
        self.tape.take().unwrap_or_default()
    }

    /// The host's answer to a prompt, if it gives one on the spot.
    pub fn answer(&mut self, prompt: &Prompt) -> Outcome<Option<Value>> {
        if self.is_guessing {
            return Ok(None);
        }
        let failure = |message| FaultKind::Host { name: "answer".into(), message };
        let answer = catching_panics(|| self.host.answer(prompt)).map_err(failure)?;
        self.tape.iter_mut().for_each(|tape| tape.answers.push_back(answer.clone()));
        match answer.as_ref().and_then(|answer| prompt.question.kind.flaw(answer)) {
            Some(flaw) => Err(Stop::invalid(flaw)),
            None => Ok(answer),
        }
    }

    /// Asks the host at most once for the same arguments in the same state.
    fn result(
        &mut self,
        id: HostFunctionId,
        name: &Arc<str>,
        values: Vec<Value>,
        hash: i32,
    ) -> Option<Result<Value, String>> {
        let mut ask = || catching_panics(|| self.host.call(name, &values)).unwrap_or_else(|panic| Some(Err(panic)));
        if self.is_querying {
            return ask();
        }
        let calls = self.results.entry((id, self.changes, hash)).or_default();
        if let Some((_, result)) = calls.iter().find(|(earlier, _)| *earlier == values && !self.is_guessing) {
            return result.clone();
        }
        let call = match &mut self.saved {
            Some(_) if self.is_guessing => return None,
            // A call with no saved result is not kept, so that the next run puts it to the host.
            Some(saved) => saved.claim(id, &values)?,
            None => {
                let result = ask();
                self.tape
                    .iter_mut()
                    .for_each(|tape| tape.calls.push_back((name.clone(), (values.clone(), result.clone()))));
                (values, result)
            }
        };
        if self.is_guessing { call.1 } else { calls.push_mut(call).1.clone() }
    }
}

impl Reader<'_, '_> {
    pub fn call_host(&mut self, id: HostFunctionId, arguments: &[Word]) -> Outcome<Word> {
        if !self.work.host.is_querying {
            self.work.host.check()?;
        }
        let declared = &self.pack.host_functions[id];
        let result = match &mut self.work.trial {
            None => self.host_result(id, arguments)?,
            Some(_) if self.work.host.is_provided.get(&id) == Some(&false) => None,
            Some(trial) => return Err(trial.abort()),
        };
        *self.work.host.is_provided.entry(id).or_default() |= result.is_some();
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
        self.work.host.failure = Some(failure.clone());
        Err(failure.into())
    }

    fn host_result(&mut self, id: HostFunctionId, arguments: &[Word]) -> Outcome<Option<Result<Value, String>>> {
        let declared = &self.pack.host_functions[id];
        let mut values = Vec::new();
        for (&word, ty) in arguments.iter().zip(&declared.parameters) {
            // The host cannot ask the world for a token's name while the world is asking the host.
            values.push(match self.decode(word, ty)? {
                Value::Text(text) => self.store.render_text(&text).into(),
                value => value,
            });
        }
        self.vm.burn_searching(limits::STEP_FUEL * 20)?;
        if !self.work.host.is_querying {
            self.vm.reserve(size_of::<(CallKey, Vec<HostCall>, HostCall)>())?;
        }
        let scalars = arguments.iter().zip(&declared.parameters).filter(|(_, ty)| ty.is_scalar());
        let hash = scalars.fold(0, |hash: i32, (&word, _)| hash.wrapping_mul(65_599).wrapping_add(word));
        Ok(self.work.host.result(id, &declared.name, values, hash))
    }
}

/// Runs a host's code, and turns a panic in it into a message.
fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("it panicked: {}", message.unwrap_or("no message"))
    })
}
