//! Line of sight, from the map or the host's word, and from opaque areas.

use turnwright_pack::Cell;

use crate::data::{Outcome, TokenId};
use crate::engine::Engine;
use crate::engine::reader::Reader;
use crate::store::{Body, Change, Rays, Region, Sight, Store};

/// One end of a line of sight: a cell, and the level of the eye.
type SightEnd = (Cell, i32);

/// What can block a line of sight.
struct Screens<'s> {
    store: &'s Store,
    /// False where the host has said that its own map leaves the line clear.
    minds_map: bool,
    fog: Vec<Region>,
}

impl Engine<'_> {
    pub(crate) fn set_sight(&mut self, viewers: &[Sight]) -> Outcome {
        self.batch(|engine| {
            for sight in viewers {
                sight.tokens().try_for_each(|token| engine.store.require_known(token).map(drop))?;
                engine.change(Change::Sight(Box::new(sight.clone())))?;
            }
            Ok(())
        })
    }
}

impl Reader<'_, '_> {
    pub(crate) fn sees_token(&mut self, viewer: TokenId, other: TokenId) -> Outcome<bool> {
        match self.store.map().sight.sees(viewer, other) {
            Some(false) => Ok(false),
            told => self.sees(viewer, self.store.body(other), self.store.elevation(other), told.is_none()),
        }
    }

    pub(crate) fn sees_cell(&mut self, viewer: TokenId, cell: Cell) -> Outcome<bool> {
        self.sees(viewer, Body::of(cell), self.store.map().ground(cell).height.into(), true)
    }

    /// Whether a line is clear between the tops of any cell of a token and any cell of a body.
    fn sees(&mut self, viewer: TokenId, other: Body, elevation: i32, minds_map: bool) -> Outcome<bool> {
        let grid = self.store.grid();
        let own = self.store.body(viewer);
        let steps = i32::from(grid.steps(own.at, other.at));
        let areas = self.terrain_near(viewer, own, steps + other.span)?;
        let fog = areas.iter().filter(|(.., terrain)| terrain.opaque).map(|&(_, region, _)| region).collect();
        let screens = Screens { store: self.store, minds_map, fog };
        for from in own.cells(grid) {
            for to in other.cells(grid) {
                self.vm.burn((steps as usize + 1) * (screens.fog.len() + 1))?;
                let ends = [(from, self.store.elevation(viewer) + own.span - 1), (to, elevation + other.span - 1)];
                if self.cast(|rays| screens.leave_clear(rays, ends))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Screens<'_> {
    fn leave_clear(&self, rays: &Rays, [near, far]: [SightEnd; 2]) -> bool {
        // A line of cells is not quite the same from its other end, but only a one-way wall may make sight differ.
        !(self.minds_map && rays.is_screened(near.0, far.0))
            && (self.is_clear(rays, near, far) || self.is_clear(rays, far, near))
    }

    fn is_clear(&self, rays: &Rays, (from, near): SightEnd, (to, far): SightEnd) -> bool {
        let grid = self.store.grid();
        let map = self.store.map();
        if map.is_level() && self.fog.is_empty() && near.min(far) >= 0 {
            return true;
        }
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
            let is_walled = is_between && (ground.opaque || middle < i32::from(ground.height))
                || map.overhangs(cell).iter().any(|it| it.bottom <= entry.max(exit) && entry.min(exit) < it.top);
            !(self.minds_map && is_walled
                || self.fog.iter().any(|region| region.spans_level(middle) && rays.covers(region, cell)))
        })
    }
}
