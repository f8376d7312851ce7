//! One pack's executable memory: setting it up, filling it and freeing it.

use std::mem::{self, ManuallyDrop};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, default_libcall_names};
use turnwright_runtime::backend::VerifiedPack;
use turnwright_runtime::pack::{Function, FunctionId, Pack};

use crate::context::Native;
use crate::exit::INSTRUCTION_MASK;
use crate::translate::{Symbols, Translator, signature};

pub type Error = Box<dyn std::error::Error>;

/// Heavier functions are interpreted, as the time to compile one grows faster than its [`weight`].
const HEAVIEST: usize = 6_000;
const _: () = assert!(HEAVIEST < INSTRUCTION_MASK as usize);

/// Functions with larger frames are interpreted, so that a chain of direct calls fits in the room that the runtime keeps
/// on the stack. Less than a page also needs no stack probes.
const LARGEST_FRAME: u32 = 1_024;

/// The address space that is set aside. Each batch starts a new page. Running out of room is an error like any other.
const BYTES_PER_FUNCTION: usize = 32 << 10;
const BYTES_PER_INSTRUCTION: usize = 512;
const MOST_BYTES: usize = 128 << 20;

pub struct Code {
    pack: VerifiedPack,
    module: ManuallyDrop<JITModule>,
    symbols: Symbols,
}

impl Code {
    pub fn new(pack: VerifiedPack) -> Result<Code, Error> {
        let functions = &pack.pack().functions;
        let bytes: usize = functions.iter().map(|it| BYTES_PER_FUNCTION + BYTES_PER_INSTRUCTION * it.code.len()).sum();
        let mut builder = JITBuilder::with_isa(host()?, default_libcall_names());
        // One arena keeps every direct call within reach of its relocation.
        let arena = ArenaMemoryProvider::new_with_size(bytes.clamp(BYTES_PER_FUNCTION, MOST_BYTES))?;
        builder.memory_provider(Box::new(arena));
        let (module, symbols) = (JITModule::new(builder), functions.ids().map(|_| None).collect());
        Ok(Code { pack, module: ManuallyDrop::new(module), symbols })
    }

    /// The entry point of each function, unless it is too large. They are valid until `self` is dropped.
    pub fn compile(&mut self, functions: &[FunctionId]) -> Result<Vec<Option<Native>>, Error> {
        let mut scratch = (self.module.make_context(), FunctionBuilderContext::new());
        for &id in functions {
            if weight(&self.pack.pack().functions[id]) <= HEAVIEST {
                self.symbols[id] = self.define(id, &mut scratch)?;
            }
        }
        self.module.finalize_definitions()?;
        // SAFETY: the function was declared with this signature, in the host's calling convention.
        let entry = |symbol| unsafe { mem::transmute::<*const u8, Native>(self.module.get_finalized_function(symbol)) };
        Ok(functions.iter().map(|&id| self.symbols[id].map(entry)).collect())
    }

    /// None if the function's frame turns out too large.
    fn define(
        &mut self,
        id: FunctionId,
        (context, frontend): &mut (cranelift_codegen::Context, FunctionBuilderContext),
    ) -> Result<Option<FuncId>, Error> {
        context.clear();
        context.func.signature = signature(&self.module, 2);
        let builder = FunctionBuilder::new(&mut context.func, frontend);
        Translator::new(builder, &mut self.module, &self.symbols, &self.pack, id).translate();
        context.compile(self.module.isa(), &mut ControlPlane::default()).map_err(|error| error.inner)?;

        let buffer = &context.compiled_code().ok_or("Cranelift gave no code")?.buffer;
        if buffer.frame_layout().ok_or("Cranelift gave no frame size")?.frame_to_fp_offset > LARGEST_FRAME {
            return Ok(None);
        }
        let symbol =
            self.module.declare_function(&name(self.pack.pack(), id), Linkage::Local, &context.func.signature)?;
        let relocations = buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, &context.func, symbol));
        let alignment = buffer.alignment.max(self.module.isa().function_alignment().preferred);
        self.module.define_function_bytes(symbol, alignment.into(), buffer.data(), &Vec::from_iter(relocations))?;
        Ok(Some(symbol))
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the module is not used again. Its entry points are called only through a borrow of
        // the engine that owns it, so none is running.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

/// What a profiler such as `perf` shows for a function.
fn name(pack: &Pack, id: FunctionId) -> String {
    let place = pack.functions[id].places[0];
    let file = pack.files.get(place.file as usize).map_or("", |file| file);
    format!("{}:{}#{}", file.escape_debug(), place.line, id.0)
}

/// A function's size: the number of its parameters, instructions and operands.
fn weight(function: &Function) -> usize {
    let operands = function.code.iter().map(|instruction| instruction.inputs().count());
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
