//! What an engine other than the interpreter needs in order to run a pack's functions.
//!
//! The interpreter defines the meaning. A back end must give the same results, the same faults at
//! the same places, and use the same fuel.

pub use crate::fault::Stop;
pub use crate::machine::Machine;
use crate::pack::{FunctionId, Site, Word};

pub trait Backend: Send + Sync {
    /// Runs a function with [`Machine::meter`]. It hands any that it has not compiled to
    /// [`Machine::interpret`].
    fn run(&self, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop>;
}

/// What running code has used up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    /// Code faults when this falls below zero.
    pub fuel: i64,
    /// Code faults on entering a function when this is already [`crate::limits::CALL_DEPTH`].
    pub depth: u32,
}

/// The memory that code reads directly. Any call back into the [`Machine`] may move it.
pub struct Memory<'a> {
    /// A token's word is at `column * stride + token`.
    pub columns: &'a [Word],
    pub stride: usize,
    pub heap: &'a [Word],
}

impl Machine<'_> {
    #[inline]
    pub fn memory(&self) -> Memory<'_> {
        let columns = self.state.columns();
        Memory { columns: columns.words(), stride: columns.stride(), heap: self.run.heap.words() }
    }

    #[inline]
    pub fn meter(&mut self) -> &mut Meter {
        &mut self.run.meter
    }

    /// Runs an intrinsic on the values of its site's arguments.
    #[inline]
    pub fn intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Result<Word, Stop> {
        site.intrinsic.run(self, &site.subject, arguments)
    }

    /// Notes that `stop` came from an instruction, unless it already has a more exact place.
    #[cold]
    pub fn locate(&self, stop: Stop, function: FunctionId, instruction: usize) -> Stop {
        stop.at(self.rules.locate(self.pack.functions[function].places[instruction]))
    }
}
