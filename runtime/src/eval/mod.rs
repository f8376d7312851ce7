//! The interpreter, which defines what a pack's functions mean, and the heap and fuel that they run on.
//!
//! It reaches the engine only through [`Environment`].

mod interpreter;
mod vm;

use turnwright_pack::{ColumnId, FunctionId, NONE, Pack, Site, Word};

pub(crate) use interpreter::{interpret, interpret_batch};
pub use vm::Meter;
pub(crate) use vm::{Budgets, Vm};

use crate::data::{Location, Stop, TokenId, bits};
use crate::store::Row;

/// What running code can ask of the engine.
pub(crate) trait Environment<'p> {
    fn pack(&self) -> &'p Pack;

    fn vm(&mut self) -> &mut Vm;

    fn column(&mut self, token: TokenId, column: ColumnId) -> Result<Word, Stop>;

    /// Runs an intrinsic on the values of its site's arguments.
    fn intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Result<Word, Stop>;

    /// Runs a function on whichever back end the rules have.
    fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop>;
}

/// The memory that native code reads directly.
pub struct Memory<'a> {
    pub meter: &'a mut Meter,
    /// A token's word is at `column * stride + rows[token]`.
    pub columns: &'a [Word],
    pub stride: usize,
    pub rows: &'a [Row],
    pub heap: &'a [Word],
}

/// Up to 64 tokens that one check is asked about.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// Only those that are asked about need be filled in.
    pub(crate) tokens: &'a [Word; 64],
    /// A bit for each of them that is.
    pub(crate) asked: u64,
    pub(crate) event: Word,
}

impl Batch<'_> {
    pub const ARGUMENTS: usize = 3;

    pub fn count(self) -> u32 {
        self.asked.count_ones()
    }

    /// A bit for each token that passes.
    #[inline(always)]
    pub fn filter(self, mut check: impl FnMut(&[Word; Batch::ARGUMENTS]) -> Result<Word, Stop>) -> Result<u64, Stop> {
        let mut passed = 0;
        for bit in bits(self.asked) {
            passed |= u64::from(check(&[self.tokens[bit], NONE, self.event])? != 0) << bit;
        }
        Ok(passed)
    }
}

/// Notes that `stop` came from an instruction, unless it already has a more exact place.
#[cold]
pub fn locate(pack: &Pack, stop: Stop, function: FunctionId, instruction: usize) -> Stop {
    stop.at(Location::of(pack, pack.functions[function].places[instruction]))
}
