//! Cells, and the distance between them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::pack::Word;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grid {
    /// Eight neighbours; a diagonal counts as one.
    #[default]
    Square,
    /// Six neighbours, in axial coordinates.
    Hex,
}

/// `x` and `y` on a square grid; axial `q` and `r` on a hex one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Cell {
    pub x: i16,
    pub y: i16,
}

impl Cell {
    /// The cell, if a map can hold it.
    pub fn new(x: i32, y: i32) -> Option<Cell> {
        let on_map = |coordinate| (-limits::COORDINATE..=limits::COORDINATE).contains(&coordinate);
        (on_map(x) && on_map(y)).then_some(Cell { x: x as i16, y: y as i16 })
    }

    pub(crate) fn is_on_map(self) -> bool {
        Cell::new(self.x.into(), self.y.into()).is_some()
    }

    #[inline]
    pub(crate) fn from_word(word: Word) -> Cell {
        Cell { x: word as i16, y: (word >> 16) as i16 }
    }

    #[inline]
    pub(crate) fn word(self) -> Word {
        Word::from(self.y) << 16 | Word::from(self.x as u16)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

impl Grid {
    /// In the order of the prelude's `Grid`.
    pub const ALL: [Grid; 2] = [Grid::Square, Grid::Hex];

    /// Narrow and without branches, so that loops over it vectorise. Cells on a map cannot overflow it.
    #[inline]
    pub(crate) fn distance(self, a: Cell, b: Cell) -> i16 {
        let (dx, dy) = (a.x.wrapping_sub(b.x), a.y.wrapping_sub(b.y));
        let third_axis = dx.wrapping_add(dy).wrapping_abs() & -i16::from(self == Grid::Hex);
        dx.wrapping_abs().max(dy.wrapping_abs()).max(third_axis)
    }
}
