//! All that a world remembers.

mod change;
mod columns;
mod declared;
mod first_values;
mod forget;
mod instance;
mod kin;
mod nearby;
mod restore;
mod restore_values;
mod sets;
mod snapshot;
mod titles;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use change::Change;
pub(crate) use columns::Columns;
pub use columns::Row;
pub(crate) use declared::Declared;
pub(crate) use first_values::Holder;
pub(crate) use instance::{Extra, Instance, Life, Sleep};
pub use instance::{InstanceId, Until};
use kin::Kin;
pub(crate) use kin::{Others, Relations};
pub(crate) use nearby::Lanes;
use nearby::Nearby;
pub(crate) use restore_values::CAPTURED;
pub(crate) use sets::{PAGE, Set, all_if, bits};
pub(crate) use snapshot::{Keyed, Snapshot};

use crate::dispatch::{Masks, Use};
use crate::host::Player;
use crate::pack::{ClassId, ColumnId, NONE, Pack, Relation, Table, Word, builtin};
use crate::rules::Loaded;
use crate::secrets::Revealed;
use crate::space::{AreaIndex, Bulk, Map};
use crate::time::Clock;
use crate::{Cell, Value};

/// A token. They are numbered as they are made, which is scene order, and a number is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TokenId(pub u32);

impl TokenId {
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
    /// With its size.
    Tree(Arc<Value>, u32),
}

impl Stored {
    pub fn tree(value: Value) -> Stored {
        let size = value.size().try_into().unwrap_or(u32::MAX);
        Stored::Tree(Arc::new(value), size)
    }

    pub fn size(&self) -> usize {
        if let Stored::Tree(_, size) = self { *size as usize } else { 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Token {
    pub name: Arc<str>,
    pub owner: Option<Player>,
    /// The stats and conditions whose base was given, in place of their formula.
    pub given: FxHashMap<ColumnId, Word>,
    pub variables: Vec<Stored>,
    /// What players have been shown of it.
    pub revealed: BTreeSet<(Player, Revealed)>,
    /// Its running instances, oldest first.
    pub borne: Vec<(InstanceId, ClassId)>,
    /// How many of those have modifiers or grants that their class does not declare.
    pub improvised: u32,
}

impl Token {
    pub fn blank(pack: &Pack, name: Arc<str>, owner: Option<Player>) -> Token {
        Token { name, owner, variables: vec![Stored::Unset; pack.token_variables.len()], ..Token::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counters {
    pub instances: u32,
    pub hues: u32,
    /// How far into the seed's stream the dice have got.
    pub dice: u64,
    /// Likewise for a second stream, so that rolls about concealed tokens leave the players' rolls as they would be.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offstage_dice: u64,
    /// How many tokens and counts of uses were left when the world last forgot.
    pub kept: u32,
}

impl Counters {
    /// It changes with every roll.
    pub fn dice_drawn(&self) -> [u64; 2] {
        [self.dice, self.offstage_dice]
    }
}

/// A field that a save leaves out while it has this value keeps the hashes of older states as they were.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone)]
pub(crate) struct State {
    pub seed: u64,
    columns: Columns,
    /// One for each row.
    tokens: Vec<Token>,
    scene: Vec<Stored>,
    instances: FxHashMap<InstanceId, Box<Instance>>,
    clock: Clock,
    counters: Counters,
    uses: BTreeMap<Use, u32>,
    map: Map,
    /// Whether every player reads the sheet of every token that they see.
    is_open: bool,

    // The rest follows from the above.
    /// The bytes that changes have brought in.
    held: usize,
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
            held: 0,
            deadlines: BTreeSet::new(),
            scheduled: BTreeSet::new(),
            bearers: rules.pack.classes.iter().map(|_| BTreeSet::new()).collect(),
            nearby: Nearby::new(rules.pack.grid),
            map: Map::default(),
            is_open: false,
            bulk: Bulk::default(),
            areas: AreaIndex::default(),
            kin: Kin::new(rules),
            masks: Masks::new(&rules.plan),
        }
    }

    /// About how many bytes it takes, for the limits. Equal states give the same.
    pub fn size(&self) -> usize {
        self.held + self.columns.size() + self.map.size()
    }

    #[inline]
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    #[inline(always)]
    pub fn row(&self, token: TokenId) -> Row {
        self.columns.row(token)
    }

    #[inline(always)]
    pub fn token_in(&self, row: Row) -> TokenId {
        self.columns.tokens()[row.index()]
    }

    #[inline]
    pub fn get(&self, token: TokenId, column: ColumnId) -> Word {
        self.columns.get(self.row(token), column)
    }

    #[inline]
    pub fn token(&self, token: TokenId) -> &Token {
        &self.tokens[self.row(token).index()]
    }

    /// Whether the token has been made, and has not been forgotten.
    #[inline]
    pub fn knows(&self, token: TokenId) -> bool {
        self.columns.has(token)
    }

    /// How many it knows.
    #[inline]
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub fn next_token(&self) -> TokenId {
        self.columns.next_token()
    }

    pub fn name(&self, token: TokenId) -> Arc<str> {
        if self.knows(token) { self.token(token).name.clone() } else { "someone".into() }
    }

    #[inline]
    pub fn is_present(&self, token: TokenId) -> bool {
        self.get(token, builtin::PRESENT) != 0
    }

    pub fn present(&self) -> impl Iterator<Item = TokenId> {
        let rows = self.columns.tokens().iter().zip(self.columns.column(builtin::PRESENT));
        rows.filter(|&(_, &is_present)| is_present != 0).map(|(&token, _)| token)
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

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Makes a token seem forgotten, or known again. Its words can still be read.
    pub fn set_known(&mut self, token: TokenId, is_known: bool) {
        self.columns.set_known(token, is_known);
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub fn uses(&self) -> &BTreeMap<Use, u32> {
        &self.uses
    }
}
