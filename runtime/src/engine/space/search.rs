//! Reach and pathfinding: one search over cell, elevation and the movement type's memory.
//!
//! A step costs at least its length, so the steps left to a goal never overestimate the cost.

use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, Grid, Setting};

use super::any_angle::AnyAngleSearch;
use super::frontier::{Frontier, Node, NodeIndex, StepRole};
use super::mover::{MovePlan, Mover, MoverState, PlannedStep, SINGLE};
use super::ruler::tier_of;
use super::step_cache::{Arrival, DIAGONALS, StepCache, StepOrigin};
use crate::data::{Outcome, Stop, cell_word};
use crate::engine::reader::Reader;
use crate::limits;
use crate::store::{Body, Ground};

/// A cell that a token can stop on, by the cheapest way there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reached {
    pub cell: Cell,
    pub elevation: i32,
    pub cost: i32,
    /// A position among the type's tiers. None is beyond them all.
    pub tier: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Route {
    /// Every cell, without the start. On a gridless map, only the end of each straight leg.
    pub path: Vec<Cell>,
    pub cost: i32,
}

/// The fuel for going on from one cell.
pub(super) const FUEL: usize = 16;

/// What a search looks for, and how far.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub goal: Option<Cell>,
    /// The least and the greatest cell to look at.
    pub window: (Cell, Cell),
    pub budget: i32,
}

struct PathSearch<'p> {
    frontier: Frontier,
    cache: StepCache,
    mover: Mover<'p>,
    grid: Grid,
    scope: Scope,
    /// Whether all ways to a cell end in the same state, so that the cheapest is all that matters.
    is_memoryless: bool,
}

