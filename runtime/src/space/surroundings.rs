//! What a step meets: walls, heights, difficult terrain, areas and other tokens.

use super::mover::{Mover, Obstacle, Stance, Stride};
use super::{Body, Footing, Region};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::Setting;
use crate::{Cell, Grid, InstanceId, TokenId, limits};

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

/// A search asks once for each block of this many cells across, as a power of two, whether it is calm.
const BLOCK: i32 = 3;
/// How many such answers it keeps, each way.
pub(super) const CALM_BLOCKS: usize = 32;

impl Machine<'_> {
    /// The areas that may come within `margin` of a body and that are terrain to a token.
    pub(super) fn terrain_near(
        &mut self,
        token: TokenId,
        body: Body,
        margin: i32,
    ) -> Outcome<Vec<(InstanceId, Region, Terrain)>> {
        let mut found = Vec::new();
        for id in self.state.areas().near(body, margin) {
            let (Some(bearing), Some(region)) = (self.bearing_of(id), self.area(id).map(|area| area.region)) else {
                continue;
            };
            if region.core.distance(self.pack.grid, body) > region.margin() + 2 * margin {
                continue;
            }
            let arguments = bearing.arguments(token.word());
            for rule in self.rules.ancestry(bearing.class).flat_map(|class| &class.terrain) {
                if rule.when.map_or(Ok(1), |when| self.evaluate(when, &arguments))? != 0 {
                    let [penalty, keeps_out, keeps_in, opaque] = self.purely(|machine| {
                        let record = machine.call(rule.value, &arguments)?;
                        Ok([0, 1, 2, 3].map(|index| machine.run.heap.field(record, index)))
                    })?;
                    let penalty = penalty.max(0);
                    crate::fault::within(penalty as usize, limits::COORDINATE as usize, "for a penalty")?;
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
        let (map, body) = (self.state.map(), Body { at, span: token.map_or(1, |token| self.body(token).span) });
        body.cells(self.pack.grid).all(|cell| map.holds(cell) && !map.ground(cell).wall)
            && self
                .tokens_around(body, 0)
                .into_iter()
                .all(|other| Some(other) == token || self.state.is_concealed(other))
    }
}

/// The two cells that a diagonal step passes between.
#[inline]
fn corners(grid: Grid, from: Cell, to: Cell) -> Option<[Cell; 2]> {
    (grid.is_diagonal(from, to) && grid.steps(from, to) == 1)
        .then_some([Cell { x: from.x, ..to }, Cell { y: from.y, ..to }])
}

impl Mover<'_> {
    /// Where a stride comes down, or what is in its way.
    #[inline(always)]
    pub(super) fn land(
        &mut self,
        machine: &mut Machine,
        from: Stance,
        stride: Stride,
    ) -> Outcome<Result<Landing, Obstacle>> {
        if self.span == 1 && self.is_calm(machine, stride.to)? {
            let (map, to) = (machine.state.map(), stride.to);
            let ground = map.ground(to);
            let is_pinched = || {
                corners(machine.pack.grid, from.cell, to)
                    .is_some_and(|it| it.map(|it| map.ground(it).wall) == [true; 2])
            };
            if !map.holds(to) {
                return Ok(Err(Obstacle::Edge));
            } else if ground.wall || map.has_walls() && is_pinched() {
                return Ok(Err(Obstacle::Wall));
            } else if !ground.overhung {
                let elevation = self.rest(from.elevation, (ground.height.into(), ground.height.into()));
                return Ok(Ok(Landing { elevation, penalty: ground.penalty.into() }));
            }
        }
        self.land_among_things(machine, from, stride)
    }

    /// The elevation that the footing gives, over the lowest and the highest surface beneath.
    #[inline]
    fn rest(&self, elevation: i32, (lowest, highest): (i32, i32)) -> i32 {
        match self.footing {
            Footing::Ground if highest - lowest < self.steps_over => lowest,
            Footing::Ground => highest,
            Footing::Hold => highest.max(self.plan.start + self.plan.offset),
            Footing::Ignore => elevation,
        }
    }

    /// The elevation at which the mover settles on a cell. The last stride adds the manual offset.
    pub(super) fn settle(&self, machine: &Machine, at: Cell, elevation: i32, is_last: bool) -> i32 {
        let (map, grid, body) = (machine.state.map(), machine.pack.grid, Body { at, span: self.span });
        let floor = if self.footing == Footing::Hold { self.plan.start + self.plan.offset } else { elevation };
        let rested = self.rest(elevation, map.surfaces(grid, body, elevation.max(floor)));
        match self.footing {
            Footing::Ground if is_last && self.plan.offset > 0 => map.clearing(grid, body, rested + self.plan.offset),
            Footing::Ignore if is_last => rested + self.plan.offset,
            _ => rested,
        }
    }

    /// Whether a search has found no token or area near enough to matter to a step to or from a cell.
    #[inline(always)]
    pub(super) fn is_calm(&mut self, machine: &mut Machine, cell: Cell) -> Outcome<bool> {
        let block = Cell { x: cell.x >> BLOCK, y: cell.y >> BLOCK };
        let slot = (block.y as usize % CALM_BLOCKS) * CALM_BLOCKS + block.x as usize % CALM_BLOCKS;
        match self.calm.get(slot) {
            None => Ok(false),
            Some(&Some((known, is_calm))) if known == block => Ok(is_calm),
            Some(_) => self.look_over(machine, block).inspect(|&is_calm| self.calm[slot] = Some((block, is_calm))),
        }
    }

    #[cold]
    fn look_over(&self, machine: &mut Machine, block: Cell) -> Outcome<bool> {
        let half = 1 << (BLOCK - 1);
        let middle = Body::of(Cell { x: (block.x << BLOCK) + half, y: (block.y << BLOCK) + half });
        let margin = i32::from(half) + self.span;
        let minds_tokens = [Setting::Passes, Setting::Shares].iter().any(|&it| self.movement.setting(it).is_some());
        let is_near = |&other: &TokenId| {
            let body = machine.body(other);
            other != self.plan.token && middle.distance(Grid::Square, body) <= margin
        };
        Ok(!(minds_tokens && machine.tokens_around(middle, 2 * margin).iter().any(is_near))
            && machine.terrain_near(self.plan.token, middle, margin)?.is_empty())
    }

    #[inline(never)]
    fn land_among_things(
        &mut self,
        machine: &mut Machine,
        from: Stance,
        stride: Stride,
    ) -> Outcome<Result<Landing, Obstacle>> {
        let (grid, token) = (machine.pack.grid, self.plan.token);
        let (old, new) = (Body { at: from.cell, span: self.span }, Body { at: stride.to, span: self.span });
        machine.burn((self.span * self.span) as usize)?;
        let entered = new.cells(grid).filter(|&cell| !old.covers(grid, cell));
        let elevation = self.settle(machine, stride.to, from.elevation, stride.is_last);
        let is_calm = self.is_calm(machine, stride.to)?;

        let mut areas = if is_calm { Vec::new() } else { machine.terrain_near(token, new, 1)? };
        if self.leaps {
            areas.extend(machine.terrain_near(token, old, 0)?);
        }
        // What a token carries round with it is never in its way.
        areas.retain(|(_, region, _)| region.around != Some(token));
        let over = |cell| areas.iter().filter(move |(_, it, _)| it.spans_level(elevation) && it.covers(grid, cell));
        let map = machine.state.map();
        let barrier = |cell| match map.ground(cell).wall {
            true => Some(Obstacle::Wall),
            false => over(cell)
                .find(|(_, region, terrain)| terrain.keeps_out && !region.touches(grid, old, from.elevation))
                .map(|&(id, ..)| Obstacle::Area(id)),
        };
        let pinch =
            corners(grid, from.cell, stride.to).filter(|_| !self.leaps).and_then(|[a, b]| barrier(a).and(barrier(b)));
        let cage = areas.iter().find(|(_, region, terrain)| {
            terrain.keeps_in
                && region.touches(grid, old, from.elevation)
                && !(region.spans_level(elevation) && entered.clone().all(|cell| region.covers(grid, cell)))
        });
        let obstacle = (entered.clone().any(|cell| !map.holds(cell)).then_some(Obstacle::Edge))
            .or_else(|| entered.clone().find_map(barrier))
            .or(pinch)
            .or(cage.map(|&(id, ..)| Obstacle::Area(id)));
        if let Some(obstacle) = obstacle {
            return Ok(Err(obstacle));
        }
        let worst = |cell| over(cell).map(|(.., it)| it.penalty).fold(map.ground(cell).penalty.into(), i32::max);
        let landing = Landing { elevation, penalty: entered.map(worst).max().unwrap_or(0) };
        let passing =
            if self.leaps { None } else { self.token_in_way(machine, Setting::Passes, Some(old), new.at, elevation)? };
        Ok(passing.map_or(Ok(landing), |other| Err(Obstacle::Token(other))))
    }

    /// A token whose space the mover would have a part of, and of which the setting is false. Those
    /// that it is already tangled with do not count, nor do concealed ones, which that would reveal.
    pub(super) fn token_in_way(
        &mut self,
        machine: &mut Machine,
        setting: Setting,
        leaving: Option<Body>,
        at: Cell,
        elevation: i32,
    ) -> Outcome<Option<TokenId>> {
        let Some(function) = self.movement.setting(setting) else { return Ok(None) };
        if self.is_calm(machine, at)? {
            return Ok(None);
        }
        for other in machine.tokens_around(Body { at, span: self.span }, 0) {
            let (body, level) = (machine.body(other), machine.elevation(other));
            if other != self.plan.token
                && !machine.state.is_concealed(other)
                && (level < elevation + self.span && elevation < level + body.span)
                && leaving.is_none_or(|old| old.distance(machine.pack.grid, body) > 0)
                && machine.evaluate(function, &[self.plan.token.word(), other.word()])? == 0
            {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}
