//! The limits on what one pack may declare. The runtime states the rest.

/// Lists and records inside one another.
pub const VALUE_DEPTH: usize = 64;
/// Bytes in one text as it is written in the rules.
pub const WRITTEN_TEXT_LENGTH: usize = 100_000;
/// Kinds above one item or effect.
pub const LINEAGE: usize = 32;
/// Sides in a pack, as each has a relation to every other.
pub const SIDES: usize = 1_000;
/// Stats, pools and conditions in a pack, past which it may add no family of them.
pub const COLUMNS: usize = 50_000;
/// What a pack's functions read, its modifiers depend on and its items and effects inherit, each time counted afresh.
pub const LINKS: usize = 5_000_000;
/// Registers in one function.
pub const REGISTERS: usize = 60_000;
/// The largest coordinate of a cell, either side of zero.
pub const COORDINATE: i32 = 4_000;
