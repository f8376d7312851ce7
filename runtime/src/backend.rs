//! What an engine other than the interpreter needs in order to run a pack's functions.
//!
//! The interpreter defines the meaning. A back end must give the same results, the same faults at
//! the same places, and use the same fuel.

pub use crate::fault::Stop;
pub use crate::machine::Machine;
use crate::pack::{FunctionId, NONE, Pack, Site, Word};
pub use crate::state::Row;
use crate::state::bits;

pub trait Backend: Send + Sync {
    /// Runs a function with [`Machine::meter`]. It hands any that it has not compiled to
    /// [`Machine::interpret`].
    fn run(&self, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop>;

    /// The tokens of a batch that pass a check. An engine can do better by getting ready only once.
    fn run_batch(&self, machine: &mut Machine, check: FunctionId, batch: Batch) -> Result<u64, Stop> {
        batch.filter(|arguments| self.run(machine, check, arguments))
    }
}

/// Up to 64 tokens that one check is asked about.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// Only those that are asked about need be filled in.
    pub(crate) tokens: &'a [Word; 64],
    pub(crate) asked: u64,
    pub(crate) event: Word,
}

impl Batch<'_> {
    pub const ARGUMENTS: usize = 3;

    #[inline(always)]
    pub fn filter(self, mut check: impl FnMut(&[Word; Batch::ARGUMENTS]) -> Result<Word, Stop>) -> Result<u64, Stop> {
        let mut passed = 0;
        for bit in bits(self.asked) {
            passed |= u64::from(check(&[self.tokens[bit], NONE, self.event])? != 0) << bit;
        }
        Ok(passed)
    }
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
    /// A token's word is at `column * stride + rows[token]`.
    pub columns: &'a [Word],
    pub stride: usize,
    pub rows: &'a [Row],
    pub heap: &'a [Word],
}

impl Machine<'_> {
    pub fn pack(&self) -> &Pack {
        self.pack
    }

    #[inline]
    pub fn memory(&self) -> Memory<'_> {
        let columns = self.state.columns();
        Memory { columns: columns.words(), stride: columns.stride(), rows: columns.rows(), heap: self.run.heap.words() }
    }

    #[inline]
    pub fn meter(&mut self) -> &mut Meter {
        &mut self.run.meter
    }

    /// Runs an intrinsic on the values of its site's arguments.
    #[inline]
    pub fn intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Result<Word, Stop> {
        if self.run.guesswork.is_some() {
            return self.guess_intrinsic(site, arguments);
        }
        site.intrinsic.run(self, &site.subject, arguments)
    }

    /// Notes that `stop` came from an instruction, unless it already has a more exact place.
    #[cold]
    pub fn locate(&self, stop: Stop, function: FunctionId, instruction: usize) -> Stop {
        stop.at(self.rules.locate(self.pack.functions[function].places[instruction]))
    }
}
