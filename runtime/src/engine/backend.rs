//! Other ways to run a pack's functions than the interpreter, and what they may ask of the engine.

use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{FunctionId, Pack, Site, Word};

use super::intrinsics::{Call, Implementation, implementation};
use super::{Engine, Reader, stack};
use crate::data::Stop;
use crate::eval::{Batch, Environment, Memory, interpret};

/// It must give the same results and the same faults as the interpreter, at the same places, for the same fuel.
pub trait Backend: Send + Sync {
    /// Runs a function. It hands any that it has not compiled to [`Caller::interpret`].
    fn run(&self, caller: Caller, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop>;

    /// The tokens of a batch that pass a check. A back end can do better than this by getting ready only once.
    fn run_batch(&self, mut caller: Caller, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        batch.filter(|arguments| self.run(caller.reborrow(), check, arguments))
    }
}

/// The engine, as lent to a back end. Nothing is watching the code's reads: only the interpreter can show those.
pub struct Caller<'c, 'p, 'w>(Loan<'c, 'p, 'w>);

enum Loan<'c, 'p, 'w> {
    Reading(&'c mut Reader<'p, 'w>),
    Acting(&'c mut Engine<'p>),
}

impl<'c, 'p, 'w> Caller<'c, 'p, 'w> {
    #[inline(always)]
    pub(super) fn reading(reader: &'c mut Reader<'p, 'w>) -> Self {
        Caller(Loan::Reading(reader))
    }

    #[inline(always)]
    pub(super) fn acting(engine: &'c mut Engine<'p>) -> Self {
        Caller(Loan::Acting(engine))
    }

    #[inline(always)]
    fn reborrow(&mut self) -> Caller<'_, 'p, 'w> {
        match &mut self.0 {
            Loan::Reading(reader) => Caller::reading(reader),
            Loan::Acting(engine) => Caller::acting(engine),
        }
    }

    #[inline(always)]
    fn reader(&mut self) -> Reader<'p, '_> {
        match &mut self.0 {
            Loan::Reading(reader) => reader.reborrow(),
            Loan::Acting(engine) => engine.reader(),
        }
    }

    pub fn pack(&mut self) -> &'p Pack {
        self.reader().pack
    }

    /// For code that loads words itself. Any other call here may move it.
    #[inline(always)]
    pub fn memory(&mut self) -> Memory<'_> {
        let Reader { vm, store, .. } = self.reader();
        vm.memory(store.columns())
    }

    /// Runs a site's intrinsic. Where that is a constant, this compiles to its code alone.
    #[inline(always)]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, site: &Site, arguments: &[Word]) -> Result<Word, Stop> {
        match (implementation(intrinsic), &mut self.0) {
            (Implementation::Reads(run), _) => run(&mut self.reader(), Call::new(site, arguments)),
            (Implementation::Acts(run), Loan::Acting(engine)) => run(engine, Call::new(site, arguments)),
            (Implementation::Acts(_), Loan::Reading(_)) => Ok(0),
        }
    }

    /// Runs a function on whichever back end the rules have.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        match &mut self.0 {
            Loan::Reading(reader) => reader.call(function, arguments),
            Loan::Acting(engine) => engine.call(function, arguments),
        }
    }

    /// Runs a function on the interpreter, whatever the back end.
    #[inline(never)]
    pub fn interpret(&mut self, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        self.trace(function, arguments, |_| {})
    }

    /// Likewise, and tells `observe` the position of each instruction that runs.
    #[inline]
    pub(crate) fn trace(
        &mut self,
        function: FunctionId,
        arguments: &[Word],
        observe: impl Fn(usize),
    ) -> Result<Word, Stop> {
        match &mut self.0 {
            Loan::Reading(reader) => interpret(*reader, function, arguments, observe),
            Loan::Acting(engine) => interpret(*engine, function, arguments, observe),
        }
    }

    /// Runs a function on a back end, or with none, on the interpreter.
    #[inline(always)]
    pub(super) fn run(
        mut self,
        backend: Option<&dyn Backend>,
        function: FunctionId,
        arguments: &[Word],
    ) -> Result<Word, Stop> {
        let is_deep = self.reader().vm.is_deep();
        let work = move || match backend {
            Some(backend) => backend.run(self, function, arguments),
            None => self.interpret(function, arguments),
        };
        if is_deep { stack::with_room(work) } else { work() }
    }
}
