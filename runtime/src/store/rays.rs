//! Straight lines against walls: sight, lines of effect, cover, and how far a shape spreads.

use turnwright_pack::{Cell, Grid};

use super::Store;
use super::body::Body;
use super::map::Map;
use super::region::Region;
use super::segment::{Point, Segment, UNIT, WallSide, outline};
use super::walls::Blocks;
use crate::limits;

/// Casts lines across a map, and counts the work. The caller must burn [`Rays::fuel`] before it uses an answer.
pub(crate) struct Rays<'s> {
    map: &'s Map,
    grid: Grid,
    fuel: std::cell::Cell<usize>,
}

impl Store {
    #[inline]
    pub(crate) fn rays(&self) -> Rays<'_> {
        Rays { map: self.map(), grid: self.grid(), fuel: 0.into() }
    }
}

impl Rays<'_> {
    /// The work so far.
    #[inline]
    pub fn fuel(&self) -> usize {
        self.fuel.get()
    }

    /// Counts some work, and returns whether there has been more than any command may do.
    fn is_spent_after(&self, work: usize) -> bool {
        self.fuel.set(self.fuel.get().saturating_add(work));
        self.fuel.get() > limits::COMMAND_FUEL as usize
    }

    fn meets_wall(&self, what: Blocks, path: Segment) -> bool {
        let walls = &self.map.walls;
        walls.any()
            && (walls.near(path))
                .any(|near| self.is_spent_after(1 + near.len()) || near.iter().any(|wall| wall.stops(what, path)))
    }

    /// Whether a path goes through a wall tile other than those at its ends. It may graze tiles on one side only.
    fn meets_tile(&self, path: Segment, ends: [Cell; 2]) -> bool {
        let corners = outline(self.grid);
        let enters = |path: Segment, cell: Cell| {
            let corner = |index: usize| Point::centre(cell).shifted(corners[index % corners.len()]);
            (0..corners.len()).any(|it| Segment { from: corner(it), to: corner(it + 1) }.crossed_by(path).is_some())
        };
        let is_blocked = |path: Segment| {
            path.lattice_near(UNIT, 2 * UNIT / 3).any(|cell| {
                self.is_spent_after(1) || self.map.ground(cell).wall && !ends.contains(&cell) && enters(path, cell)
            })
        };
        self.map.has_wall_tiles() && is_blocked(path.nudged(WallSide::Left)) && is_blocked(path.nudged(WallSide::Right))
    }

    fn is_open(&self, path: Segment, ends: [Cell; 2]) -> bool {
        !self.meets_wall(Blocks::Movement, path) && !self.meets_tile(path, ends)
    }

    /// Whether a segment wall blocks sight from the centre of one cell to that of another.
    pub fn is_screened(&self, from: Cell, to: Cell) -> bool {
        self.meets_wall(Blocks::Sight, Segment::between(from, to))
    }

    #[inline]
    pub fn has_line_of_effect(&self, from: Cell, to: Cell) -> bool {
        !self.has_walls() || self.is_open(Segment::between(from, to), [from, to])
    }

    #[inline]
    fn has_walls(&self) -> bool {
        self.map.walls.any() || self.map.has_wall_tiles()
    }

    /// To how many of four corners of a body there is a line of effect from a cell.
    pub fn clear_lines(&self, from: Cell, body: Body) -> i32 {
        // In twentieths of a cell. They lie just inside it, and so are clear of walls along its edges.
        const SQUARE: [(i32, i32); 4] = [(-9, -9), (9, -9), (9, 9), (-9, 9)];
        const HEX: [(i32, i32); 4] = [(-5, -6), (11, -6), (5, 6), (-11, 6)];
        if !self.has_walls() {
            return SQUARE.len() as i32;
        }
        let is_clear = |&(dx, dy): &(i32, i32)| {
            let outermost = body.cells(self.grid).max_by_key(|it| i32::from(it.x) * dx + i32::from(it.y) * dy);
            let cell = outermost.unwrap_or(body.at);
            let centre = Point::centre(cell);
            let corner = centre.shifted((dx * UNIT / 20, dy * UNIT / 20));
            // A wall that cuts a corner off the cell is no cover against those on the token's own side of it.
            let is_cut_off = self.meets_wall(Blocks::Movement, Segment { from: corner, to: centre });
            self.is_open(
                Segment { from: Point::centre(from), to: if is_cut_off { centre } else { corner } },
                [from, cell],
            )
        };
        (if self.grid == Grid::Hex { HEX } else { SQUARE }).into_iter().filter(is_clear).count() as i32
    }

    #[inline]
    fn may_stop(&self, region: &Region) -> bool {
        self.map.walls.any() || region.is_confined && self.map.has_wall_tiles()
    }

    /// Whether a cell is within a shape's outline, with no wall between it and the shape's origin.
    #[inline]
    pub fn covers(&self, region: &Region, cell: Cell) -> bool {
        region.covers(self.grid, cell) && (!self.may_stop(region) || self.spreads_to(region, cell))
    }

    /// Whether a shape covers any cell of a body.
    #[inline]
    pub fn touches(&self, region: &Region, body: Body, elevation: i32) -> bool {
        region.touches(self.grid, body, elevation)
            && (!self.may_stop(region) || body.cells(self.grid).any(|cell| self.covers(region, cell)))
    }

    fn spreads_to(&self, region: &Region, cell: Cell) -> bool {
        !self.is_spent_after(1)
            && region.origin().cells(self.grid).any(|from| match region.is_confined {
                true => self.has_line_of_effect(from, cell),
                false => !self.meets_wall(Blocks::Movement, Segment::between(from, cell)),
            })
    }
}
