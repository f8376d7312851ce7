//! All the state of one game, as words, with the indexes that follow from it.
//!
//! [`Store::apply`] is the only way to change any of it. The store runs no rules: it holds derived
//! stats as it holds everything else, and the engine keeps them up to date.

mod area_index;
mod areas;
mod body;
mod cell_table;
mod change;
mod clock;
mod columns;
mod describe;
mod dice_sources;
mod distance;
mod edit;
mod garbage;
mod heap;
mod host_sight;
mod initiative;
mod instance;
mod instance_index;
mod lifetimes;
mod lookup;
mod map;
mod masks;
mod modifiers;
mod nearby;
mod rays;
mod region;
mod relation_index;
mod revealed;
mod segment;
mod sets;
mod stored;
mod uses;
mod walk;
mod walls;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use turnwright_pack::{Cell, ClassId, ColumnId, Grid, Pack, Relation, Word, builtin};

pub(crate) use areas::Area;
use body::BodyCounts;
pub(crate) use body::{Body, height};
pub(crate) use cell_table::CellTable;
pub(crate) use change::Change;
pub(crate) use clock::{Clock, Combat, OrderSlot, Revisit};
pub use clock::{ExactSeat, Order, Seat};
pub(crate) use columns::Columns;
pub use columns::Row;
pub use dice_sources::DiceSource;
pub(crate) use dice_sources::DiceSources;
pub(crate) use edit::{Earlier, Edit, Version};
pub(crate) use heap::{DiceTerms, Heap, HeapImage, HeapMark};
pub use host_sight::Sight;
pub use initiative::Initiative;
pub use instance::Until;
pub(crate) use instance::{Attachment, Extra, Instance, Label, Life, ParentState};
use instance_index::InstanceIndex;
pub(crate) use map::Ground;
use map::Map;
pub use map::{MapSettings, Overhang, Tile};
use masks::Masks;
use nearby::Nearby;
pub(crate) use nearby::PageLanes;
pub(crate) use rays::Rays;
pub(crate) use region::Region;
use relation_index::RelationIndex;
pub(crate) use revealed::Revealed;
pub use segment::{Point, WallSide};
pub(crate) use sets::{PAGE, Set};
pub(crate) use stored::{OwnedValue, Stored};
pub(crate) use uses::UseKey;
pub(crate) use walk::{VALUE_FUEL, Walk};
pub use walls::{Blocks, Door, Wall};

use crate::data::{InstanceId, Outcome, Player, Text, TokenId, Value, within};
use crate::limits;
use crate::program::plan::Memo;
use crate::program::{Program, Summary};

#[derive(Clone)]
pub(crate) struct Store {
    program: Arc<Program>,
    seed: u64,
    columns: Columns,
    /// One for each row.
    tokens: Vec<Token>,
    scene: Vec<Stored>,
    instances: FxHashMap<InstanceId, Arc<Instance>>,
    clock: Clock,
    counters: Counters,
    uses: BTreeMap<UseKey, u32>,
    map: Map,
    /// Whether every player reads the sheet of every token that they see.
    is_open: bool,
    dice_sources: DiceSources,

    // The rest follows from the above, and is never saved.
    /// The bytes of all but the columns and the map.
    bytes: usize,
    /// The map's own grid, or else the pack's.
    grid: Grid,
    index: InstanceIndex,
    nearby: Nearby,
    bodies: BodyCounts,
    relations: RelationIndex,
    masks: Masks,
}

/// What a token has besides its columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Token {
    pub name: Arc<str>,
    pub key: Option<Arc<str>>,
    pub owner: Option<Player>,
    pub co_owners: Vec<Player>,
    /// The stats and conditions whose base was given, in place of their formula.
    pub given: FxHashMap<ColumnId, Word>,
    pub variables: Vec<Stored>,
    /// What players have been shown of it.
    pub revealed: BTreeSet<(Player, Revealed)>,
    /// Its running template, items, effects and durations, oldest first.
    pub attached: Vec<(InstanceId, ClassId)>,
    /// What those do.
    pub summary: Summary,
}

impl Token {
    pub fn blank(pack: &Pack, name: Arc<str>, owner: Option<Player>) -> Token {
        Token { name, owner, variables: vec![Stored::Unset; pack.token_variables.len()], ..Token::default() }
    }

    pub fn profile(&self) -> Profile {
        Profile { name: self.name.clone(), key: self.key.clone(), co_owners: self.co_owners.clone() }
    }

    /// All who play it.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.owner.iter().chain(&self.co_owners)
    }
}

/// What a host calls a token, and who plays it besides its owner.
#[derive(Clone)]
pub(crate) struct Profile {
    pub name: Arc<str>,
    pub key: Option<Arc<str>>,
    pub co_owners: Vec<Player>,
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
    /// How many tokens and counts of uses were left after the last garbage collection.
    pub kept: u32,
}

impl Counters {
    /// It changes with every roll.
    pub fn dice_drawn(&self) -> [u64; 2] {
        [self.dice, self.offstage_dice]
    }
}

/// A save leaves out a newer field while it has its default, so that the hash of an older state stays the same.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The parts of a store that are its own, as opposed to indexes. A save must hold them all.
pub(crate) struct Contents<'s> {
    pub seed: u64,
    pub columns: &'s Columns,
    pub scene: &'s [Stored],
    /// Oldest first.
    pub instances: Vec<(InstanceId, &'s Instance)>,
    pub clock: &'s Clock,
    pub counters: Counters,
    pub uses: &'s BTreeMap<UseKey, u32>,
    pub map: &'s Map,
    pub is_open: bool,
    pub dice_sources: &'s DiceSources,
}

