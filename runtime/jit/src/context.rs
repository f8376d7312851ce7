//! What generated code sees of the engine, and the helpers through which it calls back.

use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::{slice, thread};

use turnwright_runtime::backend::{Caller, Meter, Row, Stop, locate, needs_engine};
use turnwright_runtime::pack::intrinsics::{Intrinsic, Specialise};
use turnwright_runtime::pack::{FunctionId, Site, Word};

use crate::exit::{Cause, Exit};

/// Every generated function. The second parameter points to its arguments.
pub type Native = unsafe extern "C" fn(&mut Context, *const Word) -> Exit;

/// The state of one call from the engine into generated code.
pub struct Context<'c, 'p, 'w> {
    pub view: View,
    caller: Caller<'c, 'p, 'w>,
    /// Why a helper failed. [`Context::stop`] always takes it, so success need not look.
    failure: ManuallyDrop<Option<thread::Result<Stop>>>,
}

/// Generated code reads these afresh after every call, as a helper may have moved the memory.
pub struct View {
    pub meter: *mut Meter,
    pub columns: *const Word,
    pub stride: usize,
    pub rows: *const Row,
    pub heap: *const Word,
}

impl View {
    #[inline(always)]
    fn of(caller: &mut Caller) -> View {
        let memory = caller.memory();
        View {
            meter: memory.meter,
            columns: memory.columns.as_ptr(),
            stride: memory.stride,
            rows: memory.rows.as_ptr(),
            heap: memory.heap.as_ptr(),
        }
    }
}

impl<'c, 'p, 'w> Context<'c, 'p, 'w> {
    #[inline(always)]
    pub fn new(mut caller: Caller<'c, 'p, 'w>) -> Self {
        Context { view: View::of(&mut caller), caller, failure: ManuallyDrop::new(None) }
    }

    /// Turns a failed exit into a `Stop`. If a helper panicked, the panic resumes here, past the generated frames.
    #[cold]
    #[inline(never)]
    pub fn stop(&mut self, exit: Exit) -> Stop {
        let stop = match self.failure.take() {
            Some(failure) => failure.unwrap_or_else(|payload| panic::resume_unwind(payload)),
            None => exit.fault().expect("a helper that fails says why").into(),
        };
        match exit.place() {
            Some((function, instruction)) => locate(self.caller.pack(), stop, function, instruction),
            None => stop,
        }
    }

    /// Work that cannot act can move only the heap.
    #[inline(always)]
    fn call_back(&mut self, may_act: bool, work: impl FnOnce(&mut Caller) -> Result<Word, Stop>) -> Exit {
        // Only an exit leaves the closure: copying a whole result out of it stalls the processor.
        let attempt = AssertUnwindSafe(|| match work(&mut self.caller) {
            Ok(word) => Exit::success(word),
            Err(stop) => self.fail(Ok(stop)),
        });
        let exit = panic::catch_unwind(attempt).unwrap_or_else(|payload| self.fail(Err(payload)));
        let view = View::of(&mut self.caller);
        self.view = if may_act { view } else { View { heap: view.heap, ..self.view } };
        exit
    }

    #[cold]
    fn fail(&mut self, failure: thread::Result<Stop>) -> Exit {
        *self.failure = Some(failure);
        Exit::failure(Cause::Helper)
    }
}

/// It takes the context, a pointer to arguments, their count, and what to run on them.
pub type Helper = unsafe extern "C" fn(&mut Context, *const Word, usize, usize) -> Exit;

/// The helper that runs the [`Site`] at an address. Each intrinsic has its own, so that none has to be looked up.
pub fn helper_for(intrinsic: Intrinsic) -> Helper {
    struct Helpers;
    impl Specialise for Helpers {
        type Output = Helper;

        fn to<const ID: u32>() -> Helper {
            run_site::<ID>
        }
    }
    intrinsic.specialise::<Helpers>()
}

unsafe extern "C" fn run_site<const ID: u32>(
    context: &mut Context,
    arguments: *const Word,
    count: usize,
    site: usize,
) -> Exit {
    // SAFETY: the caller has just filled `count` words of its frame. The site is boxed in the pack,
    // which never changes, and which belongs to the same rules as the code.
    let (arguments, site) =
        unsafe { (slice::from_raw_parts(arguments, count), &*std::ptr::with_exposed_provenance::<Site>(site)) };
    let intrinsic = const { Intrinsic::from_id(ID).unwrap() };
    context.call_back(needs_engine(intrinsic), |caller| caller.intrinsic(intrinsic, site, arguments))
}

/// The helper that runs the function with an id.
pub unsafe extern "C" fn call(context: &mut Context, arguments: *const Word, count: usize, function: usize) -> Exit {
    // SAFETY: the caller has just filled `count` words of its frame.
    let arguments = unsafe { slice::from_raw_parts(arguments, count) };
    context.call_back(true, |caller| caller.call(FunctionId(function as u32), arguments))
}
