//! Questions that a host asks of a world. None changes it, and all work while a command waits.

use std::sync::Arc;

use super::{Refusal, World};
use crate::dispatch::Occasion;
use crate::fault::{Outcome, Stop};
use crate::heap::Image;
use crate::interpreter::{SMALL_CALL, frame};
use crate::machine::Machine;
use crate::pack::{ClassId, ColumnId, ColumnKind, EventId, FunctionId, Phase, Sort};
use crate::{Breakdown, EffectView, InstanceId, Order, Reaction, Rules, Seat, Skip, Timeline, TokenId, Value};

/// An event that has been checked and laid out, to ask about any number of times.
#[derive(Clone)]
pub struct Event {
    rules: Rules,
    pub(super) id: EventId,
    image: Image,
    pub(super) occasion: Occasion,
    /// Those whose columns its conditions can read, and the last of them in scene order.
    pub(super) tokens: Vec<TokenId>,
    newest: Option<TokenId>,
}

/// The state of a combat.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Turns {
    pub order: Order,
    /// Counted from 1.
    pub round: u32,
    pub acting: Option<TokenId>,
    /// Highest initiative first.
    pub seats: Vec<Seat>,
}

impl World {
    #[inline]
    pub(super) fn query<T>(&mut self, query: impl FnOnce(&mut Machine) -> Outcome<T>) -> Result<T, Refusal> {
        self.begin_query();
        Ok(query(&mut self.machine())?)
    }

    #[inline]
    fn begin_query(&mut self) {
        self.run.refuel();
        self.run.journal.is_querying = true;
    }

    /// The tokens that are present, in scene order.
    pub fn tokens(&self) -> impl Iterator<Item = TokenId> {
        self.state.present()
    }

    pub fn name(&self, token: TokenId) -> Arc<str> {
        self.state.name(token)
    }

    /// Who plays a token, if the GM does not.
    pub fn owner(&self, token: TokenId) -> Option<super::Player> {
        self.state.knows(token).then(|| self.state.token(token).owner.clone())?
    }

    /// The token that an item or an effect is on.
    pub fn bearer(&self, instance: InstanceId) -> Option<TokenId> {
        self.state.instance(instance)?.bearer
    }

    /// A stat, a pool, a condition or a property. A rolled stat gives its dice.
    #[inline]
    pub fn get(&mut self, token: TokenId, column: ColumnId) -> Result<Value, Refusal> {
        self.query(|machine| match (machine.known(token)?, machine.column(column)?) {
            (_, declared) if matches!(declared.kind, ColumnKind::Stat { rolled: true, .. }) => {
                machine.resolve(token, column, None).map(Value::Dice)
            }
            (_, declared) => Ok(machine.pack.scalar(machine.state.get(token, column), &declared.ty)),
        })
    }

    /// Works a stat or a condition out afresh, against another token if one is given.
    pub fn breakdown(
        &mut self,
        token: TokenId,
        column: ColumnId,
        against: Option<TokenId>,
    ) -> Result<Breakdown, Refusal> {
        self.query(|machine| {
            machine.column(column)?;
            machine.breakdown(machine.known(token)?, column, against.map(|other| machine.known(other)).transpose()?)
        })
    }

    /// A `token var`, or with no token, a `scene var`.
    pub fn variable(&mut self, token: Option<TokenId>, name: &str) -> Result<Value, Refusal> {
        self.query(|machine| {
            let (variable, owner) = machine.named_variable(token, name)?;
            let word = machine.variable(variable, owner)?;
            machine.decode(word, machine.type_of(variable))
        })
    }

    /// A parameter or a `var` of an item or an effect.
    pub fn field(&mut self, instance: InstanceId, name: &str) -> Result<Value, Refusal> {
        self.query(|machine| {
            let variable = machine.named_field(instance, name)?;
            let word = machine.variable(variable, instance.word())?;
            machine.decode(word, machine.type_of(variable))
        })
    }

