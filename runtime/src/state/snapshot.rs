//! A world's state, keyed by name.
//!
//! Every struct is taken apart with no `..`, so a new piece of state does not compile until it is
//! either saved here and read in `restore.rs`, or marked `_` as following from the rest. State that
//! holds a pack's ids needs only its serde derives and a [`Keyed`].

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Counters, Extra, Instance, Life, Sleep, State, Stored, Token};
use crate::dispatch::Use;
use crate::pack::{ColumnId, ColumnKind, Field, NONE, Period, Type, Word, builtin};
use crate::sorting::OrderBy;
use crate::space::Area;
use crate::time::Clock;
use crate::wire::{self, Json, Words};
use crate::{Cell, Details, HostModifier, InstanceId, MapSettings, Player, Rules, Sender, Tile, TokenId, Until, Value};

pub(super) type Values = BTreeMap<Arc<str>, Value>;

/// A `T` whose ids are still names, as the rules that load it may not know them all.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub(crate) struct Keyed<T> {
    pub json: Json,
    #[serde(skip)]
    of: PhantomData<T>,
}

impl<T: Serialize> Keyed<T> {
    pub fn new(rules: &Rules, value: &T) -> Keyed<T> {
        Keyed { json: wire::exact(rules, value), of: PhantomData }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapshot {
    /// A string, as JavaScript's numbers cannot hold every seed.
    #[serde(with = "Words")]
    pub(crate) seed: u64,
    pub(super) counters: Counters,
    pub(super) clock: Clock,
    pub(super) scene: Values,
    /// In order. Those that have been forgotten leave gaps.
    pub(super) tokens: Vec<SavedToken>,
    pub(super) next_token: u32,
    pub(super) instances: Vec<SavedInstance>,
    pub(super) uses: Vec<SavedUse>,
    pub(super) map: MapSettings,
    pub(super) tiles: Vec<(Cell, Tile)>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub(super) open_table: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedToken {
    pub id: TokenId,
    pub name: Arc<str>,
    pub owner: Option<Player>,
    /// Its properties and pools.
    pub values: Values,
    pub bases: Values,
    pub variables: Values,
    /// A removed token's stats, which are no longer worked out.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub last_stats: Values,
    /// Each player who has been shown a value, by its name, or with none the sheet.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub revealed: BTreeSet<(Player, Option<Arc<str>>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedInstance {
    pub id: InstanceId,
    pub class: Arc<str>,
    pub bearer: Option<TokenId>,
    pub source: Option<TokenId>,
    pub outranked: bool,
    pub scheduled: bool,
    pub inherited: Sleep,
    pub charges: Option<i32>,
    pub started: u32,
    pub hue: u32,
    pub fields: Values,
    pub until: Vec<Until>,
    pub extra: Option<SavedExtra>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedExtra {
    pub details: Details,
    pub starter: Option<Sender>,
    pub conditions: Keyed<Vec<ColumnId>>,
    pub modifiers: Keyed<Vec<HostModifier>>,
    pub categories: Vec<Arc<str>>,
    pub summons: Vec<TokenId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    pub told: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedUse {
    pub activation: Arc<str>,
    pub period: Keyed<Period>,
    pub reactor: Option<TokenId>,
    pub instance: Option<InstanceId>,
    pub limit: SavedLimit,
    pub each: Value,
    pub count: u32,
}

/// Which of an activation's limits a count is for, among those of one period.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum SavedLimit {
    /// As the state hash and format 1 have it.
    Position(u32),
    /// What follows its `for each`, or nothing.
    Subject(Arc<str>),
}

impl State {
    pub fn snapshot(&self, rules: &Rules) -> Snapshot {
        Snapshot {
            tokens: self.columns.tokens().iter().map(|&id| self.save_token(rules, id)).collect(),
            uses: self.uses.iter().map(|(key, count)| save_use(rules, key, *count)).collect(),
            tiles: self.map.tiles(),
            ..self.roots(rules)
        }
    }

    /// All but the tokens, the counts of uses and the tiles. Whatever token this names must be kept.
    pub(super) fn roots(&self, rules: &Rules) -> Snapshot {
        let State {
            seed,
            columns: _,
            tokens: _,
            scene,
            instances,
            clock,
            counters,
            uses: _,
            map,
            is_open,
            held: _,
            bulk: _,
            areas: _,
            deadlines: _,
            scheduled: _,
            bearers: _,
            nearby: _,
            kin: _,
            masks: _,
        } = self;
        let mut instances = Vec::from_iter(instances);
        instances.order_by(|&(&id, _)| id);
        Snapshot {
            seed: *seed,
            counters: *counters,
            map: map.settings,
            tiles: Vec::new(),
            open_table: *is_open,
            clock: clock.clone(),
            scene: variables(rules, &rules.pack().scene_variables, scene),
            tokens: Vec::new(),
            next_token: self.next_token().0,
            instances: instances.into_iter().map(|(id, instance)| save_instance(rules, *id, instance)).collect(),
            uses: Vec::new(),
        }
    }

    pub(super) fn save_token(&self, rules: &Rules, id: TokenId) -> SavedToken {
        let Token { name, owner, given, variables: stored, revealed, borne: _, improvised: _ } = self.token(id);
        let columns = &rules.pack().columns;
        let entry = |column: ColumnId, word| (columns[column].name.clone(), scalar(rules, word, &columns[column].ty));
        let those = |wanted: &dyn Fn(&ColumnKind) -> bool| {
            let ids = columns.ids().filter(|&column| wanted(&columns[column].kind));
            ids.map(|column| entry(column, self.get(id, column))).collect()
        };
        SavedToken {
            id,
            name: name.clone(),
            owner: owner.clone(),
            values: those(&|kind| kind.is_stored()),
            bases: given.iter().map(|(&column, &word)| entry(column, word)).collect(),
            variables: variables(rules, &rules.pack().token_variables, stored),
            last_stats: those(&|kind| !kind.is_stored() && !self.is_present(id)),
            revealed: revealed.iter().map(|(player, what)| (player.clone(), what.name(rules.pack()))).collect(),
        }
    }
}

impl ColumnKind {
    /// Whether its words are the world's own, rather than worked out.
    pub(super) fn is_stored(&self) -> bool {
        match self {
            ColumnKind::Engine | ColumnKind::Pool { .. } => true,
            ColumnKind::Stat { .. } | ColumnKind::Condition(_) => false,
        }
    }
}

fn save_instance(rules: &Rules, id: InstanceId, instance: &Instance) -> SavedInstance {
    let Instance { class, bearer, source, life, outranked, inherited, charges, started, hue, fields, until, extra } =
        instance.clone();
    SavedInstance {
        id,
        class: rules.pack().classes[class].name.clone(),
        bearer,
        source,
        outranked,
        // Between commands, the rest are running.
        scheduled: life == Life::Scheduled,
        inherited,
        charges,
        started,
        hue,
        fields: variables(rules, rules.0.ancestry(class).rev().flat_map(|class| &class.fields), &fields),
        until,
        extra: extra.map(|extra| save_extra(rules, Arc::unwrap_or_clone(extra))),
    }
}

fn save_extra(rules: &Rules, extra: Extra) -> SavedExtra {
    let Extra { details, starter, conditions, modifiers, categories, summons, area, told } = extra;
    let category = |index: u32| rules.pack().enums[builtin::CATEGORIES].variants[index as usize].name.clone();
    SavedExtra {
        details,
        starter,
        conditions: Keyed::new(rules, &conditions),
        modifiers: Keyed::new(rules, &modifiers),
        categories: categories.into_iter().map(category).collect(),
        summons,
        area,
        told,
    }
}

fn save_use(rules: &Rules, key: &Use, count: u32) -> SavedUse {
    let Use { period, reactor, activation, instance, limit, each } = *key;
    SavedUse {
        activation: rules.pack().activations[activation].name.clone(),
        period: Keyed::new(rules, &period),
        reactor,
        instance,
        limit: SavedLimit::Position(limit),
        each: key.counted_by(rules.pack()).flatten().map_or(Value::None, |ty| scalar(rules, each, ty)),
        count,
    }
}

pub(super) fn variables<'a>(rules: &Rules, fields: impl IntoIterator<Item = &'a Field>, stored: &[Stored]) -> Values {
    let entry = |(field, stored): (&Field, &Stored)| match stored {
        Stored::Unset => None,
        Stored::Word(word) => Some((field.name.clone(), scalar(rules, *word, &field.ty))),
        Stored::Tree(value, _) => Some((field.name.clone(), Value::clone(value))),
    };
    fields.into_iter().zip(stored).filter_map(entry).collect()
}

fn scalar(rules: &Rules, word: Word, ty: &Type) -> Value {
    match ty.present() {
        _ if word == NONE => Value::None,
        Type::Instance(_) => InstanceId(word as u32).into(),
        ty => rules.pack().scalar(word, ty),
    }
}
