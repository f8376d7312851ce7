//! The cells and the tokens in a shape.

use turnwright_pack::{Cell, Word};

use crate::data::{Outcome, TokenId};
use crate::engine::reader::Reader;
use crate::store::Region;

impl Reader<'_, '_> {
    pub(crate) fn region(&self, shape: Word) -> Outcome<Region> {
        Region::of(&self.vm.heap, shape, self.store.map().settings.counts_elevation)
    }

    /// Row by row.
    pub(crate) fn cells_in(&mut self, region: &Region) -> Outcome<Vec<Cell>> {
        self.vm.burn((region.core.span + 2 * region.margin()).pow(2) as usize)?;
        let cells = region.core.box_around(region.margin());
        Ok(cells.filter(|&cell| self.store.map().holds(cell) && region.covers(self.pack.grid, cell)).collect())
    }

    /// In scene order.
    pub(crate) fn tokens_in(&mut self, region: &Region) -> Outcome<Vec<TokenId>> {
        let mut tokens = self.store.tokens_around(region.core, region.reach);
        self.vm.burn(tokens.len() + region.margin() as usize)?;
        tokens.retain(|&token| region.touches(self.pack.grid, self.store.body(token), self.store.elevation(token)));
        Ok(tokens)
    }
}
