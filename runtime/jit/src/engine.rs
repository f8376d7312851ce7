//! The way in from the runtime, which also decides when a function is compiled.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use turnwright_runtime::FaultKind;
use turnwright_runtime::backend::{Backend, Batch, Caller, Stop, VerifiedPack};
use turnwright_runtime::pack::{FunctionId, Word};

use crate::background::Background;
use crate::compiler::Compiler;
use crate::context::{Context, Native};

/// A function is compiled once it has been interpreted this often. Those that it calls need fewer runs.
const HOT: u32 = 500;
const WARM: u32 = 50;

/// It must run only for the rules that own its pack, as its code points into that.
pub struct Engine {
    compiler: Arc<Compiler>,
    /// It starts when the first function is hot. With none, each function is compiled before it first runs.
    background: Option<OnceLock<Background>>,
}

impl Engine {
    pub fn tiered(pack: VerifiedPack) -> Engine {
        Engine { compiler: Arc::new(Compiler::new(pack)), background: Some(OnceLock::new()) }
    }

    /// It compiles one function now, to see that it can.
    pub fn eager(pack: VerifiedPack) -> Result<Engine, String> {
        let first = Vec::from_iter(pack.pack().functions.ids().take(1));
        let compiler = Compiler::new(pack);
        compiler.compile(&first, 0)?;
        Ok(Engine { compiler: Arc::new(compiler), background: None })
    }

    /// The code for a function that is about to run so many times, unless it is to be interpreted.
    #[inline(always)]
    fn entry(&self, function: FunctionId, arguments: usize, runs: u32) -> Result<Option<Native>, Stop> {
        let slot = &self.compiler.slots[function];
        let native = match slot.native.get() {
            Some(&native) => native,
            None => self.warm_up(function, runs)?,
        };
        Ok(native.filter(|_| usize::from(slot.parameters) <= arguments))
    }

    #[inline(never)]
    fn warm_up(&self, function: FunctionId, runs: u32) -> Result<Option<Native>, Stop> {
        let slot = &self.compiler.slots[function];
        let Some(background) = &self.background else {
            let failure = |error| FaultKind::Invalid(format!("the JIT cannot compile the rules: {error}"));
            self.compiler.compile(&[function], 0).map_err(failure)?;
            return Ok(slot.native.get().copied().flatten());
        };
        if slot.calls.load(Relaxed) < HOT && slot.calls.fetch_add(runs, Relaxed) + runs >= HOT {
            background.get_or_init(|| Background::start(self.compiler.clone(), WARM)).request(function);
        }
        Ok(None)
    }
}

impl Backend for Engine {
    fn run(&self, mut caller: Caller, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        match self.entry(function, arguments.len(), 1)? {
            // SAFETY: the entry is of this engine, and for no more than this many arguments.
            Some(native) => unsafe { enter(native, &mut Context::new(caller), arguments) },
            None => caller.interpret(function, arguments),
        }
    }

    fn run_batch(&self, mut caller: Caller, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        let Some(native) = self.entry(check, Batch::ARGUMENTS, batch.count())? else {
            return batch.filter(|arguments| caller.interpret(check, arguments));
        };
        let mut context = Context::new(caller);
        // SAFETY: the entry is of this engine, and for no more than this many arguments.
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
