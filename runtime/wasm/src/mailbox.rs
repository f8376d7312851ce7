//! How text crosses into and out of a WebAssembly module. `ts/mailbox.ts` is the other side.
//!
//! The mailbox holds one text of UTF-8 at a time: a message, then its reply.

#![allow(unsafe_code, reason = "naming an export counts as unsafe; no pointer is followed here")]

use std::cell::RefCell;

thread_local!(static MAIL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

/// Grows or cuts the text to a length, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn resize(length: usize) -> *mut u8 {
    MAIL.with_borrow_mut(|mail| {
        mail.resize(length, 0);
        mail.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn length() -> usize {
    MAIL.with_borrow(Vec::len)
}

/// Called once, first. A panic traps, so the mailbox is where it leaves its message.
#[unsafe(no_mangle)]
extern "C" fn start() {
    unsafe extern "C" {
        // The linker's: it runs static constructors, which is how salsa finds its queries.
        safe fn __wasm_call_ctors();
    }
    __wasm_call_ctors();
    std::panic::set_hook(Box::new(|panic| put(panic.to_string())));
}

pub fn take() -> String {
    String::from_utf8(MAIL.take()).unwrap_or_default()
}

pub fn put(text: String) {
    MAIL.set(text.into_bytes());
}
