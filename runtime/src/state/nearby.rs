//! Finds the tokens near a cell without looking at those far away.

use super::{State, TokenId};
use crate::pack::Word;
use crate::{Cell, Grid};

/// A bucket is this many cells across, as a power of two.
const SHIFT: i32 = 3;
/// The buckets wrap around after this many each way, so that any map fits.
const ACROSS: i32 = 32;

#[derive(Clone)]
pub(super) struct Nearby {
    buckets: Vec<Vec<(TokenId, Cell)>>,
    /// Each token's position in its bucket.
    positions: Vec<u32>,
}

impl Default for Nearby {
    fn default() -> Nearby {
        Nearby { buckets: vec![Vec::new(); (ACROSS * ACROSS) as usize], positions: Vec::new() }
    }
}

#[inline]
fn bucket(column: i32, row: i32) -> usize {
    (row.rem_euclid(ACROSS) * ACROSS + column.rem_euclid(ACROSS)) as usize
}

impl Nearby {
    #[inline]
    pub fn shift(&mut self, token: TokenId, from: Option<Cell>, to: Option<Cell>) {
        let bucket_of = |cell: Cell| bucket(i32::from(cell.x) >> SHIFT, i32::from(cell.y) >> SHIFT);
        match from {
            Some(cell) => {
                let (bucket, position) = (&mut self.buckets[bucket_of(cell)], self.positions[token.index()]);
                bucket.swap_remove(position as usize);
                if let Some((moved, _)) = bucket.get(position as usize) {
                    self.positions[moved.index()] = position;
                }
            }
            None => self.positions.push(0),
        }
        match to {
            Some(cell) => {
                let bucket = &mut self.buckets[bucket_of(cell)];
                self.positions[token.index()] = bucket.len() as u32;
                bucket.push((token, cell));
            }
            None => drop(self.positions.pop()),
        }
    }
}

impl State {
    /// Adds the tokens at most `reach` from a cell to `found`, in scene order.
    #[inline]
    pub fn tokens_near(&self, grid: Grid, centre: Cell, reach: i32, found: &mut Vec<Word>) {
        let reach = reach.clamp(-1, i16::MAX.into());
        let span = |middle: i16| {
            let (first, last) = ((i32::from(middle) - reach) >> SHIFT, (i32::from(middle) + reach) >> SHIFT);
            first..last.min(first + ACROSS - 1) + 1
        };
        for row in span(centre.y) {
            for column in span(centre.x) {
                for &(token, cell) in &self.nearby.buckets[bucket(column, row)] {
                    if i32::from(grid.distance(centre, cell)) <= reach && self.is_present(token) {
                        found.push(token.word());
                    }
                }
            }
        }
        found.sort_unstable();
    }
}
