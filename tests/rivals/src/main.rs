//! Times predicates in Turnwright, Roto and Lua, and prints the tables of `docs/performance.md`.

mod job;
mod lua;
mod roto;
mod turnwright;

use std::time::{Duration, Instant};

use turnwright_runtime::Rules;

/// Does its work once, and gives a checksum of the result.
type Pass = Box<dyn FnMut() -> u64>;

const ROUNDS: usize = 30;

/// The best time of each. They take turns, so that noise falls on all alike.
fn race<const N: usize>(mut passes: [Pass; N]) -> [Duration; N] {
    let (mut best, mut expected) = ([Duration::MAX; N], None);
    for _ in 0..ROUNDS {
        for (pass, best) in passes.iter_mut().zip(&mut best) {
            let start = Instant::now();
            let checksum = pass();
            *best = start.elapsed().min(*best);
            assert_eq!(checksum, *expected.get_or_insert(checksum), "the languages disagree");
        }
    }
    best
}

fn row(job: &str, goal: &str, ours: f64, theirs: f64) {
    println!("| {job} | {ours:.1} | {theirs:.1} | {:.2}x | {goal} |", theirs / ours);
}

fn main() {
    let (jit, interpreter) = (turnwright_jit::load_strictly, Rules::load);
    let [jit_sweep, sweep, jit_call, call, getters, arguments, lua_call, lua_loop] = race([
        turnwright::dispatching(jit),
        turnwright::dispatching(interpreter),
        turnwright::calling(jit),
        turnwright::calling(interpreter),
        roto::with_getters(),
        roto::with_arguments(),
        lua::calling(),
        lua::looping(),
    ])
    .map(|time| time.as_nanos() as f64 / job::evaluations() as f64);
    let [native, loaded, theirs] =
        race([turnwright::compiling(jit), turnwright::compiling(interpreter), roto::compiling()])
            .map(|time| time.as_secs_f64() * 1e3);

    println!("| | Turnwright | Rival | Speed | Goal |\n|---|--:|--:|--:|--:|");
    row("JIT in dispatch, and Roto reading tokens through getters, ns", "2x", jit_sweep, getters);
    row("JIT in dispatch, and Roto given the stats as arguments, ns", "2x", jit_sweep, arguments);
    row("JIT by `World::call`, and Roto through getters, ns", "2x", jit_call, getters);
    row("Interpreter in dispatch, and Lua called from Rust, ns", "4x", sweep, lua_call);
    row("Interpreter in dispatch, and Lua looping by itself, ns", "4x", sweep, lua_loop);
    row("Interpreter by `World::call`, and Lua called from Rust, ns", "4x", call, lua_call);
    row("Source to native code, and Roto, ms", "2x", native, theirs);
    row("Source to the interpreter, and Roto, ms", "", loaded, theirs);
}
