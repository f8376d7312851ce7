//! `turnwright fmt`

use crate::folder;

const UNTIDY: &str = "stat  ac=10\nbuff ward\n{\nadd 2 to ac }";
const TIDY: &str = "stat ac = 10\nbuff ward {\n  add 2 to ac\n}\n";

#[test]
fn check_changes_nothing_and_then_formatting_satisfies_it() {
    let folder = folder(&[("turnwright.toml", ""), ("a.rules", UNTIDY), ("b.rules", UNTIDY)]);
    assert_eq!(
        folder.run("fmt --check a.rules").exits(1),
        "a.rules: not formatted\n1 file: 1 to change, 0 with mistakes\n"
    );
    assert_eq!(folder.read("a.rules"), UNTIDY);
    folder.run("fmt a.rules").exits(0);
    assert_eq!((folder.read("a.rules"), folder.read("b.rules")), (TIDY.into(), UNTIDY.into()));
    folder.run("fmt --check a.rules").exits(0);
}

#[test]
fn a_broken_file_is_left_and_the_rest_are_done() {
    let broken = "stat  ac = 10\nbuff ward {";
    let folder = folder(&[("a.rules", broken), ("b.rules", UNTIDY)]);
    assert!(folder.run("fmt").exits(1).starts_with("a.rules:2: left as it is: this `{` is never closed"));
    assert_eq!((folder.read("a.rules"), folder.read("b.rules")), (broken.into(), TIDY.into()));
}

#[test]
fn a_file_keeps_its_line_ends_and_its_mark() {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = folder(&[("a.rules", &as_on_windows(UNTIDY))]);
    folder.run("fmt").exits(0);
    assert_eq!(folder.read("a.rules"), as_on_windows(TIDY));
}
