//! Snapshots of a game for one viewer, and the changes that lead from each to the next.
//!
//! Nothing is kept for a viewer. The last command's undo log says which parts may have changed. Those parts are
//! viewed as they are now, and again with the command taken back, and the two views are compared.

mod dirty;
mod snapshot;
mod trail;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use turnwright_pack::{Cell, ColumnId};

use dirty::Dirty;
use snapshot::Selection;
pub use snapshot::{EffectEntry, ItemEntry, Snapshot, TokenEntry, Variables};
pub(super) use trail::Trail;

use super::queries::Turns;
use super::ruler::AreaView;
use super::world::World;
use crate::data::{InstanceId, Sender, TokenId, Value};
use crate::store::{MapSettings, Tile, Wall};

/// The net difference between two snapshots. What is the same in both is left out.
///
/// In `tokens`, `items`, `effects`, `areas`, `tiles` and `walls`, an entry replaces the old one whole, and null removes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Changes {
    /// After a reload, this takes the place of the old snapshot, and there is nothing else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Box<Snapshot>>,
    /// A token is here only if it has come or gone, or if more than `values` and `variables` can say has changed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tokens: BTreeMap<TokenId, Option<TokenEntry>>,
    /// New values of stats, pools, conditions and properties, by token.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<TokenId, Variables>"))]
    pub values: BTreeMap<TokenId, BTreeMap<ColumnId, Value>>,
    /// New values of `token var`s, by token.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<TokenId, Variables>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub items: BTreeMap<InstanceId, Option<ItemEntry>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub effects: BTreeMap<InstanceId, Option<EffectEntry>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub areas: BTreeMap<InstanceId, Option<AreaView>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_coordinates")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Option<Tile>>"))]
    pub tiles: BTreeMap<Cell, Option<Tile>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub walls: BTreeMap<Arc<str>, Option<Wall>>,
    /// New values of `scene var`s.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scene: Variables,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    /// The turn has moved on, and the order of play is as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Turn>,
    /// The order of play has changed. Null when a combat has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turns: Option<Option<Turns>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<Vec<Sender>>,
}

/// The parts of [`Turns`] that change with each turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Turn {
    pub round: u32,
    pub acting: Option<TokenId>,
}

/// A key in JSON must be a string, so a cell is written as `"3,-1"`.
fn by_coordinates<S: Serializer>(cells: &BTreeMap<Cell, impl Serialize>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(cells.iter().map(|(cell, value)| (format!("{},{}", cell.x, cell.y), value)))
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Changes::default()
    }
}

impl Snapshot {
    /// Makes this the next snapshot.
    pub fn apply(&mut self, changes: Changes) {
        if let Some(snapshot) = changes.snapshot {
            *self = *snapshot;
        }
        replace_entries(&mut self.tokens, changes.tokens);
        replace_entries(&mut self.items, changes.items);
        replace_entries(&mut self.effects, changes.effects);
        replace_entries(&mut self.areas, changes.areas);
        replace_entries(&mut self.tiles, changes.tiles);
        replace_entries(&mut self.walls, changes.walls);
        for (token, values) in changes.values {
            self.tokens.entry(token).and_modify(|token| token.values.extend(values));
        }
        for (token, variables) in changes.variables {
            self.tokens.entry(token).and_modify(|token| token.variables.extend(variables));
        }
        self.scene.extend(changes.scene);
        self.map = changes.map.unwrap_or(self.map);
        self.round = changes.round.unwrap_or(self.round);
        changes.turns.into_iter().for_each(|turns| self.turns = turns);
        if let Some((turns, Turn { round, acting })) = self.turns.as_mut().zip(changes.turn) {
            (turns.round, turns.acting) = (round, acting);
        }
        changes.waiting_for.into_iter().for_each(|senders| self.waiting_for = senders);
    }
}

fn replace_entries<K: Ord, V>(table: &mut BTreeMap<K, V>, entries: BTreeMap<K, Option<V>>) {
    for (key, entry) in entries {
        match entry {
            Some(entry) => table.insert(key, entry),
            None => table.remove(&key),
        };
    }
}

