//! The cells and the tokens in a shape.

use turnwright_pack::{Cell, Word};

use crate::data::{Outcome, TokenId};
use crate::engine::reader::Reader;
use crate::store::{Rays, Region};

impl Reader<'_, '_> {
    pub(crate) fn region(&self, shape: Word) -> Outcome<Region> {
        Region::of(&self.vm.heap, shape, self.store.map().settings.counts_elevation)
    }

    /// Row by row.
    pub(crate) fn cells_in(&mut self, region: &Region) -> Outcome<Vec<Cell>> {
        self.vm.burn((region.core.span + 2 * region.margin()).pow(2) as usize)?;
        let store = self.store;
        let mut cells = region.possible_cells(store.grid());
        self.cast(|rays| cells.retain(|&cell| store.map().holds(cell) && rays.covers(region, cell)))?;
        Ok(cells)
    }

    /// In scene order.
    pub(crate) fn tokens_in(&mut self, region: &Region) -> Outcome<Vec<TokenId>> {
        self.note_search(|| *region);
        let store = self.store;
        let mut tokens = store.tokens_around(region.core, region.reach);
        self.vm.burn(tokens.len() + region.margin() as usize)?;
        self.cast(|rays| tokens.retain(|&token| rays.touches(region, store.body(token), store.elevation(token))))?;
        Ok(tokens)
    }

    #[inline]
    pub(crate) fn note_search(&mut self, region: impl FnOnce() -> Region) {
        if let Some(areas) = &mut self.work.areas_searched {
            areas.push(region());
        }
    }

    pub(super) fn is_in(&mut self, region: &Region, token: TokenId) -> Outcome<bool> {
        let store = self.store;
        self.cast(|rays| rays.touches(region, store.body(token), store.elevation(token)))
    }

    /// Casts lines against the walls, and pays for them.
    #[inline]
    pub(crate) fn cast<T>(&mut self, work: impl FnOnce(&Rays) -> T) -> Outcome<T> {
        let rays = self.store.rays();
        let result = work(&rays);
        self.vm.burn(rays.fuel()).map(|()| result)
    }
}
