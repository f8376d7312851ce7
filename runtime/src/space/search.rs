//! Reach and pathfinding: one search over cell, elevation and the movement type's memory.
//!
//! Costs are small whole numbers, so the queue is a row of buckets. A step costs at least its length,
//! so the steps left to a goal never overestimate the cost.

use serde::{Deserialize, Serialize};

use super::mover::{Mover, Plan, SINGLE, Stance, Stride};
use super::ruler::tier_of;
use super::sheet::Sheet;
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::Setting;
use crate::value::cell_word;
use crate::{Cell, Grid, limits};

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
    /// Every cell, without the start.
    pub path: Vec<Cell>,
    pub cost: i32,
}

/// The fuel for going on from one cell.
const FUEL: usize = 16;

/// A position in `nodes`. The start is the first, and nothing links to it but as a parent.
type Link = u32;

#[derive(Clone, Copy)]
struct Node {
    stance: Stance,
    cost: i32,
    parent: Link,
    /// The next at the same cell, and the next in the same bucket.
    sibling: Link,
    queued: Link,
    /// Where the rules price a move of one step in its own way, a first step has only one of these.
    may_stop: bool,
    may_go_on: bool,
    /// Whether the cell has been reported, by way of this node.
    is_reported: bool,
}

/// Working memory, kept to save allocating it for each search.
#[derive(Default)]
pub(crate) struct Frontier {
    nodes: Vec<Node>,
    cells: Sheet<Link>,
    /// By estimated cost, the node that was added last.
    buckets: Vec<Link>,
}

struct Search<'s, 'w> {
    frontier: &'s mut Frontier,
    mover: Mover<'w>,
    grid: Grid,
    goal: Option<Cell>,
    /// The least and the greatest cell to look at.
    window: (Cell, Cell),
    budget: i32,
    /// Whether all ways to a cell end in the same stance, so that the cheapest is all that matters.
    is_memoryless: bool,
}

impl Frontier {
    fn siblings(&self, cell: Cell) -> impl Iterator<Item = Link> {
        let linked = |link: Link| (link != 0).then_some(link);
        std::iter::successors(linked(self.cells.get(cell)), move |&link| linked(self.nodes[link as usize].sibling))
    }

    fn path(&self, end: Link) -> Vec<Cell> {
        let links = std::iter::successors(Some(end), |&link| Some(self.nodes[link as usize].parent));
        let mut path: Vec<_> =
            links.take_while(|&link| link != 0).map(|link| self.nodes[link as usize].stance.cell).collect();
        path.reverse();
        path
    }
}

impl Search<'_, '_> {
    /// Calls `arrive` with each cell that can be stopped on, cheapest first, until it returns true.
    fn run(&mut self, machine: &mut Machine, mut arrive: impl FnMut(&Frontier, Link) -> bool) -> Outcome {
        let start = self.mover.start(machine)?;
        let Frontier { nodes, cells, buckets } = &mut *self.frontier;
        nodes.clear();
        cells.clear();
        buckets.clear();
        let first = Node {
            stance: start,
            cost: 0,
            parent: 0,
            sibling: 0,
            queued: 0,
            may_stop: true,
            may_go_on: true,
            is_reported: false,
        };
        nodes.push(first);
        self.leave_start(machine, first)?;

        let mut bucket = 0;
        while let Some(&link) = self.frontier.buckets.get(bucket) {
            if link == 0 {
                bucket += 1;
                continue;
            }
            let node = self.frontier.nodes[link as usize];
            self.frontier.buckets[bucket] = node.queued;
            let (cell, nodes) = (node.stance.cell, &self.frontier.nodes);
            if node.may_stop
                && self.goal.map_or(cell != start.cell, |goal| cell == goal)
                && (self.is_memoryless || !self.frontier.siblings(cell).any(|it| nodes[it as usize].is_reported))
                && self.mover.crowding(machine, node.stance)?.is_none()
            {
                self.frontier.nodes[link as usize].is_reported = true;
                if arrive(self.frontier, link) {
                    break;
                }
            }
            if node.may_go_on {
                machine.burn(FUEL)?;
                for &(dx, dy) in self.grid.directions() {
                    let to = Cell { x: cell.x + dx, y: cell.y + dy };
                    self.try_step(machine, link, &node, to, 1, (true, true))?;
                }
            }
        }
        Ok(())
    }

