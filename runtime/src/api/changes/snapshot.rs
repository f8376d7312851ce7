//! All that one viewer may know of a game, or the selected parts of it.
//!
//! Every part comes from the query that gives it singly, so nothing here decides what is secret.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use turnwright_pack::{Cell, ColumnId, Grid, NONE, Pack, Sort, Variable, Word};

use crate::api::queries::{ItemView, TokenView, Turns};
use crate::api::ruler::AreaView;
use crate::api::world::World;
use crate::data::{InstanceId, Sender, TokenId, Value};
use crate::engine::effects::EffectView;
use crate::store::{MapSettings, Store, Tile, Wall};

/// Variables or fields, by name. A text is in words, and an item or an effect has no label: its own entry names it.
pub type Variables = BTreeMap<Arc<str>, Value>;

/// The game as one viewer may know it. Ids count up, so their order is scene order, or inventory order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Snapshot {
    pub tokens: BTreeMap<TokenId, TokenEntry>,
    pub items: BTreeMap<InstanceId, ItemEntry>,
    pub effects: BTreeMap<InstanceId, EffectEntry>,
    /// The auras and zones, by their owners.
    pub areas: BTreeMap<InstanceId, AreaView>,
    /// The cells that are not open, level ground. In JSON, a key is `"x,y"`.
    #[serde(serialize_with = "super::by_coordinates")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Tile>"))]
    pub tiles: BTreeMap<Cell, Tile>,
    /// The segment walls and doors, by key.
    pub walls: BTreeMap<Arc<str>, Wall>,
    /// The `scene var`s.
    pub scene: Variables,
    pub map: MapSettings,
    pub grid: Grid,
    /// The clock's round, which runs on in and out of combat.
    pub round: u32,
    /// Null outside combat.
    pub turns: Option<Turns>,
    /// Who must answer before the game goes on.
    pub waiting_for: Vec<Sender>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TokenEntry {
    #[serde(flatten)]
    pub token: TokenView,
    /// Its stats, pools, conditions and properties.
    #[cfg_attr(feature = "schema", schemars(with = "Variables"))]
    pub values: BTreeMap<ColumnId, Value>,
    pub variables: Variables,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemEntry {
    #[serde(flatten)]
    pub item: ItemView,
    pub bearer: TokenId,
    pub fields: Variables,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EffectEntry {
    #[serde(flatten)]
    pub effect: EffectView,
    pub fields: Variables,
}

/// The parts of a game to look at. It may name things that are not there.
#[derive(Default)]
pub(super) struct Selection {
    pub tokens: BTreeMap<TokenId, TokenParts>,
    pub instances: BTreeSet<InstanceId>,
    pub areas: BTreeSet<InstanceId>,
    pub tiles: BTreeSet<Cell>,
    pub walls: BTreeSet<Arc<str>>,
    /// `scene var`s, by position.
    pub scene: BTreeSet<usize>,
    /// Whether to look at the order of play. Whose turn it is, is always looked at.
    pub has_seats: bool,
}

#[derive(Clone, Default)]
pub(super) struct TokenParts {
    pub columns: Vec<ColumnId>,
    /// By position.
    pub variables: Vec<usize>,
}

impl Selection {
    pub fn whole_token(pack: &Pack) -> TokenParts {
        TokenParts { columns: pack.columns.ids().collect(), variables: (0..pack.token_variables.len()).collect() }
    }

    /// Adds all that can name a token, an item or an effect, which is everything but columns and the map.
    pub fn add_references(&mut self, store: &Store) {
        for token in store.present() {
            self.tokens.entry(token).or_default().variables = (0..store.pack().token_variables.len()).collect();
        }
        self.instances.extend(store.instances());
        self.areas.extend(store.instances());
        self.scene.extend(0..store.pack().scene_variables.len());
        self.has_seats = true;
    }
}

impl World {
    /// All that a viewer may know of the game. [`changes_for`](World::changes_for) keeps it up to date.
    ///
    /// A value that cannot be read, because its formula faults, is left out.
    pub fn snapshot_for(&mut self, sender: &Sender) -> Snapshot {
        let whole = Selection::whole_token(self.rules().pack());
        let mut selection = Selection {
            tokens: self.tokens().map(|token| (token, whole.clone())).collect(),
            tiles: self.tiles().into_iter().map(|(cell, _)| cell).collect(),
            walls: self.walls().keys().cloned().collect(),
            ..Selection::default()
        };
        selection.add_references(self.store());
        self.view(sender, &selection)
    }

    pub(super) fn view(&mut self, sender: &Sender, selection: &Selection) -> Snapshot {
        let scene = selection.scene.iter().map(|&index| Variable::Scene(index as u32));
        let tiles = selection.tiles.iter().map(|&cell| (cell, self.store().map().tile(cell)));
        let mut snapshot = Snapshot {
            tiles: tiles.filter(|(_, tile)| *tile != Tile::default()).collect(),
            walls: selection.walls.iter().filter_map(|key| Some((key.clone(), *self.walls().get(key)?))).collect(),
            scene: self.read_each(sender, scene, NONE),
            map: self.map_settings(),
            grid: self.grid(),
            round: self.store().clock().round,
            turns: if selection.has_seats { self.turns_for(sender) } else { self.turn_for(sender) },
            waiting_for: self.waiting_for(sender),
            ..Snapshot::default()
        };
        for (&id, parts) in &selection.tokens {
            snapshot.tokens.extend(self.token_entry(sender, id, parts).map(|entry| (id, entry)));
        }
        for &id in &selection.instances {
            match self.store().sort_of(id) {
                Some(Sort::Item) => snapshot.items.extend(self.item_entry(sender, id).map(|entry| (id, entry))),
                Some(Sort::Effect) => snapshot.effects.extend(self.effect_entry(sender, id).map(|entry| (id, entry))),
                _ => {}
            }
        }
        for &id in &selection.areas {
            snapshot.areas.extend(self.area_for(sender, id).ok().flatten().map(|area| (id, area)));
        }
        snapshot
    }

    fn shows(&self, sender: &Sender, token: TokenId) -> bool {
        self.store().knows(token) && self.store().is_present(token) && !self.hides(token, sender)
    }

    pub(super) fn token_entry(&mut self, sender: &Sender, id: TokenId, parts: &TokenParts) -> Option<TokenEntry> {
        if !self.shows(sender, id) {
            return None;
        }
        let values = parts.columns.iter().filter_map(|&column| Some((column, self.get_for(sender, id, column).ok()?)));
        let values = values.collect();
        let variables = parts.variables.iter().map(|&index| Variable::Token(index as u32));
        let variables = self.read_each(sender, variables, id.word());
        Some(TokenEntry { token: self.token_view(id), values, variables })
    }

    fn item_entry(&mut self, sender: &Sender, id: InstanceId) -> Option<ItemEntry> {
        let instance = self.store().running(id).filter(|_| self.knows_of(sender, id))?;
        let item = self.item_view(id, instance.class);
        Some(ItemEntry { item, bearer: instance.bearer?, fields: self.fields(sender, id) })
    }

    fn effect_entry(&mut self, sender: &Sender, id: InstanceId) -> Option<EffectEntry> {
        Some(EffectEntry { effect: self.effect_for(sender, id)?, fields: self.fields(sender, id) })
    }

    fn fields(&mut self, sender: &Sender, id: InstanceId) -> Variables {
        let rules = self.rules().clone();
        let class = self.store().instance(id).map(|instance| instance.class);
        let lineage = class.into_iter().flat_map(|class| &rules.program().classes[class].lineage);
        let fields = lineage.flat_map(|&class| {
            (0..rules.pack().classes[class].fields.len()).map(move |index| Variable::Instance(class, index as u32))
        });
        self.read_each(sender, fields, id.word())
    }

    /// Those of some variables that can be read.
    fn read_each(&mut self, sender: &Sender, variables: impl Iterator<Item = Variable>, owner: Word) -> Variables {
        let entry = |variable| {
            let mut value = self.read_for(sender, variable, owner).ok()?;
            self.detach(&mut value);
            Some((self.rules().pack().variable(variable)?.name.clone(), value))
        };
        variables.filter_map(entry).collect()
    }

    /// Makes a value stand alone, so that it reads differently only if it compares differently.
    fn detach(&self, value: &mut Value) {
        match value {
            Value::Text(text) if !text.values.is_empty() => *value = self.render_text(text).into(),
            Value::Instance { label, .. } => *label = Arc::default(),
            Value::List(values) => values.iter_mut().for_each(|value| self.detach(value)),
            Value::Record(fields) => fields.iter_mut().for_each(|(_, value)| self.detach(value)),
            _ => {}
        }
    }
}
