//! Shapes, areas, the map, and ways across it.

use turnwright_pack::{Cell, NONE, Word};

use super::Call;
use crate::data::{Outcome, TokenId};
use crate::engine::Engine;
use crate::engine::reader::Reader;
use crate::limits;
use crate::store::{Body, Overhang, Tile};

pub(super) fn add_tokens(reader: &mut Reader, tokens: Vec<TokenId>) -> Outcome<Word> {
    reader.vm.burn(tokens.len())?;
    reader.vm.heap.add_list(tokens.into_iter().map(TokenId::word))
}

fn ground(reader: &Reader, cell: Cell) -> i32 {
    reader.store.map().tile(cell).height
}

/// The tokens at most `reach` from a body at an elevation, where widths and heights matter.
pub(super) fn near(reader: &mut Reader, body: Body, elevation: i32, reach: i32, except: Word) -> Outcome<Word> {
    let mut tokens = reader.store.tokens_around(body, reach);
    tokens.retain(|&token| token.word() != except && reader.store.distance_from(body, elevation, token) <= reach);
    add_tokens(reader, tokens)
}

pub(super) fn near_cell(reader: &mut Reader, cell: Cell, reach: i32) -> Outcome<Word> {
    near(reader, Body::of(cell), ground(reader, cell), reach, NONE)
}

pub fn distance_to(reader: &mut Reader, call: Call) -> Outcome<Word> {
    Ok(reader.store.distance_from(Body::of(call.cell(1)), ground(reader, call.cell(1)), call.token(0)))
}

pub fn cells_of(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let cells: Vec<_> = reader.store.body(call.token(0)).cells(reader.pack.grid).collect();
    reader.vm.add_cells(&cells)
}

pub fn along(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let grid = reader.pack.grid;
    let from = call.cell(0);
    let most = call[2].abs().min(2 * limits::COORDINATE);
    reader.vm.burn(most as usize)?;
    let mut cells = (0..=most).rev().filter_map(|index| grid.along(from, call.cell(1), index * call[2].signum()));
    Ok(cells.find(|&cell| grid.distance(from, cell) <= most).unwrap_or(from).word())
}

pub fn cells_in(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let cells = reader.cells_in(&reader.region(call[0])?)?;
    reader.vm.add_cells(&cells)
}

pub fn tokens_in(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let tokens = reader.tokens_in(&reader.region(call[0])?)?;
    add_tokens(reader, tokens)
}

pub fn covers(reader: &mut Reader, call: Call) -> Outcome<bool> {
    Ok(reader.region(call[0])?.covers(reader.pack.grid, call.cell(1)))
}

pub fn holds(reader: &mut Reader, call: Call) -> Outcome<bool> {
    Ok(reader.store.is_inside(call.instance(0), call.token(1)))
}

pub fn occupants(reader: &mut Reader, call: Call) -> Outcome<Word> {
    add_tokens(reader, reader.store.occupants(call.instance(0)))
}

pub fn height_at(reader: &mut Reader, call: Call) -> Outcome<Word> {
    Ok(ground(reader, call.cell(0)))
}

pub fn is_free(reader: &mut Reader, call: Call) -> Outcome<bool> {
    reader.vm.burn(limits::STEP_FUEL).map(|()| reader.has_room(call.cell(0), call.maybe_token(1)))
}

pub fn sees_token(reader: &mut Reader, call: Call) -> Outcome<bool> {
    reader.sees(call.token(0), reader.store.body(call.token(1)), reader.store.elevation(call.token(1)))
}

pub fn sees_cell(reader: &mut Reader, call: Call) -> Outcome<bool> {
    reader.sees(call.token(0), Body::of(call.cell(1)), ground(reader, call.cell(1)))
}

pub fn set_tile(engine: &mut Engine, call: Call) -> Outcome {
    let tile =
        Tile { height: call[1], penalty: call[2], wall: call[3] != 0, opaque: call[4] != 0, overhangs: Vec::new() };
    engine.paint(call.cell(0), tile)
}

pub fn add_overhang(engine: &mut Engine, call: Call) -> Outcome {
    let mut tile = engine.store.map().tile(call.cell(0));
    tile.overhangs.push(Overhang { bottom: call[1], top: call[2] });
    engine.paint(call.cell(0), tile)
}

pub fn preferred(reader: &mut Reader, call: Call) -> Outcome<Word> {
    reader.preferred_movement(call.token(0))
}

pub fn path_cost(reader: &mut Reader, call: Call) -> Outcome<Option<Word>> {
    let path = reader.vm.cells(call[1])?;
    let quote = reader.quote(reader.move_plan(call.token(0), call[2])?, &path, Default::default())?;
    Ok(quote.stop.is_none().then_some(quote.cost))
}

pub fn route(reader: &mut Reader, call: Call) -> Outcome<Option<Word>> {
    let route = reader.route(reader.move_plan(call.token(0), call[2])?, call.cell(1))?;
    route.map(|route| reader.vm.add_cells(&route.path)).transpose()
}

pub fn reachable(reader: &mut Reader, call: Call) -> Outcome<Word> {
    let reached = reader.cells_in_reach(reader.move_plan(call.token(0), call[2])?, Some(call[1]))?;
    reader.vm.add_cells(&Vec::from_iter(reached.iter().map(|it| it.cell)))
}

pub fn place(engine: &mut Engine, call: Call) -> Outcome {
    engine.place(call.token(0), call.cell(1))
}

pub fn revert_move(engine: &mut Engine, call: Call) -> Outcome {
    engine.revert_move(call.token(0)).map(drop)
}
