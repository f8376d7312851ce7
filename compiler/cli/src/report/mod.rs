//! The forms in which diagnostics and test results are written.

pub mod human;
