//! A direct-mapped cache of step costs in open ground, keyed by the cell's terrain and the mover's state.

use turnwright_pack::{Grid, Word};

use super::frontier::{LayerId, Node};
use super::mover::{DIAGONAL, Mover, RISE};
use crate::store::Ground;

/// This many of a square grid's directions come first, and are diagonal.
pub(super) const DIAGONALS: usize = 4;
/// The cache has `1 << KEPT` slots.
const KEPT: u32 = 9;

/// What a step costs, and how it leaves the mover.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    pub cost: i32,
    pub elevation: i32,
    pub memory: Word,
    pub layer: LayerId,
}

/// All that a step's cost in open ground depends on, packed into one word.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct StepKey(u64);

impl StepKey {
    /// The key of an empty slot. No step has it, as no penalty is this great.
    const NONE: StepKey = StepKey(u64::MAX);

    #[inline(always)]
    fn slot(self) -> usize {
        (self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - KEPT)) as usize
    }
}

/// The part of a [`StepKey`] that comes from where a step begins.
#[derive(Clone, Copy)]
pub(super) struct StepOrigin {
    straight: u64,
    diagonal: u64,
}

impl StepOrigin {
    /// It leaves out what the rules do not read, so that more steps are alike.
    #[inline(always)]
    pub fn of(node: &Node, mover: &Mover, grid: Grid) -> Option<StepOrigin> {
        let elevation = (node.state.elevation & mover.reads[RISE]) as u16;
        let straight = u64::from(u16::try_from(node.layer).ok()?) << 48 | u64::from(elevation) << 32;
        let minds_diagonals = grid != Grid::Hex && mover.reads[DIAGONAL] != 0;
        Some(StepOrigin { straight, diagonal: straight | u64::from(minds_diagonals) << 31 })
    }

    /// `direction` is a position in a square grid's directions.
    #[inline(always)]
    pub fn onto(self, ground: &Ground, direction: usize) -> StepKey {
        let from = if direction < DIAGONALS { self.diagonal } else { self.straight };
        StepKey(from | u64::from(u32::from(ground.penalty as u16) << 16 | u32::from(ground.height as u16)))
    }
}

pub(super) struct StepCache(Box<[(StepKey, Arrival); 1 << KEPT]>);

impl StepCache {
    pub fn new() -> StepCache {
        StepCache(Box::new([(StepKey::NONE, Arrival::default()); 1 << KEPT]))
    }

    /// An arrival, and whether it is the one for this key. Unlike an `Option`, this can be used without a branch.
    #[inline(always)]
    pub fn get(&self, key: StepKey) -> (&Arrival, bool) {
        let (known, arrival) = &self.0[key.slot()];
        (arrival, *known == key)
    }

    pub fn set(&mut self, key: StepKey, arrival: Arrival) {
        self.0[key.slot()] = (key, arrival);
    }
}
