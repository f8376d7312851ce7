//! Areas, sight and movement on the map. Geometry and search are here, and the prices are the game's.

mod any_angle;
mod areas;
mod footing;
mod frontier;
mod history;
mod mover;
mod obstacles;
mod ruler;
mod search;
mod shapes;
mod sight;
mod step_cache;
mod surroundings;
mod travel;
mod walls;

use turnwright_pack::Cell;

pub use footing::Footing;
pub(crate) use frontier::Frontier;
pub(crate) use mover::MovePlan;
pub use mover::{Move, Obstacle, Tier};
pub use ruler::{Leg, Quote, Splits};
pub use search::{Reached, Route};

use super::Engine;
use crate::data::Outcome;
use crate::store::{Body, Change, MapSettings, Tile};

impl Engine<'_> {
    pub(crate) fn paint(&mut self, cell: Cell, tile: Tile) -> Outcome {
        tile.check(cell)?;
        let changes_wall = tile.wall != self.store.map().ground(cell).wall;
        self.change(Change::Tile(cell, Box::new(tile)))?;
        if changes_wall {
            let mut areas = self.store.areas().near(Body::of(cell), 1);
            areas.retain(|&mut id| self.store.area(id).is_some_and(|area| area.region.is_confined));
            self.spread_areas_again(areas)?;
        }
        Ok(())
    }

    pub(crate) fn set_map(&mut self, settings: MapSettings) -> Outcome {
        settings.check()?;
        self.mark_everyone_dirty();
        self.change(Change::Map(settings))
    }
}
