//! One token under one type of movement, and the price of its steps.
//!
//! Previews, searches and real moves all go through [`Mover::step`], so they cannot disagree.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, Grid, Movement, NONE, Pack, STEP_INPUTS, Setting, Type, Word, builtin};

use super::footing::Footing;
use super::obstacles::Obstacles;
use crate::data::{InstanceId, Outcome, Stop, Text, TokenId, Value, cell_word, within};
use crate::engine::reader::Reader;
use crate::limits;
use crate::store::{Store, height};

/// A move, as a host asks for it or has it priced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub token: TokenId,
    /// The waypoints, without the start. The token goes straight from each to the next.
    #[serde(default)]
    pub path: Vec<Cell>,
    /// With none, the token's preferred type.
    #[serde(default)]
    pub movement: Option<Arc<str>>,
    /// It ignores difficult terrain and the turn's limit, and does not count towards it.
    #[serde(default)]
    pub free: bool,
    /// It raises no event, costs nothing and leaves no history.
    #[serde(default)]
    pub silent: bool,
    /// Raises the surface or the floor that the footing gives.
    #[serde(default)]
    pub offset: i32,
    /// Overrides the type's own.
    #[serde(default)]
    pub footing: Option<Footing>,
}

impl Move {
    pub fn new(token: TokenId, path: Vec<Cell>) -> Move {
        Move { token, path, movement: None, free: false, silent: false, offset: 0, footing: None }
    }

    /// Whether a token may make it of its own accord.
    pub(crate) fn is_voluntary(&self, pack: &Pack) -> bool {
        let named = pack.movements.iter().find(|it| self.movement.as_ref() == Some(&it.name));
        !(self.free || self.silent || self.footing == Some(Footing::Ignore)) && named.is_none_or(|it| it.is_metered())
    }
}

/// Why a move goes no further.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub enum Obstacle {
    /// A `requires` of its type is false.
    Refused(Box<Text>),
    /// The turn's `limit`.
    Limit,
    /// Its type's `allows` is false.
    Disallowed,
    Edge,
    Wall,
    Area(InstanceId),
    Token(TokenId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tier {
    pub name: Arc<str>,
    /// The most that can have been travelled in a turn, within this tier.
    pub limit: i32,
}

/// What stays the same throughout a move.
#[derive(Clone, Copy)]
pub(crate) struct MovePlan {
    pub token: TokenId,
    pub kind: Word,
    pub free: bool,
    pub offset: i32,
    pub footing: Option<Footing>,
    /// The elevation that it starts from.
    pub start: i32,
}

/// Where a move has got to.
#[derive(Clone, Copy, Default)]
pub(super) struct MoverState {
    pub cell: Cell,
    pub elevation: i32,
    pub memory: Word,
}

/// A step that is yet to be priced.
#[derive(Clone, Copy)]
pub(super) struct PlannedStep {
    pub to: Cell,
    pub length: i32,
    pub is_single: bool,
    pub is_last: bool,
    pub is_waypoint: bool,
}

impl PlannedStep {
    fn new(to: Cell, length: i32, is_waypoint: bool) -> PlannedStep {
        PlannedStep { to, length, is_single: false, is_last: false, is_waypoint }
    }
}

/// The lengths of legs are added up in this many parts of a cell.
pub(super) const FINE: i64 = 1000;

/// As the crow flies, in [`FINE`] parts of a cell.
pub(super) fn fine_distance(from: Cell, to: Cell) -> i64 {
    let (dx, dy) = from.offset_to(to);
    (i64::from(dx * dx + dy * dy) * FINE * FINE).isqrt()
}

/// The arguments of a step's functions: the mover, then [`STEP_INPUTS`].
pub(super) type StepInputs = [Word; STEP_INPUTS.len() + 1];

const LENGTH: usize = 1;
pub(super) const DIAGONAL: usize = 2;
pub(super) const RISE: usize = 3;
const HEIGHT: usize = 4;
pub(super) const PENALTY: usize = 5;
const MEMORY: usize = 6;
pub(super) const SINGLE: usize = 7;
const ORIGIN: usize = 8;

pub(super) struct PricedStep {
    pub state: MoverState,
    pub cost: i32,
    pub inputs: StepInputs,
}

/// What the rules say of a step.
#[derive(Clone, Copy, Default)]
struct StepPrice {
    /// [`NONE`] if it is not allowed.
    cost: Word,
    memory: Word,
}

/// How many prices a search keeps, as a power of two.
const CACHED_PRICES: u32 = 8;

/// One token's movement settings, worked out once. They are valid only until the world changes.
pub(super) struct Mover<'p> {
    pub plan: MovePlan,
    pub movement: &'p Movement,
    pub span: i32,
    pub footing: Footing,
    pub steps_over: i32,
    pub leaps: bool,
    /// All ones for each input that the step's functions read.
    pub reads: StepInputs,
    pub obstacles: Obstacles,
    /// A direct-mapped cache, keyed by the inputs that the rules read. It is empty outside a search.
    prices: Vec<(u128, StepPrice)>,
}

