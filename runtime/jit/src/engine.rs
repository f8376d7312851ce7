//! The way in from the engine: a finished table of entry points.

use std::panic;
use std::sync::Mutex;

use turnwright_runtime::backend::{Backend, Batch, Environment, Stop};
use turnwright_runtime::pack::{FunctionId, Pack, Table, Word};

use crate::code::{Code, Error};
use crate::context::{Context, Native};

/// The default has compiled nothing, and so interprets everything.
#[derive(Default)]
pub struct Engine {
    entries: Table<FunctionId, Option<EntryPoint>>,
    /// Keeps the entries alive. The mutex is never locked: it only makes the module `Sync`.
    _code: Option<Mutex<Code>>,
}

#[derive(Clone, Copy)]
struct EntryPoint {
    native: Native,
    parameters: usize,
}

impl Engine {
    /// The engine must run only for the rules that own `pack`, as its code points into it.
    pub fn compile(pack: &Pack, pure: &[FunctionId]) -> Result<Engine, Error> {
        // Cranelift panics where the system refuses to make memory executable.
        let code = panic::catch_unwind(|| Code::compile(pack, pure)).map_err(|_| "Cranelift panicked")??;
        let entries = pack.functions.entries().map(|(id, function)| {
            code.entry_point(id).map(|native| EntryPoint { native, parameters: function.parameters.into() })
        });
        Ok(Engine { entries: entries.collect(), _code: Some(Mutex::new(code)) })
    }

    #[inline]
    fn entry(&self, function: FunctionId, arguments: usize) -> Option<Native> {
        self.entries.get(function)?.filter(|entry| entry.parameters == arguments).map(|entry| entry.native)
    }
}

impl Backend for Engine {
    #[inline]
    fn run(&self, environment: &mut dyn Environment, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        match self.entry(function, arguments.len()) {
            // SAFETY: the entry is of this engine, and for this many arguments.
            Some(native) => unsafe { enter(native, &mut Context::new(environment), arguments) },
            None => interpret(environment, function, arguments),
        }
    }

    fn run_batch(&self, environment: &mut dyn Environment, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        let Some(native) = self.entry(check, Batch::ARGUMENTS) else {
            return batch.filter(|arguments| interpret(environment, check, arguments));
        };
        let mut context = Context::new(environment);
        // SAFETY: the entry is of this engine, and for this many arguments.
        batch.filter(|arguments| unsafe { enter(native, &mut context, arguments) })
    }
}

/// # Safety
///
/// The code's engine must be alive, and there must be as many arguments as it reads.
#[inline(always)]
unsafe fn enter(native: Native, context: &mut Context, arguments: &[Word]) -> Result<Word, Stop> {
    // SAFETY: the pack is verified, so each token, list and record that the code loads from is a real one.
    let exit = unsafe { native(context, arguments.as_ptr()) };
    exit.word().ok_or_else(|| context.stop(exit))
}

/// Out of line, so that entering native code does not pay for the interpreter's frame.
#[inline(never)]
fn interpret(environment: &mut dyn Environment, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
    environment.interpret(function, arguments)
}
