//! What a step meets: walls, heights, difficult terrain, areas and other tokens.

use turnwright_pack::{Cell, Grid, Setting};

use super::footing::Footing;
use super::mover::{Mover, MoverState, Obstacle, PlannedStep};
use crate::data::{InstanceId, Outcome, TokenId, within};
use crate::engine::reader::Reader;
use crate::eval::{Budgets, Environment};
use crate::limits;
use crate::store::{Body, Region};

/// The prelude's `Terrain`: what an area is to one token.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Terrain {
    pub penalty: i32,
    pub keeps_out: bool,
    pub keeps_in: bool,
    pub opaque: bool,
}

/// Where a step comes down.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub elevation: i32,
    /// The worst among the cells that it newly enters.
    pub penalty: i32,
}

impl Reader<'_, '_> {
    /// The areas that may come within `margin` of a body and that are terrain to a token.
    pub(super) fn terrain_near(
        &mut self,
        token: TokenId,
        body: Body,
        margin: i32,
    ) -> Outcome<Vec<(InstanceId, Region, Terrain)>> {
        let mut found = Vec::new();
        if !self.store.has_terrain() {
            return Ok(found);
        }
        for id in self.store.areas().near(body, margin) {
            let (Some(attachment), Some(region)) =
                (self.store.attachment_of(id), self.store.area(id).map(|area| area.region))
            else {
                continue;
            };
            if region.core.distance(self.store.grid(), body) > region.margin() + 2 * margin {
                continue;
            }
            let arguments = attachment.arguments(token.word());
            for rule in self.program.ancestry(attachment.class).flat_map(|class| &class.terrain) {
                if rule.when.map_or(Ok(1), |when| self.evaluate(when, &arguments))? != 0 {
                    let [penalty, keeps_out, keeps_in, opaque] = self.as_condition(|reader| {
                        let record = reader.call(rule.value, &arguments)?;
                        Ok([0, 1, 2, 3].map(|index| reader.vm.heap.field(record, index)))
                    })?;
                    let penalty = penalty.max(0);
                    within(penalty as usize, limits::COORDINATE as usize, "for a penalty")?;
                    let (keeps_out, keeps_in, opaque) = (keeps_out != 0, keeps_in != 0, opaque != 0);
                    found.push((id, region, Terrain { penalty, keeps_out, keeps_in, opaque }));
                }
            }
        }
        Ok(found)
    }

    /// Whether a token, or with none one cell's worth of anything, could be put at a cell. Concealed tokens
    /// take no room, or the gaps in a list of free cells would show where they are.
    pub(crate) fn has_room(&self, at: Cell, token: Option<TokenId>) -> bool {
        let map = self.store.map();
        let body = Body { at, span: token.map_or(1, |token| self.store.body(token).span) };
        body.cells(self.store.grid()).all(|cell| map.holds(cell) && !map.ground(cell).wall)
            && map.walls.overlap(self.store.grid(), body) == 0
            && self
                .store
                .tokens_around(body, 0)
                .into_iter()
                .all(|other| Some(other) == token || self.store.is_concealed(other))
    }
}

/// The two cells that a diagonal step passes between.
#[inline]
fn corners(grid: Grid, from: Cell, to: Cell) -> Option<[Cell; 2]> {
    (grid.is_diagonal(from, to) && grid.steps(from, to) == 1)
        .then_some([Cell { x: from.x, ..to }, Cell { y: from.y, ..to }])
}

