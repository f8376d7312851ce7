//! A world's state, keyed by name.
//!
//! Every struct is taken apart with no `..`, so a new piece of state does not compile until it is
//! either saved here and read in `restore.rs`, or marked `_` as following from the rest. State that
//! holds a pack's ids needs only its serde derives and a [`Keyed`].

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, Column, ColumnId, ColumnKind, Field, Grid, Period, builtin};

use crate::api::json::{Json, to_named_json};
use crate::data::{Details, HostModifier, InstanceId, Player, Sender, TokenId, Value, Words};
use crate::engine::Rules;
use crate::store::{
    Area, Clock, Contents, Counters, DiceSources, Extra, Instance, Life, MapSettings, ParentState, Sight, Store,
    Stored, Tile, Token, Until, UseKey, Wall, is_default,
};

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
        Keyed { json: to_named_json(rules, value), of: PhantomData }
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
    /// None if the world has its pack's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) grid: Option<Grid>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) walls: BTreeMap<Arc<str>, Wall>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) sight: Vec<Sight>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) open_table: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) dice: DiceSources,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedToken {
    pub id: TokenId,
    pub name: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Arc<str>>,
    pub owner: Option<Player>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub co_owners: Vec<Player>,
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
    pub inherited: ParentState,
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

impl Snapshot {
    pub fn of(store: &Store, rules: &Rules) -> Snapshot {
        let Contents { seed, columns, scene, instances, clock, counters, uses, map, is_open, dice_sources } =
            store.contents();
        Snapshot {
            seed,
            counters,
            clock: clock.clone(),
            scene: save_values(store, &rules.pack().scene_variables, scene),
            tokens: columns.tokens().iter().map(|&id| save_token(store, id)).collect(),
            next_token: columns.next_token().0,
            instances: instances.into_iter().map(|(id, instance)| save_instance(store, rules, id, instance)).collect(),
            uses: uses.iter().map(|(key, count)| save_use(rules, key, *count)).collect(),
            map: map.settings,
            tiles: map.tiles(),
            grid: map.own_grid,
            walls: map.walls.by_key().clone(),
            sight: map.sight.all(),
            open_table: is_open,
            dice: dice_sources.clone(),
        }
    }

    /// The tokens that it names outside of values, which are checked against their types as they are loaded.
    pub(super) fn named_tokens(&self) -> Vec<TokenId> {
        let mut tokens = Vec::from_iter(self.clock.tokens().chain(self.uses.iter().filter_map(|saved| saved.reactor)));
        tokens.extend(self.sight.iter().flat_map(Sight::tokens));
        for SavedInstance { bearer, source, until, extra, .. } in &self.instances {
            tokens.extend(bearer.iter().chain(source).copied().chain(until.iter().filter_map(Until::token)));
            for SavedExtra { summons, area, .. } in extra.iter() {
                tokens.extend(summons.iter().copied().chain(area.iter().flat_map(Area::tokens)));
            }
        }
        tokens
    }
}

fn save_token(store: &Store, id: TokenId) -> SavedToken {
    let Token { name, key, owner, co_owners, given, variables, revealed, attached: _, summary: _ } = store.token(id);
    let pack = store.pack();
    let entry = |column: ColumnId, word| {
        let Column { name, ty, .. } = &pack.columns[column];
        (name.clone(), Value::of_word(pack, word, ty))
    };
    let those = |wanted: &dyn Fn(&ColumnKind) -> bool| {
        let ids = pack.columns.ids().filter(|&column| wanted(&pack.columns[column].kind));
        ids.map(|column| entry(column, store.get(id, column))).collect()
    };
    SavedToken {
        id,
        name: name.clone(),
        key: key.clone(),
        owner: owner.clone(),
        co_owners: co_owners.clone(),
        values: those(&|kind| kind.is_stored()),
        bases: given.iter().map(|(&column, &word)| entry(column, word)).collect(),
        variables: save_values(store, &pack.token_variables, variables),
        last_stats: those(&|kind| !kind.is_stored() && !store.is_present(id)),
        revealed: revealed.iter().map(|(player, what)| (player.clone(), what.name(pack))).collect(),
    }
}

fn save_instance(store: &Store, rules: &Rules, id: InstanceId, instance: &Instance) -> SavedInstance {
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
        fields: save_values(store, rules.program().class_fields(class), &fields),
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

fn save_use(rules: &Rules, key: &UseKey, count: u32) -> SavedUse {
    let UseKey { period, reactor, activation, instance, limit, each } = *key;
    SavedUse {
        activation: rules.pack().activations[activation].name.clone(),
        period: Keyed::new(rules, &period),
        reactor,
        instance,
        limit: SavedLimit::Position(limit),
        each: key.counted_by(rules.pack()).flatten().map_or(Value::None, |ty| Value::of_word(rules.pack(), each, ty)),
        count,
    }
}

pub(super) fn save_values<'a>(store: &Store, fields: impl IntoIterator<Item = &'a Field>, stored: &[Stored]) -> Values {
    let entry = |(field, stored): (&Field, &Stored)| Some((field.name.clone(), store.value_of(stored, &field.ty)?));
    fields.into_iter().zip(stored).filter_map(entry).collect()
}
