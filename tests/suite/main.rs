//! The one test binary, as each more would have to link Cranelift again.

mod conformance;
mod docs;
mod packs;
