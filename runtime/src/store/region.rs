//! Bursts, lines and cones: the cells that a `Shape` takes in.

use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, Grid, Word};

use super::body::Body;
use super::heap::Heap;
use super::is_default;
use crate::data::{Outcome, Stop, TokenId};
use crate::limits;

/// In the order of the prelude's `ShapeForm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum ShapeForm {
    Round,
    Line,
    Cone,
}

/// Added to a `Shape`'s `width` to mark it as `confined`. Saved shapes fix the record's fields, and no width is so great.
const CONFINED: Word = 1 << 20;

/// The prelude's `Shape`, checked. Its own tests take no notice of walls, which [`Rays`](super::rays::Rays) adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region {
    form: ShapeForm,
    pub core: Body,
    towards: Cell,
    pub reach: i32,
    /// How wide a line is. A round shape with a width is a ring.
    width: i32,
    lowest: i32,
    highest: i32,
    /// The token that it is measured from.
    pub around: Option<TokenId>,
    /// Whether wall tiles stop it, as segment walls do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_confined: bool,
}

impl Region {
    /// Reads a `Shape`. Unless elevation counts, it reaches all the way up and down.
    pub fn of(heap: &Heap, shape: Word, counts_elevation: bool) -> Outcome<Region> {
        let [form, at, span, towards, reach, width, lowest, highest, around] = fields(heap, shape);
        let (lowest, highest) = if counts_elevation { (lowest, highest) } else { (i32::MIN, i32::MAX) };
        let region = Region {
            form: [ShapeForm::Round, ShapeForm::Line, ShapeForm::Cone][form as usize],
            core: Body { at: Cell::from_word(at), span: span.max(1) },
            towards: Cell::from_word(towards),
            reach: reach.max(-1),
            width: width.max(0) & !CONFINED,
            lowest,
            highest,
            around: TokenId::from_word(around),
            is_confined: width >= CONFINED,
        };
        region.check().map(|()| region)
    }

    /// All that is at most `reach` from a body, at any elevation.
    pub fn round(core: Body, reach: i32, around: Option<TokenId>) -> Region {
        let (form, towards) = (ShapeForm::Round, core.at);
        Region { form, core, towards, reach, width: 0, lowest: i32::MIN, highest: i32::MAX, around, is_confined: false }
    }

    /// The same shape in another place, at any elevation.
    pub fn moved(self, core: Body, towards: Cell) -> Region {
        Region { core, towards, lowest: i32::MIN, highest: i32::MAX, ..self }
    }

    /// Whether the two differ only in where they are.
    pub fn is_like(&self, other: &Region) -> bool {
        let shape = |it: &Region| (it.form, it.reach, it.width, it.around.is_some(), it.is_confined);
        shape(self) == shape(other)
    }

    pub fn is_round(&self) -> bool {
        self.form == ShapeForm::Round
    }

    /// Makes a copy of a `Shape` that wall tiles stop.
    pub fn confine(heap: &mut Heap, shape: Word) -> Outcome<Word> {
        let [form, at, span, towards, reach, width, lowest, highest, around] = fields(heap, shape);
        heap.add_record(&[form, at, span, towards, reach, width.max(0) | CONFINED, lowest, highest, around])
    }

    /// The cells that it spreads from: all of a token's that it is drawn round, or else one.
    pub fn origin(&self) -> Body {
        if self.around.is_some() { self.core } else { Body::of(self.core.at) }
    }

    /// No cell of it is further than this from its core.
    pub fn margin(&self) -> i32 {
        self.reach.max(0)
    }

    pub fn check(&self) -> Outcome {
        let is_sound = self.core.at.is_on_map()
            && self.towards.is_on_map()
            && self.reach <= limits::SHAPE
            && (1..=limits::SHAPE).contains(&self.core.span)
            && (0..=limits::SPAN).contains(&self.width);
        let flaw =
            || format!("a shape reaches at most {} cells, and a line is at most {} wide", limits::SHAPE, limits::SPAN);
        if is_sound { Ok(()) } else { Err(Stop::invalid(flaw())) }
    }

    pub fn spans_level(&self, elevation: i32) -> bool {
        (self.lowest..=self.highest).contains(&elevation)
    }

    pub fn covers(&self, grid: Grid, cell: Cell) -> bool {
        let apex = self.core.at;
        let distance = self.core.distance(grid, Body::of(cell));
        distance <= self.reach
            && match self.form {
                ShapeForm::Round => self.width == 0 || distance > self.reach - self.width,
                ShapeForm::Line if is_far_aside(apex.offset_to(self.towards), apex.offset_to(cell), self.width) => {
                    false
                }
                ShapeForm::Line if self.width <= 1 => {
                    distance >= i32::from(self.around.is_some())
                        && grid.along(apex, self.towards, grid.steps(apex, cell).into()) == Some(cell)
                }
                ShapeForm::Line => {
                    let steps = i32::from(grid.steps(apex, cell));
                    let width = self.width;
                    let first = i32::from(self.around.is_some());
                    let mut spine = ((steps - width).max(first)..=steps + width)
                        .filter_map(|index| grid.along(apex, self.towards, index));
                    distance >= first && spine.any(|at| Body { at, span: width }.covers(grid, cell))
                }
                ShapeForm::Cone => is_in_cone(grid, apex.offset_to(self.towards), apex.offset_to(cell)),
            }
    }

    /// Row by row, some cells among which are all that it covers.
    pub fn possible_cells(&self, grid: Grid) -> Vec<Cell> {
        if self.form != ShapeForm::Line || self.width > 1 {
            return self.core.box_around(self.margin()).collect();
        }
        let steps = 0..=self.margin() + self.core.span;
        let line = steps.map_while(|index| grid.along(self.core.at, self.towards, index));
        let mut cells = Vec::from_iter(line.take_while(|&cell| self.core.distance(grid, Body::of(cell)) <= self.reach));
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        cells
    }

    pub fn touches(&self, grid: Grid, body: Body, elevation: i32) -> bool {
        self.spans_level(elevation)
            && self.core.distance(grid, body) <= self.reach
            && ((self.form, self.width) == (ShapeForm::Round, 0)
                || body.cells(grid).any(|cell| self.covers(grid, cell)))
    }
}

fn fields(heap: &Heap, shape: Word) -> [Word; 9] {
    std::array::from_fn(|index| heap.field(shape, index as u32))
}

/// A quick test that rules out most cells. Rounding moves a line's spine by at most one cell on each axis.
fn is_far_aside((ax, ay): (i32, i32), (bx, by): (i32, i32), width: i32) -> bool {
    (ax * by - ay * bx).abs() > (ax.abs() + ay.abs()) * (width / 2 + 1)
}

/// A cone on squares is as wide as it is long. One on hexes fills a sixth of the circle.
fn is_in_cone(grid: Grid, (ax, ay): (i32, i32), (bx, by): (i32, i32)) -> bool {
    let (dot, cross) = (ax * bx + ay * by, (ax * by - ay * bx).abs());
    let (ahead, aside) = if grid == Grid::Hex { (2 * dot + ax * by + ay * bx, 3 * cross) } else { (dot, 2 * cross) };
    ahead > 0 && aside <= ahead
}
