//! One stable sort for every type. The standard library's is compiled anew for each key, at 5 KB of WebAssembly a time.

use std::cmp::Ordering;

pub(crate) trait OrderBy<T> {
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> OrderBy<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        if !self.is_sorted_by_key(&key) {
            let swaps = swaps(self.len(), &|a, b| key(&self[a]).cmp(&key(&self[b])));
            swaps.into_iter().enumerate().for_each(|(position, other)| self.swap(position, other));
        }
    }
}

/// For each position in turn, the one to swap it with.
#[inline(never)]
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_by(|&a, &b| compare(a, b));
    for position in 0..length {
        // An earlier swap has moved the element on.
        while sources[position] < position {
            sources[position] = sources[sources[position]];
        }
    }
    sources
}
