//! Showing one player what is hidden from the rest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ColumnId, Variable, builtin};
use crate::state::Change;
use crate::{Player, TokenId};

/// Who knows of an effect or a marker, besides the GM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SeenBy {
    Everyone,
    Gm,
    Player(Player),
}

/// A host's request to show a player something of a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Reveal {
    pub token: TokenId,
    pub to: Player,
    /// A stat, a pool, a condition or a `token var`, even a secret one. `at` shows a concealed token itself.
    /// With none, it is the whole sheet but for what is secret.
    pub name: Option<Arc<str>>,
}

/// What a player has been shown of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Revealed {
    Sheet,
    Column(ColumnId),
    /// A `token var`, by its position.
    Variable(u32),
}

impl Revealed {
    /// Whoever knows where a concealed token is can see it.
    pub const PRESENCE: Revealed = Revealed::Column(builtin::AT);

    /// As [`Reveal::name`] has it.
    pub fn name(self, pack: &crate::Pack) -> Option<Arc<str>> {
        match self {
            Revealed::Sheet => None,
            Revealed::Column(column) => Some(pack.columns[column].name.clone()),
            Revealed::Variable(index) => pack.variable(Variable::Token(index)).map(|field| field.name.clone()),
        }
    }

    pub fn named(rules: &crate::rules::Loaded, name: &str) -> Option<Revealed> {
        let column = rules.variant(builtin::STATS, name).map(|word| Revealed::Column(ColumnId(word as u32)));
        let variable = || rules.pack.token_variables.iter().position(|field| *field.name == *name);
        column.or_else(|| variable().map(|index| Revealed::Variable(index as u32)))
    }
}

impl Machine<'_> {
    /// Reveals something, or with `is_shown` false, hides it again.
    pub(crate) fn reveal_for_host(&mut self, Reveal { token, to, name }: &Reveal, is_shown: bool) -> Outcome {
        let unknown = |name| Stop::invalid(format!("there is no stat, pool, condition or `token var` called `{name}`"));
        let what = match name {
            Some(name) => Revealed::named(self.rules, name).ok_or_else(|| unknown(name))?,
            None => Revealed::Sheet,
        };
        self.change(Change::Revealed(self.present(*token)?, Box::new((to.clone(), what)), is_shown))
    }

    /// Shows something to a token's player. The GM, who plays the rest, knows it already.
    pub(crate) fn reveal(&mut self, token: TokenId, what: Revealed, to: TokenId) -> Outcome {
        let Some(player) = self.state.token(to).owner.clone() else { return Ok(()) };
        self.change(Change::Revealed(token, Box::new((player, what)), true))
    }

    /// Conceals a token afresh, even from those who had spotted it, or shows it to all.
    pub(crate) fn conceal(&mut self, token: TokenId, is_concealed: bool) -> Outcome {
        let revealed = self.state.token(token).revealed.iter();
        let spotters: Vec<_> = revealed.filter(|(_, what)| *what == Revealed::PRESENCE).cloned().collect();
        for spotter in spotters {
            self.change(Change::Revealed(token, Box::new(spotter), false))?;
        }
        self.run.trail.note_concealment(token, self.state.is_concealed(token), self.run.outputs.len());
        self.put(token, builtin::CONCEALED, is_concealed.into())
    }
}
