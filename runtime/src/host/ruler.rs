//! What a host asks in order to draw the map and a ruler. None of it changes the world.

use serde::{Deserialize, Serialize};

use super::{Refusal, World};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::sorting::OrderBy;
use crate::space::Body;
use crate::value::cell_word;
use crate::{Cell, InstanceId, MapSettings, Move, Quote, Reached, Route, Splits, Tile, TokenId};

/// How far another token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Separation {
    pub token: TokenId,
    pub distance: i32,
    /// How much higher it is.
    pub height: i32,
}

/// An aura or a zone, as it lies now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AreaView {
    /// The effect, item or template that it belongs to.
    pub owner: InstanceId,
    pub bearer: Option<TokenId>,
    pub label: std::sync::Arc<str>,
    pub cells: Vec<Cell>,
    pub occupants: Vec<TokenId>,
}

impl World {
    pub fn map_settings(&self) -> MapSettings {
        self.state.map().settings
    }

    /// The cells that are not open, level ground.
    pub fn tiles(&self) -> Vec<(Cell, Tile)> {
        self.state.map().tiles()
    }

    /// The cells that a token covers.
    pub fn footprint(&mut self, token: TokenId) -> Result<Vec<Cell>, Refusal> {
        self.query(|machine| Ok(machine.body(machine.known(token)?).cells(machine.pack.grid).collect()))
    }

    /// Oldest first. A dormant one lies nowhere, and is left out.
    pub fn areas(&mut self) -> Result<Vec<AreaView>, Refusal> {
        self.query(|machine| machine.area_views())
    }

    /// Prices a move. With an empty path, it still tells the token's movement type and tiers.
    pub fn quote(&mut self, wanted: &Move, splits: Splits) -> Result<Quote, Refusal> {
        self.query(|machine| machine.plan_for(wanted).and_then(|plan| machine.quote(plan, &wanted.path, splits)))
    }

    /// The cells that the move's token could stop on, cheapest first. Its path and offset play no part.
    /// With no budget, it goes to the end of the last tier, or with no tiers, to the turn's limit.
    pub fn reach(&mut self, wanted: &Move, budget: Option<i32>) -> Result<Vec<Reached>, Refusal> {
        self.query(|machine| machine.plan_for(wanted).and_then(|plan| machine.cells_in_reach(plan, budget)))
    }

    /// The cheapest way for the move's token to a cell, if it has one. Its path and offset play no part.
    pub fn route(&mut self, wanted: &Move, goal: Cell) -> Result<Option<Route>, Refusal> {
        self.query(|machine| machine.plan_for(wanted).and_then(|plan| machine.route(plan, goal)))
    }

    /// How far every other token is, concealed ones aside, from a token or from where it is dragged
    /// to: a cell and an elevation.
    pub fn separations(&mut self, token: TokenId, dragged: Option<(Cell, i32)>) -> Result<Vec<Separation>, Refusal> {
        self.query(|machine| {
            let body = machine.body(machine.known(token)?);
            let (at, elevation) = dragged.unwrap_or((body.at, machine.elevation(token)));
            let elevation = crate::space::height(elevation)?;
            cell_word(at.x.into(), at.y.into())?;
            let others = machine.state.present().filter(|&other| other != token && !machine.state.is_concealed(other));
            let separation = |other| Separation {
                token: other,
                distance: machine.distance_from(Body { at, ..body }, elevation, other),
                height: machine.elevation(other) - elevation,
            };
            Ok(others.map(separation).collect())
        })
    }
}

impl Machine<'_> {
    pub(super) fn area_views(&mut self) -> Outcome<Vec<AreaView>> {
        let placed = |id| Some((id, self.state.running(id)?.bearer, self.area(id)?.region));
        let mut areas: Vec<_> = self.state.instances().filter_map(placed).collect();
        areas.order_by(|&(id, ..)| id);
        let view = |(owner, bearer, region)| {
            let (label, occupants) = (self.state.label(self.rules, owner), self.occupants(owner));
            Ok(AreaView { owner, bearer, label, cells: self.cells_in(&region)?, occupants })
        };
        areas.into_iter().map(view).collect()
    }
}
