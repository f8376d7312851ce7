//! The register interpreter, which defines what the IR means.

use turnwright_pack::{ColumnId, Function, FunctionId, Instruction, NONE, Register, Word};

use super::{Batch, Environment, locate};
use crate::data::{FaultKind, Outcome, TokenId};

/// Most functions fit in this many registers, and most calls in this many arguments, on the stack.
const SMALL_FRAME: usize = 48;
const SMALL_CALL: usize = 8;

/// Runs a function, and tells `observe` the position of each instruction that runs.
#[inline]
pub(crate) fn interpret<'p, E: Environment<'p>>(
    environment: &mut E,
    id: FunctionId,
    arguments: &[Word],
    observe: impl Fn(usize),
) -> Outcome<Word> {
    let function = &environment.pack().functions[id];
    let (mut small, mut large) = ([0; SMALL_FRAME], Vec::new());
    let registers = frame(&mut small, &mut large, function.registers.len());
    registers.iter_mut().zip(arguments).for_each(|(register, &argument)| *register = argument);
    enter(environment, id, function, registers, observe)
}

/// One frame serves the whole batch, as verified code writes a register before it reads it.
pub(crate) fn interpret_batch<'p>(
    environment: &mut impl Environment<'p>,
    id: FunctionId,
    batch: Batch,
) -> Outcome<u64> {
    let function = &environment.pack().functions[id];
    let (mut small, mut large) = ([0; SMALL_FRAME], Vec::new());
    let registers = frame(&mut small, &mut large, function.registers.len());
    batch.filter(|arguments| {
        registers[..Batch::ARGUMENTS].copy_from_slice(arguments);
        enter(environment, id, function, registers, |_| {})
    })
}

#[inline(always)]
fn enter<'p, E: Environment<'p>>(
    environment: &mut E,
    id: FunctionId,
    function: &Function,
    registers: &mut [Word],
    observe: impl Fn(usize),
) -> Outcome<Word> {
    environment.vm().enter(function.code.len())?;
    let mut next = 0;
    let result = execute(environment, &function.code, registers, &mut next, observe);
    environment.vm().leave();
    result.map_err(|stop| locate(environment.pack(), stop, id, next - 1))
}

#[inline(always)]
fn execute<'p, E: Environment<'p>>(
    environment: &mut E,
    code: &[Instruction],
    registers: &mut [Word],
    next: &mut usize,
    observe: impl Fn(usize),
) -> Outcome<Word> {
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
            Instruction::Compare { to, operator, left, right } => (to, operator.holds(get(left), get(right)).into()),
            Instruction::Jump { target } => {
                environment.vm().burn(next.saturating_sub(target as usize))?;
                *next = target as usize;
                continue;
            }
            Instruction::Branch { condition, when, target } => {
                if (get(condition) != 0) == when {
                    *next = target as usize;
                }
                continue;
            }
            Instruction::Next { to, list, index, exit } => {
                let position = get(index);
                let Some(&element) = environment.vm().heap.list(get(list)).get(position as u32 as usize) else {
                    *next = exit as usize;
                    continue;
                };
                registers[usize::from(index)] = position + 1;
                (to, element)
            }
            Instruction::Column { to, token, column, member } => {
                let column = ColumnId(column.0 + member.map_or(0, get) as u32);
                (to, environment.column(TokenId(get(token) as u32), column)?)
            }
            Instruction::Field { to, record, index } => (to, environment.vm().heap.field(get(record), index)),
            Instruction::Length { to, list } => (to, environment.vm().heap.field(get(list), 0)),
            Instruction::Element { to, list, index } => {
                let element = environment.vm().heap.list(get(list)).get(get(index) as u32 as usize);
                let Some(&element) = element else { return Err(FaultKind::OutOfRange.into()) };
                (to, element)
            }
            Instruction::Call { to, function, ref arguments } => {
                (to, with_values(arguments, registers, |values| environment.call(function, values))?)
            }
            Instruction::Intrinsic { to, ref site } => {
                (to, with_values(&site.arguments, registers, |values| environment.intrinsic(site, values))?)
            }
            Instruction::Return { from } => return Ok(get(from)),
        };
        registers[usize::from(to)] = value;
    }
}

/// `size` words: on the stack if they fit there, and else allocated.
#[inline]
fn frame<'a>(small: &'a mut [Word], large: &'a mut Vec<Word>, size: usize) -> &'a mut [Word] {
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
