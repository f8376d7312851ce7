//! The operations that the IR leaves to the engine, such as rolling dice or starting an effect.
//!
//! The checker, the verifier and the reference all take their signatures from the one table here.
//! The runtime has the code behind each, in `engine/intrinsics`.

mod signature;
mod table;

pub use signature::{Access, Shape, Signature};
pub use table::{Intrinsic, Specialise};
