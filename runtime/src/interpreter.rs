//! The register interpreter, which defines what the IR means.

use crate::backend::Batch;
use crate::fault::{FaultKind, Outcome};
use crate::limits;
use crate::machine::Machine;
use crate::pack::{ColumnId, Function, FunctionId, Instruction, NONE, Register, Word};
use crate::state::TokenId;

/// Most functions fit in this many registers, and most calls in this many arguments, on the stack.
const SMALL_FRAME: usize = 48;
pub(crate) const SMALL_CALL: usize = 8;

impl Machine<'_> {
    /// Runs a function on the interpreter, whatever the engine.
    pub fn interpret(&mut self, id: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        self.interpret_observed(id, arguments, |_| {})
    }

    /// Tells `observe` the position of each instruction that runs.
    #[inline]
    pub(crate) fn interpret_observed(
        &mut self,
        id: FunctionId,
        arguments: &[Word],
        observe: impl Fn(usize),
    ) -> Outcome<Word> {
        let (function, mut small, mut large) = (&self.pack.functions[id], [0; SMALL_FRAME], Vec::new());
        let registers = frame(&mut small, &mut large, function.registers.len());
        registers[..arguments.len()].copy_from_slice(arguments);
        self.enter(id, function, registers, observe)
    }

    /// One frame serves them all, as verified code writes a register before it reads it.
    pub(crate) fn interpret_batch(&mut self, id: FunctionId, batch: Batch) -> Outcome<u64> {
        let (function, mut small, mut large) = (&self.pack.functions[id], [0; SMALL_FRAME], Vec::new());
        let registers = frame(&mut small, &mut large, function.registers.len());
        batch.filter(|arguments| {
            registers[..Batch::ARGUMENTS].copy_from_slice(arguments);
            self.enter(id, function, registers, |_| {})
        })
    }

    #[inline(always)]
    fn enter(
        &mut self,
        id: FunctionId,
        function: &Function,
        registers: &mut [Word],
        observe: impl Fn(usize),
    ) -> Outcome<Word> {
        if self.run.meter.depth >= limits::CALL_DEPTH {
            return Err(FaultKind::CallsTooDeep.into());
        }
        self.burn(function.code.len())?;
        self.run.meter.depth += 1;
        let mut next = 0;
        let result = self.execute(function, registers, &mut next, observe);
        self.run.meter.depth -= 1;
        result.map_err(|stop| self.locate(stop, id, next - 1))
    }

    #[inline(always)]
    fn execute(
        &mut self,
        function: &Function,
        registers: &mut [Word],
        next: &mut usize,
        observe: impl Fn(usize),
    ) -> Outcome<Word> {
        let code = &function.code[..];
        loop {
            let instruction = &code[*next];
            observe(*next);
            *next += 1;
            let get = |register: Register| registers[usize::from(register)];
            let (to, value) = match *instruction {
                Instruction::Constant { to, value } => (to, value),
                Instruction::Copy { to, from } => (to, get(from)),
                Instruction::Unwrap { from, .. } if get(from) == NONE => return Err(FaultKind::Absent.into()),
                Instruction::Unwrap { to, from } => (to, get(from)),
                Instruction::Arithmetic { to, operator, left, right } => (to, operator.apply(get(left), get(right))?),
                Instruction::Compare { to, operator, left, right } => {
                    (to, operator.holds(get(left), get(right)).into())
                }
                Instruction::Jump { target } => {
                    self.burn(next.saturating_sub(target as usize))?;
                    *next = target as usize;
                    continue;
                }
                Instruction::Branch { condition, when, target } => {
                    if (get(condition) != 0) == when {
                        *next = target as usize;
                    }
                    continue;
                }
                Instruction::Column { to, token, column, member } => {
                    let column = ColumnId(column.0 + member.map_or(0, get) as u32);
                    let token = TokenId(get(token) as u32);
                    match self.run.guesswork {
                        None => (to, self.state.get(token, column)),
                        Some(_) => (to, self.guess_column(token, column)?),
                    }
                }
                Instruction::Field { to, record, index } => (to, self.run.heap.field(get(record), index)),
                Instruction::Length { to, list } => (to, self.run.heap.field(get(list), 0)),
                Instruction::Element { to, list, index } => {
                    let element = self.run.heap.list(get(list)).get(get(index) as u32 as usize);
                    let Some(&element) = element else { return Err(FaultKind::OutOfRange.into()) };
                    (to, element)
                }
                Instruction::Call { to, function, ref arguments } => {
                    (to, with_values(arguments, registers, |values| self.call(function, values))?)
                }
                Instruction::Intrinsic { to, ref site } => {
                    (to, with_values(&site.arguments, registers, |values| self.intrinsic(site, values))?)
                }
                Instruction::Return { from } => return Ok(get(from)),
            };
            registers[usize::from(to)] = value;
        }
    }
}

#[inline]
pub(crate) fn frame<'a>(small: &'a mut [Word], large: &'a mut Vec<Word>, size: usize) -> &'a mut [Word] {
    if size <= small.len() {
        &mut small[..size]
    } else {
        large.resize(size, 0);
        large
    }
}

#[inline]
fn with_values<T>(arguments: &[Register], registers: &[Word], call: impl FnOnce(&[Word]) -> T) -> T {
    let (mut small, mut large) = ([0; SMALL_CALL], Vec::new());
    let values = frame(&mut small, &mut large, arguments.len());
    for (value, &argument) in values.iter_mut().zip(arguments) {
        *value = registers[usize::from(argument)];
    }
    call(values)
}
