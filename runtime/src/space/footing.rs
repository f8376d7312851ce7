//! The elevation at which a body comes to rest on the terrain.

use serde::{Deserialize, Serialize};

use super::{Body, Map};
use crate::Grid;

/// How a moving token follows the terrain. In the order of the prelude's `Footing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Footing {
    /// It stands on a surface: it climbs what it must, and comes down off ledges.
    Ground,
    /// Its starting elevation is a floor. It rises only where terrain fills its space.
    Hold,
    /// It ignores heights.
    Ignore,
}

impl Footing {
    pub const ALL: [Footing; 3] = [Footing::Ground, Footing::Hold, Footing::Ignore];
}

impl Map {
    /// The lowest elevation from `least` up at which the body fits. It is as tall as it is wide.
    pub(super) fn clearing(&self, grid: Grid, body: Body, least: i32) -> i32 {
        let mut level = body.cells(grid).map(|cell| i32::from(self.ground(cell).height)).fold(least, i32::max);
        let overhangs = body.cells(grid).flat_map(|cell| self.overhangs(cell));
        while let Some(met) = overhangs.clone().find(|it| it.bottom < level + body.span && level < it.top) {
            level = met.top;
        }
        level
    }

    /// The lowest and the highest of the surfaces beneath a body that comes in at an elevation.
    pub(super) fn surfaces(&self, grid: Grid, body: Body, elevation: i32) -> (i32, i32) {
        let level = self.clearing(grid, body, elevation);
        let surface = |cell| {
            let tops = self.overhangs(cell).iter().map(|it| it.top).filter(|&top| top <= level);
            tops.fold(self.ground(cell).height.into(), i32::max)
        };
        body.cells(grid).map(surface).fold((i32::MAX, i32::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }
}
