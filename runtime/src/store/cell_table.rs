//! A value for every cell, stored in pages that exist only once they are written.

use turnwright_pack::{Cell, Grid};

/// A page is this many cells across, as a power of two.
const SHIFT: usize = 5;
const SIDE: usize = 1 << SHIFT;
const PAGE: usize = SIDE * SIDE;
/// Pages each way, which is enough for every cell.
const ACROSS: usize = 256;
const MIDDLE: i32 = (ACROSS << SHIFT) as i32 / 2;

#[derive(Clone, Default)]
pub(crate) struct CellTable<T> {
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
    let within = |coordinate: usize| coordinate % SIDE;
    ((y >> SHIFT) * ACROSS + (x >> SHIFT), within(y) << SHIFT | within(x))
}

impl<T: Copy + Default + PartialEq> CellTable<T> {
    #[inline]
    fn page(&self, entry: usize) -> Option<&[T; PAGE]> {
        self.pages.get(usize::from(*self.directory.get(entry)?).wrapping_sub(1))
    }

    #[inline(always)]
    pub fn get(&self, cell: Cell) -> T {
        let (entry, position) = locate(cell);
        self.page(entry).map_or_else(T::default, |page| page[position])
    }

    /// Reads the values of a cell's neighbours, in the order of a square grid's directions.
    #[inline(always)]
    pub fn around(&self, cell: Cell, values: &mut [T; 8]) {
        let (entry, corner) = locate(cell.beside((-1, -1)));
        let block = self.page(entry).and_then(|page| page.get(corner..corner + 2 * SIDE + 3));
        let Some(block) = block.filter(|_| corner % SIDE + 3 <= SIDE) else { return self.around_edge(cell, values) };
        for (value, &(dx, dy)) in values.iter_mut().zip(Grid::Square.directions()) {
            *value = block[(dy + 1) as usize * SIDE + (dx + 1) as usize];
        }
    }

    #[inline(never)]
    fn around_edge(&self, cell: Cell, values: &mut [T; 8]) {
        for (value, &offset) in values.iter_mut().zip(Grid::Square.directions()) {
            *value = self.get(cell.beside(offset));
        }
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: T) {
        let (entry, position) = locate(cell);
        let page = match self.directory.get(entry) {
            Some(&page) if page != 0 => page,
            _ => self.add_page(entry),
        };
        self.pages[usize::from(page) - 1][position] = value;
    }

    #[cold]
    fn add_page(&mut self, entry: usize) -> u16 {
        self.directory.resize(ACROSS * ACROSS, 0);
        self.pages.push([T::default(); PAGE]);
        self.owners.push(entry);
        self.directory[entry] = self.pages.len() as u16;
        self.directory[entry]
    }

    /// Gives a cell the default value, and gives up its page if that leaves it blank.
    pub fn erase(&mut self, cell: Cell) {
        let (entry, position) = locate(cell);
        let Some(index) = self.directory.get(entry).and_then(|&page| usize::from(page).checked_sub(1)) else { return };
        self.pages[index][position] = T::default();
        if self.pages[index].iter().all(|value| *value == T::default()) {
            self.directory[self.owners[self.owners.len() - 1]] = index as u16 + 1;
            self.directory[entry] = 0;
            self.pages.swap_remove(index);
            self.owners.swap_remove(index);
        }
    }

    pub fn size(&self) -> usize {
        size_of_val(&self.pages[..])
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
                x: coordinate(entry % ACROSS, position % SIDE),
                y: coordinate(entry / ACROSS, position >> SHIFT),
            }));
        }
        cells.sort();
        cells
    }
}
