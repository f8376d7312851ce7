//! Turns one verified function into Cranelift's IR, step for step as the interpreter would run it.

mod calls;

use std::collections::BTreeMap;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, MemFlagsData, Signature, StackSlot, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use turnwright_runtime::backend::{Meter, VerifiedPack};
use turnwright_runtime::limits;
use turnwright_runtime::pack::{
    Arithmetic, Comparison, Function, FunctionId, Instruction, LIST_HEADER, NONE, Register, Table, Word,
};

use crate::context::Context;
use crate::exit::{Cause, Exit};

const WORD: i32 = size_of::<Word>() as i32;
const METER: i32 = offset_of!(Context, view.meter) as i32;
const COLUMNS: i32 = offset_of!(Context, view.columns) as i32;
const STRIDE: i32 = offset_of!(Context, view.stride) as i32;
const ROWS: i32 = offset_of!(Context, view.rows) as i32;
const HEAP: i32 = offset_of!(Context, view.heap) as i32;
const FUEL: i32 = offset_of!(Meter, fuel) as i32;
const DEPTH: i32 = offset_of!(Meter, depth) as i32;

/// Aligned and in bounds, but not to be moved above the checks that make it so.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// The functions that have been compiled, which generated code can call directly.
pub type Symbols = Table<FunctionId, Option<FuncId>>;

/// Every host that Cranelift supports has 64-bit pointers, so all parameters are alike.
pub fn signature(module: &JITModule, parameters: usize) -> Signature {
    let wide = AbiParam::new(I64);
    Signature { params: vec![wide; parameters], returns: vec![wide], ..module.make_signature() }
}

pub struct Translator<'a> {
    builder: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    symbols: &'a Symbols,
    pack: &'a VerifiedPack,
    context: Value,
    arguments: Value,
    /// The call depth on entry.
    depth: Value,
    frame: Frame<'a>,
    /// How many more instructions of other functions may be inlined.
    inlining_budget: usize,
    /// Where every call's arguments go. A function that calls nothing has none.
    outgoing: Option<StackSlot>,
    /// The place of the current instruction, for its faults. It is zero on entry, where a fault is the caller's.
    place_bits: i64,
}

/// The function whose code is being written: the one that is compiled, or one that is inlined in it.
struct Frame<'a> {
    id: FunctionId,
    function: &'a Function,
    registers: BTreeMap<Register, Variable>,
    /// The instructions that are jumped to.
    labels: BTreeMap<u32, Block>,
    /// How many functions it is inlined in.
    level: u32,
    /// For one that is inlined, where it returns to, and its result.
    caller: Option<(Block, Variable)>,
    /// Whether it has a call or an intrinsic.
    calls_out: bool,
}

impl<'a> Frame<'a> {
    fn new(pack: &'a VerifiedPack, id: FunctionId) -> Frame<'a> {
        let function = &pack.pack().functions[id];
        let calls_out =
            function.code.iter().any(|it| matches!(it, Instruction::Call { .. } | Instruction::Intrinsic { .. }));
        Frame { id, function, registers: BTreeMap::new(), labels: BTreeMap::new(), level: 0, caller: None, calls_out }
    }
}

impl<'a> Translator<'a> {
    pub fn new(
        mut builder: FunctionBuilder<'a>,
        module: &'a mut JITModule,
        symbols: &'a Symbols,
        pack: &'a VerifiedPack,
        id: FunctionId,
    ) -> Self {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let (context, arguments) = (builder.block_params(entry)[0], builder.block_params(entry)[1]);
        let meter = builder.ins().load(I64, TRUSTED, context, METER);
        Translator {
            context,
            arguments,
            depth: builder.ins().load(I32, TRUSTED, meter, DEPTH),
            frame: Frame::new(pack, id),
            inlining_budget: calls::INLINING_BUDGET,
            outgoing: None,
            place_bits: 0,
            builder,
            module,
            symbols,
            pack,
        }
    }

    pub fn translate(mut self) {
        let load = |position| self.builder.ins().load(I32, TRUSTED, self.arguments, i32::from(position) * WORD);
        let arguments = Vec::from_iter((0..self.frame.function.parameters).map(load));
        self.body(&arguments);
        self.builder.seal_all_blocks();
        self.builder.finalize(self.module.target_config());
    }

