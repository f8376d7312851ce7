//! Interprets a pack until it has run enough to be worth compiling, so that a short game never waits for Cranelift.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use turnwright_runtime::backend::{Backend, Batch, Machine, Stop};
use turnwright_runtime::pack::{FunctionId, Word};

use crate::engine::Engine;

/// This many interpreted calls take about as long as compiling one function.
const CALLS_PER_FUNCTION: usize = 1_000;

pub struct Patient {
    pure: Vec<FunctionId>,
    calls: AtomicUsize,
    engine: OnceLock<Engine>,
}

impl Patient {
    pub fn new(pure: &[FunctionId]) -> Patient {
        Patient { pure: pure.to_vec(), calls: AtomicUsize::new(0), engine: OnceLock::new() }
    }

    /// One call alone meets the count, so other threads play on while it compiles.
    #[inline(never)]
    fn interpret(&self, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        if self.calls.fetch_add(1, Relaxed) == CALLS_PER_FUNCTION * self.pure.len() {
            self.compile(machine);
        }
        machine.interpret(function, arguments)
    }

    #[cold]
    #[inline(never)]
    fn compile(&self, machine: &Machine) {
        self.engine.get_or_init(|| Engine::compile(machine.pack(), &self.pure).unwrap_or_default());
    }
}

impl Backend for Patient {
    fn run(&self, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        match self.engine.get() {
            Some(engine) => engine.run(machine, function, arguments),
            None => self.interpret(machine, function, arguments),
        }
    }

    fn run_batch(&self, machine: &mut Machine, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        match self.engine.get() {
            Some(engine) => engine.run_batch(machine, check, batch),
            None => batch.filter(|arguments| self.interpret(machine, check, arguments)),
        }
    }
}