impl PathSearch<'_> {
    /// Calls `arrive` with each cell that can be stopped on, cheapest first, until it returns true.
    fn run(&mut self, reader: &mut Reader, mut arrive: impl FnMut(&Frontier, NodeIndex, Node) -> bool) -> Outcome {
        let start = Node { state: self.mover.start(reader)?, ..Node::default() };
        self.frontier.restart(start, self.scope.budget);
        self.leave_start(reader, start.state.cell)?;
        let can_cache = self.mover.steps_as_one_cell(reader) && self.mover.ignores_place();
        while let Some((link, node)) = self.frontier.take() {
            let cell = node.state.cell;
            let vicinity = self.mover.vicinity(reader, cell)?;
            if node.role != StepRole::GoesOn
                && self.scope.goal.map_or(cell != start.state.cell, |goal| cell == goal)
                && !*self.frontier.is_reported(node.site)
                && (vicinity.is_obstacle_free()
                    || self.mover.token_in_space(reader, self.frontier.node(link).state)?.is_none())
            {
                *self.frontier.is_reported(node.site) = true;
                if arrive(&self.frontier, link, node) {
                    break;
                }
            }
            if node.role != StepRole::Stops && node.cost < self.scope.budget {
                reader.vm.burn(FUEL)?;
                match StepOrigin::of(&node, &self.mover, self.grid) {
                    Some(origin) if !vicinity.has_terrain && can_cache => {
                        let blocked = if vicinity.is_crowded { self.blocked_directions(reader, cell)? } else { 0 };
                        self.go_on_in_the_open(reader, link, &node, origin, blocked)?
                    }
                    _ => self.go_on(reader, link, &[StepRole::Either])?,
                }
            }
        }
        Ok(())
    }

    fn leave_start(&mut self, reader: &mut Reader, from: Cell) -> Outcome {
        if self.mover.leaps {
            let reach = self.scope.budget.min(limits::SHAPE);
            reader.vm.burn(FUEL * (reach.max(0) as usize).pow(2))?;
            let mut cells = Body::of(from).box_around(reach).filter(|&to| to != from);
            return cells
                .try_for_each(|to| self.try_step(reader, 0, to, self.grid.distance(from, to), StepRole::Stops));
        }
        let roles: &[_] =
            if self.mover.reads[SINGLE] == 0 { &[StepRole::Either] } else { &[StepRole::GoesOn, StepRole::Stops] };
        self.go_on(reader, 0, roles)
    }

    #[inline(never)]
    fn go_on(&mut self, reader: &mut Reader, link: NodeIndex, roles: &[StepRole]) -> Outcome {
        for &offset in self.grid.directions() {
            let to = self.frontier.node(link).state.cell.beside(offset);
            roles.iter().try_for_each(|&role| self.try_step(reader, link, to, 1, role))?;
        }
        Ok(())
    }

    /// A bit for each of a square grid's directions in which a step may meet a token.
    fn blocked_directions(&mut self, reader: &mut Reader, from: Cell) -> Outcome<u8> {
        let mut blocked = 0;
        for (direction, &offset) in Grid::Square.directions().iter().enumerate() {
            blocked |= u8::from(!self.mover.is_obstacle_free(reader, from.beside(offset))?) << direction;
        }
        Ok(blocked)
    }

    /// As [`PathSearch::go_on`], with no terrain near, and tokens only in the `blocked` directions. Most steps lead to
    /// a cell that already has a path as cheap. A processor cannot predict which, so the step cache first filters
    /// those out without a branch.
    #[inline(always)]
    fn go_on_in_the_open(
        &mut self,
        reader: &mut Reader,
        link: NodeIndex,
        from: &Node,
        origin: StepOrigin,
        blocked: u8,
    ) -> Outcome {
        let map = reader.store.map();
        let cell = from.state.cell;
        let (mut grounds, mut sites) = ([Ground::default(); 8], [0; 8]);
        map.ground_around(cell, &mut grounds);
        self.frontier.cells.around(cell, &mut sites);
        if map.has_overhangs() && grounds.iter().any(|ground| ground.overhung) {
            return self.go_on(reader, link, &[StepRole::Either]);
        }
        // A bit for each direction.
        let (mut hopeful, mut walls) = (blocked, 0_u8);
        for (direction, ground) in grounds.iter().enumerate() {
            let (arrival, is_known) = self.cache.get(origin.onto(ground, direction));
            let may_improve = self.frontier.may_improve(sites[direction], arrival.layer, from.cost + arrival.cost);
            hopeful |= u8::from(!is_known | may_improve) << direction;
            walls |= u8::from(ground.wall) << direction;
        }
        // A hex has only the last of a square's directions.
        hopeful &=
            !(walls | map.walls.blocked_steps(cell)) & (u8::MAX << (grounds.len() - self.grid.directions().len()));
        let sides = walls >> DIAGONALS;
        let may_be_pinched = sides & sides.wrapping_sub(1) != 0;
        while hopeful != 0 {
            let direction = hopeful.trailing_zeros() as usize;
            hopeful &= hopeful - 1;
            let to = cell.beside(Grid::Square.directions()[direction]);
            if blocked >> direction & 1 != 0 {
                self.try_step(reader, link, to, 1, StepRole::Either)?;
                continue;
            }
            let key = origin.onto(&grounds[direction], direction);
            if may_be_pinched || !self.cache.get(key).1 {
                let Some(priced) = self.price(reader, link, to, 1, StepRole::Either)? else { continue };
                self.cache.set(key, priced);
            }
            let arrival = *self.cache.get(key).0;
            self.offer(link, from, (to, sites[direction]), arrival, StepRole::Either);
        }
        Ok(())
    }

    fn try_step(&mut self, reader: &mut Reader, link: NodeIndex, to: Cell, length: i32, role: StepRole) -> Outcome {
        let (from, site) = (*self.frontier.node(link), self.frontier.cells.get(to));
        let least = from.cost + length;
        if (!self.is_memoryless || self.frontier.may_improve(site, 0, least))
            && self.ahead(to, least).is_some()
            && let Some(arrival) = self.price(reader, link, to, length, role)?
        {
            self.offer(link, &from, (to, site), arrival, role);
        }
        Ok(())
    }

    #[inline(never)]
    fn price(
        &mut self,
        reader: &mut Reader,
        link: NodeIndex,
        to: Cell,
        length: i32,
        role: StepRole,
    ) -> Outcome<Option<Arrival>> {
        let planned =
            PlannedStep { to, length, is_single: role == StepRole::Stops, is_last: false, is_waypoint: false };
        let Ok(step) = self.mover.step(reader, self.frontier.node(link).state, planned)? else { return Ok(None) };
        let MoverState { elevation, memory, .. } = step.state;
        // With no overhangs, a cell has only one elevation.
        let level = if reader.store.map().has_overhangs() { elevation } else { 0 };
        let layer = if self.is_memoryless { 0 } else { self.frontier.layer(memory, level) };
        Ok(Some(Arrival { cost: step.cost, elevation, memory, layer }))
    }

    /// The least that is left to pay from a cell, if it is in the window and the budget allows that much more.
    #[inline(always)]
    fn ahead(&self, cell: Cell, cost: i32) -> Option<i32> {
        let ahead = self.scope.goal.map_or(0, |goal| i32::from(self.grid.steps(cell, goal)));
        (cost + ahead <= self.scope.budget && cell.lies_between(self.scope.window.0, self.scope.window.1))
            .then_some(ahead)
    }

    #[inline(always)]
    fn offer(
        &mut self,
        parent: NodeIndex,
        from: &Node,
        (cell, site): (Cell, NodeIndex),
        arrival: Arrival,
        role: StepRole,
    ) {
        let (Arrival { elevation, memory, layer, .. }, cost) = (arrival, from.cost + arrival.cost);
        if let Some(ahead) = self.ahead(cell, cost) {
            let state = MoverState { cell, elevation, memory };
            self.frontier.offer(Node { state, layer, cost, role, parent, site }, ahead);
        }
    }
}

