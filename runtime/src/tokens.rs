//! Tokens arriving and leaving, and the items that they carry.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::effects::EndReason;
use crate::fault::{Outcome, Stop, within};
use crate::host::Player;
use crate::machine::Machine;
use crate::pack::{ClassId, Column, ColumnId, ColumnKind, Sort, Variable, builtin};
use crate::state::{Change, Token};
use crate::wire::Fields;
use crate::{InstanceId, TokenId, Until, Value, limits};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewToken {
    pub name: Arc<str>,
    /// Who plays it. The GM plays those with no owner.
    pub owner: Option<Player>,
    pub template: Option<ClassId>,
    /// In inventory order.
    pub items: Vec<ClassId>,
    /// Its properties and pools, and the bases of its stats and conditions.
    #[serde(with = "Fields")]
    pub values: Vec<(ColumnId, Value)>,
}

impl<'w> Machine<'w> {
    /// The token, if it is in this world, or has been removed and is not yet forgotten.
    #[inline]
    pub(crate) fn known(&self, token: TokenId) -> Outcome<TokenId> {
        if self.state.knows(token) { Ok(token) } else { Err(Stop::invalid(format!("there is no token {}", token.0))) }
    }

    #[inline(always)]
    pub(crate) fn present(&self, token: TokenId) -> Outcome<TokenId> {
        match self.state.is_present(self.known(token)?) {
            true => Ok(token),
            false => Err(Stop::invalid(format!("{} has been removed", self.state.name(token)))),
        }
    }

    #[inline]
    pub(crate) fn column(&self, column: ColumnId) -> Outcome<&'w Column> {
        self.pack.columns.get(column).ok_or_else(|| Stop::invalid("that stat, pool or condition is not of these rules"))
    }

    /// Makes a token that is not yet present, so that it can be given its values.
    pub(crate) fn new_token(&mut self, name: Arc<str>, owner: Option<Player>) -> Outcome<TokenId> {
        within(self.state.token_count() + 1, limits::TOKENS, "tokens in one world")?;
        let token = self.state.next_token();
        within(token.0 as usize + 1, limits::TOKENS_EVER, "tokens in the life of one world")?;
        self.run.trail.first_new_token.get_or_insert(token);
        self.change(Change::Token(Some(Box::new(Token::blank(self.pack, name, owner)))))?;
        self.initialise(&self.pack.token_variables, Variable::Token, token.word())?;
        Ok(token)
    }

    /// Brings a new token in with its template and items, which count before its pools fill.
    pub(crate) fn arrive(&mut self, token: TokenId, classes: impl IntoIterator<Item = ClassId>) -> Outcome {
        if self.state.is_present(token) {
            return Err(Stop::invalid("the token has already arrived"));
        }
        let borne = classes.into_iter().map(|class| self.equip(token, class)).collect::<Outcome<Vec<_>>>()?;
        self.put(token, builtin::PRESENT, true.into())?;
        self.prepare_columns(token)?;
        self.surface(token)?;
        let set_up = |machine: &mut Self| borne.into_iter().try_for_each(|id| machine.run_on_start(id));
        self.announce_with(builtin::TOKEN_ADDED, &[token.word()], set_up).map(drop)
    }

    fn equip(&mut self, token: TokenId, class: ClassId) -> Outcome<InstanceId> {
        let id = self.draft(class, Some(token), None)?;
        self.as_rule_of(id, |machine| machine.complete(id))?;
        self.set_running(id)?;
        self.restack(id)?;
        Ok(id)
    }

    pub(crate) fn give(&mut self, token: TokenId, item: ClassId) -> Outcome<InstanceId> {
        let id = self.equip(self.present(token)?, item)?;
        self.refresh()?;
        self.run_on_start(id)?;
        self.react()?;
        Ok(id)
    }

    pub(crate) fn add_token(&mut self, new: &NewToken) -> Outcome<TokenId> {
        let token = self.new_token(new.name.clone(), new.owner.clone())?;
        for (column, value) in &new.values {
            let word = self.encode(value, &self.column(*column)?.ty)?;
            self.write(token, *column, word)?;
        }
        let template = new.template.map(|class| self.concrete(class, Sort::Template));
        let classes = template.into_iter().chain(new.items.iter().map(|&class| self.concrete(class, Sort::Item)));
        self.arrive(token, classes.collect::<Outcome<Vec<_>>>()?)?;
        Ok(token)
    }

    /// The class, if it is of that sort and is not a kind.
    pub(crate) fn concrete(&self, class: ClassId, sort: Sort) -> Outcome<ClassId> {
        let what = if sort == Sort::Item { "an item" } else { "a template" };
        match self.pack.classes.get(class) {
            Some(declared) if declared.sort == sort && !declared.is_kind => Ok(class),
            Some(declared) => Err(Stop::invalid(format!("`{}` is not {what}", declared.name))),
            None => Err(Stop::invalid(format!("that is not {what} of these rules"))),
        }
    }

    /// Its columns stay readable for as long as anything names it.
    pub(crate) fn remove_token(&mut self, token: TokenId) -> Outcome {
        if !self.state.is_present(token) {
            return Ok(());
        }
        let leave = |machine: &mut Self| {
            machine.put(token, builtin::PRESENT, false.into())?;
            while let Some(&(id, _)) = machine.state.token(token).borne.first() {
                machine.end(id, EndReason::BearerGone)?;
            }
            for (column, declared) in machine.pack.columns.entries() {
                if let ColumnKind::Condition(_) = declared.kind {
                    machine.put(token, column, false.into())?;
                }
            }
            machine.unschedule(token)?;
            machine.expire(Until::Token(token)..=Until::Token(token))
        };
        self.announce_with(builtin::TOKEN_REMOVED, &[token.word()], leave).map(drop)
    }
}
