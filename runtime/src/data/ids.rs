//! The ids of what a game holds, and of who plays it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{NONE, Word};

/// A token. They are numbered as they are made, which is scene order, and a number is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TokenId(pub u32);

impl TokenId {
    #[inline]
    pub(crate) fn word(self) -> Word {
        self.0 as Word
    }

    #[inline]
    pub(crate) fn from_word(word: Word) -> Option<TokenId> {
        (word != NONE).then_some(TokenId(word as u32))
    }
}

/// One copy of an item, or one running effect. Never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct InstanceId(pub u32);

impl InstanceId {
    #[inline]
    pub(crate) fn word(self) -> Word {
        self.0 as Word
    }
}

/// A player, by whatever name the host knows them.
pub type Player = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    Gm,
    Player(Player),
}

impl Sender {
    /// None for the GM.
    pub fn player(&self) -> Option<&Player> {
        match self {
            Sender::Gm => None,
            Sender::Player(player) => Some(player),
        }
    }
}