    /// A token's items, in inventory order.
    pub fn items(&self, token: TokenId) -> impl Iterator<Item = (InstanceId, ClassId)> {
        let borne = self.state.knows(token).then(|| &self.state.token(token).borne);
        borne.into_iter().flatten().copied().filter(|(_, class)| self.rules.pack().classes[*class].sort == Sort::Item)
    }

    pub fn timeline(&mut self) -> Result<Timeline, Refusal> {
        self.query(|machine| machine.timeline())
    }

    pub fn effect(&mut self, id: InstanceId) -> Result<EffectView, Refusal> {
        self.query(|machine| machine.view(machine.running_one(id, Sort::Effect)?))
    }

    /// None outside combat.
    pub fn turns(&self) -> Option<Turns> {
        let combat = self.state.clock().combat.as_ref()?;
        let places = combat.places.iter().filter(|place| !place.vacant && self.state.is_present(place.seat.token));
        let seats = places.map(|place| place.seat).collect();
        Some(Turns { order: combat.order, round: self.state.clock().combat_round(), acting: combat.acting, seats })
    }

    /// Calls a `fn` that changes nothing.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Value, Refusal> {
        self.query(|machine| {
            let declared = machine.pack.functions.get(function).filter(|_| machine.rules.is_pure[function]);
            let declared =
                declared.ok_or_else(|| Stop::invalid("a host can call only a function that changes nothing"))?;
            if arguments.len() != usize::from(declared.parameters) {
                return Err(Stop::invalid(format!(
                    "the function takes {} values, not {}",
                    declared.parameters,
                    arguments.len()
                )));
            }
            let (mut small, mut large) = ([0; SMALL_CALL], Vec::new());
            let words = frame(&mut small, &mut large, arguments.len());
            for (word, (value, ty)) in words.iter_mut().zip(arguments.iter().zip(declared.parameter_types())) {
                *word = machine.encode(value, ty)?;
            }
            let word = machine.call(function, words)?;
            machine.decode(word, &declared.returns)
        })
    }

    /// The fuel that the last command or call used, which is the same on every engine.
    pub fn fuel_used(&self) -> i64 {
        crate::limits::COMMAND_FUEL - self.run.meter.fuel
    }

    /// Prepares an event for [`reactions`](World::reactions) and [`explain`](World::explain).
    pub fn event(&mut self, id: EventId, fields: &[(Arc<str>, Value)]) -> Result<Event, Refusal> {
        let record = self.query(|machine| machine.event_record(id, fields))?;
        let tokens = self.machine().tokens_in_event(id, record)?;
        Ok(Event {
            rules: self.rules.clone(),
            id,
            image: self.run.heap.image(),
            occasion: self.machine().occasion(id, record),
            newest: tokens.iter().copied().max(),
            tokens,
        })
    }

    #[inline]
    pub(super) fn load_event(&mut self, event: &Event) -> Result<(), Refusal> {
        if !Arc::ptr_eq(&event.rules.0, &self.rules.0) {
            return Err(Refusal::Invalid("that event was prepared under other rules".into()));
        }
        if !event.newest.is_none_or(|newest| self.state.columns().has_all_up_to(newest)) {
            event.tokens.iter().try_for_each(|&token| self.machine().known(token).map(drop))?;
        }
        self.begin_query();
        self.run.heap.load(&event.image);
        Ok(())
    }

    /// Who would react to an event in a phase: stage by stage, in reactor order.
    #[inline]
    pub fn reactions(&mut self, event: &Event, phase: Phase) -> Result<&[Reaction], Refusal> {
        self.load_event(event)?;
        let sweep = self.machine().reactions(event.id, &event.occasion, phase);
        Ok(self.run.sweep.insert(sweep).matches.list())
    }

    /// As [`reactions`](World::reactions), and for each activation that would not fire, why not.
    pub fn explain(&mut self, event: &Event, phase: Phase) -> Result<Vec<Result<Reaction, Skip>>, Refusal> {
        self.load_event(event)?;
        Ok(self.machine().explain(event.id, &event.occasion, phase))
    }
}
