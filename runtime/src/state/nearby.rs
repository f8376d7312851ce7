//! Finds the tokens near a cell without looking at those far away.
//!
//! Each axis is a ring of lanes, and each lane has the set of the present tokens that lie in the half of the ring
//! before it. Those between two lanes are the difference of two sets, so a square takes four, and a hexagon six.

use super::sets::{PAGE, Set};
use super::{Row, State};
use crate::pack::{Word, builtin};
use crate::{Cell, Grid};

/// An axis wraps around after this many cells, so that any map fits.
const LANES: usize = 256;
const HALF: u8 = (LANES / 2) as u8;
/// The widest reach that half a ring spans.
const WIDEST: i32 = (HALF as i32 - 1) / 2;

#[derive(Clone)]
pub(super) struct Nearby {
    /// One for each page.
    present: Vec<Set>,
    quires: Vec<Quire>,
    is_hex: bool,
    /// No token has ever been outside these, on either axis.
    least: i16,
    greatest: i16,
}

/// For each axis and lane, the sets of a few pages, side by side so that a pass over all pages touches less memory.
type Quire = [[[Set; QUIRE]; LANES]; 3];
const QUIRE: usize = 4;

/// One page's tokens.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    pub present: &'a Set,
    quire: &'a Quire,
    leaf: usize,
}

/// A cell's lane on each axis.
#[derive(Clone, Copy)]
pub(crate) struct Spot([u8; 3]);

impl Lanes<'_> {
    /// The present tokens within a reach of a spot, and any that wrapping around brings near it.
    #[inline(always)]
    pub fn within(&self, Spot(lanes): Spot, reach: i32) -> Set {
        if !(0..=WIDEST).contains(&reach) {
            return *self.present & Set::full_if(reach > 0);
        }
        let before = |axis: usize, offset: i32| {
            self.quire[axis][usize::from(lanes[axis].wrapping_add(offset as u8))][self.leaf % QUIRE]
        };
        let band = |axis| before(axis, reach + 1) & !before(axis, -reach);
        band(0) & band(1) & band(2)
    }
}

impl Nearby {
    pub fn new(grid: Grid) -> Nearby {
        Nearby { present: Vec::new(), quires: Vec::new(), is_hex: grid == Grid::Hex, least: 0, greatest: 0 }
    }

    pub fn make_room(&mut self, row: Row) {
        self.present.resize(self.present.len().max(row.page() + 1), Set::EMPTY);
        if row.page() / QUIRE == self.quires.len() {
            self.quires.push([[[Set::EMPTY; QUIRE]; LANES]; 3]);
        }
    }

    #[inline(always)]
    fn spot(&self, Cell { x, y }: Cell) -> Spot {
        Spot([x as u8, y as u8, if self.is_hex { x.wrapping_add(y) as u8 } else { 0 }])
    }

    #[inline(always)]
    pub fn cover(&mut self, Cell { x, y }: Cell) {
        (self.least, self.greatest) = (self.least.min(x).min(y), self.greatest.max(x).max(y));
    }

    /// Adds a token, or takes it away.
    pub fn toggle(&mut self, row: Row, at: Cell) {
        let (Spot(lanes), single) = (self.spot(at), Set::of(row.page(), row));
        let flip = |set: &mut Set| *set = *set ^ single;
        for (sets, lane) in self.quires[row.page() / QUIRE].iter_mut().zip(lanes) {
            (1..=HALF).for_each(|step| flip(&mut sets[usize::from(lane.wrapping_add(step))][row.page() % QUIRE]));
        }
        flip(&mut self.present[row.page()]);
    }

    #[inline(always)]
    pub fn shift(&mut self, row: Row, from: Cell, to: Cell) {
        let (Spot(from), Spot(to)) = (self.spot(from), self.spot(to));
        let (word, bit) = (row.index() % PAGE / 64, 1 << (row.0 % 64));
        for (axis, sets) in self.quires[row.page() / QUIRE].iter_mut().enumerate() {
            let steps = to[axis].wrapping_sub(from[axis]) as i8;
            let mut lane = if steps < 0 { to[axis] } else { from[axis] };
            for _ in 0..steps.unsigned_abs() {
                lane = lane.wrapping_add(1);
                sets[usize::from(lane)][row.page() % QUIRE].0[word] ^= bit;
                sets[usize::from(lane ^ HALF)][row.page() % QUIRE].0[word] ^= bit;
            }
        }
    }
}

impl State {
    #[inline(always)]
    pub fn pages(&self) -> usize {
        self.nearby.present.len()
    }

    #[inline(always)]
    pub fn lanes(&self, page: usize) -> Lanes<'_> {
        Lanes { present: &self.nearby.present[page], quire: &self.nearby.quires[page / QUIRE], leaf: page % QUIRE }
    }

    #[inline(always)]
    pub fn spot(&self, row: Row) -> Spot {
        self.nearby.spot(Cell::from_word(self.columns.get(row, builtin::AT)))
    }

    /// Up to this reach, wrapping around brings no token near another.
    #[inline(always)]
    pub fn unwrapped_reach(&self) -> i32 {
        let extent = i32::from(self.nearby.greatest) - i32::from(self.nearby.least);
        (LANES as i32 - 1 - extent).min(WIDEST)
    }

    /// Adds the tokens at most `reach` from a cell to `found`, in scene order.
    #[inline]
    pub fn tokens_near(&self, grid: Grid, centre: Cell, reach: i32, found: &mut Vec<Word>) {
        for page in 0..self.pages() {
            self.lanes(page).within(self.nearby.spot(centre), reach).members(page).for_each(|row| {
                let token = self.token_in(row);
                found.extend((i32::from(grid.steps(centre, self.at(token))) <= reach).then_some(token.word()));
            });
        }
    }
}
