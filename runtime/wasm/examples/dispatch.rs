//! `dispatch-bench`'s loop inside WebAssembly, which times the interpreter there with no protocol in the way.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "naming an export or an import counts as unsafe")]
#![allow(dead_code, reason = "the rules come compiled")]

#[path = "../src/mailbox.rs"]
mod mailbox;
#[path = "../../../tests/src/bin/dispatch-bench/replay.rs"]
mod replay;
#[path = "../../../tests/src/bin/dispatch-bench/workload.rs"]
mod workload;

use std::time::Duration;

use turnwright_runtime::Rules;
use turnwright_runtime::pack::Pack;

type Failure = Box<dyn std::error::Error>;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Replaces the mailbox's text with the time in milliseconds.
    safe fn ask();
}

struct Instant(f64);

impl Instant {
    fn now() -> Instant {
        ask();
        Instant(mailbox::take().parse().unwrap())
    }

    fn elapsed(&self) -> Duration {
        Duration::from_secs_f64((Instant::now().0 - self.0) / 1000.0)
    }
}

/// Takes `[pack's bytes, workload]`, and gives what `dispatch-bench` prints.
#[unsafe(no_mangle)]
extern "C" fn handle() {
    let (pack, workload): (Vec<u8>, _) = serde_json::from_str(&mailbox::take()).unwrap();
    let rules = Rules::load(Pack::from_bytes(&pack).unwrap()).unwrap();
    mailbox::put(replay::Replay::new(&workload, &rules).unwrap().report(7).unwrap());
}
