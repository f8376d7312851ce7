//! The one test binary, as each more would have to link Cranelift again.

mod buff_errors;
mod conformance;
mod docs;
mod effect_properties;
mod packs;
mod timeline;
