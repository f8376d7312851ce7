//! All that a world remembers. Every write is a [`Change`], which yields its own inverse.

mod columns;
mod declared;
mod instance;
mod kin;
mod nearby;
mod restore;
mod sets;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, swap};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use columns::Columns;
pub(crate) use declared::Declared;
pub(crate) use instance::{Extra, Instance, Life, Sleep};
pub use instance::{InstanceId, Until};
use kin::Kin;
pub(crate) use kin::{Others, Relations};
pub(crate) use nearby::Lanes;
use nearby::Nearby;
pub(crate) use sets::{PAGE, Set, all_if, bits};
pub(crate) use snapshot::{Keyed, Snapshot};

use crate::dispatch::{Masks, Use};
use crate::host::Player;
use crate::pack::{ClassId, ColumnId, NONE, Relation, Table, Word, builtin};
use crate::rules::Loaded;
use crate::space::{AreaIndex, Bulk, Map};
use crate::time::Clock;
use crate::{Cell, MapSettings, Tile, Value};

/// A token, by its position in scene order. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TokenId(pub u32);

impl TokenId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn word(self) -> Word {
        self.0 as Word
    }

    #[inline]
    pub(crate) fn from_word(word: Word) -> Option<TokenId> {
        (word != NONE).then_some(TokenId(word as u32))
    }
}

