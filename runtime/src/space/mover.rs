//! One token under one type of movement, and the price of its steps.
//!
//! Previews, searches and real moves all go through [`Mover::step`], so they cannot disagree.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Footing;
use super::surroundings::CALM_BLOCKS;
use crate::fault::{Outcome, Stop, within};
use crate::machine::Machine;
use crate::pack::{Movement, NONE, STEP_INPUTS, Setting, Type, Word, builtin};
use crate::value::cell_word;
use crate::{Cell, Grid, InstanceId, Text, TokenId, limits};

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
pub(crate) struct Plan {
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
pub(super) struct Stance {
    pub cell: Cell,
    pub elevation: i32,
    pub memory: Word,
}

/// A step that is yet to be priced.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub to: Cell,
    pub length: i32,
    pub is_single: bool,
    pub is_last: bool,
    pub is_waypoint: bool,
}

/// The arguments of a step's functions: the mover, then [`STEP_INPUTS`].
pub(super) type Inputs = [Word; STEP_INPUTS.len() + 1];
pub(super) const DIAGONAL: usize = 2;
pub(super) const RISE: usize = 3;
pub(super) const PENALTY: usize = 5;
pub(super) const SINGLE: usize = 7;
const ORIGIN: usize = 8;

pub(super) struct Step {
    pub stance: Stance,
    pub cost: i32,
    pub inputs: Inputs,
}

/// What the rules say of a step.
#[derive(Clone, Copy, Default)]
struct Verdict {
    /// [`NONE`] if it is not allowed.
    cost: Word,
    memory: Word,
}

/// How many verdicts a search keeps, as a power of two.
const VERDICTS: u32 = 8;

/// It is good only until the world changes.
pub(super) struct Mover<'w> {
    pub plan: Plan,
    pub movement: &'w Movement,
    pub span: i32,
    pub footing: Footing,
    pub steps_over: i32,
    pub leaps: bool,
    /// All ones for each input that the step's functions read.
    pub reads: Inputs,
    /// These two are empty outside a search.
    pub calm: Vec<Option<(Cell, bool)>>,
    verdicts: Vec<(u128, Verdict)>,
}

impl<'w> Machine<'w> {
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

    pub(crate) fn plan(&self, token: TokenId, kind: Word) -> Outcome<Plan> {
        let token = self.present(token)?;
        Ok(Plan { token, kind, free: false, offset: 0, footing: None, start: self.elevation(token) })
    }

    pub(crate) fn plan_for(&mut self, wanted: &Move) -> Outcome<Plan> {
        let kind = match &wanted.movement {
            Some(name) => self.encode(&crate::Value::name(name), &Type::Enum(builtin::MOVEMENTS))?,
            None => self.preferred_movement(self.known(wanted.token)?)?,
        };
        wanted.path.iter().try_for_each(|cell| cell_word(cell.x.into(), cell.y.into()).map(drop))?;
        let offset = super::height(wanted.offset)?;
        Ok(Plan {
            free: wanted.free || wanted.silent,
            offset,
            footing: wanted.footing,
            ..self.plan(wanted.token, kind)?
        })
    }

    pub(super) fn mover(&mut self, plan: Plan) -> Outcome<Mover<'w>> {
        let movement = &self.pack.movements[plan.kind as usize];
        let mut setting = |it| movement.setting(it).map_or(Ok(0), |it| self.evaluate(it, &[plan.token.word()]));
        let (own, steps_over, leaps) =
            (setting(Setting::Footing)?, setting(Setting::StepsOver)?, setting(Setting::Leaps)?);
        let own = if self.state.map().settings.auto_elevation { Footing::ALL[own as usize] } else { Footing::Ignore };
        let is_read =
            |index: usize| movement.step_functions().any(|it| self.pack.functions[it].registers[index] != Type::Unit);
        Ok(Mover {
            plan,
            movement,
            span: self.body(plan.token).span,
            footing: plan.footing.unwrap_or(own),
            steps_over,
            leaps: leaps != 0,
            reads: std::array::from_fn(|index| -Word::from(is_read(index))),
            calm: Vec::new(),
            verdicts: Vec::new(),
        })
    }
}

