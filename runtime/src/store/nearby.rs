//! Finds the tokens near a cell without looking at those far away.
//!
//! Each axis is a ring of lanes, and each lane has the set of the present tokens that lie in the half of the ring
//! before it. Those between two lanes are the difference of two sets, so a square takes four, and a hexagon six.

use turnwright_pack::{Cell, Grid, Word, builtin};

use super::Store;
use super::columns::Row;
use super::sets::{PAGE, Set};

/// An axis wraps around after this many cells, so that any map fits.
const LANES: usize = 256;
const HALF: u8 = (LANES / 2) as u8;
/// The widest reach that half a ring spans.
const WIDEST: i32 = (HALF as i32 - 1) / 2;

#[derive(Clone)]
pub(super) struct Nearby {
    /// One for each page.
    present: Vec<Set>,
    groups: Vec<PageGroup>,
    is_hex: bool,
    /// No token has ever been outside these, on either axis.
    least: i16,
    greatest: i16,
}

/// For each axis and lane, the sets of a few pages, side by side so that a pass over all pages touches less memory.
type PageGroup = [[[Set; GROUP]; LANES]; 3];

const GROUP: usize = 4;

/// One page's tokens.
#[derive(Clone, Copy)]
pub(crate) struct PageLanes<'a> {
    pub present: &'a Set,
    group: &'a PageGroup,
    page: usize,
}

/// A cell's lane on each axis.
#[derive(Clone, Copy)]
pub(crate) struct LanePosition([u8; 3]);

impl PageLanes<'_> {
    /// The present tokens within a reach of a position, and any that wrapping around brings near it.
    #[inline(always)]
    pub fn within(&self, LanePosition(lanes): LanePosition, reach: i32) -> Set {
        if !(0..=WIDEST).contains(&reach) {
            return *self.present & Set::full_if(reach > 0);
        }
        let before = |axis: usize, offset: i32| {
            self.group[axis][usize::from(lanes[axis].wrapping_add(offset as u8))][self.page % GROUP]
        };
        let band = |axis| before(axis, reach + 1) & !before(axis, -reach);
        band(0) & band(1) & band(2)
    }
}

impl Nearby {
    pub fn new(grid: Grid) -> Nearby {
        Nearby { present: Vec::new(), groups: Vec::new(), is_hex: grid == Grid::Hex, least: 0, greatest: 0 }
    }

    pub fn make_room(&mut self, row: Row) {
        self.present.resize(self.present.len().max(row.page() + 1), Set::EMPTY);
        if row.page() / GROUP == self.groups.len() {
            self.groups.push([[[Set::EMPTY; GROUP]; LANES]; 3]);
        }
    }

    #[inline(always)]
    fn lane_position(&self, Cell { x, y }: Cell) -> LanePosition {
        LanePosition([x as u8, y as u8, if self.is_hex { x.wrapping_add(y) as u8 } else { 0 }])
    }

    #[inline(always)]
    pub fn cover(&mut self, Cell { x, y }: Cell) {
        (self.least, self.greatest) = (self.least.min(x).min(y), self.greatest.max(x).max(y));
    }

    /// Adds a token, or takes it away.
    pub fn toggle(&mut self, row: Row, at: Cell) {
        let (LanePosition(lanes), single) = (self.lane_position(at), Set::of(row.page(), row));
        let flip = |set: &mut Set| *set = *set ^ single;
        for (sets, lane) in self.groups[row.page() / GROUP].iter_mut().zip(lanes) {
            (1..=HALF).for_each(|step| flip(&mut sets[usize::from(lane.wrapping_add(step))][row.page() % GROUP]));
        }
        flip(&mut self.present[row.page()]);
    }

    #[inline(always)]
    pub fn shift(&mut self, row: Row, from: Cell, to: Cell) {
        let (LanePosition(from), LanePosition(to)) = (self.lane_position(from), self.lane_position(to));
        let (word, bit) = (row.index() % PAGE / 64, 1 << (row.0 % 64));
        for (axis, sets) in self.groups[row.page() / GROUP].iter_mut().enumerate() {
            let steps = to[axis].wrapping_sub(from[axis]) as i8;
            let mut lane = if steps < 0 { to[axis] } else { from[axis] };
            for _ in 0..steps.unsigned_abs() {
                lane = lane.wrapping_add(1);
                sets[usize::from(lane)][row.page() % GROUP].0[word] ^= bit;
                sets[usize::from(lane ^ HALF)][row.page() % GROUP].0[word] ^= bit;
            }
        }
    }
}

impl Store {
    #[inline(always)]
    pub fn pages(&self) -> usize {
        self.nearby.present.len()
    }

    #[inline(always)]
    pub fn lanes(&self, page: usize) -> PageLanes<'_> {
        PageLanes { present: &self.nearby.present[page], group: &self.nearby.groups[page / GROUP], page: page % GROUP }
    }

    #[inline(always)]
    pub fn lane_position(&self, row: Row) -> LanePosition {
        self.nearby.lane_position(Cell::from_word(self.columns.get(row, builtin::AT)))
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
            self.lanes(page).within(self.nearby.lane_position(centre), reach).members(page).for_each(|row| {
                let token = self.token_in(row);
                if i32::from(grid.steps(centre, self.at(token))) <= reach {
                    found.push(token.word());
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(nearby: &Nearby, centre: Cell, reach: i32) -> bool {
        let lanes = PageLanes { present: &nearby.present[0], group: &nearby.groups[0], page: 0 };
        lanes.within(nearby.lane_position(centre), reach).has(Row(0))
    }

    #[test]
    fn a_token_is_found_exactly_within_reach_wherever_it_has_moved() {
        for grid in [Grid::Square, Grid::Hex] {
            let mut nearby = Nearby::new(grid);
            let mut at = Cell { x: 0, y: 0 };
            nearby.make_room(Row(0));
            nearby.toggle(Row(0), at);
            for (x, y) in [(1, -1), (-3, 127), (125, 128), (255, 256), (-4_000, 4_000)] {
                nearby.shift(Row(0), at, Cell { x, y });
                at = Cell { x, y };
                for (dx, dy) in (-4..=4).flat_map(|dx| (-4..=4).map(move |dy| (dx, dy))) {
                    let centre = Cell { x: x + dx, y: y + dy };
                    assert_eq!(finds(&nearby, centre, 3), grid.steps(centre, at) <= 3, "{grid:?} {centre:?}");
                }
            }
            nearby.toggle(Row(0), at);
            assert!(!finds(&nearby, at, 3));
        }
    }
}