impl<'p> Reader<'p, '_> {
    /// The last type whose `preferred` holds, or else the first.
    pub(crate) fn preferred_movement(&mut self, token: TokenId) -> Outcome<Word> {
        for (kind, movement) in self.pack.movements.iter().enumerate().rev() {
            let is_preferred = |it| self.evaluate(it, &[token.word()]);
            if kind == 0 || movement.setting(Setting::Preferred).map_or(Ok(0), is_preferred)? != 0 {
                return Ok(kind as Word);
            }
        }
        Err(Stop::invalid("these rules declare no `movement`"))
    }

    pub(crate) fn move_plan(&self, token: TokenId, kind: Word) -> Outcome<MovePlan> {
        let token = self.store.require_present(token)?;
        Ok(MovePlan { token, kind, free: false, offset: 0, footing: None, start: self.store.elevation(token) })
    }

    pub(crate) fn plan_for(&mut self, wanted: &Move) -> Outcome<MovePlan> {
        let kind = match &wanted.movement {
            Some(name) => self.encode(&Value::name(name), &Type::Enum(builtin::MOVEMENTS))?,
            None => self.preferred_movement(self.store.require_known(wanted.token)?)?,
        };
        wanted.path.iter().try_for_each(|cell| cell_word(cell.x.into(), cell.y.into()).map(drop))?;
        let offset = height(wanted.offset)?;
        Ok(MovePlan {
            free: wanted.free || wanted.silent,
            offset,
            footing: wanted.footing,
            ..self.move_plan(wanted.token, kind)?
        })
    }

    pub(super) fn mover(&mut self, plan: MovePlan) -> Outcome<Mover<'p>> {
        let movement = &self.pack.movements[plan.kind as usize];
        let mut setting = |it| movement.setting(it).map_or(Ok(0), |it| self.evaluate(it, &[plan.token.word()]));
        let (own, steps_over, leaps) =
            (setting(Setting::Footing)?, setting(Setting::StepsOver)?, setting(Setting::Leaps)?);
        let own = if self.store.map().settings.auto_elevation { Footing::ALL[own as usize] } else { Footing::Ignore };
        let is_read =
            |index: usize| movement.step_functions().any(|it| self.pack.functions[it].registers[index] != Type::Unit);
        Ok(Mover {
            plan,
            movement,
            span: self.store.body(plan.token).span,
            footing: plan.footing.unwrap_or(own),
            steps_over,
            leaps: leaps != 0,
            reads: std::array::from_fn(|index| -Word::from(is_read(index))),
            obstacles: Obstacles::default(),
            prices: Vec::new(),
        })
    }
}

