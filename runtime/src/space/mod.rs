//! The map, and what stands and moves on it. Geometry and search are here; prices are the game's.

mod areas;
mod body;
mod footing;
mod frontier;
mod history;
mod index;
mod map;
mod mover;
mod precedents;
mod region;
mod ruler;
mod search;
mod sheet;
mod sight;
mod surroundings;
mod travel;

pub(crate) use areas::Area;
pub(crate) use body::{Body, Bulk, height};
pub use footing::Footing;
pub(crate) use frontier::Frontier;
pub(crate) use index::AreaIndex;
pub(crate) use map::Map;
pub use map::{MapSettings, Overhang, Tile};
pub use mover::{Move, Obstacle, Tier};
pub(crate) use region::Region;
pub use ruler::{Leg, Quote, Splits};
pub use search::{Reached, Route};

use crate::machine::Machine;
use crate::pack::Word;
use crate::{Cell, Grid, TokenId};

impl Machine<'_> {
    /// Whether every distance between tokens is simply the steps between their cells.
    #[inline]
    pub(crate) fn is_flat(&self) -> bool {
        self.state.bulk().is_plain() && matches!(self.pack.grid, Grid::Square | Grid::Hex)
    }

    #[inline(always)]
    pub(crate) fn distance(&self, a: TokenId, b: TokenId) -> i32 {
        if self.is_flat() {
            return self.pack.grid.steps(self.state.at(a), self.state.at(b)).into();
        }
        self.distance_between_bodies(a, b)
    }

    #[inline(never)]
    fn distance_between_bodies(&self, a: TokenId, b: TokenId) -> i32 {
        self.distance_from(self.body(a), self.elevation(a), b)
    }

    /// Between the nearest cells, or the gap in elevation if that counts and is greater.
    pub(crate) fn distance_from(&self, body: Body, elevation: i32, token: TokenId) -> i32 {
        let gap = if self.state.map().settings.counts_elevation { elevation - self.elevation(token) } else { 0 };
        body.distance(self.pack.grid, self.body(token)).max(gap.abs())
    }

    /// The tokens with a cell at most `reach` from a body, at any elevation, in scene order.
    pub(crate) fn tokens_around(&self, body: Body, reach: i32) -> Vec<TokenId> {
        let (grid, mut found) = (self.pack.grid, Vec::<Word>::new());
        let margin = body.span / 2 + self.state.bulk().widest() / 2;
        self.state.tokens_near(grid, body.at, reach.saturating_add(margin), &mut found);
        let tokens = found.into_iter().map(|word| TokenId(word as u32));
        tokens.filter(|&token| body.distance(grid, self.body(token)) <= reach).collect()
    }

    pub(crate) fn cells(&mut self, list: Word) -> crate::fault::Outcome<Vec<Cell>> {
        Ok(self.elements(list)?.into_iter().map(Cell::from_word).collect())
    }

    pub(crate) fn add_cells(&mut self, cells: &[Cell]) -> crate::fault::Outcome<Word> {
        self.burn(cells.len())?;
        self.run.heap.add_list(cells.iter().map(|cell| cell.word()))
    }
}
