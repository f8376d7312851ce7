//! The cells that a token covers.

use turnwright_pack::{Cell, ColumnId, Grid, Word, builtin};

use super::Store;
use crate::data::{Outcome, TokenId, within};
use crate::limits;

/// A patch `span` cells across: a square, or on hexes a triangle or a hexagon. It lies round `at`,
/// and an even span has its extra cells towards the higher coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Body {
    pub at: Cell,
    pub span: i32,
}

impl Body {
    pub fn of(at: Cell) -> Body {
        Body { at, span: 1 }
    }

    /// The least and the greatest offset from `at`, along any axis.
    #[inline]
    pub fn edges(self) -> (i32, i32) {
        (-((self.span - 1) / 2), self.span / 2)
    }

    #[inline]
    pub fn distance(self, grid: Grid, other: Body) -> i32 {
        let ((low, high), (other_low, other_high)) = (self.edges(), other.edges());
        let gap = |offset: i32| (offset + other_low - high).max(low - offset - other_high).max(0);
        let (dx, dy) = self.at.offset_to(other.at);
        match grid {
            Grid::Hex => gap(dx).max(gap(dy)).max(gap(dx + dy)),
            _ => grid.length(gap(dx), gap(dy)),
        }
    }

    pub fn covers(self, grid: Grid, cell: Cell) -> bool {
        self.distance(grid, Body::of(cell)) == 0
    }

    #[inline]
    pub fn cells(self, grid: Grid) -> impl Iterator<Item = Cell> + Clone {
        self.box_around(0).filter(move |&cell| self.span == 1 || self.covers(grid, cell))
    }

    /// Row by row, the cells of a box that holds all that is at most `margin` from it.
    #[inline]
    pub fn box_around(self, margin: i32) -> impl Iterator<Item = Cell> + Clone {
        let (low, high) = (self.edges().0 - margin, self.edges().1 + margin);
        let next = move |&(dx, dy): &(i32, i32)| Some(if dx < high { (dx + 1, dy) } else { (low, dy + 1) });
        let offsets = std::iter::successors(Some((low, low)), next).take_while(move |&(_, dy)| dy <= high);
        offsets.filter_map(move |(dx, dy)| self.at.shifted(dx, dy))
    }
}

/// An elevation, or a change to one, if the map reaches so far.
pub(crate) fn height(word: Word) -> Outcome<i32> {
    within(word.unsigned_abs() as usize, limits::COORDINATE as usize, "cells above or below the ground").map(|()| word)
}

fn span_of(word: Word) -> i32 {
    word.clamp(1, limits::SPAN)
}

/// Counts the tokens that are wide or off the ground, so that a world with none pays nothing for them.
#[derive(Clone, Default)]
pub(crate) struct BodyCounts {
    /// How many have each span above 1.
    wide: std::collections::BTreeMap<i32, u32>,
    raised: u32,
    /// How much further apart two tokens' cells can be than the tokens are.
    pub margin: i32,
}

impl BodyCounts {
    #[inline]
    pub fn is_plain(&self) -> bool {
        (self.raised == 0) & (self.margin == 0)
    }

    pub fn widest(&self) -> i32 {
        self.wide.last_key_value().map_or(1, |(&span, _)| span)
    }

    pub fn span_changed(&mut self, from: Word, to: Word) {
        if to > 1 {
            *self.wide.entry(span_of(to)).or_default() += 1;
        }
        if let Some(count) = self.wide.get_mut(&span_of(from)) {
            *count -= 1;
            self.wide.retain(|_, count| *count > 0);
        }
        self.margin = self.widest() / 2 * 2;
    }

    pub fn elevation_changed(&mut self, from: Word, to: Word) {
        self.raised = self.raised + u32::from(to != 0) - u32::from(from != 0);
    }
}

impl Store {
    /// Whether a token's column may hold a word. Those that give its body have limits.
    #[inline]
    pub(crate) fn check_body(&self, column: ColumnId, word: Word) -> Outcome {
        match column {
            builtin::ELEVATION => height(word).map(drop),
            _ if column == self.program.span => {
                within(word.max(0) as usize, limits::SPAN as usize, "cells across one token")
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn body(&self, token: TokenId) -> Body {
        Body { at: self.at(token), span: span_of(self.get(token, self.program.span)) }
    }

    #[inline]
    pub(crate) fn elevation(&self, token: TokenId) -> i32 {
        self.get(token, builtin::ELEVATION)
    }
}
