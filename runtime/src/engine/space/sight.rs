//! Line of sight, from the map and its opaque areas.

use turnwright_pack::Cell;

use crate::data::{Outcome, TokenId};
use crate::engine::reader::Reader;
use crate::store::{Body, Region};

/// One end of a line of sight: a cell, and the level of the eye.
type SightEnd = (Cell, i32);

impl Reader<'_, '_> {
    /// Whether a line is clear between the tops of any cell of a token and any cell of a body.
    pub(crate) fn sees(&mut self, viewer: TokenId, other: Body, elevation: i32) -> Outcome<bool> {
        let grid = self.pack.grid;
        let own = self.store.body(viewer);
        let steps = i32::from(grid.steps(own.at, other.at));
        let areas = self.terrain_near(viewer, own, steps + other.span)?.into_iter();
        let fog: Vec<_> = areas.filter(|(.., terrain)| terrain.opaque).map(|(_, region, _)| region).collect();
        for from in own.cells(grid) {
            for to in other.cells(grid) {
                self.vm.burn((steps as usize + 1) * (fog.len() + 1))?;
                let ends = [(from, self.store.elevation(viewer) + own.span - 1), (to, elevation + other.span - 1)];
                // A line of cells is not quite the same from its other end, but sight must be.
                if self.is_clear(ends[0], ends[1], &fog) || self.is_clear(ends[1], ends[0], &fog) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_clear(&self, (from, near): SightEnd, (to, far): SightEnd, fog: &[Region]) -> bool {
        let grid = self.pack.grid;
        let map = self.store.map();
        let steps = i32::from(grid.steps(from, to));
        // The level that the line is in, this many half steps along.
        let level = |half: i32| match steps {
            0 => {
                if half < 0 {
                    near
                } else {
                    far
                }
            }
            _ => {
                let half = half.clamp(0, 2 * steps);
                (near * (2 * steps - half) + far * half + steps).div_euclid(2 * steps)
            }
        };
        (0..=steps).all(|index| {
            let cell = grid.along(from, to, index).unwrap_or(to);
            let (ground, middle) = (map.ground(cell), level(2 * index));
            let (entry, exit) = (level(2 * index - 1), level(2 * index + 1));
            let is_between = 0 < index && index < steps;
            !(is_between && (ground.opaque || middle < i32::from(ground.height))
                || map.overhangs(cell).iter().any(|it| it.bottom <= entry.max(exit) && entry.min(exit) < it.top)
                || fog.iter().any(|region| region.spans_level(middle) && region.covers(grid, cell)))
        })
    }
}
