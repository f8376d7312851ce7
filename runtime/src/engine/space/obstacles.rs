//! Where a search may meet a token or an area's terrain. Everywhere else, a step needs only the map.

use turnwright_pack::{Cell, Setting};

use super::mover::Mover;
use crate::data::Outcome;
use crate::engine::reader::Reader;
use crate::store::Body;

/// A block is `1 << SHIFT` cells across, so one word has a bit for each of its cells.
const SHIFT: i32 = 3;
const SIDE: i32 = 1 << SHIFT;
/// The cache of blocks is this many across.
const CACHED: usize = 32;

/// A direct-mapped cache of the blocks that a search has come to. It is empty outside a search.
#[derive(Default)]
pub(super) struct Obstacles {
    /// Each is a position in `blocks`, counted from 1.
    slots: Vec<u16>,
    blocks: Vec<Block>,
}

impl Obstacles {
    pub fn for_search() -> Obstacles {
        Obstacles { slots: vec![0; CACHED * CACHED], blocks: Vec::with_capacity(16) }
    }

    fn keep(&mut self, slot: usize, block: Block) -> Block {
        if self.slots[slot] == 0 {
            self.blocks.push(block);
            self.slots[slot] = self.blocks.len() as u16;
        }
        self.blocks[usize::from(self.slots[slot]) - 1] = block;
        block
    }
}

#[derive(Clone, Copy)]
struct Block {
    /// Its least cell.
    corner: Cell,
    /// Whether terrain is near enough to matter to a step to or from any of its cells.
    has_terrain: bool,
    /// The cells at which the mover may overlap a token.
    occupied: u64,
    /// Those, and their neighbours.
    crowded: u64,
}

/// What is at one cell, or beside it.
#[derive(Clone, Copy)]
pub(super) struct Vicinity {
    pub has_terrain: bool,
    is_occupied: bool,
    /// Whether the mover may overlap a token here, or after one more step.
    pub is_crowded: bool,
}

impl Vicinity {
    #[inline(always)]
    pub fn is_obstacle_free(self) -> bool {
        !(self.has_terrain | self.is_occupied)
    }
}

impl Mover<'_> {
    /// Whether a search has found that no token or area matters to a step onto a cell.
    #[inline(always)]
    pub(super) fn is_obstacle_free(&mut self, reader: &mut Reader, cell: Cell) -> Outcome<bool> {
        self.vicinity(reader, cell).map(Vicinity::is_obstacle_free)
    }

    /// Outside a search, anything may be anywhere.
    #[inline(always)]
    pub(super) fn vicinity(&mut self, reader: &mut Reader, cell: Cell) -> Outcome<Vicinity> {
        let corner = Cell { x: cell.x >> SHIFT << SHIFT, y: cell.y >> SHIFT << SHIFT };
        let slot = ((cell.y >> SHIFT) as usize % CACHED) * CACHED + (cell.x >> SHIFT) as usize % CACHED;
        let Some(&position) = self.obstacles.slots.get(slot) else {
            return Ok(Vicinity { has_terrain: true, is_occupied: true, is_crowded: true });
        };
        let block = match self.obstacles.blocks.get(usize::from(position).wrapping_sub(1)) {
            Some(&block) if block.corner == corner => block,
            _ => self.scan(reader, corner).map(|block| self.obstacles.keep(slot, block))?,
        };
        let bit = 1 << ((cell.y - corner.y) << SHIFT | (cell.x - corner.x));
        let Block { has_terrain, occupied, crowded, .. } = block;
        Ok(Vicinity { has_terrain, is_occupied: occupied & bit != 0, is_crowded: crowded & bit != 0 })
    }

    #[cold]
    fn scan(&self, reader: &mut Reader, corner: Cell) -> Outcome<Block> {
        let middle = Body::of(corner.beside((SIDE as i16 / 2, SIDE as i16 / 2)));
        let margin = SIDE / 2 + self.span;
        let has_terrain = !reader.terrain_near(self.plan.token, middle, margin)?.is_empty();
        let mut block = Block { corner, has_terrain, occupied: 0, crowded: 0 };
        if [Setting::Passes, Setting::Shares, Setting::Slips].iter().any(|&it| self.movement.setting(it).is_some()) {
            let others = reader.store.tokens_around(middle, 2 * margin).into_iter();
            for body in others.filter(|&other| other != self.plan.token).map(|other| reader.store.body(other)) {
                block.occupied |= cells_around(corner, body, self.span / 2);
                block.crowded |= cells_around(corner, body, self.span / 2 + 1);
            }
        }
        Ok(block)
    }
}

/// A bit for each of a block's cells that is in a body's [box](Body::box_around).
fn cells_around(corner: Cell, body: Body, margin: i32) -> u64 {
    let (low, high) = body.edges();
    let bits = |offset: i32, bits_each: i32| {
        let up_to = |end: i32| (1_u128 << (end.clamp(0, SIDE) * bits_each)) - 1;
        (up_to(offset + high + margin + 1) - up_to(offset + low - margin)) as u64
    };
    let (dx, dy) = corner.offset_to(body.at);
    (bits(dx, 1) * 0x0101_0101_0101_0101) & bits(dy, SIDE)
}