impl Store {
    pub fn new(program: Arc<Program>, seed: u64, own_grid: Option<Grid>) -> Store {
        let pack = &program.pack;
        let grid = own_grid.unwrap_or(pack.grid);
        Store {
            seed,
            columns: Columns::new(pack.columns.len()),
            tokens: Vec::new(),
            scene: vec![Stored::Unset; pack.scene_variables.len()],
            instances: FxHashMap::default(),
            clock: Clock::default(),
            counters: Counters::default(),
            uses: BTreeMap::new(),
            map: Map::new(own_grid),
            is_open: false,
            dice_sources: DiceSources::default(),
            bytes: 0,
            grid,
            index: InstanceIndex::default(),
            nearby: Nearby::new(grid),
            bodies: BodyCounts::default(),
            relations: RelationIndex::new(&program),
            masks: Masks::new(&program.plan),
            program,
        }
    }

    /// The pattern has no `..`, so a new field does not compile until it is either passed on or marked as an index.
    pub fn contents(&self) -> Contents<'_> {
        let Store {
            program: _,
            seed,
            columns,
            tokens: _,
            scene,
            instances,
            clock,
            counters,
            uses,
            map,
            is_open,
            dice_sources,
            bytes: _,
            grid: _,
            index: _,
            nearby: _,
            bodies: _,
            relations: _,
            masks: _,
        } = self;
        let mut instances = Vec::from_iter(instances.iter().map(|(&id, instance)| (id, &**instance)));
        instances.sort_unstable_by_key(|&(id, _)| id);
        Contents {
            seed: *seed,
            columns,
            scene,
            instances,
            clock,
            counters: *counters,
            uses,
            map,
            is_open: *is_open,
            dice_sources,
        }
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    #[inline]
    pub fn pack(&self) -> &Pack {
        &self.program.pack
    }

    /// A copy whose dice are to come from another seed.
    pub fn with_seed(&self, seed: u64) -> Store {
        Store { seed, ..self.clone() }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// About how many bytes it takes, for the limits. Equal states give the same.
    #[inline]
    pub fn size(&self) -> usize {
        self.bytes + self.columns.size() + self.map.size()
    }

    #[inline]
    pub fn check_size(&self) -> Outcome {
        within(self.size(), limits::WORLD_MEMORY, "bytes in one world")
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

    /// How many tokens it knows, removed ones included.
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

    /// Who plays a token, if the GM does not.
    #[inline]
    pub fn player_of(&self, token: Option<TokenId>) -> Option<Player> {
        self.token(token?).players().next().cloned()
    }

    /// A value in words, with its tokens named.
    pub fn render(&self, value: &Value) -> String {
        value.render(&|token| self.name(token).to_string())
    }

    pub fn render_text(&self, text: &Text) -> String {
        text.render(&|token| self.name(token).to_string())
    }

    #[inline]
    pub fn is_present(&self, token: TokenId) -> bool {
        self.get(token, builtin::PRESENT) != 0
    }

    /// In scene order.
    #[inline]
    pub fn present(&self) -> impl Iterator<Item = TokenId> {
        self.tokens_with(builtin::PRESENT)
    }

    /// Those for which a column is true, in scene order.
    #[inline]
    pub fn tokens_with(&self, column: ColumnId) -> impl Iterator<Item = TokenId> {
        let rows = self.columns.tokens().iter().zip(self.columns.column(column));
        rows.filter(|&(_, &word)| word != 0).map(|(&token, _)| token)
    }

    #[inline]
    pub fn is_concealed(&self, token: TokenId) -> bool {
        self.get(token, builtin::CONCEALED) != 0
    }

    #[inline]
    pub fn at(&self, token: TokenId) -> Cell {
        Cell::from_word(self.get(token, builtin::AT))
    }

    #[inline]
    pub fn relation(&self, a: TokenId, b: TokenId) -> Relation {
        let side = |token| self.get(token, builtin::SIDE) as usize;
        if a == b { Relation::Itself } else { self.program.relations[side(a)][side(b)] }
    }

    /// A token's variables, or with none, the scene's.
    #[inline]
    pub fn variables(&self, token: Option<TokenId>) -> &[Stored] {
        token.map_or(&self.scene, |token| &self.token(token).variables)
    }

    #[inline]
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline(always)]
    pub fn grid(&self) -> Grid {
        self.grid
    }

    #[inline]
    pub fn map(&self) -> &Map {
        &self.map
    }

    #[inline]
    pub fn bodies(&self) -> &BodyCounts {
        &self.bodies
    }

    #[inline]
    pub fn masks(&self) -> &Masks {
        &self.masks
    }

    /// Caches the result of a check. A change to what the check reads clears it, so there is nothing to undo.
    #[inline]
    pub fn remember(&mut self, memo: Memo, row: Row, passes: bool) {
        self.masks.remember(memo, row, passes);
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    #[inline]
    pub fn dice_sources(&self) -> &DiceSources {
        &self.dice_sources
    }

    #[inline]
    pub fn counters(&self) -> Counters {
        self.counters
    }

    #[inline]
    pub fn uses(&self) -> &BTreeMap<UseKey, u32> {
        &self.uses
    }
}