    fn leave_start(&mut self, machine: &mut Machine, start: Node) -> Outcome {
        let from = start.stance.cell;
        if self.mover.leaps {
            let reach = self.budget.min(limits::SHAPE);
            machine.burn(FUEL * (reach.max(0) as usize).pow(2))?;
            let mut cells = super::Body::of(from).box_around(reach).filter(|&to| to != from);
            return cells
                .try_for_each(|to| self.try_step(machine, 0, &start, to, self.grid.distance(from, to), (true, false)));
        }
        let roles: &[_] = if self.mover.reads[SINGLE] == 0 { &[(true, true)] } else { &[(false, true), (true, false)] };
        for &(dx, dy) in self.grid.directions() {
            let to = Cell { x: from.x + dx, y: from.y + dy };
            roles.iter().try_for_each(|&role| self.try_step(machine, 0, &start, to, 1, role))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn try_step(
        &mut self,
        machine: &mut Machine,
        parent: Link,
        from: &Node,
        to: Cell,
        length: i32,
        (may_stop, may_go_on): (bool, bool),
    ) -> Outcome {
        let Frontier { nodes, cells, buckets } = &mut *self.frontier;
        let first = cells.get(to);
        if self.is_memoryless && first != 0 && nodes[first as usize].cost <= from.cost + length {
            return Ok(());
        }
        let ahead = self.goal.map_or(0, |goal| i32::from(self.grid.steps(to, goal)));
        if from.cost + length + ahead > self.budget || !to.lies_between(self.window.0, self.window.1) {
            return Ok(());
        }
        let stride = Stride { to, length, is_single: !may_go_on, is_last: false, is_waypoint: false };
        let Ok(step) = self.mover.step(machine, from.stance, stride)? else { return Ok(()) };
        let cost = from.cost.saturating_add(step.cost);
        if cost > self.budget - ahead {
            return Ok(());
        }
        let mut link = first;
        while link != 0 {
            let rival = &mut nodes[link as usize];
            if (rival.stance, rival.may_stop, rival.may_go_on) == (step.stance, may_stop, may_go_on) {
                if rival.cost <= cost {
                    return Ok(());
                }
                (rival.may_stop, rival.may_go_on) = (false, false);
                break;
            }
            link = rival.sibling;
        }
        let (link, bucket) = (nodes.len() as Link, (cost + ahead) as usize);
        if buckets.len() <= bucket {
            buckets.resize(bucket + 1, 0);
        }
        let queued = std::mem::replace(&mut buckets[bucket], link);
        nodes.push(Node {
            stance: step.stance,
            cost,
            parent,
            sibling: first,
            queued,
            may_stop,
            may_go_on,
            is_reported: false,
        });
        cells.set(to, link);
        Ok(())
    }
}

impl<'w> Machine<'w> {
    fn search(
        &mut self,
        mut mover: Mover<'w>,
        goal: Option<Cell>,
        budget: i32,
        arrive: impl FnMut(&Frontier, Link) -> bool,
    ) -> Outcome {
        let (grid, map, start) = (self.pack.grid, self.state.map(), self.state.at(mover.plan.token));
        if grid == Grid::Gridless && !mover.leaps {
            return Err(Stop::invalid("finding a way needs a grid, and this game is gridless"));
        }
        let margin =
            if goal.is_none() || map.settings.bounds.is_some() { 2 * limits::COORDINATE } else { limits::DETOUR };
        let (end, edge) = (goal.unwrap_or(start), limits::COORDINATE);
        let corner = |pick: fn(i16, i16) -> i16, margin: i32| {
            let widened = |a, b| (i32::from(pick(a, b)) + margin).clamp(-edge, edge) as i16;
            Cell { x: widened(start.x, end.x), y: widened(start.y, end.y) }
        };
        let window = (corner(i16::min, -margin), corner(i16::max, margin));
        let is_memoryless =
            mover.movement.setting(Setting::Remembers).is_none() && mover.reads[SINGLE] == 0 && !map.has_overhangs();
        mover.prepare_to_search();
        // Taken out, as a price may search in its turn.
        let mut frontier = std::mem::take(&mut self.run.frontier);
        let budget = budget.min(limits::ROUTE_COST);
        let result =
            Search { frontier: &mut frontier, mover, grid, goal, window, budget, is_memoryless }.run(self, arrive);
        self.run.frontier = frontier;
        result
    }

    /// Cheapest first, without the start. With no budget: to the end of the last tier, or else the limit.
    pub(crate) fn cells_in_reach(&mut self, plan: Plan, budget: Option<i32>) -> Outcome<Vec<Reached>> {
        let (mover, mut reached) = (self.mover(plan)?, Vec::new());
        if mover.refusal(self)?.is_some() {
            return Ok(reached);
        }
        let (tiers, travelled) = (mover.tiers(self)?, mover.travelled(self));
        let budget = match budget {
            Some(budget) => budget,
            None if !mover.movement.tiers.is_empty() => tiers.last().map_or(0, |tier| tier.limit) - travelled,
            None => mover.allowance(self)?.ok_or_else(|| {
                Stop::invalid(format!("`{}` has no tier or limit here, so give a budget", mover.movement.name))
            })?,
        };
        self.search(mover, None, budget, |frontier, link| {
            let Node { stance: Stance { cell, elevation, .. }, cost, .. } = frontier.nodes[link as usize];
            let tier = tier_of(&tiers, travelled.saturating_add(cost)).and_then(|tier| u8::try_from(tier).ok());
            reached.push(Reached { cell, elevation, cost, tier });
            false
        })?;
        Ok(reached)
    }

    /// The straight line, unless another way is cheaper. The turn's limit plays no part.
    pub(crate) fn route(&mut self, plan: Plan, goal: Cell) -> Outcome<Option<Route>> {
        cell_word(goal.x.into(), goal.y.into())?;
        let mut mover = self.mover(Plan { offset: 0, ..plan })?;
        if mover.refusal(self)?.is_some() {
            return Ok(None);
        }
        if !mover.leaps {
            mover.prepare_to_search();
        }
        let mut best = self.straight(&mut mover, goal)?;
        if !mover.leaps && self.state.map().holds(goal) && !self.state.map().ground(goal).wall {
            let budget = best.as_ref().map_or(i32::MAX, |straight| straight.cost - 1);
            self.search(mover, Some(goal), budget, |frontier, link| {
                best = Some(Route { path: frontier.path(link), cost: frontier.nodes[link as usize].cost });
                true
            })?;
        }
        Ok(best)
    }

    fn straight(&mut self, mover: &mut Mover, goal: Cell) -> Outcome<Option<Route>> {
        let (mut stance, mut route) = (mover.start(self)?, Route { path: Vec::new(), cost: 0 });
        for stride in mover.strides(self, stance.cell, &[goal])? {
            let Ok(step) = mover.step(self, stance, stride)? else { return Ok(None) };
            (stance, route.cost) = (step.stance, route.cost.saturating_add(step.cost));
            route.path.push(stance.cell);
        }
        Ok(Some(route))
    }
}
