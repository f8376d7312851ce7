//! Interprets a pack until it has run enough to be worth compiling, so that a short game never waits for Cranelift.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use turnwright_runtime::backend::{Backend, Batch, Environment, Stop};
use turnwright_runtime::pack::{FunctionId, Word};

use crate::engine::Engine;

/// This many interpreted calls take about as long as compiling one function.
const CALLS_PER_FUNCTION: usize = 1_000;

pub struct TieredEngine {
    pure: Vec<FunctionId>,
    calls: AtomicUsize,
    engine: OnceLock<Engine>,
}

impl TieredEngine {
    pub fn new(pure: &[FunctionId]) -> TieredEngine {
        TieredEngine { pure: pure.to_vec(), calls: AtomicUsize::new(0), engine: OnceLock::new() }
    }

    /// Interprets a call, and counts it. Only the call that reaches the threshold compiles, so other threads play on.
    #[inline(never)]
    fn interpret(
        &self,
        environment: &mut dyn Environment,
        function: FunctionId,
        arguments: &[Word],
    ) -> Result<Word, Stop> {
        if self.calls.fetch_add(1, Relaxed) == CALLS_PER_FUNCTION * self.pure.len() {
            self.compile(environment);
        }
        environment.interpret(function, arguments)
    }

    #[cold]
    #[inline(never)]
    fn compile(&self, environment: &dyn Environment) {
        self.engine.get_or_init(|| Engine::compile(environment.pack(), &self.pure).unwrap_or_default());
    }
}

impl Backend for TieredEngine {
    fn run(&self, environment: &mut dyn Environment, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        match self.engine.get() {
            Some(engine) => engine.run(environment, function, arguments),
            None => self.interpret(environment, function, arguments),
        }
    }

    fn run_batch(&self, environment: &mut dyn Environment, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        match self.engine.get() {
            Some(engine) => engine.run_batch(environment, check, batch),
            None => batch.filter(|arguments| self.interpret(environment, check, arguments)),
        }
    }
}
