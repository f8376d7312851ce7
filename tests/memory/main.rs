//! Tests that weigh the process, which is why they have one of their own.

mod hoarding;
mod long_game;
mod reloads;

use std::alloc::System;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cap::Cap;
use turnwright_compiler::{SourceFile, compile, load};
use turnwright_runtime::Pack;
use turnwright_tests::repository;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Keeps the other tests waiting.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number from the environment, for a longer run than usual.
fn setting(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |count| count.parse().unwrap())
}

/// A pack before and after an edit that renumbers its stats, buffs and functions.
fn editions(folder: &str) -> [Pack; 2] {
    let home = load::find(&repository(folder)).unwrap().remove(0);
    let mut sources = home.load(&load::resolve(&repository("")).unwrap()).unwrap().sources;
    let first = compile(&sources).into_pack().unwrap();
    let text = "stat spare_luck = 1\nbuff spare_charm { add 1 to spare_luck }".into();
    sources.root.files.insert(0, SourceFile { path: "edit.rules".into(), text });
    [first, compile(&sources).into_pack().unwrap()]
}
