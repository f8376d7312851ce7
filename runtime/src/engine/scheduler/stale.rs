//! A priority queue of the columns to work out again, which holds each token's column at most once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::store::Row;

#[derive(Default)]
pub(super) struct StaleQueue {
    /// By the column's rank, so that each comes after all that it reads, and then in scene order.
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    /// A bit for each row and rank, set while that pair is in the queue.
    is_queued: Vec<u64>,
}

/// The word and the bit of a pair in [`StaleQueue::is_queued`].
#[inline]
fn position(rank: u32, row: Row, ranks: usize) -> (usize, u64) {
    let bit = row.index() * ranks + rank as usize;
    (bit / 64, 1 << (bit % 64))
}

impl StaleQueue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// `ranks` is how many there are. It must stay the same until the queue is empty.
    #[inline]
    pub fn push(&mut self, rank: u32, row: Row, ranks: usize) {
        let (word, bit) = position(rank, row, ranks);
        if word >= self.is_queued.len() {
            self.is_queued.resize(word + 1, 0);
        }
        if self.is_queued[word] & bit == 0 {
            self.is_queued[word] |= bit;
            self.queue.push(Reverse((rank, row.0)));
        }
    }

    #[inline]
    pub fn pop(&mut self, ranks: usize) -> Option<(u32, Row)> {
        let Reverse((rank, row)) = self.queue.pop()?;
        let (word, bit) = position(rank, Row(row), ranks);
        self.is_queued[word] &= !bit;
        Some((rank, Row(row)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_comes_out_once_by_rank_and_then_by_row() {
        let mut queue = StaleQueue::default();
        for (rank, row) in [(70, 0), (2, 9), (2, 1), (70, 0), (2, 9)] {
            queue.push(rank, Row(row), 100);
        }
        let popped = Vec::from_iter(std::iter::from_fn(|| queue.pop(100)).map(|(rank, row)| (rank, row.0)));
        assert_eq!(popped, [(2, 1), (2, 9), (70, 0)]);

        queue.push(2, Row(9), 100);
        assert!(!queue.is_empty());
    }
}
