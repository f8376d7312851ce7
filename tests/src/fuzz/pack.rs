//! Any bytes as the body of a compiled pack, under a header that is right.

use std::hash::Hasher;

use turnwright_compiler::{Compiler, Sources};
use turnwright_runtime::pack::Pack;
use turnwright_runtime::{Rules, World};

use super::play;
use crate::samples;

/// The magic number and the format, which the length and the checksum follow.
const START: usize = 12;
const HEADER: usize = START + 16;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut compiler = Compiler::new();
    let texts = samples::alone().filter(|text| text.len() > 800);
    let packs = texts.filter_map(|text| compiler.compile(&Sources::single("seed.rules", &text)).pack);
    packs.map(|pack| pack.to_bytes()[HEADER..].to_vec()).collect()
}

/// What passes the verifier can be played, on both engines alike.
pub fn run(body: &[u8]) -> bool {
    let mut checksum = fnv::FnvHasher::default();
    checksum.write(body);
    let [length, checksum] = [body.len() as u64, checksum.finish()].map(u64::to_le_bytes);
    let file = [&Pack::default().to_bytes()[..START], &length, &checksum, body].concat();
    let Ok(rules) = Pack::from_bytes(&file).and_then(Rules::load) else { return false };
    play::through(&rules, body).iter().for_each(|world| _ = World::load(&rules, &world.save()));
    true
}