impl Mover<'_> {
    fn value(&self, machine: &mut Machine, setting: Setting) -> Outcome<Option<Word>> {
        let value = self.movement.setting(setting).map(|it| machine.evaluate(it, &[self.plan.token.word()]));
        Ok(value.transpose()?.filter(|&word| word != NONE))
    }

    pub fn start(&self, machine: &mut Machine) -> Outcome<Stance> {
        let memory = self.value(machine, Setting::Recalls)?.unwrap_or(0);
        Ok(Stance { cell: machine.state.at(self.plan.token), elevation: self.plan.start, memory })
    }

    /// The reason of the first `requires` that is false.
    pub fn refusal(&self, machine: &mut Machine) -> Outcome<Option<Text>> {
        let arguments = [self.plan.token.word()];
        for &(condition, reason) in &self.movement.requires {
            if machine.evaluate(condition, &arguments)? == 0 {
                return machine.purely(|machine| machine.call(reason, &arguments).map(|word| Some(machine.text(word))));
            }
        }
        Ok(None)
    }

    /// Whether its cost adds to what the token has travelled this turn.
    pub fn counts(&self, machine: &Machine) -> bool {
        !self.plan.free && self.movement.is_metered() && machine.state.clock().combat.is_some()
    }

    pub fn travelled(&self, machine: &Machine) -> i32 {
        if self.counts(machine) { machine.state.get(self.plan.token, machine.rules.travelled) } else { 0 }
    }

    /// How much more the turn's limit lets it spend.
    pub fn allowance(&self, machine: &mut Machine) -> Outcome<Option<i32>> {
        let limit = if self.counts(machine) { self.value(machine, Setting::Limit)? } else { None };
        Ok(limit.map(|limit| limit.saturating_sub(self.travelled(machine))))
    }

    /// It lacks any tier that ends no further than the one before.
    pub fn tiers(&self, machine: &mut Machine) -> Outcome<Vec<Tier>> {
        let mut tiers = Vec::<Tier>::new();
        for (name, function) in &self.movement.tiers {
            let limit = machine.evaluate(*function, &[self.plan.token.word()])?;
            if limit > tiers.last().map_or(0, |tier| tier.limit) {
                tiers.push(Tier { name: name.clone(), limit });
            }
        }
        Ok(tiers)
    }

    /// The steps along a path. A move that only changes elevation is one step of no length.
    pub fn strides(&self, machine: &mut Machine, start: Cell, path: &[Cell]) -> Outcome<VecDeque<Stride>> {
        const FINE: i64 = 1000;
        let (grid, mut strides) = (machine.pack.grid, VecDeque::new());
        let stride = |to, length, is_waypoint| Stride { to, length, is_single: false, is_last: false, is_waypoint };
        // With no grid, lengths are rounded along the whole path, so that short legs gain nothing.
        let (mut from, mut exact, mut rounded) = (start, 0, 0);
        for &to in path {
            let (steps, (dx, dy)) = (i64::from(grid.steps(from, to)), from.offset_to(to));
            let length = match grid {
                Grid::Gridless => (i64::from(dx * dx + dy * dy) * FINE * FINE).isqrt(),
                _ if self.leaps => i64::from(grid.distance(from, to)) * FINE,
                _ => steps * FINE,
            };
            for index in if self.leaps { steps.max(1)..=steps } else { 1..=steps } {
                let so_far = (exact + length * index / steps + FINE / 2) / FINE;
                let cell = grid.along(from, to, index as i32).unwrap_or(to);
                strides.push_back(stride(cell, (so_far - rounded) as i32, index == steps));
                rounded = so_far;
            }
            within(strides.len(), limits::PATH, "steps in one move")?;
            (from, exact) = (to, exact + length);
        }
        if strides.is_empty() && self.plan.offset != 0 {
            strides.push_back(stride(start, 0, true));
        }
        let is_single = strides.len() == 1;
        strides.back_mut().into_iter().for_each(|last| (last.is_last, last.is_single) = (true, is_single));
        machine.burn(strides.len()).map(|()| strides)
    }

    /// Whether the rules say the same of like steps, wherever they are taken.
    pub fn ignores_place(&self) -> bool {
        self.reads[ORIGIN..] == [0, 0]
    }

    /// Makes ready for many steps of one cell, with no change to the world between them.
    pub fn prepare_to_search(&mut self) {
        self.calm.resize(CALM_BLOCKS * CALM_BLOCKS, None);
        if self.ignores_place() {
            self.verdicts.resize(1 << VERDICTS, Default::default());
        }
    }

    /// The token whose space keeps the mover from stopping here.
    #[inline]
    pub fn crowding(&mut self, machine: &mut Machine, stance: Stance) -> Outcome<Option<TokenId>> {
        match self.is_calm(machine, stance.cell)? {
            true => Ok(None),
            false => self.token_in_way(machine, Setting::Shares, None, stance.cell, stance.elevation),
        }
    }

    #[inline(always)]
    pub fn step(&mut self, machine: &mut Machine, from: Stance, stride: Stride) -> Outcome<Result<Step, Obstacle>> {
        let landing = match self.land(machine, from, stride)? {
            Ok(landing) => landing,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let inputs = [
            self.plan.token.word(),
            stride.length,
            machine.pack.grid.is_diagonal(from.cell, stride.to).into(),
            landing.elevation - from.elevation,
            landing.elevation - self.plan.start,
            if self.plan.free { 0 } else { landing.penalty },
            from.memory,
            stride.is_single.into(),
            from.cell.word(),
            stride.to.word(),
        ];
        let Verdict { cost, memory } = self.verdict(machine, &inputs)?;
        let stance = Stance { cell: stride.to, elevation: landing.elevation, memory };
        if cost == NONE {
            return Ok(Err(Obstacle::Disallowed));
        } else if stride.is_last
            && let Some(other) = self.crowding(machine, stance)?
        {
            return Ok(Err(Obstacle::Token(other)));
        }
        Ok(Ok(Step { stance, cost, inputs }))
    }

    /// Steps that look alike to the rules get the same verdict, so a search asks once for each sort.
    #[inline(always)]
    fn verdict(&mut self, machine: &mut Machine, inputs: &Inputs) -> Outcome<Verdict> {
        let read = |index: usize| u64::from((inputs[index] & self.reads[index]) as u16);
        let terrain =
            1 | read(DIAGONAL) << 1 | read(SINGLE) << 2 | read(RISE) << 16 | read(4) << 32 | read(PENALTY) << 48;
        let rest = u64::from(inputs[1] as u32) << 32 | u64::from(inputs[6] as u32);
        let key = u128::from(terrain) << 64 | u128::from(rest);
        let slot = ((terrain ^ rest << 5).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - VERDICTS)) as usize;
        match self.verdicts.get(slot) {
            Some(&(known, verdict)) if known == key => Ok(verdict),
            _ => {
                let verdict = self.ask_rules(machine, inputs)?;
                self.verdicts.get_mut(slot).into_iter().for_each(|slot| *slot = (key, verdict));
                Ok(verdict)
            }
        }
    }

    #[inline(never)]
    fn ask_rules(&self, machine: &mut Machine, inputs: &Inputs) -> Outcome<Verdict> {
        if self.movement.setting(Setting::Allows).map_or(Ok(1), |it| machine.evaluate(it, inputs))? == 0 {
            return Ok(Verdict { cost: NONE, memory: 0 });
        }
        let memory =
            self.movement.setting(Setting::Remembers).map_or(Ok(inputs[6]), |it| machine.evaluate(it, inputs))?;
        let cost =
            (0..=self.movement.prices.len()).map(|index| self.part(machine, index, inputs)).sum::<Outcome<_>>()?;
        Ok(Verdict { cost, memory })
    }

    /// One part of a step's cost: first its length, then each `price`.
    pub fn part(&self, machine: &mut Machine, index: usize, inputs: &Inputs) -> Outcome<i32> {
        let Some((name, function)) = index.checked_sub(1).map(|index| &self.movement.prices[index]) else {
            return Ok(inputs[1]);
        };
        match machine.evaluate(*function, inputs)? {
            price @ 0..=limits::PRICE => Ok(price),
            price => {
                let (kind, limit) = (&self.movement.name, limits::PRICE);
                let place = machine.pack.functions[*function].places.last().copied().unwrap_or_default();
                let flaw = format!("the price `{name}` of `{kind}` is {price}, but must be between 0 and {limit}");
                Err(Stop::invalid(flaw).at(machine.rules.locate(place)))
            }
        }
    }
}
