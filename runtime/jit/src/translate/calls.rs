//! Calls and returns. A small pure function is inlined, but costs the same fuel and depth as if it had been called.

use std::mem::replace;
use std::ptr;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Inst, InstBuilder, StackSlotData, StackSlotKind, Value};
use cranelift_frontend::FunctionBuilder;
use cranelift_module::Module;
use turnwright_runtime::backend::needs_engine;
use turnwright_runtime::pack::{FunctionId, Register, Site};

use super::{DEPTH, Frame, METER, TRUSTED, Translator, WORD, signature};
use crate::context::{self, Helper, helper_for};
use crate::exit::INSTRUCTION_MASK;

/// In instructions: the longest function that is inlined, and the most that one function takes in.
const LONGEST_INLINED: usize = 20;
pub const INLINING_BUDGET: usize = 200;
const DEEPEST_INLINED: u32 = 3;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[Register]) -> Value {
        let length = self.pack.pack().functions[callee].code.len();
        // The engine looks after the scopes that a function which acts may open.
        let is_pure = self.pack.is_pure(callee);
        if is_pure && length <= LONGEST_INLINED.min(self.inlining_budget) && self.frame.level < DEEPEST_INLINED {
            self.inlining_budget -= length;
            return self.inline(callee, arguments);
        }
        let Some(symbol) = self.symbols[callee].filter(|_| is_pure) else {
            return self.call_helper(context::call, arguments, callee.0 as usize);
        };
        let callee = self.module.declare_func_in_func(symbol, self.builder.func);
        self.call_out(arguments, &[], |builder, parameters| builder.ins().call(callee, parameters))
    }

    pub(super) fn intrinsic(&mut self, site: &Site) -> Value {
        if self.pack.is_pure(self.frame.id) && needs_engine(site.intrinsic) {
            return self.builder.ins().iconst(I32, 0);
        }
        self.call_helper(helper_for(site.intrinsic), &site.arguments, ptr::from_ref(site).expose_provenance())
    }

    pub(super) fn return_from(&mut self, from: Register) {
        if let Some((block, result)) = self.frame.caller {
            let value = self.get(from);
            self.builder.def_var(result, value);
            self.builder.ins().jump(block, &[]);
        } else {
            let exit = self.unsigned(from);
            self.builder.ins().return_(&[exit]);
        }
    }

    fn inline(&mut self, callee: FunctionId, arguments: &[Register]) -> Value {
        let arguments = Vec::from_iter(arguments.iter().map(|&argument| self.get(argument)));
        let (after, result) = (self.builder.create_block(), self.builder.declare_var(I32));
        let frame =
            Frame { level: self.frame.level + 1, caller: Some((after, result)), ..Frame::new(self.pack, callee) };
        let caller = replace(&mut self.frame, frame);
        self.body(&arguments);
        self.frame = caller;
        self.go_on_in(after);
        self.builder.use_var(result)
    }

    fn call_helper(&mut self, helper: Helper, arguments: &[Register], subject: usize) -> Value {
        let signature = self.builder.import_signature(signature(self.module, 4));
        self.call_out(arguments, &[arguments.len(), subject], |builder, parameters| {
            let address = builder.ins().iconst(I64, helper as usize as i64);
            builder.ins().call_indirect(signature, address, parameters)
        })
    }

    /// Calls native code with the context, the values of `arguments` and some numbers, and passes on its failure.
    fn call_out(
        &mut self,
        arguments: &[Register],
        numbers: &[usize],
        call: impl FnOnce(&mut FunctionBuilder, &[Value]) -> Inst,
    ) -> Value {
        let mut parameters = vec![self.context, self.store_arguments(arguments)];
        parameters.extend(numbers.iter().map(|&number| self.builder.ins().iconst(I64, number as i64)));
        // Only a callee can see the depth, so a function that returns early never pays for counting it.
        let depth = self.builder.ins().iadd_imm_u(self.depth, i64::from(self.frame.level) + 1);
        self.set_depth(depth);
        let call = call(&mut self.builder, &parameters);
        let exit = self.builder.inst_results(call)[0];
        self.set_depth(self.depth);

        let has_failed = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, exit, 0);
        self.leave_when(has_failed, |builder, place_bits| {
            let has_place = builder.ins().band_imm_u(exit, INSTRUCTION_MASK);
            let placed = builder.ins().bor_imm_s(exit, place_bits);
            builder.ins().select(has_place, exit, placed)
        });
        self.builder.ins().ireduce(I32, exit)
    }

    /// Gives their address. All calls share one slot of the frame, which is as large as the largest needs.
    fn store_arguments(&mut self, arguments: &[Register]) -> Value {
        let empty = StackSlotData::new(StackSlotKind::ExplicitSlot, 0, WORD.ilog2() as u8);
        let slot = *self.outgoing.get_or_insert_with(|| self.builder.create_sized_stack_slot(empty));
        let size = &mut self.builder.func.sized_stack_slots[slot].size;
        *size = (*size).max(arguments.len() as u32 * WORD as u32);

        let address = self.builder.ins().stack_addr(I64, slot, 0);
        for (&argument, position) in arguments.iter().zip(0..) {
            let value = self.get(argument);
            self.builder.ins().store(TRUSTED, value, address, position * WORD);
        }
        address
    }

    fn set_depth(&mut self, depth: Value) {
        let meter = self.view(METER);
        self.builder.ins().store(TRUSTED, depth, meter, DEPTH);
    }
}
