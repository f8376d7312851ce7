//! Tokens arriving and leaving, and the items that they carry.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{ClassId, ColumnId, ColumnKind, EndReason, Sort, Variable, builtin};

use super::Engine;
use crate::data::{Fields, InstanceId, Outcome, Player, Stop, TokenId, Value, within};
use crate::engine::scheduler::Due;
use crate::limits;
use crate::store::{Change, Token, Until};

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

impl Engine<'_> {
    /// Makes a token that is not yet present, so that it can be given its values.
    pub(crate) fn new_token(&mut self, name: Arc<str>, owner: Option<Player>) -> Outcome<TokenId> {
        within(self.store.token_count() + 1, limits::TOKENS, "tokens in one world")?;
        let token = self.store.next_token();
        within(token.0 as usize + 1, limits::TOKENS_EVER, "tokens in the life of one world")?;
        self.outputs.note_new_token(token);
        self.change(Change::Token(Some(Box::new(Token::blank(self.pack, name, owner)))))?;
        self.initialise(&self.pack.token_variables, Variable::Token, token.word())?;
        Ok(token)
    }

    /// Brings a new token in with its template and items, which count before its pools fill.
    pub(crate) fn arrive(&mut self, token: TokenId, classes: impl IntoIterator<Item = ClassId>) -> Outcome {
        if self.store.is_present(token) {
            return Err(Stop::invalid("the token has already arrived"));
        }
        let attached = classes.into_iter().map(|class| self.equip(token, class)).collect::<Outcome<Vec<_>>>()?;
        self.batch(|engine| engine.put(token, builtin::PRESENT, true.into()).map(|()| engine.mark_all_stale(token)))?;
        self.fill_pools(token)?;
        self.scheduler.forget_stat_changes_from(token);
        self.surface(token)?;
        let set_up = |engine: &mut Self| attached.into_iter().try_for_each(|id| engine.run_on_start(id));
        self.announce_with(builtin::TOKEN_ADDED, &[token.word()], set_up).map(drop)
    }

    fn equip(&mut self, token: TokenId, class: ClassId) -> Outcome<InstanceId> {
        let id = self.draft(class, Some(token), None)?;
        self.as_rule_of(id, |engine| engine.complete(id))?;
        self.set_running(id)?;

        Ok(id)
    }

    pub(crate) fn give(&mut self, token: TokenId, item: ClassId) -> Outcome<InstanceId> {
        let id = self.equip(self.store.require_present(token)?, item)?;
        self.run_on_start(id)?;
        self.settle(Due::Conditions)?;
        Ok(id)
    }

    pub(crate) fn add_token(&mut self, new: &NewToken) -> Outcome<TokenId> {
        let token = self.new_token(new.name.clone(), new.owner.clone())?;
        for (column, value) in &new.values {
            let ty = &self.program.require_column(*column)?.ty;
            let word = self.reader().encode(value, ty)?;
            self.write(token, *column, word)?;
        }
        let template = new.template.map(|class| self.program.require_class(class, Sort::Template));
        let classes =
            template.into_iter().chain(new.items.iter().map(|&class| self.program.require_class(class, Sort::Item)));
        self.arrive(token, classes.collect::<Outcome<Vec<_>>>()?)?;
        Ok(token)
    }

    /// Takes a token out of the game. Its columns stay readable for as long as anything names it.
    pub(crate) fn remove_token(&mut self, token: TokenId) -> Outcome {
        if !self.store.is_present(token) {
            return Ok(());
        }
        let leave = |engine: &mut Self| {
            engine.put(token, builtin::PRESENT, false.into())?;
            while let Some(&(id, _)) = engine.store.token(token).attached.first() {
                engine.end(id, EndReason::BearerGone)?;
            }
            for (column, declared) in engine.pack.columns.entries() {
                if let ColumnKind::Condition(_) = declared.kind {
                    engine.put(token, column, false.into())?;
                }
            }
            engine.unschedule(token)?;
            engine.expire(Until::Token(token)..=Until::Token(token))
        };
        self.announce_with(builtin::TOKEN_REMOVED, &[token.word()], leave).map(drop)
    }
}