impl Mover<'_> {
    /// Where a step lands, or what is in its way.
    #[inline(always)]
    pub(super) fn land(
        &mut self,
        reader: &mut Reader,
        from: MoverState,
        planned: PlannedStep,
    ) -> Outcome<Result<Landing, Obstacle>> {
        if reader.store.map().walls.any() && self.meets_segment_wall(reader, from.cell, planned.to)? {
            return Ok(Err(Obstacle::Wall));
        } else if !self.leaps && self.steps_as_one_cell(reader) && self.is_obstacle_free(reader, planned.to)? {
            let map = reader.store.map();
            let to = planned.to;
            let ground = map.ground(to);
            let is_pinched = || {
                corners(reader.store.grid(), from.cell, to)
                    .is_some_and(|it| it.map(|it| map.ground(it).wall) == [true; 2])
            };
            if !map.holds(to) {
                return Ok(Err(Obstacle::Edge));
            } else if ground.wall || map.has_wall_tiles() && is_pinched() {
                return Ok(Err(Obstacle::Wall));
            } else if !ground.overhung {
                let elevation = self.footing_elevation(from.elevation, (ground.height.into(), ground.height.into()));
                return Ok(Ok(Landing { elevation, penalty: ground.penalty.into() }));
            }
        }
        self.land_among_things(reader, from, planned)
    }

    /// Whether the ground of one cell tells all about a step. On a bare map it does so for a token of any width.
    #[inline(always)]
    pub(super) fn steps_as_one_cell(&self, reader: &Reader) -> bool {
        self.span == 1 || reader.store.map().is_bare()
    }

    /// A leap goes over walls, but cannot land astride one.
    fn meets_segment_wall(&self, reader: &mut Reader, from: Cell, to: Cell) -> Outcome<bool> {
        let grid = reader.store.grid();
        let walls = &reader.store.map().walls;
        reader.vm.burn((self.span * self.span - 1) as usize)?;
        Ok(match self.leaps {
            true => walls.overlap(grid, Body { at: to, span: self.span }) > 0,
            false => walls.block_body(grid, Body { at: from, span: self.span }, to),
        })
    }

    /// The elevation that the footing gives, over the lowest and the highest surface beneath.
    #[inline]
    fn footing_elevation(&self, elevation: i32, (lowest, highest): (i32, i32)) -> i32 {
        match self.footing {
            Footing::Ground if highest - lowest < self.steps_over => lowest,
            Footing::Ground => highest,
            Footing::Hold => highest.max(self.plan.start + self.plan.offset),
            Footing::Ignore => elevation,
        }
    }

    /// The elevation at which the mover settles on a cell. The last step adds the manual offset.
    pub(super) fn resting_elevation(&self, reader: &Reader, at: Cell, elevation: i32, is_last: bool) -> i32 {
        let map = reader.store.map();
        let grid = reader.store.grid();
        let body = Body { at, span: self.span };
        let floor = if self.footing == Footing::Hold { self.plan.start + self.plan.offset } else { elevation };
        let rested = self.footing_elevation(elevation, map.surfaces(grid, body, elevation.max(floor)));
        match self.footing {
            Footing::Ground if is_last && self.plan.offset > 0 => map.clearing(grid, body, rested + self.plan.offset),
            Footing::Ignore if is_last => rested + self.plan.offset,
            _ => rested,
        }
    }

    #[inline(never)]
    fn land_among_things(
        &mut self,
        reader: &mut Reader,
        from: MoverState,
        planned: PlannedStep,
    ) -> Outcome<Result<Landing, Obstacle>> {
        let grid = reader.store.grid();
        let token = self.plan.token;
        let (old, new) = (Body { at: from.cell, span: self.span }, Body { at: planned.to, span: self.span });
        reader.vm.burn((self.span * self.span) as usize)?;
        let entered = new.cells(grid).filter(|&cell| !old.covers(grid, cell));
        let elevation = self.resting_elevation(reader, planned.to, from.elevation, planned.is_last);
        let is_obstacle_free = self.is_obstacle_free(reader, planned.to)?;

        let mut areas = if is_obstacle_free { Vec::new() } else { reader.terrain_near(token, new, 1)? };
        if self.leaps {
            areas.extend(reader.terrain_near(token, old, 0)?);
        }
        // What a token carries round with it is never in its way.
        areas.retain(|(_, region, _)| region.around != Some(token));
        let rays = &reader.store.rays();
        let over = |cell| areas.iter().filter(move |(_, it, _)| it.spans_level(elevation) && rays.covers(it, cell));
        let map = reader.store.map();
        let barrier = |cell| match map.ground(cell).wall {
            true => Some(Obstacle::Wall),
            false => over(cell)
                .find(|(_, region, terrain)| terrain.keeps_out && !rays.touches(region, old, from.elevation))
                .map(|&(id, ..)| Obstacle::Area(id)),
        };
        let pinch =
            corners(grid, from.cell, planned.to).filter(|_| !self.leaps).and_then(|[a, b]| barrier(a).and(barrier(b)));
        let cage = areas.iter().find(|(_, region, terrain)| {
            terrain.keeps_in
                && rays.touches(region, old, from.elevation)
                && !(region.spans_level(elevation) && entered.clone().all(|cell| rays.covers(region, cell)))
        });
        let obstacle = (entered.clone().any(|cell| !map.holds(cell)).then_some(Obstacle::Edge))
            .or_else(|| entered.clone().find_map(barrier))
            .or(pinch)
            .or(cage.map(|&(id, ..)| Obstacle::Area(id)));
        if let Some(obstacle) = obstacle {
            return reader.vm.burn(rays.fuel()).map(|()| Err(obstacle));
        }
        let worst = |cell| over(cell).map(|(.., it)| it.penalty).fold(map.ground(cell).penalty.into(), i32::max);
        let penalty = entered.map(worst).max().unwrap_or(0);
        reader.vm.burn(rays.fuel())?;
        let is_crowded = penalty == 0 && self.token_in_way(reader, Setting::Slips, None, new.at, elevation)?.is_some();
        let landing = Landing { elevation, penalty: penalty + i32::from(is_crowded) };
        let passing =
            if self.leaps { None } else { self.token_in_way(reader, Setting::Passes, Some(old), new.at, elevation)? };
        Ok(passing.map_or(Ok(landing), |other| Err(Obstacle::Token(other))))
    }

    /// A token that the mover would overlap, and for which the setting is false. Tokens that it already overlaps do not
    /// count. Nor do concealed ones, as blocking the move would reveal them.
    pub(super) fn token_in_way(
        &mut self,
        reader: &mut Reader,
        setting: Setting,
        leaving: Option<Body>,
        at: Cell,
        elevation: i32,
    ) -> Outcome<Option<TokenId>> {
        let Some(function) = self.movement.setting(setting) else { return Ok(None) };
        if self.is_obstacle_free(reader, at)? {
            return Ok(None);
        }
        for other in reader.store.tokens_around(Body { at, span: self.span }, 0) {
            let (body, level) = (reader.store.body(other), reader.store.elevation(other));
            if other != self.plan.token
                && !reader.store.is_concealed(other)
                && (level < elevation + self.span && elevation < level + body.span)
                && leaving.is_none_or(|old| old.distance(reader.store.grid(), body) > 0)
                && reader.evaluate(function, &[self.plan.token.word(), other.word()])? == 0
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}
