//! The key under which the uses of a limited activation are counted.

use turnwright_pack::{ActivationId, Pack, Period, Type, Word};

use crate::data::{InstanceId, TokenId};

/// What one count of uses is for. It sorts by period and then reactor, so a period's counts are reset as a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UseKey {
    pub period: Period,
    pub reactor: Option<TokenId>,
    pub activation: ActivationId,
    pub instance: Option<InstanceId>,
    pub limit: u32,
    pub each: Word,
}

impl UseKey {
    /// The type of `each`, which a plain limit lacks. None if the pack has no such limit.
    pub fn counted_by<'p>(&self, pack: &'p Pack) -> Option<Option<&'p Type>> {
        let triggers = &pack.activations[self.activation].triggers;
        let mut limits = triggers.iter().filter_map(|trigger| trigger.limits.get(self.limit as usize));
        Some(limits.find(|limit| limit.period == self.period)?.each.map(|each| &pack.functions[each].returns))
    }
}