    /// Writes the code of the frame's function.
    fn body(&mut self, arguments: &[Value]) {
        let function = self.frame.function;
        for target in function.code.iter().filter_map(Instruction::target) {
            self.frame.labels.entry(target).or_insert_with(|| self.builder.create_block());
        }
        let deepest = limits::CALL_DEPTH - self.frame.level;
        self.fail_if(self.depth, IntCC::UnsignedGreaterThanOrEqual, deepest.into(), Cause::CallsTooDeep);
        self.burn(function.code.len());
        (0..).zip(arguments).for_each(|(register, &value)| self.set(register, value));

        let mut falls_through = true;
        for (index, instruction) in function.code.iter().enumerate() {
            if let Some(&label) = self.frame.labels.get(&(index as u32)) {
                if falls_through {
                    self.builder.ins().jump(label, &[]);
                }
                self.builder.switch_to_block(label);
            } else if !falls_through {
                continue;
            }
            self.place_bits = Exit::place_bits(self.frame.id, index);
            self.instruction(index, instruction);
            falls_through = !matches!(instruction, Instruction::Jump { .. } | Instruction::Return { .. });
        }
    }

    fn instruction(&mut self, index: usize, instruction: &Instruction) {
        let (to, value) = match *instruction {
            Instruction::Constant { to, value } => (to, self.builder.ins().iconst(I32, i64::from(value as u32))),
            Instruction::Copy { to, from } => (to, self.get(from)),
            Instruction::Unwrap { to, from } => {
                let value = self.get(from);
                self.fail_if(value, IntCC::Equal, NONE.into(), Cause::Absent);
                (to, value)
            }
            Instruction::Arithmetic { to, operator, left, right } => (to, self.arithmetic(operator, left, right)),
            Instruction::Compare { to, operator, left, right } => (to, self.compare(operator, left, right)),
            Instruction::Jump { target } => return self.jump(index, target),
            Instruction::Branch { condition, when, target } => return self.branch(condition, when, target),
            Instruction::Column { to, token, column, member } => (to, self.column(token, column.0, member)),
            Instruction::Field { to, record, index } => (to, self.field(record, index)),
            Instruction::Length { to, list } => (to, self.field(list, 0)),
            Instruction::Element { to, list, index } => (to, self.element(list, index)),
            Instruction::Next { to, list, index, exit } => (to, self.next(list, index, exit)),
            Instruction::Call { to, function, ref arguments } => (to, self.call(function, arguments)),
            Instruction::Intrinsic { to, ref site } => (to, self.intrinsic(site)),
            Instruction::Return { from } => return self.return_from(from),
        };
        self.set(to, value);
    }

    /// Works in 64 bits, where nothing can trap or wrap, and one comparison finds both ends of the range.
    fn arithmetic(&mut self, operator: Arithmetic, left: Register, right: Register) -> Value {
        let (left, right) = (self.signed(left), self.signed(right));
        let wide = match operator {
            Arithmetic::Add => self.builder.ins().iadd(left, right),
            Arithmetic::Subtract => self.builder.ins().isub(left, right),
            Arithmetic::Multiply => self.builder.ins().imul(left, right),
            Arithmetic::Divide => self.divide(left, right),
        };
        let largest = i64::from(Word::MAX);
        let above_least = self.builder.ins().iadd_imm_s(wide, largest);
        self.fail_if(above_least, IntCC::UnsignedGreaterThan, 2 * largest, Cause::Overflow);
        self.builder.ins().ireduce(I32, wide)
    }

    /// Rounds down: one less than the hardware gives, if the remainder and the divisor differ in sign.
    fn divide(&mut self, left: Value, right: Value) -> Value {
        self.fail_if(right, IntCC::Equal, 0, Cause::DivisionByZero);
        let quotient = self.builder.ins().sdiv(left, right);
        let whole = self.builder.ins().imul(quotient, right);
        let remainder = self.builder.ins().isub(left, whole);
        let signs = self.builder.ins().imul(remainder, right);
        let correction = self.builder.ins().sshr_imm_u(signs, 63);
        self.builder.ins().iadd(quotient, correction)
    }

    fn compare(&mut self, operator: Comparison, left: Register, right: Register) -> Value {
        let condition = match operator {
            Comparison::Equal => IntCC::Equal,
            Comparison::NotEqual => IntCC::NotEqual,
            Comparison::Less => IntCC::SignedLessThan,
            Comparison::LessOrEqual => IntCC::SignedLessThanOrEqual,
        };
        let (left, right) = (self.get(left), self.get(right));
        let holds = self.builder.ins().icmp(condition, left, right);
        self.builder.ins().uextend(I32, holds)
    }

    fn jump(&mut self, index: usize, target: u32) {
        let fuel = (index + 1).saturating_sub(target as usize);
        // A jump forwards is free, but still faults if a call has left the meter overdrawn.
        if fuel > 0 || self.frame.calls_out {
            self.burn(fuel);
        }
        self.builder.ins().jump(self.frame.labels[&target], &[]);
    }

    fn branch(&mut self, condition: Register, when: bool, target: u32) {
        let condition = self.get(condition);
        let label = self.frame.labels[&target];
        let next = self.builder.create_block();
        let (if_true, if_false) = if when { (label, next) } else { (next, label) };
        self.builder.ins().brif(condition, if_true, &[], if_false, &[]);
        self.go_on_in(next);
    }

