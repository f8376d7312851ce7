//! A player's view of the game: what it would be if the things that they may not know were not there.
//!
//! All that a host gives a player comes from here, in Rust and in the protocol. Nothing else filters.

mod commands;
mod numbering;
mod outputs;
mod queries;
mod sheets;

pub(crate) use numbering::Numbering;

use super::{Refusal, Sender, World};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::secrets::Viewer;
use crate::{Player, Text, TokenId};

const UNKNOWN: Refusal = Refusal::NotPermitted("that is not something that you know");

impl Sender {
    /// None for the GM.
    pub fn player(&self) -> Option<&Player> {
        match self {
            Sender::Gm => None,
            Sender::Player(player) => Some(player),
        }
    }
}

impl World {
    /// None for the GM, who knows everything.
    fn viewer<'a>(&'a self, reader: &'a Sender) -> Option<Viewer<'a>> {
        Some(Viewer { rules: &self.rules.0, state: &self.state, player: reader.player()?, moment: None })
    }

    /// Whether a token is concealed from a reader. Players see their own, and those that were revealed to them.
    pub fn hides(&self, token: TokenId, reader: &Sender) -> bool {
        self.state.knows(token) && self.viewer(reader).is_some_and(|viewer| !viewer.sees(token))
    }

    /// Refuses a hidden token just as if there were no such token.
    fn check_seen(&self, reader: &Sender, token: TokenId) -> Result<(), Refusal> {
        match self.viewer(reader) {
            Some(viewer) if !viewer.sees(token) => Err(Refusal::Invalid(format!("there is no token {}", token.0))),
            _ => Ok(()),
        }
    }

    /// Refuses unless the reader is the GM, or a player who knows this.
    fn check_known(&self, reader: &Sender, knows: impl FnOnce(Viewer) -> bool) -> Result<(), Refusal> {
        if self.viewer(reader).is_none_or(knows) { Ok(()) } else { Err(UNKNOWN) }
    }

    fn check_sheet(&self, reader: &Sender, token: TokenId) -> Result<(), Refusal> {
        self.check_seen(reader, token)?;
        self.check_known(reader, |viewer| viewer.reads_sheet(token))
    }

    /// Runs a query on the world as the reader believes it to be.
    fn query_as<T>(&mut self, reader: &Sender, query: impl FnOnce(&mut Machine) -> Outcome<T>) -> Result<T, Refusal> {
        let result = self.query(|machine| machine.as_known_to(reader.player(), query));
        result.map_err(|refusal| self.refusal_for(reader, refusal))
    }

    fn text_for(&self, reader: &Sender, text: &Text) -> Text {
        self.viewer(reader).map_or_else(|| text.clone(), |viewer| viewer.mask(text).0)
    }

    /// A text in words, with the tokens that are hidden from the reader unnamed.
    pub fn render_text_for(&self, text: &Text, reader: &Sender) -> String {
        self.render_text(&self.text_for(reader, text))
    }
}
