//! The target that `TARGET` names, under libFuzzer. `run`, beside this crate, starts it.

#![no_main]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use turnwright_tests::fuzz::{self, Chance, Target};

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| fuzz::target(&env::var("TARGET").unwrap_or_default()).expect("`TARGET` names a target"));

/// Where the last panic was, and what it said.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn start() {
    for seed in (TARGET.seeds)() {
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(&seed);
        fs::write(format!("corpus/{name:x}"), seed).expect("the corpus can be written");
    }
    // In place of libFuzzer's hook, which would end the run at its first finding.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = (place.replace('/', "-"), panic.to_string());
    }));
}

/// Keeps the shortest input for each place that panics.
fn keep(input: &[u8]) {
    let (place, message) = &*PANIC.lock().unwrap();
    let path = format!("findings/panic{place}");
    if !fs::read(&path).is_ok_and(|known| known.len() <= input.len()) {
        fs::write(&path, input).and(fs::write(path + ".txt", message)).expect("a finding can be written");
    }
}

fuzz_target!(init: start(), |input: &[u8]| {
    if panic::catch_unwind(|| (TARGET.run)(input)).is_err() {
        keep(input);
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(buffer, size, most);
    }
    let mutant = (TARGET.mutate)(&buffer[..size], &mut Chance::new(seed));
    let size = mutant.len().min(most);
    buffer[..size].copy_from_slice(&mutant[..size]);
    size
});
