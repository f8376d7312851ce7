//! Dispelling effects, one at a time or by category.

use std::sync::Arc;

use super::EndReason;
use crate::fault::{Outcome, Stop};
use crate::host::Sender;
use crate::machine::Machine;
use crate::pack::{Sort, Type, Warded, builtin};
use crate::sorting::OrderBy;
use crate::{InstanceId, TokenId, Value};

pub(crate) const NOT_STARTER: &str = "only whoever started an effect, or the GM, may change or end it";

const KEPT: &str = "the rules keep it from being dispelled";

impl Machine<'_> {
    /// The one way of ending an effect that rules can prevent.
    pub(crate) fn dispel(&mut self, id: InstanceId) -> Outcome {
        let end = |machine: &mut Self| machine.end(id, EndReason::Dispelled);
        let effect = self.state.running(id).filter(|_| self.sort_of(id) == Some(Sort::Effect));
        match effect.filter(|it| !self.rules.wiring.classes[it.class].is_inside).and_then(|it| it.bearer) {
            Some(bearer) => self.announce_with(builtin::EFFECT_DISPEL, &[bearer.word(), id.word()], end).map(drop),
            None => end(self),
        }
    }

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
        let mut allowed: Vec<_> = effects.iter().copied().filter(|&id| self.may_end(sender, id)).collect();
        allowed.order_by(|&id| self.state.instance(id).is_some_and(|effect| !effect.outranked));
        allowed.into_iter().try_for_each(|id| self.dispel(id))?;
        Ok(effects.into_iter().partition(|&id| self.state.running(id).is_none()))
    }

    pub(crate) fn cleanse_for(
        &mut self,
        sender: &Sender,
        token: Option<TokenId>,
        names: &[Arc<str>],
    ) -> Outcome<Value> {
        let token = self.cleansed_token(token.or(self.state.clock().acting()))?;
        let categories = names.iter().map(|name| self.category(name)).collect::<Outcome<Vec<_>>>()?;
        let (ended, refused) = self.cleanse(sender, token, &categories)?;
        let ty = Type::Instance(builtin::EFFECT);
        let ended = ended.into_iter().map(|id| self.decode(id.word(), &ty)).collect::<Outcome<Vec<_>>>()?;
        let refusal = |id: InstanceId| {
            let reason = if self.may_end(sender, id) { KEPT } else { NOT_STARTER };
            Ok(Value::Record(vec![("effect".into(), self.decode(id.word(), &ty)?), ("reason".into(), reason.into())]))
        };
        let refused = refused.into_iter().map(refusal).collect::<Outcome<Vec<_>>>()?;
        Ok(Value::Record(vec![("ended".into(), ended.into()), ("refused".into(), refused.into())]))
    }

    pub(crate) fn cleansed_token(&self, token: Option<TokenId>) -> Outcome<TokenId> {
        self.present(token.ok_or_else(|| Stop::invalid("nobody is taking a turn, so name the token to cleanse"))?)
    }

    fn may_end(&self, sender: &Sender, id: InstanceId) -> bool {
        sender.player().is_none_or(|player| self.starter(id) == *sender && self.viewer(player).knows_of(id))
    }
}