impl Mover<'_> {
    fn value(&self, reader: &mut Reader, setting: Setting) -> Outcome<Option<Word>> {
        let value = self.movement.setting(setting).map(|it| reader.evaluate(it, &[self.plan.token.word()]));
        Ok(value.transpose()?.filter(|&word| word != NONE))
    }

    pub fn start(&self, reader: &mut Reader) -> Outcome<MoverState> {
        let memory = self.value(reader, Setting::Recalls)?.unwrap_or(0);
        Ok(MoverState { cell: reader.store.at(self.plan.token), elevation: self.plan.start, memory })
    }

    /// The reason of the first `requires` that is false.
    pub fn refusal(&self, reader: &mut Reader) -> Outcome<Option<Text>> {
        let arguments = [self.plan.token.word()];
        for &(condition, reason) in &self.movement.requires {
            if reader.evaluate(condition, &arguments)? == 0 {
                return reader.evaluate_text(reason, &arguments).map(Some);
            }
        }
        Ok(None)
    }

    /// Whether its cost adds to what the token has travelled this turn.
    pub fn counts(&self, store: &Store) -> bool {
        !self.plan.free && self.movement.is_metered() && store.clock().combat.is_some()
    }

    pub fn travelled(&self, store: &Store) -> i32 {
        if self.counts(store) { store.get(self.plan.token, store.program().travelled) } else { 0 }
    }

    /// How much more the turn's limit lets it spend.
    pub fn allowance(&self, reader: &mut Reader) -> Outcome<Option<i32>> {
        let limit = if self.counts(reader.store) { self.value(reader, Setting::Limit)? } else { None };
        Ok(limit.map(|limit| limit.saturating_sub(self.travelled(reader.store))))
    }

    /// It lacks any tier that ends no further than the one before.
    pub fn tiers(&self, reader: &mut Reader) -> Outcome<Vec<Tier>> {
        let mut tiers = Vec::<Tier>::new();
        for (name, function) in &self.movement.tiers {
            let limit = reader.evaluate(*function, &[self.plan.token.word()])?;
            if limit > tiers.last().map_or(0, |tier| tier.limit) {
                tiers.push(Tier { name: name.clone(), limit });
            }
        }
        Ok(tiers)
    }

    /// The steps along a path. A move that only changes elevation is one step of no length.
    pub fn plan_steps(&self, reader: &mut Reader, start: Cell, path: &[Cell]) -> Outcome<VecDeque<PlannedStep>> {
        let mut planned_steps = VecDeque::new();
        let (mut from, mut length) = (start, 0);
        for &to in path {
            let (added, steps) = self.plan_leg(reader.store.grid(), from, to, length);
            planned_steps.extend(steps);
            within(planned_steps.len(), limits::PATH, "steps in one move")?;
            (from, length) = (to, length + added);
        }
        if planned_steps.is_empty() && self.plan.offset != 0 {
            planned_steps.push_back(PlannedStep::new(start, 0, true));
        }
        let is_single = planned_steps.len() == 1;
        planned_steps.back_mut().into_iter().for_each(|last| (last.is_last, last.is_single) = (true, is_single));
        reader.vm.burn(planned_steps.len()).map(|()| planned_steps)
    }

    /// The length and the steps of a straight leg that comes after `before` of a path, both in [`FINE`] parts of a cell.
    pub fn plan_leg(
        &self,
        grid: Grid,
        from: Cell,
        to: Cell,
        before: i64,
    ) -> (i64, impl Iterator<Item = PlannedStep> + use<>) {
        let steps = i64::from(grid.steps(from, to));
        let length = match grid {
            Grid::Gridless => fine_distance(from, to),
            _ if self.leaps => i64::from(grid.distance(from, to)) * FINE,
            _ => steps * FINE,
        };
        // With no grid, lengths are rounded along the whole path, so that short legs gain nothing.
        let mut rounded = (before + FINE / 2) / FINE;
        let step = move |index: i64| {
            let so_far = (before + length * index / steps + FINE / 2) / FINE;
            let cell = grid.along(from, to, index as i32).unwrap_or(to);
            PlannedStep::new(cell, (so_far - std::mem::replace(&mut rounded, so_far)) as i32, index == steps)
        };
        let first = if self.leaps { steps.max(1) } else { 1 };
        (length, (first..=steps).map(step))
    }

    /// Whether a step's price is independent of its origin and destination, and so can be cached.
    pub fn ignores_place(&self) -> bool {
        self.reads[ORIGIN..] == [0, 0]
    }

    /// Makes ready for many steps of one cell, with no change to the world between them.
    pub fn prepare_to_search(&mut self) {
        self.obstacles = Obstacles::for_search();
        if self.ignores_place() {
            self.prices.resize(1 << CACHED_PRICES, Default::default());
        }
    }

    /// The token whose space keeps the mover from stopping here.
    #[inline]
    pub fn token_in_space(&mut self, reader: &mut Reader, state: MoverState) -> Outcome<Option<TokenId>> {
        match self.is_obstacle_free(reader, state.cell)? {
            true => Ok(None),
            false => self.token_in_way(reader, Setting::Shares, None, state.cell, state.elevation),
        }
    }

    #[inline(always)]
    pub fn step(
        &mut self,
        reader: &mut Reader,
        from: MoverState,
        planned: PlannedStep,
    ) -> Outcome<Result<PricedStep, Obstacle>> {
        let landing = match self.land(reader, from, planned)? {
            Ok(landing) => landing,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let inputs = [
            self.plan.token.word(),
            planned.length,
            reader.store.grid().is_diagonal(from.cell, planned.to).into(),
            landing.elevation - from.elevation,
            landing.elevation - self.plan.start,
            if self.plan.free { 0 } else { landing.penalty },
            from.memory,
            planned.is_single.into(),
            from.cell.word(),
            planned.to.word(),
        ];
        let StepPrice { cost, memory } = self.price(reader, &inputs)?;
        let state = MoverState { cell: planned.to, elevation: landing.elevation, memory };
        if cost == NONE {
            return Ok(Err(Obstacle::Disallowed));
        } else if planned.is_last
            && let Some(other) = self.token_in_space(reader, state)?
        {
            return Ok(Err(Obstacle::Token(other)));
        }
        Ok(Ok(PricedStep { state, cost, inputs }))
    }

    /// The step cache covers only open ground. This one saves asking the rules again near tokens and areas.
    #[inline(always)]
    fn price(&mut self, reader: &mut Reader, inputs: &StepInputs) -> Outcome<StepPrice> {
        let read = |index: usize| u64::from((inputs[index] & self.reads[index]) as u16);
        let terrain =
            1 | read(DIAGONAL) << 1 | read(SINGLE) << 2 | read(RISE) << 16 | read(HEIGHT) << 32 | read(PENALTY) << 48;
        let rest = u64::from(inputs[LENGTH] as u32) << 32 | u64::from(inputs[MEMORY] as u32);
        let key = u128::from(terrain) << 64 | u128::from(rest);
        let slot = ((terrain ^ rest << 5).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - CACHED_PRICES)) as usize;
        match self.prices.get(slot) {
            Some(&(known, price)) if known == key => Ok(price),
            _ => {
                let price = self.ask_rules(reader, inputs)?;
                self.prices.get_mut(slot).into_iter().for_each(|slot| *slot = (key, price));
                Ok(price)
            }
        }
    }

    #[inline(never)]
    fn ask_rules(&self, reader: &mut Reader, inputs: &StepInputs) -> Outcome<StepPrice> {
        if self.movement.setting(Setting::Allows).map_or(Ok(1), |it| reader.evaluate(it, inputs))? == 0 {
            return Ok(StepPrice { cost: NONE, memory: 0 });
        }
        let memory =
            self.movement.setting(Setting::Remembers).map_or(Ok(inputs[MEMORY]), |it| reader.evaluate(it, inputs))?;
        let cost =
            (0..=self.movement.prices.len()).map(|index| self.part(reader, index, inputs)).sum::<Outcome<_>>()?;
        Ok(StepPrice { cost, memory })
    }

    /// One part of a step's cost: first its length, then each `price`.
    pub fn part(&self, reader: &mut Reader, index: usize, inputs: &StepInputs) -> Outcome<i32> {
        let Some((name, function)) = index.checked_sub(1).map(|index| &self.movement.prices[index]) else {
            return Ok(inputs[LENGTH]);
        };
        match reader.evaluate(*function, inputs)? {
            price @ 0..=limits::PRICE => Ok(price),
            price => {
                let (kind, limit) = (&self.movement.name, limits::PRICE);
                let place = reader.pack.functions[*function].places.last().copied().unwrap_or_default();
                let flaw = format!("the price `{name}` of `{kind}` is {price}, but must be between 0 and {limit}");
                Err(Stop::invalid(flaw).at(reader.program.locate(place)))
            }
        }
    }
}
