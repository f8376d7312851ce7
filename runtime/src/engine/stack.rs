//! Keeps deep rules from overflowing a thread's stack, however small the host has made it.

/// Runs `work`, on a new stretch of stack if little is left of this one.
#[cfg(not(target_family = "wasm"))]
#[inline(never)]
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    const LEAST_ROOM: usize = 384 << 10;
    const NEW_ROOM: usize = 4 << 20;
    stacker::maybe_grow(LEAST_ROOM, NEW_ROOM, work)
}

/// A WebAssembly module brings a stack of its own.
#[cfg(target_family = "wasm")]
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    work()
}
