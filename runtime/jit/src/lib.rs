//! Compiles the pure functions of a Turnwright rule pack to native code with Cranelift.
//!
//! Rules loaded here play exactly as those from [`Rules::load`] do, down to the fuel that they use
//! and the places of their faults. They are only faster.

#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod code;
mod context;
mod engine;
mod exit;
mod tiered;
mod translate;

use turnwright_runtime::backend::Backend;
use turnwright_runtime::pack::Pack;
use turnwright_runtime::{LoadError, Rules};

use engine::Engine;
use tiered::TieredEngine;

/// Verifies a pack, and compiles it once it has run for about as long as that takes. Until then, and where this host
/// cannot run native code, the rules are interpreted.
pub fn load(pack: Pack) -> Result<Rules, LoadError> {
    Rules::load_with(pack, |_, pure| Ok(Box::new(TieredEngine::new(pure))))
}

/// Verifies a pack and compiles it at once. Fails with [`LoadError::Backend`] where this host cannot run native code.
pub fn load_strictly(pack: Pack) -> Result<Rules, LoadError> {
    Rules::load_with(pack, |pack, pure| Engine::compile(pack, pure).map(boxed).map_err(|error| error.to_string()))
}

fn boxed(engine: Engine) -> Box<dyn Backend> {
    Box::new(engine)
}
