//! One pack's executable memory: setting it up, filling it and freeing it.

use std::mem::{self, ManuallyDrop};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{AbiParam, Signature, types::I64};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, ModuleReloc, default_libcall_names};
use turnwright_runtime::pack::{Function, FunctionId, Pack, Table};

use crate::context::{HELPERS, Native};
use crate::exit::INSTRUCTION_MASK;
use crate::translate::{Symbols, Translator};

pub type Error = Box<dyn std::error::Error>;

/// Heavier functions are interpreted, as the time to compile one grows faster than its [`weight`].
const HEAVIEST: usize = 6_000;
const _: () = assert!(HEAVIEST < INSTRUCTION_MASK as usize);

/// Functions with larger frames are interpreted. A condition starts a call depth of its own, so twice
/// the limit of these must fit well inside a 2 MB stack. Less than a page also needs no stack probes.
const LARGEST_FRAME: u32 = 2_048;

/// Generous estimates of the machine code's size. Running out of room is an error like any other.
const BYTES_PER_FUNCTION: usize = 512;
const BYTES_PER_WEIGHT: usize = 128;

pub struct Code {
    module: ManuallyDrop<JITModule>,
    symbols: Symbols,
    /// The functions that are more than a call to the interpreter.
    is_native: Table<FunctionId, bool>,
}

impl Code {
    /// `pure` must include every function that one of them calls.
    pub fn compile(pack: &Pack, pure: &[FunctionId]) -> Result<Code, Error> {
        let bytes =
            |&id: &FunctionId| BYTES_PER_FUNCTION + BYTES_PER_WEIGHT * weight(&pack.functions[id]).min(HEAVIEST);
        let mut code = Code::declare(pack, pure, BYTES_PER_FUNCTION + pure.iter().map(bytes).sum::<usize>())?;
        let mut scratch = (code.module.make_context(), FunctionBuilderContext::new());
        for &id in pure {
            let function = &pack.functions[id];
            code.is_native[id] =
                weight(function) <= HEAVIEST && code.define(id, function, &mut scratch, |it| it.translate())?;
            if !code.is_native[id] && !code.define(id, function, &mut scratch, |it| it.hand_over())? {
                return Err("a call to the interpreter has too large a frame".into());
            }
        }
        code.module.finalize_definitions()?;
        Ok(code)
    }

    /// It is valid until `self` is dropped.
    pub fn entry_point(&self, id: FunctionId) -> Option<Native> {
        let symbol = self.symbols.functions[id].filter(|_| self.is_native[id])?;
        // SAFETY: the function was declared with this signature, in the host's calling convention.
        Some(unsafe { mem::transmute::<*const u8, Native>(self.module.get_finalized_function(symbol)) })
    }

    fn declare(pack: &Pack, pure: &[FunctionId], bytes: usize) -> Result<Code, Error> {
        let mut builder = JITBuilder::with_isa(host()?, default_libcall_names());
        // One arena keeps every direct call within reach of its relocation.
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(bytes)?));
        builder.symbols(HELPERS.map(|(name, helper)| (name, helper as *const u8)));
        let mut module = JITModule::new(builder);

        let (native, helper) = (signature(&module, 2), signature(&module, 4));
        let mut symbols = Symbols { helpers: Vec::new(), functions: pack.functions.ids().map(|_| None).collect() };
        for (name, _) in HELPERS {
            symbols.helpers.push(module.declare_function(name, Linkage::Import, &helper)?);
        }
        for &id in pure {
            symbols.functions[id] = Some(module.declare_anonymous_function(&native)?);
        }
        let is_native = pack.functions.ids().map(|_| false).collect();
        Ok(Code { module: ManuallyDrop::new(module), symbols, is_native })
    }

    /// Gives a function the body that `write` makes, unless its frame turns out too large.
    fn define(
        &mut self,
        id: FunctionId,
        function: &Function,
        (context, frontend): &mut (cranelift_codegen::Context, FunctionBuilderContext),
        write: fn(Translator),
    ) -> Result<bool, Error> {
        let symbol = self.symbols.function(id);
        context.clear();
        context.func.signature = self.module.declarations().get_function_decl(symbol).signature.clone();
        let builder = FunctionBuilder::new(&mut context.func, frontend);
        write(Translator::new(builder, &mut self.module, &self.symbols, id, function));

        context.compile(self.module.isa(), &mut ControlPlane::default()).map_err(|error| error.inner)?;
        let buffer = &context.compiled_code().ok_or("Cranelift gave no code")?.buffer;
        if buffer.frame_layout().ok_or("Cranelift gave no frame size")?.frame_to_fp_offset > LARGEST_FRAME {
            return Ok(false);
        }
        let relocations = buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, &context.func, symbol));
        let alignment = buffer.alignment.max(self.module.isa().function_alignment().preferred);
        self.module.define_function_bytes(symbol, alignment.into(), buffer.data(), &Vec::from_iter(relocations))?;
        Ok(true)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. Its entry points are called only through a borrow of
        // the engine that owns it, so none is running.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

/// A function's size: the number of its parameters, instructions and operands.
fn weight(function: &Function) -> usize {
    let operands = function.code.iter().map(|instruction| instruction.inputs().len());
    usize::from(function.parameters) + function.code.len() + operands.sum::<usize>()
}

fn host() -> Result<OwnedTargetIsa, Error> {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("is_pic", "false")?;
    flags.set("use_colocated_libcalls", "false")?;
    flags.set("unwind_info", "false")?;
    flags.set("enable_verifier", &cfg!(debug_assertions).to_string())?;
    Ok(cranelift_native::builder()?.finish(settings::Flags::new(flags))?)
}

/// Every host that Cranelift supports has 64-bit pointers, so all parameters are alike.
fn signature(module: &JITModule, parameters: usize) -> Signature {
    let wide = AbiParam::new(I64);
    Signature { params: vec![wide; parameters], returns: vec![wide], ..module.make_signature() }
}