impl World {
    /// What the last call of [`send`](World::send) or [`reload`](World::reload) changed in a viewer's
    /// [snapshot](World::snapshot_for). It can be asked for each viewer, until the next such call.
    pub fn changes_for(&mut self, sender: &Sender) -> Changes {
        if self.history.trail.is_reload {
            return Changes { snapshot: Some(Box::new(self.snapshot_for(sender))), ..Changes::default() };
        }
        let inverses = self.last_inverses();
        let mut dirty = Dirty::after(&inverses, self.store(), sender);
        let redo = Vec::from_iter(inverses.into_iter().rev().map(|inverse| self.game.store.restore(inverse)));
        let selection = dirty.finish(self.store());
        let mut before = self.view(sender, &selection);
        before.waiting_for = self.awaited(sender, &self.history.trail.prompts);
        redo.into_iter().rev().for_each(|change| drop(self.game.store.restore(change)));
        let after = self.view(sender, &selection);
        self.difference(sender, before, after)
    }

    /// Both snapshots hold only what may have changed, and the world is as the second has it.
    fn difference(&mut self, sender: &Sender, mut before: Snapshot, after: Snapshot) -> Changes {
        let mut changes = Changes {
            items: changed_entries(before.items, after.items),
            effects: changed_entries(before.effects, after.effects),
            areas: changed_entries(before.areas, after.areas),
            tiles: changed_entries(before.tiles, after.tiles),
            walls: changed_entries(before.walls, after.walls),
            scene: changed_values(&before.scene, after.scene),
            map: changed(before.map, after.map),
            round: changed(before.round, after.round),
            waiting_for: changed(before.waiting_for, after.waiting_for),
            ..Changes::default()
        };
        match (before.turns, after.turns) {
            (Some(old), Some(new)) if (old.order, &old.exact_seats) == (new.order, &new.exact_seats) => {
                let turn = |Turns { round, acting, .. }| Turn { round, acting };
                changes.turn = changed(turn(old), turn(new));
            }
            (old, new) => changes.turns = changed(old, new),
        }
        for (id, new) in after.tokens {
            let Some(old) = before.tokens.remove(&id).filter(|old| old.differs_only_in_values(&new)) else {
                let whole = Selection::whole_token(self.rules().pack());
                changes.tokens.insert(id, self.token_entry(sender, id, &whole));
                continue;
            };
            changes.values.insert(id, changed_values(&old.values, new.values));
            changes.variables.insert(id, changed_values(&old.variables, new.variables));
        }
        changes.values.retain(|_, values| !values.is_empty());
        changes.variables.retain(|_, variables| !variables.is_empty());
        changes.tokens.extend(before.tokens.into_keys().map(|gone| (gone, None)));
        changes
    }
}

impl TokenEntry {
    fn differs_only_in_values(&self, other: &TokenEntry) -> bool {
        self.token == other.token
            && self.values.keys().eq(other.values.keys())
            && self.variables.keys().eq(other.variables.keys())
    }
}

fn changed<T: PartialEq>(before: T, after: T) -> Option<T> {
    (before != after).then_some(after)
}

fn changed_values<K: Ord, V: PartialEq>(before: &BTreeMap<K, V>, mut after: BTreeMap<K, V>) -> BTreeMap<K, V> {
    after.retain(|key, value| before.get(key) != Some(value));
    after
}

fn changed_entries<K: Ord + Clone, V: PartialEq>(
    before: BTreeMap<K, V>,
    after: BTreeMap<K, V>,
) -> BTreeMap<K, Option<V>> {
    let gone = before.keys().filter(|key| !after.contains_key(key));
    let mut entries = BTreeMap::from_iter(gone.map(|key| (key.clone(), None)));
    entries.extend(changed_values(&before, after).into_iter().map(|(key, value)| (key, Some(value))));
    entries
}