/// A variable's value between commands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stored {
    #[default]
    Unset,
    Word(Word),
    Tree(Arc<Value>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Token {
    pub name: Arc<str>,
    pub owner: Option<Player>,
    /// The stats and conditions whose base was given, in place of their formula.
    pub given: FxHashMap<ColumnId, Word>,
    pub variables: Vec<Stored>,
    /// Its running instances, oldest first.
    pub borne: Vec<(InstanceId, ClassId)>,
    /// How many of those have modifiers or grants that their class does not declare.
    pub improvised: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counters {
    pub instances: u32,
    pub hues: u32,
    /// How far into the seed's stream the dice have got.
    pub dice: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Column {
        token: TokenId,
        column: ColumnId,
        word: Word,
    },
    Given {
        token: TokenId,
        column: ColumnId,
        word: Option<Word>,
    },
    Variable {
        token: Option<TokenId>,
        index: u32,
        value: Stored,
    },
    Instance(InstanceId, Option<Box<Instance>>),
    /// Adds a token after the others, or takes the last away.
    Token(Option<Box<Token>>),
    Owner(TokenId, Option<Player>),
    Clock(Box<Clock>),
    Counters(Counters),
    Uses(Box<Use>, u32),
    Tile(Cell, Box<Tile>),
    Map(MapSettings),
}

impl Change {
    #[inline]
    pub fn size(&self) -> usize {
        size_of::<Change>()
            + match self {
                Change::Instance(_, Some(instance)) => {
                    let occupants = instance.area().map_or(0, |area| size_of_val(&area.occupants[..]));
                    size_of::<Instance>() + size_of_val(&instance.fields[..]) + occupants
                }
                Change::Tile(_, tile) => size_of_val(&**tile) + size_of_val(&tile.overhangs[..]),
                _ => 0,
            }
    }
}

#[derive(Clone)]
pub(crate) struct State {
    pub seed: u64,
    columns: Columns,
    tokens: Vec<Token>,
    scene: Vec<Stored>,
    instances: FxHashMap<InstanceId, Box<Instance>>,
    clock: Clock,
    counters: Counters,
    uses: BTreeMap<Use, u32>,
    map: Map,

    // The rest follows from the above.
    deadlines: BTreeSet<(Until, InstanceId)>,
    scheduled: BTreeSet<(u32, InstanceId)>,
    /// The running instances of each class that reads beyond its bearer, or that decides when to end.
    bearers: Table<ClassId, BTreeSet<(TokenId, InstanceId)>>,
    nearby: Nearby,
    bulk: Bulk,
    areas: AreaIndex,
    kin: Kin,
    pub masks: Masks,
}

impl State {
    pub fn new(rules: &Loaded, seed: u64) -> State {
        State {
            seed,
            columns: Columns::new(rules.pack.columns.len()),
            tokens: Vec::new(),
            scene: vec![Stored::Unset; rules.pack.scene_variables.len()],
            instances: FxHashMap::default(),
            clock: Clock::default(),
            counters: Counters::default(),
            uses: BTreeMap::new(),
            deadlines: BTreeSet::new(),
            scheduled: BTreeSet::new(),
            bearers: rules.pack.classes.iter().map(|_| BTreeSet::new()).collect(),
            nearby: Nearby::new(rules.pack.grid),
            map: Map::default(),
            bulk: Bulk::default(),
            areas: AreaIndex::default(),
            kin: Kin::new(rules),
            masks: Masks::new(&rules.plan),
        }
    }

    /// Makes a change, and returns the one that takes it back.
    #[inline(always)]
    pub fn apply(&mut self, rules: &Loaded, change: Change) -> Change {
        let Change::Column { token, column, word } = change else { return self.apply_rare(rules, change) };
        Change::Column { token, column, word: self.replace_word(rules, token, column, word) }
    }

    fn replace_word(&mut self, rules: &Loaded, token: TokenId, column: ColumnId, word: Word) -> Word {
        let old = self.columns.replace(token, column, word);
        match column {
            builtin::AT => {
                self.nearby.cover(Cell::from_word(word));
                if self.is_present(token) {
                    self.nearby.shift(token, Cell::from_word(old), Cell::from_word(word));
                }
            }
            builtin::PRESENT if (old != 0) != (word != 0) => self.nearby.toggle(token, self.at(token)),
            builtin::SIDE => self.kin.join(rules, token, word),
            builtin::ELEVATION => self.bulk.elevation_changed(old, word),
            _ if column == rules.span => self.bulk.span_changed(old, word),
            _ => {}
        }
        self.masks.column_changed(&rules.plan, &self.columns, token, column, old);
        old
    }

    fn apply_rare(&mut self, rules: &Loaded, mut change: Change) -> Change {
        match &mut change {
            Change::Column { .. } => unreachable!("`apply` writes columns"),
            Change::Given { token, column, word } => {
                let given = &mut self.tokens[token.index()].given;
                *word = match *word {
                    Some(word) => given.insert(*column, word),
                    None => given.remove(column),
                };
            }
            Change::Owner(token, owner) => swap(&mut self.tokens[token.index()].owner, owner),
            Change::Variable { token: None, index, value } => swap(&mut self.scene[*index as usize], value),
            Change::Variable { token: Some(token), index, value } => {
                swap(&mut self.tokens[token.index()].variables[*index as usize], value);
            }
            Change::Instance(id, instance) => *instance = self.replace_instance(rules, *id, instance.take()),
            Change::Token(token) => match token.take() {
                Some(token) => {
                    let id = TokenId(self.tokens.len() as u32);
                    self.nearby.make_room(id);
                    self.kin.make_room(rules, id);
                    self.masks.make_room(&rules.plan, id);
                    self.columns.make_room(self.tokens.len() + 1);
                    self.tokens.push(*token);
                }
                None => *token = self.tokens.pop().map(Box::new),
            },
            Change::Tile(cell, tile) => **tile = self.map.replace(*cell, std::mem::take(&mut **tile)),
            Change::Map(settings) => swap(&mut self.map.settings, settings),
            Change::Clock(clock) => swap(&mut self.clock, clock),
            Change::Counters(counters) => *counters = replace(&mut self.counters, *counters),
            Change::Uses(key, count) => {
                let old = if *count == 0 { self.uses.remove(key) } else { self.uses.insert(**key, *count) };
                *count = old.unwrap_or(0);
            }
        }
        change
    }

    #[inline]
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    #[inline]
    pub fn get(&self, token: TokenId, column: ColumnId) -> Word {
        self.columns.get(token, column)
    }

    /// One word for each token.
    #[inline]
    pub fn column(&self, column: ColumnId) -> &[Word] {
        &self.columns.column(column)[..self.tokens.len()]
    }

    #[inline]
    pub fn token(&self, token: TokenId) -> &Token {
        &self.tokens[token.index()]
    }

    /// How many tokens there have ever been.
    #[inline]
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub fn name(&self, token: TokenId) -> Arc<str> {
        self.tokens.get(token.index()).map_or_else(|| "someone".into(), |token| token.name.clone())
    }

    #[inline]
    pub fn is_present(&self, token: TokenId) -> bool {
        self.get(token, builtin::PRESENT) != 0
    }

    pub fn present(&self) -> impl Iterator<Item = TokenId> {
        (0..self.tokens.len() as u32).map(TokenId).filter(|&token| self.is_present(token))
    }

    #[inline]
    pub fn at(&self, token: TokenId) -> Cell {
        Cell::from_word(self.get(token, builtin::AT))
    }

    #[inline]
    pub fn relation(&self, rules: &Loaded, a: TokenId, b: TokenId) -> Relation {
        let side = |token| self.get(token, builtin::SIDE) as usize;
        if a == b { Relation::Itself } else { rules.relations[side(a)][side(b)] }
    }

    pub fn variable(&self, token: Option<TokenId>, index: u32) -> &Stored {
        &token.map_or(&self.scene, |token| &self.token(token).variables)[index as usize]
    }

    #[inline]
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline]
    pub fn map(&self) -> &Map {
        &self.map
    }

    #[inline]
    pub fn bulk(&self) -> &Bulk {
        &self.bulk
    }

    pub fn areas(&self) -> &AreaIndex {
        &self.areas
    }

    pub fn is_concealed(&self, token: TokenId) -> bool {
        self.get(token, builtin::CONCEALED) != 0
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub fn uses(&self) -> &BTreeMap<Use, u32> {
        &self.uses
    }
}
