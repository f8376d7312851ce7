//! Shapes, areas, the map, and ways across it.

use super::Call;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{NONE, Word};
use crate::space::Body;
use crate::{Cell, Overhang, Tile, TokenId, limits};

impl Call<'_> {
    fn cell(self, index: usize) -> Cell {
        Cell::from_word(self[index])
    }
}

pub(super) fn add_tokens(machine: &mut Machine, tokens: Vec<TokenId>) -> Outcome<Word> {
    machine.burn(tokens.len())?;
    machine.run.heap.add_list(tokens.into_iter().map(TokenId::word))
}

fn ground(machine: &Machine, cell: Cell) -> i32 {
    machine.state.map().tile(cell).height
}

/// The tokens at most `reach` from a body at an elevation, where widths and heights matter.
pub(super) fn near(machine: &mut Machine, body: Body, elevation: i32, reach: i32, except: Word) -> Outcome<Word> {
    let mut tokens = machine.tokens_around(body, reach);
    tokens.retain(|&token| token.word() != except && machine.distance_from(body, elevation, token) <= reach);
    add_tokens(machine, tokens)
}

pub(super) fn near_cell(machine: &mut Machine, cell: Cell, reach: i32) -> Outcome<Word> {
    near(machine, Body::of(cell), ground(machine, cell), reach, NONE)
}

pub fn distance_to(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.distance_from(Body::of(call.cell(1)), ground(machine, call.cell(1)), call.token(0)))
}

pub fn cells_of(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let cells: Vec<_> = machine.body(call.token(0)).cells(machine.pack.grid).collect();
    machine.add_cells(&cells)
}

pub fn along(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let (grid, from, most) = (machine.pack.grid, call.cell(0), call[2].abs().min(2 * limits::COORDINATE));
    machine.burn(most as usize)?;
    let mut cells = (0..=most).rev().filter_map(|index| grid.along(from, call.cell(1), index * call[2].signum()));
    Ok(cells.find(|&cell| grid.distance(from, cell) <= most).unwrap_or(from).word())
}

pub fn cells_in(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let cells = machine.cells_in(&machine.region(call[0])?)?;
    machine.add_cells(&cells)
}

pub fn tokens_in(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let tokens = machine.tokens_in(&machine.region(call[0])?)?;
    add_tokens(machine, tokens)
}

pub fn covers(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.region(call[0])?.covers(machine.pack.grid, call.cell(1)))
}

pub fn holds(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.is_inside(call.instance(0), call.token(1)))
}

pub fn occupants(machine: &mut Machine, call: Call) -> Outcome<Word> {
    add_tokens(machine, machine.occupants(call.instance(0)))
}

pub fn height_at(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(ground(machine, call.cell(0)))
}

pub fn is_free(machine: &mut Machine, call: Call) -> Outcome<bool> {
    machine.burn(limits::STEP_FUEL).map(|()| machine.has_room(call.cell(0), call.maybe_token(1)))
}

pub fn sees_token(machine: &mut Machine, call: Call) -> Outcome<bool> {
    machine.sees(call.token(0), machine.body(call.token(1)), machine.elevation(call.token(1)))
}

pub fn sees_cell(machine: &mut Machine, call: Call) -> Outcome<bool> {
    machine.sees(call.token(0), Body::of(call.cell(1)), ground(machine, call.cell(1)))
}

pub fn set_tile(machine: &mut Machine, call: Call) -> Outcome {
    let tile =
        Tile { height: call[1], penalty: call[2], wall: call[3] != 0, opaque: call[4] != 0, overhangs: Vec::new() };
    machine.paint(call.cell(0), tile)
}

pub fn add_overhang(machine: &mut Machine, call: Call) -> Outcome {
    let mut tile = machine.state.map().tile(call.cell(0));
    tile.overhangs.push(Overhang { bottom: call[1], top: call[2] });
    machine.paint(call.cell(0), tile)
}

pub fn preferred(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.preferred_movement(call.token(0))
}

pub fn path_cost(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let path = machine.cells(call[1])?;
    let quote = machine.quote(machine.plan(call.token(0), call[2])?, &path, Default::default())?;
    Ok(quote.stop.is_none().then_some(quote.cost))
}

pub fn route(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    let route = machine.route(machine.plan(call.token(0), call[2])?, call.cell(1))?;
    route.map(|route| machine.add_cells(&route.path)).transpose()
}

pub fn reachable(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let reached = machine.cells_in_reach(machine.plan(call.token(0), call[2])?, Some(call[1]))?;
    machine.add_cells(&Vec::from_iter(reached.iter().map(|it| it.cell)))
}

pub fn place(machine: &mut Machine, call: Call) -> Outcome {
    machine.place(call.token(0), call.cell(1))
}

pub fn revert_move(machine: &mut Machine, call: Call) -> Outcome {
    machine.revert_move(call.token(0)).map(drop)
}
