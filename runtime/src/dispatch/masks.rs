//! For each token, the triggers that it holds and might pass. Kept in step with every change.

use super::plan::{Bits, Plan};
use crate::pack::{ClassId, ColumnId, Word};
use crate::{InstanceId, TokenId};

#[derive(Clone)]
pub(crate) struct Masks {
    pub(super) channels: Vec<ChannelMasks>,
}

/// Each list has a row of `blocks` for each token.
#[derive(Clone, Default)]
pub(super) struct ChannelMasks {
    pub blocks: usize,
    /// Held, and not known to fail a remembered check.
    pub open: Vec<u64>,
    pub memory: Vec<Memory>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    held: u64,
    /// Known to pass all their remembered checks.
    pub passed: u64,
}

impl Masks {
    pub fn new(plan: &Plan) -> Masks {
        let empty = |blocks| ChannelMasks { blocks, ..ChannelMasks::default() };
        Masks { channels: plan.channels.iter().map(|channel| empty(channel.blocks.len())).collect() }
    }

    pub fn set_token_count(&mut self, count: usize) {
        for channel in &mut self.channels {
            channel.open.resize(count * channel.blocks, 0);
            channel.memory.resize(count * channel.blocks, Memory::default());
        }
    }

    #[inline]
    pub fn column_changed(&mut self, plan: &Plan, token: TokenId, column: ColumnId, word: Word) {
        let bits = &plan.columns[column];
        bits.read.iter().for_each(|&bits| self.reopen(token, bits, None));
        bits.held.iter().for_each(|&bits| self.reopen(token, bits, Some(word != 0)));
    }

    pub fn borne_changed(&mut self, plan: &Plan, token: TokenId, class: ClassId, borne: &[(InstanceId, ClassId)]) {
        for &(holder, bits) in &plan.classes[class] {
            let held = borne.iter().rev().any(|&(_, class)| plan.lineages[class].contains(&holder));
            self.reopen(token, bits, Some(held));
        }
    }

    /// Forgets how the triggers fared, and notes whether the token holds them if that has changed.
    #[inline]
    fn reopen(&mut self, token: TokenId, bits: Bits, held: Option<bool>) {
        let channel = &mut self.channels[bits.channel];
        let index = token.index() * channel.blocks + bits.block;
        let memory = &mut channel.memory[index];
        if let Some(held) = held {
            memory.held = memory.held & !bits.mask | if held { bits.mask } else { 0 };
        }
        memory.passed &= !bits.mask;
        channel.open[index] = (channel.open[index] | bits.mask) & memory.held;
    }
}
