//! Finds the tokens near a cell without looking at those far away.
//!
//! Each axis is a ring of lanes, and each lane has the set of the present tokens that lie in the half of the ring
//! before it. Those between two lanes are the difference of two sets, so a square takes four, and a hexagon six.

use super::sets::{PAGE, Set};
use super::{State, TokenId};
use crate::pack::Word;
use crate::{Cell, Grid};

/// An axis wraps around after this many cells, so that any map fits.
const LANES: usize = 256;
const HALF: u8 = (LANES / 2) as u8;
/// The widest reach that half a ring spans.
const WIDEST: i32 = (HALF as i32 - 1) / 2;

#[derive(Clone)]
pub(super) struct Nearby {
    pages: Vec<Lanes>,
    is_hex: bool,
    /// No token has ever been outside these, on either axis.
    least: i16,
    greatest: i16,
}

/// One page's tokens.
#[derive(Clone)]
pub(crate) struct Lanes {
    pub present: Set,
    axes: [[Set; LANES]; 3],
}

/// A cell's lane on each axis.
#[derive(Clone, Copy)]
pub(crate) struct Spot([u8; 3]);

impl Lanes {
    /// The present tokens within a reach of a spot, and any that wrapping around brings near it.
    #[inline(always)]
    pub fn within(&self, Spot(lanes): Spot, reach: i32) -> Set {
        if !(0..=WIDEST).contains(&reach) {
            return self.present & Set::full_if(reach > 0);
        }
        let before = |axis: usize, offset: i32| self.axes[axis][usize::from(lanes[axis].wrapping_add(offset as u8))];
        let band = |axis| before(axis, reach + 1) & !before(axis, -reach);
        band(0) & band(1) & band(2)
    }
}

impl Nearby {
    pub fn new(grid: Grid) -> Nearby {
        Nearby { pages: Vec::new(), is_hex: grid == Grid::Hex, least: 0, greatest: 0 }
    }

    pub fn make_room(&mut self, token: TokenId) {
        if token.page() == self.pages.len() {
            self.pages.push(Lanes { present: Set::EMPTY, axes: [[Set::EMPTY; LANES]; 3] });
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
    pub fn toggle(&mut self, token: TokenId, at: Cell) {
        let (Spot(lanes), single) = (self.spot(at), Set::of(token.page(), token));
        let page = &mut self.pages[token.page()];
        for (sets, lane) in page.axes.iter_mut().zip(lanes) {
            (1..=HALF).map(|step| usize::from(lane.wrapping_add(step))).for_each(|it| sets[it] = sets[it] ^ single);
        }
        page.present = page.present ^ single;
    }

    #[inline(always)]
    pub fn shift(&mut self, token: TokenId, from: Cell, to: Cell) {
        let (Spot(from), Spot(to)) = (self.spot(from), self.spot(to));
        let (word, bit) = (token.index() % PAGE / 64, 1 << (token.0 % 64));
        for (axis, sets) in self.pages[token.page()].axes.iter_mut().enumerate() {
            let steps = to[axis].wrapping_sub(from[axis]) as i8;
            let mut lane = if steps < 0 { to[axis] } else { from[axis] };
            for _ in 0..steps.unsigned_abs() {
                lane = lane.wrapping_add(1);
                sets[usize::from(lane)].0[word] ^= bit;
                sets[usize::from(lane ^ HALF)].0[word] ^= bit;
            }
        }
    }
}

impl State {
    /// One for each page.
    #[inline(always)]
    pub fn lanes(&self) -> &[Lanes] {
        &self.nearby.pages
    }

    #[inline(always)]
    pub fn spot(&self, token: TokenId) -> Spot {
        self.nearby.spot(self.at(token))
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
        for (page, lanes) in self.lanes().iter().enumerate() {
            lanes.within(self.nearby.spot(centre), reach).members(page).for_each(|token| {
                found.extend((i32::from(grid.steps(centre, self.at(token))) <= reach).then_some(token.word()));
            });
        }
    }
}
