//! The protocol as a WebAssembly module. The npm package in this folder wraps it.

#![cfg(any(target_family = "wasm", clippy))]
#![allow(unsafe_code, reason = "naming an export or an import counts as unsafe")]

mod mailbox;

use std::cell::RefCell;

use turnwright_runtime::protocol::Session;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Replaces the `HostCall` in the mailbox with a `HostAnswer`.
    safe fn ask();
}

fn peer(call: &str) -> String {
    mailbox::put(call.into());
    ask();
    mailbox::take()
}

/// Replaces the message in the mailbox with its reply.
#[unsafe(no_mangle)]
extern "C" fn handle() {
    thread_local!(static SESSION: RefCell<Session> = RefCell::new(Session::default().with_peer(peer)));
    mailbox::put(SESSION.with_borrow_mut(|session| session.handle(&mailbox::take())));
}
