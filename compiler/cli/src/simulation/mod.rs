//! Fights played to their end with no one at the table, and the odds that they show.

pub mod fight;
pub mod page;
pub mod summary;
mod tactics;
pub mod tally;
