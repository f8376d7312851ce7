//! The same sources build to the same bytes, and reports still lead to the files on this machine.

use std::fs;

use turnwright_runtime::pack::Pack;

use crate::{Folder, Ran, folder, has};

const FILES: [(&str, &str); 5] = [
    ("game/turnwright.toml", "[dependencies]\ncore = { path = \"../core\" }\none = { path = \"../one.rules\" }\n"),
    ("game/a.rules", "use core\nuse one\n\ntest \"Shares\" {\n  expect share(token().hp - 10) == 1\n}\n"),
    ("game/more/b.rules", "\n/// Never called.\nfn spare() -> Int { 1 }\n"),
    ("core/a.rules", "/// A share of ten.\nfn share(ways: Int) -> Int {\n  10 / ways\n}\n"),
    ("one.rules", "\nstat hp = 10\n"),
];

fn built(folder: &Folder, from: &str, path: &str) -> Vec<u8> {
    let mut build = folder.command(&format!("build {path} --output"));
    Ran::of(build.arg(folder.path("out.twpack")).current_dir(folder.path(from))).exits(0);
    fs::read(folder.path("out.twpack")).unwrap()
}

fn names(bytes: &[u8]) -> Vec<String> {
    Pack::from_bytes(bytes).unwrap().files.iter().map(|name| name.to_string()).collect()
}

#[test]
fn a_pack_is_the_same_from_any_folder_and_with_any_line_ends() {
    let here = folder(&FILES);
    let bytes = built(&here, "game", ".");
    let wanted =
        ["<prelude>", "<dependencies>/core/a.rules", "<dependencies>/one/one.rules", "a.rules", "more/b.rules"];
    assert_eq!(names(&bytes), wanted);
    assert!(built(&here, "", "game") == bytes && built(&here, "core", "../game/more") == bytes);

    let there = folder(&[]);
    for (path, text) in FILES {
        there.write(&format!("deep/{path}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    fs::rename(there.path("deep/game"), there.path("deep/copy")).unwrap();
    assert!(built(&there, "", "deep/copy") == bytes);
}

#[test]
fn a_single_file_goes_by_its_own_name() {
    assert_eq!(names(&built(&folder(&FILES), "game", "../one.rules")), ["<prelude>", "one.rules"]);
}

#[test]
fn texts_that_a_host_compiles_are_the_same_with_any_line_ends() {
    let pack =
        |end| turnwright_compiler::compile_files(&[("a.rules".into(), FILES[3].1.replace('\n', end))]).0.unwrap();
    assert!(pack("\r\n") == pack("\n") && pack("\r") == pack("\n"));
}

#[test]
fn faults_and_coverage_name_files_from_the_current_folder() {
    let folder = folder(&FILES);
    let report = folder.run("test game --coverage").exits(1);
    has(&report, "[ core/a.rules:3:");
    has(&report, "game/more/b.rules:3: untested rule");
    has(&folder.run("test game --format junit").exits(1), "file=\"game/a.rules\"");
}
