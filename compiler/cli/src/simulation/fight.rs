//! One fight: a scene is played, then turns are taken until only one side stands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use turnwright_runtime::pack::{ActionId, ColumnId, EventId, FunctionId, ScriptId, Type, builtin};
use turnwright_runtime::{
    ActivationId, Brief, Command, Happening, Order, Refusal, Rules, Seat, Status, TokenId, Value, World,
};

/// A fight that lasts longer has no winner.
const MOST_ROUNDS: u32 = 100;

/// A scene, and what its pack says about how to fight it out.
pub struct Arena {
    pub rules: Rules,
    pub scene: ScriptId,
    pub(super) tactics: Option<EventId>,
    pub(super) will_accept: Option<FunctionId>,
    pub(super) preference: Option<FunctionId>,
    is_defeated: Option<FunctionId>,
    action_events: BTreeSet<EventId>,
}

impl Arena {
    pub fn new(rules: Rules, scene: ScriptId) -> Result<Arena> {
        let hook = |name: &str, parameters: &[Type], returns: Type, signature: &str| {
            let Some(id) = rules.function(name) else { return Ok(None) };
            let function = &rules.pack().functions[id];
            if function.parameter_types() != parameters || function.returns != returns {
                bail!("a simulation calls `{name}`, which must be `fn {name}{signature}`");
            }
            Ok(Some(id))
        };
        Ok(Arena {
            is_defeated: hook("is_defeated", &[Type::Token], Type::Bool, "(token: Token) -> Bool")?,
            will_accept: hook(
                "will_accept",
                &[Type::Token, Type::Text],
                Type::Bool,
                "(who: Token, offer: Text) -> Bool",
            )?,
            preference: hook(
                "preference",
                &[Type::Token, Type::Token],
                Type::Int,
                "(who: Token, option: Token) -> Int",
            )?,
            tactics: rules.event("tactics"),
            action_events: rules.pack().actions.iter().map(|action| action.event).collect(),
            rules,
            scene,
        })
    }

    /// `watch` sees the world after each command.
    pub fn fight(&self, mut world: World, watch: &mut dyn FnMut(&World)) -> Result<Record, Refusal> {
        world.set_history(0);
        let mut fight = Fight { arena: self, world, watch, record: Record::default(), last_side: None };
        fight.send(Command::Play(self.scene))?;
        if fight.world.turns().is_none() {
            let seats = fight.world.tokens().map(|token| Seat { token, initiative: 0 }).collect();
            fight.send(Command::StartCombat { order: Order::Chosen, seats })?;
        }
        fight.take_turns()?;
        Ok(fight.record)
    }
}

/// What one fight came to.
#[derive(Default)]
pub struct Record {
    /// None if no side stood alone within the limit of rounds.
    pub winner: Option<Arc<str>>,
    pub rounds: u32,
    /// How much each pool fell, by side.
    pub losses: BTreeMap<(ColumnId, usize), u64>,
    pub fired: BTreeMap<ActivationId, u64>,
    /// Each action, by its event.
    pub taken: BTreeMap<EventId, u64>,
}

pub(super) struct Fight<'a> {
    pub arena: &'a Arena,
    pub world: World,
    watch: &'a mut dyn FnMut(&World),
    record: Record,
    last_side: Option<usize>,
}