    fn column(&mut self, token: Register, first: u32, member: Option<Register>) -> Value {
        let mut column = self.builder.ins().iconst(I64, i64::from(first));
        if let Some(member) = member {
            let member = self.unsigned(member);
            column = self.builder.ins().iadd(column, member);
        }
        let stride = self.view(STRIDE);
        let token = self.unsigned(token);
        let row = self.word_in(ROWS, token);
        let (start, row) = (self.builder.ins().imul(column, stride), self.builder.ins().uextend(I64, row));
        let position = self.builder.ins().iadd(start, row);
        self.word_in(COLUMNS, position)
    }

    fn field(&mut self, record: Register, index: u32) -> Value {
        let record = self.unsigned(record);
        let position = self.builder.ins().iadd_imm_u(record, i64::from(index));
        self.word_in(HEAP, position)
    }

    fn element(&mut self, list: Register, index: Register) -> Value {
        let is_outside = self.is_outside(list, index);
        self.fail_when(is_outside, Cause::OutOfRange);
        self.load_element(list, index)
    }

    fn next(&mut self, list: Register, index: Register, exit: u32) -> Value {
        let is_outside = self.is_outside(list, index);
        let body = self.builder.create_block();
        self.builder.ins().brif(is_outside, self.frame.labels[&exit], &[], body, &[]);
        self.go_on_in(body);
        let element = self.load_element(list, index);
        let position = self.get(index);
        let following = self.builder.ins().iadd_imm_u(position, 1);
        self.set(index, following);
        element
    }

    fn is_outside(&mut self, list: Register, index: Register) -> Value {
        let (length, position) = (self.field(list, 0), self.get(index));
        self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, position, length)
    }

    fn load_element(&mut self, list: Register, index: Register) -> Value {
        let (list, index) = (self.unsigned(list), self.unsigned(index));
        let first = self.builder.ins().iadd_imm_u(list, LIST_HEADER as i64);
        let position = self.builder.ins().iadd(first, index);
        self.word_in(HEAP, position)
    }

    /// Loads `memory[position]`.
    fn word_in(&mut self, memory: i32, position: Value) -> Value {
        let base = self.view(memory);
        let offset = self.builder.ins().ishl_imm_u(position, i64::from(WORD.ilog2()));
        let address = self.builder.ins().iadd(base, offset);
        self.builder.ins().load(I32, TRUSTED, address, 0)
    }

    /// Spends fuel from the engine's own meter, so that no copy has to be kept in step around calls.
    fn burn(&mut self, fuel: usize) {
        let meter = self.view(METER);
        let before = self.builder.ins().load(I64, TRUSTED, meter, FUEL);
        let left = self.builder.ins().iadd_imm_s(before, -(fuel as i64));
        self.builder.ins().store(TRUSTED, left, meter, FUEL);
        self.fail_if(left, IntCC::SignedLessThan, 0, Cause::OutOfFuel);
    }

    fn fail_if(&mut self, value: Value, comparison: IntCC, bound: i64, cause: Cause) {
        let condition = self.builder.ins().icmp_imm_s(comparison, value, bound);
        self.fail_when(condition, cause);
    }

    fn fail_when(&mut self, condition: Value, cause: Cause) {
        self.leave_when(condition, |builder, place_bits| {
            builder.ins().iconst(I64, Exit::failure(cause).0 | place_bits)
        });
    }

    /// Returns, out of line, the exit that is made from the current place.
    fn leave_when(&mut self, condition: Value, exit: impl FnOnce(&mut FunctionBuilder, i64) -> Value) {
        let (cold, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(cold);
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        self.go_on_in(cold);
        let exit = exit(&mut self.builder, self.place_bits);
        self.builder.ins().return_(&[exit]);
        self.go_on_in(next);
    }

    /// For a block with only one way in.
    fn go_on_in(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// Loaded at each use. Cranelift merges the loads that no call or store comes between.
    fn view(&mut self, field: i32) -> Value {
        self.builder.ins().load(I64, TRUSTED, self.context, field)
    }

    fn variable(&mut self, register: Register) -> Variable {
        *self.frame.registers.entry(register).or_insert_with(|| self.builder.declare_var(I32))
    }

    fn get(&mut self, register: Register) -> Value {
        let variable = self.variable(register);
        self.builder.use_var(variable)
    }

    fn set(&mut self, register: Register, value: Value) {
        let variable = self.variable(register);
        self.builder.def_var(variable, value);
    }

    fn signed(&mut self, register: Register) -> Value {
        let word = self.get(register);
        self.builder.ins().sextend(I64, word)
    }

    fn unsigned(&mut self, register: Register) -> Value {
        let word = self.get(register);
        self.builder.ins().uextend(I64, word)
    }
}
