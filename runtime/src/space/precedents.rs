//! The steps that a search has taken in the open, where only the ground matters. A like step ends alike.

use super::frontier::{Layer, Node};
use super::map::Ground;
use super::mover::{DIAGONAL, Mover, RISE};
use crate::Grid;
use crate::pack::Word;

/// This many of a square grid's directions come first, and are diagonal.
pub(super) const DIAGONALS: usize = 4;

/// How many are kept, as a power of two.
const KEPT: u32 = 9;

/// What a step costs, and how it leaves the mover.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    pub cost: i32,
    pub elevation: i32,
    pub memory: Word,
    pub layer: Layer,
}

/// All that tells one step in the open from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sort(u64);

impl Sort {
    /// No penalty is this great.
    const NONE: Sort = Sort(u64::MAX);

    #[inline(always)]
    fn slot(self) -> usize {
        (self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - KEPT)) as usize
    }
}

/// The part of a [`Sort`] that comes from where a step begins.
#[derive(Clone, Copy)]
pub(super) struct Outset {
    straight: u64,
    diagonal: u64,
}

impl Outset {
    /// It leaves out what the rules do not read, so that more steps are alike.
    #[inline(always)]
    pub fn of(node: &Node, mover: &Mover, grid: Grid) -> Option<Outset> {
        let elevation = (node.stance.elevation & mover.reads[RISE]) as u16;
        let straight = u64::from(u16::try_from(node.layer).ok()?) << 48 | u64::from(elevation) << 32;
        let minds_diagonals = grid != Grid::Hex && mover.reads[DIAGONAL] != 0;
        Some(Outset { straight, diagonal: straight | u64::from(minds_diagonals) << 31 })
    }

    /// `direction` is a position in a square grid's directions.
    #[inline(always)]
    pub fn onto(self, ground: &Ground, direction: usize) -> Sort {
        let from = if direction < DIAGONALS { self.diagonal } else { self.straight };
        Sort(from | u64::from(u32::from(ground.penalty as u16) << 16 | u32::from(ground.height as u16)))
    }
}

pub(super) struct Precedents(Box<[(Sort, Arrival); 1 << KEPT]>);

impl Precedents {
    pub fn new() -> Precedents {
        Precedents(Box::new([(Sort::NONE, Arrival::default()); 1 << KEPT]))
    }

    /// An arrival, and whether it is that sort's. Unlike an `Option`, this can be used without a branch.
    #[inline(always)]
    pub fn get(&self, sort: Sort) -> (&Arrival, bool) {
        let (known, arrival) = &self.0[sort.slot()];
        (arrival, *known == sort)
    }

    pub fn set(&mut self, sort: Sort, arrival: Arrival) {
        self.0[sort.slot()] = (sort, arrival);
    }
}