impl Fight<'_> {
    fn take_turns(&mut self) -> Result<(), Refusal> {
        // Rules can hand out extra turns for ever, so those are limited too.
        for _ in 0..MOST_ROUNDS as usize * 10 * self.world.tokens().count() {
            let Some(turns) = self.world.turns().filter(|turns| turns.round <= MOST_ROUNDS) else { break };
            if self.is_decided()? {
                break;
            }
            self.record.rounds = turns.round;
            match turns.acting {
                Some(token) => {
                    if self.is_standing(token)? {
                        self.take_turn(token)?;
                    }
                    if self.world.turns().is_some_and(|turns| turns.acting == Some(token)) && !self.is_decided()? {
                        self.send(Command::EndTurn)?;
                    }
                }
                None => {
                    let next = self.next_to_act(&turns.seats)?;
                    self.send(next.map_or(Command::EndRound, Command::StartTurn))?;
                }
            }
        }
        self.is_decided().map(drop)
    }

    /// Where the players choose who acts, the sides take it in turns.
    fn next_to_act(&mut self, seats: &[Seat]) -> Result<Option<TokenId>, Refusal> {
        let mut waiting = Vec::new();
        for &Seat { token, .. } in seats {
            if self.world.get(token, builtin::TURNS_LEFT)? != Value::Int(0) && self.is_standing(token)? {
                waiting.push((token, self.side(token)?));
            }
        }
        let next = waiting.iter().find(|(_, side)| Some(*side) != self.last_side).or(waiting.first());
        self.last_side = next.map(|&(_, side)| side);
        Ok(next.map(|&(token, _)| token))
    }

    /// Whether no two sides that still stand are hostile.
    fn is_decided(&mut self) -> Result<bool, Refusal> {
        let mut sides = Vec::new();
        for token in self.world.tokens().collect::<Vec<_>>() {
            let side = self.side(token)?;
            if sides.contains(&side) || self.arena.rules.pack().sides[side].neutral || !self.is_standing(token)? {
                continue;
            } else if sides.iter().any(|&other| self.are_hostile(side, other)) {
                return Ok(false);
            }
            sides.push(side);
        }
        self.record.winner = sides.into_iter().min().map(|side| side_name(&self.arena.rules, side));
        Ok(true)
    }

    pub fn are_hostile(&self, first: usize, second: usize) -> bool {
        let sides = &self.arena.rules.pack().sides;
        let is_wary = |own: usize, other: usize| !sides[own].neutral && !sides[own].allies.contains(&(other as u32));
        first != second && is_wary(first, second) && is_wary(second, first)
    }

    pub fn side(&mut self, token: TokenId) -> Result<usize, Refusal> {
        let side = self.world.get(token, builtin::SIDE)?;
        let mut sides = self.arena.rules.pack().enums[builtin::SIDES].variants.iter();
        Ok(sides.position(|it| matches!(&side, Value::Name { name, .. } if *name == it.name)).unwrap_or_default())
    }

    pub fn is_standing(&mut self, token: TokenId) -> Result<bool, Refusal> {
        let is_defeated =
            self.arena.is_defeated.map(|function| self.world.call(function, &[token.into()])).transpose()?;
        Ok(self.world.get(token, builtin::PRESENT)? == Value::Bool(true) && is_defeated != Some(Value::Bool(true)))
    }

    /// Sends a command and answers all that it asks. Returns whether it made an activation fire.
    pub fn send(&mut self, mut command: Command) -> Result<bool, Refusal> {
        let mut has_fired = false;
        loop {
            let status = self.world.send(command)?;
            (self.watch)(&self.world);
            has_fired |= self.note_outputs()?;
            let Some(prompt) = self.world.prompts().next().cloned().filter(|_| status == Status::Waiting) else {
                return Ok(has_fired);
            };
            command = Command::Answer { prompt: prompt.id, value: self.answer(&prompt.question)? };
        }
    }

    fn note_outputs(&mut self) -> Result<bool, Refusal> {
        let (mut has_fired, mut falls) = (false, Vec::new());
        for output in self.world.outputs_in_brief() {
            match output {
                Brief::Other(Happening::Fired(reaction)) => {
                    has_fired = true;
                    *self.record.fired.entry(reaction.activation).or_default() += 1;
                }
                Brief::Raised(event) if self.arena.action_events.contains(&event) => {
                    *self.record.taken.entry(event).or_default() += 1;
                }
                Brief::Other(&Happening::Changed { token, column, from, to }) if to < from => {
                    falls.push((token, column, from.abs_diff(to)))
                }
                // A rule that is skipped would bend the odds without a sign.
                Brief::Other(Happening::Problem { fault, .. }) => return Err(Refusal::Fault(fault.clone())),
                _ => {}
            }
        }
        for (token, pool, fall) in falls {
            let side = self.side(token)?;
            *self.record.losses.entry((pool, side)).or_default() += u64::from(fall);
        }
        Ok(has_fired)
    }
}

pub fn side_name(rules: &Rules, side: usize) -> Arc<str> {
    rules.pack().enums[builtin::SIDES].variants[side].label.clone()
}

pub fn action_of(rules: &Rules, event: EventId) -> Option<ActionId> {
    rules.pack().actions.find(|action| action.event == event)
}
