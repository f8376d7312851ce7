//! Every write to a world is a [`Change`], which yields its own inverse.

use std::mem::{replace, swap};

use super::{Counters, Instance, InstanceId, State, Stored, Token, TokenId};
use crate::dispatch::Use;
use crate::host::Player;
use crate::pack::{ColumnId, Word, builtin};
use crate::rules::Loaded;
use crate::secrets::Revealed;
use crate::time::Clock;
use crate::{Cell, MapSettings, Tile};

#[derive(Clone)]
pub(crate) enum Change {
    Column {
        token: TokenId,
        column: ColumnId,
        word: Word,
    },
    Given {
        token: TokenId,
        column: ColumnId,
        word: Option<Word>,
    },
    Variable {
        token: Option<TokenId>,
        index: u32,
        value: Stored,
    },
    Instance(InstanceId, Option<Box<Instance>>),
    /// Adds a blank token after the others, or takes the last away.
    Token(Option<Box<Token>>),
    Owner(TokenId, Option<Player>),
    /// Shows a player something of a token, or with false, hides it again.
    Revealed(TokenId, Box<(Player, Revealed)>, bool),
    Open(bool),
    Clock(Box<Clock>),
    Counters(Counters),
    Uses(Box<Use>, u32),
    Tile(Cell, Box<Tile>),
    Map(MapSettings),
    /// The same game, with more or less of what it can forget.
    Whole(Box<State>),
}

impl Change {
    /// About how many bytes it takes, for the limits.
    #[inline]
    pub fn size(&self) -> usize {
        size_of::<Change>()
            + match self {
                Change::Column { .. } => 0,
                Change::Whole(state) => state.size(),
                Change::Tile(_, tile) => size_of::<Tile>() + size_of_val(&tile.overhangs[..]),
                other => other.size_in_state(),
            }
    }

    /// The bytes that the state holds once it is made. Columns and the map are counted where they are kept.
    fn size_in_state(&self) -> usize {
        let text = |text: &Option<Player>| text.as_deref().map_or(0, str::len);
        match self {
            Change::Given { word: Some(_), .. } => 2 * size_of::<(ColumnId, Word)>(),
            Change::Variable { value, .. } => value.size(),
            Change::Instance(_, Some(instance)) => instance.size(),
            Change::Token(Some(token)) => {
                size_of::<Token>() + token.name.len() + text(&token.owner) + size_of_val(&token.variables[..])
            }
            Change::Owner(_, owner) => text(owner),
            Change::Revealed(_, shown, true) => size_of::<(Player, Revealed)>() + shown.0.len(),
            Change::Uses(_, 1..) => 2 * size_of::<Use>(),
            _ => 0,
        }
    }
}

impl State {
    /// Makes a change, and returns the one that takes it back.
    #[inline(always)]
    pub fn apply(&mut self, rules: &Loaded, change: Change) -> Change {
        let Change::Column { token, column, word } = change else { return self.apply_rare(rules, change) };
        Change::Column { token, column, word: self.replace_word(rules, token, column, word) }
    }

    fn replace_word(&mut self, rules: &Loaded, token: TokenId, column: ColumnId, word: Word) -> Word {
        let row = self.row(token);
        let old = self.columns.replace(row, column, word);
        match column {
            builtin::AT => {
                self.nearby.cover(Cell::from_word(word));
                if self.columns.get(row, builtin::PRESENT) != 0 {
                    self.nearby.shift(row, Cell::from_word(old), Cell::from_word(word));
                }
            }
            builtin::PRESENT if (old != 0) != (word != 0) => self.nearby.toggle(row, self.at(token)),
            builtin::SIDE => self.kin.join(rules, row, word),
            builtin::ELEVATION => self.bulk.elevation_changed(old, word),
            _ if column == rules.span => self.bulk.span_changed(old, word),
            _ => {}
        }
        self.masks.column_changed(&rules.plan, &self.columns, row, column, old);
        old
    }

    fn apply_rare(&mut self, rules: &Loaded, mut change: Change) -> Change {
        self.held += change.size_in_state();
        match &mut change {
            Change::Column { .. } => unreachable!("`apply` writes columns"),
            Change::Given { token, column, word } => {
                let given = &mut self.token_mut(*token).given;
                *word = match *word {
                    Some(word) => given.insert(*column, word),
                    None => given.remove(column),
                };
            }
            Change::Owner(token, owner) => swap(&mut self.token_mut(*token).owner, owner),
            Change::Revealed(token, shown, is_shown) => {
                let revealed = &mut self.token_mut(*token).revealed;
                *is_shown = if *is_shown { !revealed.insert((**shown).clone()) } else { revealed.remove(shown) };
            }
            Change::Open(is_open) => swap(&mut self.is_open, is_open),
            Change::Variable { token: None, index, value } => swap(&mut self.scene[*index as usize], value),
            Change::Variable { token: Some(token), index, value } => {
                swap(&mut self.token_mut(*token).variables[*index as usize], value);
            }
            Change::Instance(id, instance) => *instance = self.replace_instance(rules, *id, instance.take()),
            Change::Token(token) => match token.take() {
                Some(token) => {
                    let row = self.columns.push();
                    self.nearby.make_room(row);
                    self.kin.make_room(rules, row);
                    self.masks.make_room(&rules.plan, row);
                    self.tokens.push(*token);
                }
                None => {
                    self.columns.pop();
                    *token = self.tokens.pop().map(Box::new);
                }
            },
            Change::Tile(cell, tile) => **tile = self.map.replace(*cell, std::mem::take(&mut **tile)),
            Change::Map(settings) => swap(&mut self.map.settings, settings),
            Change::Clock(clock) => swap(&mut self.clock, clock),
            Change::Counters(counters) => *counters = replace(&mut self.counters, *counters),
            Change::Uses(key, count) => {
                let old = if *count == 0 { self.uses.remove(key) } else { self.uses.insert(**key, *count) };
                *count = old.unwrap_or(0);
            }
            Change::Whole(state) => swap(self, state),
        }
        self.held -= change.size_in_state();
        change
    }

    fn token_mut(&mut self, token: TokenId) -> &mut Token {
        &mut self.tokens[self.columns.row(token).index()]
    }
}
