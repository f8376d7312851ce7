//! What must hold for any input at all. The suite tries a few mutants of each target, and `tests/fuzz` a great many.

pub mod engines;
mod import;
mod mutate;
mod notation;
mod pack;
mod play;
mod protocol;
mod save;
mod source;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Target {
    pub name: &'static str,
    /// Sound inputs, from the repository's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Makes one slip in an input.
    pub mutate: fn(&[u8], &mut Chance) -> Vec<u8>,
    /// Panics on finding a fault. Returns whether the input was accepted, and so tried in depth.
    pub run: fn(&[u8]) -> bool,
}

pub static TARGETS: [Target; 8] = [
    Target { name: "syntax", seeds: source::seeds, mutate: mutate::rules, run: source::parse_and_format },
    Target { name: "checker", seeds: source::seeds, mutate: mutate::rules, run: source::check_and_play },
    Target { name: "pack", seeds: pack::seeds, mutate: mutate::bytes, run: pack::run },
    Target { name: "save", seeds: save::seeds, mutate: mutate::json, run: save::run },
    Target { name: "protocol", seeds: protocol::seeds, mutate: mutate::json, run: protocol::run },
    Target { name: "engines", seeds: engines::seeds, mutate: mutate::bytes, run: engines::run },
    Target { name: "import", seeds: import::seeds, mutate: mutate::json, run: import::run },
    Target { name: "notation", seeds: notation::seeds, mutate: mutate::bytes, run: notation::run },
];

pub fn target(name: &str) -> Option<&'static Target> {
    TARGETS.iter().find(|target| target.name == name)
}

/// Seeded choices.
pub struct Chance(TestRng);

impl Chance {
    pub fn new(seed: u32) -> Chance {
        Chance(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8)))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn one_of<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| options[self.below(options.len())].clone())
    }
}
