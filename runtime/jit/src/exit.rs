//! How generated code ends: with a word, or with why and where it failed, all in one register.
//!
//! So a fault is only the return of a constant, and a function that calls nothing saves no registers.

use turnwright_runtime::FaultKind;
use turnwright_runtime::pack::{FunctionId, Word};

/// A word in the low half; or the sign bit, then a [`Cause`], a function and an instruction.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Exit(pub i64);

const CAUSE_SHIFT: u32 = 48;
const FUNCTION_SHIFT: u32 = 16;

/// Holds the instruction, counted from 1. Zero leaves it to the caller to give a place.
pub const INSTRUCTION_MASK: i64 = (1 << FUNCTION_SHIFT) - 1;

#[derive(Clone, Copy)]
pub enum Cause {
    DivisionByZero,
    Overflow,
    OutOfRange,
    Absent,
    OutOfFuel,
    CallsTooDeep,
    /// A helper stopped or panicked, and left the details in the context.
    Helper,
}

/// In the order of [`Cause`].
const FAULTS: [FaultKind; Cause::Helper as usize] = [
    FaultKind::DivisionByZero,
    FaultKind::Overflow,
    FaultKind::OutOfRange,
    FaultKind::Absent,
    FaultKind::OutOfFuel,
    FaultKind::CallsTooDeep,
];

impl Exit {
    #[inline]
    pub fn success(word: Word) -> Exit {
        Exit((word as u32).into())
    }

    /// A failure that has no place yet.
    pub fn failure(cause: Cause) -> Exit {
        Exit(i64::MIN | (cause as i64) << CAUSE_SHIFT)
    }

    /// The bits that give a failure its place.
    pub fn place_bits(function: FunctionId, instruction: usize) -> i64 {
        i64::from(function.0) << FUNCTION_SHIFT | (instruction as i64 + 1)
    }

    #[inline]
    pub fn word(self) -> Option<Word> {
        (self.0 >= 0).then_some(self.0 as Word)
    }

    /// None for [`Cause::Helper`].
    pub fn fault(self) -> Option<FaultKind> {
        FAULTS.into_iter().nth(usize::from((self.0 >> CAUSE_SHIFT) as u8))
    }

    pub fn place(self) -> Option<(FunctionId, usize)> {
        let instruction = ((self.0 & INSTRUCTION_MASK) as usize).checked_sub(1)?;
        Some((FunctionId((self.0 >> FUNCTION_SHIFT) as u32), instruction))
    }
}
