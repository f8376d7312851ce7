//! Finds the tokens near a cell without looking at those far away.
//!
//! Each line across an axis has the set of present tokens that lie before it. The tokens between
//! two lines are the difference of two sets, so those in a box take four.

use super::sets::{TokenSets, all_if, members};
use super::{State, TokenId};
use crate::pack::Word;
use crate::{Cell, Grid};

/// An axis wraps around after this many cells, so that any map fits.
const LANES: usize = 256;
const LINES: usize = LANES + 1;

#[derive(Clone)]
pub(super) struct Nearby(TokenSets);

impl Default for Nearby {
    fn default() -> Nearby {
        Nearby(TokenSets::new(2 * LINES))
    }
}

/// The seam is away from the origin, as crossing it touches every line.
#[inline]
fn lane(coordinate: i32) -> usize {
    (coordinate + LANES as i32 / 2).rem_euclid(LANES as i32) as usize
}

impl Nearby {
    pub fn make_room(&mut self, tokens: usize) {
        self.0.make_room(tokens);
    }

    /// A token that is not present has no cell.
    #[inline]
    pub fn shift(&mut self, token: TokenId, from: Option<Cell>, to: Option<Cell>) {
        let lanes = |cell: Option<Cell>| cell.map_or([LANES; 2], |cell| [lane(cell.x.into()), lane(cell.y.into())]);
        for (axis, (from, to)) in lanes(from).into_iter().zip(lanes(to)).enumerate() {
            (from.min(to)..from.max(to)).for_each(|lane| self.0.toggle(axis * LINES + lane + 1, token));
        }
    }

    /// The set of the tokens near a line. It is the difference of two, flipped if it crosses the seam.
    #[inline(always)]
    fn band(&self, axis: usize, middle: i16, reach: i32) -> impl Iterator<Item = u64> {
        let (first, last) = match reach < LANES as i32 / 2 {
            true => (lane(i32::from(middle) - reach.max(0)), lane(i32::from(middle) + reach.max(0))),
            false => (0, LANES - 1),
        };
        let (before, through) = (self.0.row(axis * LINES + first), self.0.row(axis * LINES + last + 1));
        let flip = all_if(first > last);
        before.iter().zip(through).map(move |(before, through)| before ^ through ^ flip)
    }
}

impl State {
    #[inline]
    pub fn present_set(&self) -> &[u64] {
        self.nearby.0.row(LANES)
    }

    /// A set that has every present token at most `reach` from a cell, and perhaps others.
    #[inline(always)]
    pub fn around(&self, centre: Cell, reach: i32) -> impl Iterator<Item = u64> {
        let (xs, ys) = (self.nearby.band(0, centre.x, reach), self.nearby.band(1, centre.y, reach));
        xs.zip(ys).zip(self.present_set()).map(|((x, y), present)| x & y & present)
    }

    /// As [`around`](State::around), but for the distance between tokens, however that is measured.
    #[inline(always)]
    pub fn around_token(&self, token: TokenId, reach: i32) -> impl Iterator<Item = u64> {
        self.around(self.at(token), reach.saturating_add(self.bulk().widest() / 2 * 2))
    }

    /// Adds the tokens at most `reach` from a cell to `found`, in scene order.
    #[inline]
    pub fn tokens_near(&self, grid: Grid, centre: Cell, reach: i32, found: &mut Vec<Word>) {
        for (position, word) in self.around(centre, reach).enumerate() {
            let is_near = |&token: &TokenId| i32::from(grid.steps(centre, self.at(token))) <= reach;
            found.extend(members(position, word).filter(is_near).map(TokenId::word));
        }
    }
}
