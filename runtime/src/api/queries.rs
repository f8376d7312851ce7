//! Questions that a host asks of a world. None changes it, and all work while a command waits.

use std::sync::Arc;

use turnwright_pack::{ClassId, ColumnId, ColumnKind, EventId, FunctionId, Phase, Sort, Type, Word};

use super::status::Refusal;
use super::world::World;
use crate::data::{InstanceId, Outcome, Player, Stop, TokenId, Value};
use crate::engine::Rules;
use crate::engine::effects::{EffectView, Timeline};
use crate::engine::events::{Raised, Skip};
use crate::engine::stats::Breakdown;
use crate::engine::{Reader, Words};
use crate::eval::Environment;
use crate::program::Reaction;
use crate::store::{Combat, ExactSeat, HeapImage, Order, OwnedValue, Seat};

/// An event whose fields have been checked, to ask about any number of times.
#[derive(Clone)]
pub struct Event {
    rules: Rules,
    id: EventId,
    heap: HeapImage,
    record: Word,
    /// The tokens in its fields, which the world may since have forgotten.
    pub(super) tokens: Vec<TokenId>,
    newest_token: Option<TokenId>,
}

/// Who a token is.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Token"))]
#[non_exhaustive]
pub struct TokenView {
    pub id: TokenId,
    pub name: Arc<str>,
    pub key: Option<Arc<str>>,
    pub owner: Option<Player>,
    pub co_owners: Vec<Player>,
}

/// One copy of an item.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Item"))]
#[non_exhaustive]
pub struct ItemView {
    pub id: InstanceId,
    pub item: ClassId,
    pub label: Arc<str>,
    pub key: Option<Arc<str>>,
}

/// The state of a combat.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Turns {
    pub order: Order,
    /// Counted from 1.
    pub round: u32,
    pub acting: Option<TokenId>,
    /// Highest initiative first, each rounded down.
    #[serde(skip)]
    pub seats: Vec<Seat>,
    /// Highest initiative first, each with any fraction that it has.
    #[serde(rename = "seats")]
    pub exact_seats: Vec<ExactSeat>,
}

impl World {
    #[inline]
    pub(super) fn query<T>(&mut self, query: impl FnOnce(&mut Reader) -> Outcome<T>) -> Result<T, Refusal> {
        self.game.begin_query();
        Ok(query(&mut self.game.reader())?)
    }

    /// The tokens that are present, in scene order.
    pub fn tokens(&self) -> impl Iterator<Item = TokenId> {
        self.store().present()
    }

    pub fn name(&self, token: TokenId) -> Arc<str> {
        self.store().name(token)
    }

    /// Who plays a token, if the GM does not.
    pub fn owner(&self, token: TokenId) -> Option<Player> {
        self.store().knows(token).then(|| self.store().token(token).owner.clone())?
    }

    pub(crate) fn token_view(&self, id: TokenId) -> TokenView {
        TokenView {
            id,
            name: self.name(id),
            key: self.key(id),
            owner: self.owner(id),
            co_owners: self.co_owners(id).to_vec(),
        }
    }

    pub(crate) fn item_view(&self, id: InstanceId, item: ClassId) -> ItemView {
        ItemView { id, item, label: self.label(id), key: self.instance_key(id) }
    }

    /// The token that an item or an effect is on.
    pub fn bearer(&self, instance: InstanceId) -> Option<TokenId> {
        self.store().instance(instance)?.bearer
    }

    /// A stat, a pool, a condition or a property. A rolled stat gives its dice.
    #[inline]
    pub fn get(&mut self, token: TokenId, column: ColumnId) -> Result<Value, Refusal> {
        self.query(|reader| match (reader.store.require_known(token)?, reader.program.require_column(column)?) {
            (_, declared) if matches!(declared.kind, ColumnKind::Stat { rolled: true, .. }) => {
                reader.resolve(token, column, None).map(Value::Dice)
            }
            (_, declared) => Ok(Value::scalar(reader.pack, reader.store.get(token, column), &declared.ty)),
        })
    }

    /// Works a stat or a condition out afresh, against another token if one is given.
    pub fn breakdown(
        &mut self,
        token: TokenId,
        column: ColumnId,
        against: Option<TokenId>,
    ) -> Result<Breakdown, Refusal> {
        self.query(|reader| {
            reader.program.require_column(column)?;
            reader.breakdown(
                reader.store.require_known(token)?,
                column,
                against.map(|other| reader.store.require_known(other)).transpose()?,
            )
        })
    }

    /// A `token var`, or with no token, a `scene var`.
    pub fn variable(&mut self, token: Option<TokenId>, name: &str) -> Result<Value, Refusal> {
        self.query(|reader| {
            let (variable, owner) = reader.store.named_variable(token, name)?;
            reader.decode_variable(variable, owner)
        })
    }

    /// A parameter or a `var` of an item or an effect.
    pub fn field(&mut self, instance: InstanceId, name: &str) -> Result<Value, Refusal> {
        self.query(|reader| {
            let variable = reader.store.named_field(instance, name)?;
            reader.decode_variable(variable, instance.word())
        })
    }

    /// Who plays a token besides its owner.
    pub fn co_owners(&self, token: TokenId) -> &[Player] {
        if self.store().knows(token) { &self.store().token(token).co_owners } else { &[] }
    }

