//! A value for every cell, stored in pages that exist only once they are written.

use crate::Cell;

/// A page is this many cells across, as a power of two.
const SHIFT: usize = 5;
const PAGE: usize = 1 << (2 * SHIFT);
/// Pages each way, which is enough for every cell.
const ACROSS: usize = 256;
const MIDDLE: i32 = (ACROSS << SHIFT) as i32 / 2;

#[derive(Clone, Default)]
pub(super) struct Sheet<T> {
    /// For each page, its position in `pages` counted from 1. Empty until the first write.
    directory: Vec<u16>,
    pages: Vec<[T; PAGE]>,
    /// The entry in the directory of each page.
    owners: Vec<usize>,
}

/// A cell's entry in the directory, and its position in its page.
#[inline]
fn locate(cell: Cell) -> (usize, usize) {
    let (x, y) = ((i32::from(cell.x) + MIDDLE) as usize, (i32::from(cell.y) + MIDDLE) as usize);
    let within = |coordinate: usize| coordinate % (1 << SHIFT);
    ((y >> SHIFT) * ACROSS + (x >> SHIFT), within(y) << SHIFT | within(x))
}

impl<T: Copy + Default + PartialEq> Sheet<T> {
    #[inline]
    pub fn get(&self, cell: Cell) -> T {
        let (entry, position) = locate(cell);
        let page = self.directory.get(entry).and_then(|&page| self.pages.get(usize::from(page).wrapping_sub(1)));
        page.map_or_else(T::default, |page| page[position])
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: T) {
        let (entry, position) = locate(cell);
        if self.directory.get(entry).is_none_or(|&page| page == 0) {
            self.add_page(entry);
        }
        self.pages[usize::from(self.directory[entry]) - 1][position] = value;
    }

    #[cold]
    fn add_page(&mut self, entry: usize) {
        self.directory.resize(ACROSS * ACROSS, 0);
        self.pages.push([T::default(); PAGE]);
        self.owners.push(entry);
        self.directory[entry] = self.pages.len() as u16;
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.owners.drain(..).for_each(|entry| self.directory[entry] = 0);
    }

    /// The cells that do not have the default value, in order.
    pub fn written(&self) -> Vec<Cell> {
        let coordinate = |page: usize, within: usize| ((page << SHIFT | within) as i32 - MIDDLE) as i16;
        let mut cells = Vec::new();
        for (page, entry) in self.pages.iter().zip(&self.owners) {
            cells.extend((0..PAGE).filter(|&position| page[position] != T::default()).map(|position| Cell {
                x: coordinate(entry % ACROSS, position % (1 << SHIFT)),
                y: coordinate(entry / ACROSS, position >> SHIFT),
            }));
        }
        cells.sort_unstable();
        cells
    }
}
