//! The terrain: heights, overhangs, difficult cells and walls.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, Grid};

use super::body::Body;
use super::cell_table::CellTable;
use super::host_sight::HostSight;
use super::walls::Walls;
use crate::data::{Outcome, Stop, cell_word};
use crate::limits;

/// One cell of the map. The default is open, level ground.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tile {
    /// The ground is solid up to here.
    pub height: i32,
    /// How difficult it is, at any elevation. What that costs is up to the game.
    pub penalty: i32,
    /// Nothing enters it, at any elevation.
    pub wall: bool,
    /// Nothing sees through it, at any elevation.
    pub opaque: bool,
    pub overhangs: Vec<Overhang>,
}

/// Something solid above the ground, such as a bridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overhang {
    pub bottom: i32,
    pub top: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MapSettings {
    /// The least and the greatest cell. Nothing moves outside them.
    pub bounds: Option<(Cell, Cell)>,
    /// Whether elevation counts in distances and shapes.
    pub counts_elevation: bool,
    /// Whether tokens rise and fall with the terrain.
    pub auto_elevation: bool,
}

impl Default for MapSettings {
    fn default() -> MapSettings {
        MapSettings { bounds: None, counts_elevation: true, auto_elevation: true }
    }
}

/// A tile without its overhangs, small enough to keep for every cell.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Ground {
    pub height: i16,
    pub penalty: i16,
    pub wall: bool,
    pub opaque: bool,
    pub overhung: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Map {
    pub settings: MapSettings,
    /// The grid that was chosen for this world, in place of the pack's.
    pub own_grid: Option<Grid>,
    pub walls: Walls,
    pub sight: HostSight,
    ground: CellTable<Ground>,
    overhangs: FxHashMap<Cell, Vec<Overhang>>,
    wall_tiles: usize,
}

impl Map {
    pub fn new(own_grid: Option<Grid>) -> Map {
        Map { own_grid, ..Map::default() }
    }

    #[inline]
    pub(crate) fn ground(&self, cell: Cell) -> Ground {
        self.ground.get(cell)
    }

    #[inline(always)]
    pub(crate) fn ground_around(&self, cell: Cell, grounds: &mut [Ground; 8]) {
        self.ground.around(cell, grounds);
    }

    #[inline]
    pub(crate) fn overhangs(&self, cell: Cell) -> &[Overhang] {
        if self.has_overhangs() { self.overhangs.get(&cell).map_or(&[], |overhangs| overhangs) } else { &[] }
    }

    #[inline]
    pub(crate) fn has_overhangs(&self) -> bool {
        !self.overhangs.is_empty()
    }

    #[inline]
    pub(crate) fn has_wall_tiles(&self) -> bool {
        self.wall_tiles > 0
    }

    /// Whether it is open, level ground without end.
    #[inline]
    pub(crate) fn is_bare(&self) -> bool {
        self.is_level() && !self.walls.any() && self.settings.bounds.is_none()
    }

    /// Whether it has no tiles.
    #[inline]
    pub(crate) fn is_level(&self) -> bool {
        self.ground.size() == 0
    }

    #[inline]
    pub(crate) fn holds(&self, cell: Cell) -> bool {
        self.settings.bounds.is_none_or(|(least, greatest)| cell.lies_between(least, greatest))
    }

    pub fn tile(&self, cell: Cell) -> Tile {
        let Ground { height, penalty, wall, opaque, .. } = self.ground(cell);
        Tile { height: height.into(), penalty: penalty.into(), wall, opaque, overhangs: self.overhangs(cell).to_vec() }
    }

    /// Those that are not open, level ground, in order.
    pub fn tiles(&self) -> Vec<(Cell, Tile)> {
        self.ground.written().into_iter().map(|cell| (cell, self.tile(cell))).collect()
    }

    /// At most how many bytes it takes.
    pub fn size(&self) -> usize {
        self.ground.size()
            + self.walls.size()
            + self.sight.size()
            + self.overhangs.len() * size_of::<(Cell, Vec<Overhang>, [Overhang; limits::OVERHANGS])>()
    }

    pub fn replace(&mut self, cell: Cell, tile: Tile) -> Tile {
        let (old, Tile { height, penalty, wall, opaque, overhangs }) = (self.tile(cell), tile);
        let overhung = !overhangs.is_empty();
        match (Ground { height: height as i16, penalty: penalty as i16, wall, opaque, overhung }) {
            level if level == Ground::default() => self.ground.erase(cell),
            ground => self.ground.set(cell, ground),
        }
        self.wall_tiles = self.wall_tiles + usize::from(wall) - usize::from(old.wall);
        if overhung {
            self.overhangs.insert(cell, overhangs);
        } else {
            self.overhangs.remove(&cell);
        }
        old
    }
}

impl Tile {
    /// Whether the map can hold this at a cell.
    pub(crate) fn check(&self, cell: Cell) -> Outcome {
        cell_word(cell.x.into(), cell.y.into())?;
        let limit = limits::COORDINATE;
        let mut heights = self.overhangs.iter().flat_map(|it| [it.bottom, it.top]).chain([self.height]);
        let flaw = if heights.any(|height| !(-limit..=limit).contains(&height)) {
            format!("a height must be between -{limit} and {limit}")
        } else if !(0..=limit).contains(&self.penalty) {
            format!("a penalty must be between 0 and {limit}")
        } else if self.overhangs.iter().any(|it| it.top <= it.bottom) {
            "an overhang's top must be above its bottom".into()
        } else if self.overhangs.len() > limits::OVERHANGS {
            format!("a cell has at most {} overhangs", limits::OVERHANGS)
        } else {
            return Ok(());
        };
        Err(Stop::invalid(format!("at {cell}, {flaw}")))
    }
}

impl MapSettings {
    pub(crate) fn check(&self) -> Outcome {
        match self.bounds {
            Some((least, greatest)) if !least.lies_between(least, greatest) => {
                Err(Stop::invalid(format!("the bounds {least} to {greatest} hold no cell; give the least first")))
            }
            _ => Ok(()),
        }
    }
}

impl Map {
    /// The lowest elevation from `least` up at which the body fits. It is as tall as it is wide.
    pub(crate) fn clearing(&self, grid: Grid, body: Body, least: i32) -> i32 {
        let mut level = body.cells(grid).map(|cell| i32::from(self.ground(cell).height)).fold(least, i32::max);
        if !self.has_overhangs() {
            return level;
        }
        let overhangs = body.cells(grid).flat_map(|cell| self.overhangs(cell));
        while let Some(met) = overhangs.clone().find(|it| it.bottom < level + body.span && level < it.top) {
            level = met.top;
        }
        level
    }

    /// The lowest and the highest of the surfaces beneath a body that comes in at an elevation.
    pub(crate) fn surfaces(&self, grid: Grid, body: Body, elevation: i32) -> (i32, i32) {
        let level = self.clearing(grid, body, elevation);
        let surface = |cell| {
            let tops = self.overhangs(cell).iter().map(|it| it.top).filter(|&top| top <= level);
            tops.fold(self.ground(cell).height.into(), i32::max)
        };
        body.cells(grid).map(surface).fold((i32::MAX, i32::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }
}