impl<'p> Reader<'p, '_> {
    fn scope(&self, mover: &Mover, goal: Option<Cell>, budget: i32) -> Scope {
        let map = self.store.map();
        let start = self.store.at(mover.plan.token);
        let margin =
            if goal.is_none() || map.settings.bounds.is_some() { 2 * limits::COORDINATE } else { limits::DETOUR };
        let end = goal.unwrap_or(start);
        let edge = limits::COORDINATE;
        let corner = |pick: fn(i16, i16) -> i16, margin: i32| {
            let widened = |a, b| (i32::from(pick(a, b)) + margin).clamp(-edge, edge) as i16;
            Cell { x: widened(start.x, end.x), y: widened(start.y, end.y) }
        };
        let mut window = (corner(i16::min, -margin), corner(i16::max, margin));
        // The step cache ignores the map's edge, so the window enforces it. A wider token does not use the cache, and
        // may begin astride the edge.
        if let (Some((least, greatest)), 1) = (map.settings.bounds, mover.span) {
            window.0 = Cell { x: window.0.x.max(least.x), y: window.0.y.max(least.y) };
            window.1 = Cell { x: window.1.x.min(greatest.x), y: window.1.y.min(greatest.y) };
        }
        Scope { goal, window, budget: budget.min(limits::ROUTE_COST) }
    }

    fn search(
        &mut self,
        mover: Mover<'p>,
        scope: Scope,
        arrive: impl FnMut(&Frontier, NodeIndex, Node) -> bool,
    ) -> Outcome {
        let is_memoryless = mover.movement.setting(Setting::Remembers).is_none() && !self.store.map().has_overhangs();
        // The frontier is taken out of the workspace, as a `price` may start a search of its own.
        let frontier = std::mem::take(&mut self.work.frontier);
        let cache = StepCache::new();
        let mut search = PathSearch { frontier, cache, mover, grid: self.store.grid(), scope, is_memoryless };
        let result = search.run(self, arrive);
        self.work.frontier = search.frontier;
        result
    }

    /// Cheapest first, without the start. With no budget: to the end of the last tier, or else the limit.
    pub(crate) fn cells_in_reach(&mut self, plan: MovePlan, budget: Option<i32>) -> Outcome<Vec<Reached>> {
        let mut mover = self.mover(plan)?;
        let mut reached = Vec::new();
        if mover.refusal(self)?.is_some() {
            return Ok(reached);
        }
        let tiers = mover.tiers(self)?;
        let travelled = mover.travelled(self.store);
        let budget = match budget {
            Some(budget) => budget,
            None if !mover.movement.tiers.is_empty() => tiers.last().map_or(0, |tier| tier.limit) - travelled,
            None => mover.allowance(self)?.ok_or_else(|| {
                Stop::invalid(format!("`{}` has no tier or limit here, so give a budget", mover.movement.name))
            })?,
        };
        let mut arrive = |MoverState { cell, elevation, .. }, cost| {
            let tier = tier_of(&tiers, travelled.saturating_add(cost)).and_then(|tier| u8::try_from(tier).ok());
            reached.push(Reached { cell, elevation, cost, tier });
        };
        let scope = self.scope(&mover, None, budget);
        mover.prepare_to_search();
        if self.store.grid() == Grid::Gridless && !mover.leaps {
            let stops = AnyAngleSearch::run(self, mover, scope)?.stops(self)?;
            stops.into_iter().for_each(|(state, cost)| arrive(state, cost));
        } else {
            self.search(mover, scope, |_, _, node| {
                arrive(node.state, node.cost);
                false
            })?;
        }
        Ok(reached)
    }

    /// The straight line, unless another way is cheaper. The turn's limit plays no part.
    pub(crate) fn route(&mut self, plan: MovePlan, goal: Cell) -> Outcome<Option<Route>> {
        cell_word(goal.x.into(), goal.y.into())?;
        let mut mover = self.mover(MovePlan { offset: 0, ..plan })?;
        if mover.refusal(self)?.is_some() {
            return Ok(None);
        }
        if !mover.leaps {
            mover.prepare_to_search();
        }
        let mut best = self.straight(&mut mover, goal)?.map(|(_, route)| route);
        if mover.leaps || !self.store.map().holds(goal) || self.store.map().ground(goal).wall {
            return Ok(best);
        }
        let scope = self.scope(&mover, Some(goal), best.as_ref().map_or(i32::MAX, |straight| straight.cost - 1));
        if self.store.grid() == Grid::Gridless {
            let mut search = AnyAngleSearch::run(self, mover, scope)?;
            return Ok(search
                .stop_at(self, goal)?
                .map(|(_, cost)| Route { path: search.waypoints(goal), cost })
                .or(best));
        }
        self.search(mover, scope, |frontier, link, node| {
            best = Some(Route { path: frontier.path(link), cost: node.cost });
            true
        })?;
        Ok(best)
    }

    /// The straight way to a cell, with the state in which it leaves the mover.
    pub(super) fn straight(&mut self, mover: &mut Mover, goal: Cell) -> Outcome<Option<(MoverState, Route)>> {
        let mut state = mover.start(self)?;
        let mut route = Route { path: Vec::new(), cost: 0 };
        for planned in mover.plan_steps(self, state.cell, &[goal])? {
            let Ok(step) = mover.step(self, state, planned)? else { return Ok(None) };
            (state, route.cost) = (step.state, route.cost.saturating_add(step.cost));
            if planned.is_waypoint || self.store.grid() != Grid::Gridless {
                route.path.push(state.cell);
            }
        }
        Ok(Some((state, route)))
    }
}
