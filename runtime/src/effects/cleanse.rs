//! Ending a token's effects by category.

use std::sync::Arc;

use super::EndReason;
use crate::fault::{Outcome, Stop};
use crate::host::Sender;
use crate::machine::Machine;
use crate::pack::{Sort, Type, Warded, builtin};
use crate::{InstanceId, TokenId, Value};

pub(crate) const NOT_STARTER: &str = "only whoever started an effect, or the GM, may change or end it";

impl Machine<'_> {
    /// Ends those that the sender may end. Returns the effects that have gone, then those that stay.
    pub(crate) fn cleanse(
        &mut self,
        sender: &Sender,
        token: TokenId,
        categories: &[u32],
    ) -> Outcome<(Vec<InstanceId>, Vec<InstanceId>)> {
        let is_in = |&id: &InstanceId| {
            self.sort_of(id) == Some(Sort::Effect)
                && categories.iter().any(|&category| self.matches_ward(id, Warded::Category(category)))
        };
        let effects: Vec<_> = self.state.token(token).borne.iter().map(|&(id, _)| id).filter(is_in).collect();
        // The dormant go first, so that none resumes only to be ended.
        let mut allowed: Vec<_> =
            effects.iter().copied().filter(|&id| *sender == Sender::Gm || self.starter(id) == *sender).collect();
        allowed.sort_by_key(|&id| self.state.instance(id).is_some_and(|effect| !effect.outranked));
        allowed.into_iter().try_for_each(|id| self.end(id, EndReason::Dispelled))?;
        Ok(effects.into_iter().partition(|&id| self.state.running(id).is_none()))
    }

    pub(crate) fn cleanse_for(
        &mut self,
        sender: &Sender,
        token: Option<TokenId>,
        names: &[Arc<str>],
    ) -> Outcome<Value> {
        let token = token.or(self.state.clock().acting());
        let token = token.ok_or_else(|| Stop::invalid("nobody is taking a turn, so name the token to cleanse"))?;
        let categories = names.iter().map(|name| self.category(name)).collect::<Outcome<Vec<_>>>()?;
        let (ended, refused) = self.cleanse(sender, self.present(token)?, &categories)?;
        let mut values = |ids: Vec<InstanceId>| {
            ids.into_iter()
                .map(|id| self.decode(id.word(), &Type::Instance(builtin::EFFECT)))
                .collect::<Outcome<Vec<_>>>()
        };
        let refusal = |effect| Value::Record(vec![("effect".into(), effect), ("reason".into(), NOT_STARTER.into())]);
        let refused: Vec<_> = values(refused)?.into_iter().map(refusal).collect();
        Ok(Value::Record(vec![("ended".into(), values(ended)?.into()), ("refused".into(), refused.into())]))
    }
}
