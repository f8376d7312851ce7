//! Checks the ids and names that come from outside, with a message for each that is wrong.

use turnwright_pack::{ClassId, NONE, Sort, Variable, Word};

use super::Store;
use super::clock::Combat;
use super::instance::Instance;
use crate::data::{InstanceId, Outcome, Stop, TokenId};

impl Store {
    /// The token, if it is in this world, or has been removed and is not yet forgotten.
    #[inline]
    pub fn require_known(&self, token: TokenId) -> Outcome<TokenId> {
        if self.knows(token) { Ok(token) } else { Err(Stop::invalid(format!("there is no token {}", token.0))) }
    }

    #[inline]
    pub fn require_present(&self, token: TokenId) -> Outcome<TokenId> {
        match self.is_present(self.require_known(token)?) {
            true => Ok(token),
            false => Err(Stop::invalid(format!("{} has been removed", self.name(token)))),
        }
    }

    #[inline]
    pub fn require_instance(&self, id: InstanceId) -> Outcome<&Instance> {
        self.instance(id).ok_or_else(|| Stop::invalid("that item or effect has gone; test `running` first"))
    }

    /// The id, if it is of an item or an effect, as `sort` says, that is running or scheduled.
    pub fn require_listed(&self, id: InstanceId, sort: Sort) -> Outcome<InstanceId> {
        let what = if sort == Sort::Item { "item" } else { "running effect" };
        let is_there = self.listed(id).is_some() && self.sort_of(id) == Some(sort);
        if is_there { Ok(id) } else { Err(Stop::invalid(format!("there is no {what} {}", id.0))) }
    }

    pub fn require_parent(&self, parent: InstanceId) -> Outcome {
        self.running(parent).map(drop).ok_or_else(|| Stop::invalid("the effect that it is to end with is not running"))
    }

    #[inline]
    pub fn require_combat(&self) -> Outcome<&Combat> {
        self.clock.combat.as_ref().ok_or_else(|| Stop::invalid("no combat has started"))
    }

    /// A `token var`, or with no token a `scene var`, and the word of its owner.
    pub fn named_variable(&self, token: Option<TokenId>, name: &str) -> Outcome<(Variable, Word)> {
        let pack = self.pack();
        let (fields, variable, owner, what): (_, fn(u32) -> Variable, _, _) = match token {
            Some(token) => (&pack.token_variables, Variable::Token, self.require_known(token)?.word(), "token"),
            None => (&pack.scene_variables, Variable::Scene, NONE, "scene"),
        };
        let index = fields.iter().position(|field| *field.name == *name);
        let index = index.ok_or_else(|| Stop::invalid(format!("there is no `{what} var` called `{name}`")))?;
        Ok((variable(index as u32), owner))
    }

    pub fn named_field(&self, id: InstanceId, name: &str) -> Outcome<Variable> {
        let find = |&class: &ClassId| {
            let index = self.pack().classes[class].fields.iter().position(|field| *field.name == *name)?;
            Some(Variable::Instance(class, index as u32))
        };
        let found = self.program.classes[self.require_instance(id)?.class].lineage.iter().find_map(find);
        found.ok_or_else(|| Stop::invalid(format!("{} has no `{name}`", self.label(id))))
    }
}