    /// The host's own name for a token.
    pub fn key(&self, token: TokenId) -> Option<Arc<str>> {
        self.store().knows(token).then(|| self.store().token(token).key.clone())?
    }

    /// What an item or an effect is shown as.
    pub fn label(&self, instance: InstanceId) -> Arc<str> {
        self.store().label(instance)
    }

    /// The host's own name for an item or an effect.
    pub fn instance_key(&self, instance: InstanceId) -> Option<Arc<str>> {
        self.store().instance(instance)?.extra()?.details.key.clone()
    }

    /// A token's items, in inventory order.
    pub fn items(&self, token: TokenId) -> impl Iterator<Item = (InstanceId, ClassId)> {
        let attached = self.store().knows(token).then(|| &self.store().token(token).attached);
        attached
            .into_iter()
            .flatten()
            .copied()
            .filter(|(_, class)| self.rules().pack().classes[*class].sort == Sort::Item)
    }

    pub fn timeline(&mut self) -> Result<Timeline, Refusal> {
        self.query(|reader| reader.timeline())
    }

    pub fn effect(&mut self, id: InstanceId) -> Result<EffectView, Refusal> {
        self.query(|reader| reader.effect_view(reader.store.require_listed(id, Sort::Effect)?))
    }

    /// None outside combat.
    pub fn turns(&self) -> Option<Turns> {
        let combat = self.store().clock().combat.as_ref()?;
        let places = combat.places.iter().filter(|place| !place.vacant && self.store().is_present(place.seat.token));
        let exact_seats = Vec::from_iter(places.map(|place| place.seat));
        let seats = exact_seats.iter().map(|it| Seat { token: it.token, initiative: it.initiative.whole() }).collect();
        Some(Turns { seats, exact_seats, ..self.turn()? })
    }

    /// The state of a combat, without its seats.
    pub(super) fn turn(&self) -> Option<Turns> {
        let clock = self.store().clock();
        let &Combat { order, acting, .. } = clock.combat.as_ref()?;
        Some(Turns { order, round: clock.combat_round(), acting, seats: Vec::new(), exact_seats: Vec::new() })
    }

    /// Calls a `fn` that changes nothing.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Value, Refusal> {
        self.query(|reader| {
            let declared = reader.pack.functions.get(function).filter(|_| reader.program.is_pure[function]);
            let declared =
                declared.ok_or_else(|| Stop::invalid("a host can call only a function that changes nothing"))?;
            if arguments.len() != usize::from(declared.parameters) {
                return Err(Stop::invalid(format!(
                    "the function takes {} values, not {}",
                    declared.parameters,
                    arguments.len()
                )));
            }
            let mut words = Words::new();
            for (value, ty) in arguments.iter().zip(declared.parameter_types()) {
                words.push(reader.encode(value, ty)?);
            }
            let word = reader.call(function, &words)?;
            reader.decode(word, &declared.returns)
        })
    }

    /// The fuel that the last command or call used, which is the same on every engine.
    pub fn fuel_used(&self) -> i64 {
        self.game.vm.fuel_used()
    }

    /// Checks an event's fields, for [`reactions`](World::reactions) and [`explain`](World::explain).
    pub fn event(&mut self, id: EventId, fields: &[(Arc<str>, Value)]) -> Result<Event, Refusal> {
        let rules = self.rules().clone();
        self.query(|reader| {
            let record = reader.encode_event(id, fields)?;
            let tokens = reader.decode(record, &Type::Event(id))?.tokens();
            let (heap, fuel) = reader.vm.heap_and_fuel();
            let fields = OwnedValue::copy(reader.pack, heap, record, &Type::Event(id), fuel)?;
            let newest_token = tokens.iter().copied().max();
            Ok(Event { rules, id, heap: fields.heap.to_image(), record: fields.word, tokens, newest_token })
        })
    }

    /// Begins a query, with the event on the heap.
    #[inline]
    pub(super) fn load_event(&mut self, event: &Event) -> Result<Raised, Refusal> {
        if !Arc::ptr_eq(event.rules.program(), self.rules().program()) {
            return Err(Refusal::Invalid("that event was prepared under other rules".into()));
        }
        if event.newest_token.is_some_and(|newest| !self.store().columns().has_all_up_to(newest)) {
            event.tokens.iter().try_for_each(|&token| self.store().require_known(token).map(drop))?;
        }
        self.game.begin_query();
        self.game.vm.heap.load(&event.heap);
        Ok(Raised { event: event.id, record: event.record })
    }

    /// Who would react to an event in a phase: stage by stage, in reactor order.
    #[inline]
    pub fn reactions(&mut self, event: &Event, phase: Phase) -> Result<&[Reaction], Refusal> {
        let raised = self.load_event(event)?;
        Ok(self.game.reactions(raised, phase))
    }

    /// As [`reactions`](World::reactions), and for each activation that would not fire, why not.
    pub fn explain(&mut self, event: &Event, phase: Phase) -> Result<Vec<Result<Reaction, Skip>>, Refusal> {
        let raised = self.load_event(event)?;
        Ok(self.game.reader().explain(raised, phase))
    }
}
