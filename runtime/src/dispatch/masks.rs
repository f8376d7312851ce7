//! For each token, the triggers that it holds and might pass. Kept in step with every change.

use rustc_hash::FxHashMap;

use super::plan::{Bits, Plan};
use crate::pack::{ClassId, ColumnId, Table, Word};
use crate::rules::Loaded;
use crate::state::{TokenSets, all_if};
use crate::{InstanceId, TokenId};

#[derive(Clone)]
pub(crate) struct Masks {
    pub(super) channels: Vec<ChannelMasks>,
    /// For each distant trigger, the tokens for which it is open.
    pub(super) distant: TokenSets,
    /// For each class that holds triggers, a token's instance of it, if it has just one.
    pub(super) sole: FxHashMap<(TokenId, ClassId), InstanceId>,
    /// No word of a column is above this.
    pub(super) highest: Table<ColumnId, Word>,
    /// How many words are past their column's limit. While any is, clauses cannot stand in for code.
    pub(super) outliers: usize,
}

/// Each list has `blocks` entries for each token.
#[derive(Clone, Default)]
pub(super) struct ChannelMasks {
    pub blocks: usize,
    pub memory: Vec<Memory>,
    held: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    /// Held, and not known to fail a remembered check.
    pub open: u64,
    /// Not known to pass them all.
    pub unsure: u64,
}

impl Masks {
    pub fn new(plan: &Plan) -> Masks {
        let empty = |blocks| ChannelMasks { blocks, ..ChannelMasks::default() };
        Masks {
            channels: plan.channels.iter().map(|channel| empty(channel.blocks.len())).collect(),
            distant: TokenSets::new(plan.distant),
            sole: FxHashMap::default(),
            highest: plan.columns.iter().map(|_| 0).collect(),
            outliers: 0,
        }
    }

    pub fn set_token_count(&mut self, count: usize) {
        self.distant.make_room(count);
        for channel in &mut self.channels {
            channel.memory.resize(count * channel.blocks, Memory::default());
            channel.held.resize(count * channel.blocks, 0);
        }
    }

    #[inline]
    pub fn column_changed(&mut self, plan: &Plan, token: TokenId, column: ColumnId, old: Word, new: Word) {
        let bits = &plan.columns[column];
        self.highest[column] = self.highest[column].max(new);
        self.outliers += usize::from(new.unsigned_abs() > bits.limit);
        self.outliers -= usize::from(old.unsigned_abs() > bits.limit);
        bits.read.iter().for_each(|bits| self.reopen(token, bits));
        bits.held.iter().for_each(|bits| self.hold(token, bits, new != 0));
    }

    pub fn borne_changed(&mut self, rules: &Loaded, token: TokenId, class: ClassId, borne: &[(InstanceId, ClassId)]) {
        for (holder, bits) in &rules.plan.classes[class] {
            let mut instances = borne.iter().rev().filter(|&&(_, class)| rules.is_a(class, *holder));
            let newest = instances.next();
            match (newest, instances.next()) {
                (Some(&(instance, _)), None) => self.sole.insert((token, *holder), instance),
                _ => self.sole.remove(&(token, *holder)),
            };
            self.hold(token, bits, newest.is_some());
        }
    }

    fn hold(&mut self, token: TokenId, bits: &Bits, is_held: bool) {
        let channel = &mut self.channels[bits.channel];
        let held = &mut channel.held[token.index() * channel.blocks + bits.block];
        *held = *held & !bits.mask | bits.mask & all_if(is_held);
        self.reopen(token, bits);
    }

    /// Forgets how the triggers fared.
    #[inline(always)]
    fn reopen(&mut self, token: TokenId, bits: &Bits) {
        let channel = &mut self.channels[bits.channel];
        let index = token.index() * channel.blocks + bits.block;
        let (memory, held) = (&mut channel.memory[index], channel.held[index]);
        let was_open = memory.open;
        *memory = Memory { open: (was_open | bits.mask) & held, unsure: memory.unsure | bits.mask };
        if !bits.distant.is_empty() & (memory.open != was_open) {
            bits.distant.iter().for_each(|&(bit, set)| self.distant.put(set, token, held & bit != 0));
        }
    }
}
