//! Which files make a pack, and what a manifest can say.

use crate::{folder, has};

const USES_HP: &str = "test \"Ten\" { expect token().hp == 10 }";

#[test]
fn a_folder_is_one_pack_without_hidden_or_ignored_files() {
    let folder = folder(&[
        ("a.rules", USES_HP),
        ("more/deep/b.rules", "stat hp = 10"),
        (".draft.rules", "nonsense"),
        ("old/c.rules", "nonsense"),
        (".gitignore", "old/"),
    ]);
    has(&folder.run("test").exits(0), "1 passed, 0 failed");
    has(&folder.run("check a.rules").exits(1), "E0203");
}

#[test]
fn a_file_under_a_manifest_is_checked_with_its_pack_and_runs_its_own_tests() {
    let folder = folder(&[
        ("turnwright.toml", "name = \"Game\""),
        ("a.rules", "stat hp = 10\ntest \"Fails\" { expect token().hp == 0 }"),
        ("tests/b.rules", USES_HP),
        ("old/c.rules", "nonsense"),
        (".ignore", "old/"),
    ]);
    has(&folder.run("check tests/b.rules a.rules turnwright.toml").exits(0), "Checked 1 pack:");
    assert_eq!(folder.run("test tests/b.rules").exits(0), "Game\n  ok   Ten\n1 passed, 0 failed\n");
    has(&folder.run("test tests").exits(0), "1 passed, 0 failed");
    has(&folder.run("test turnwright.toml").exits(1), "1 passed, 1 failed");
    has(&folder.run("check old/c.rules").exits(1), "nonsense");
}

#[test]
fn a_folder_may_hold_several_packs() {
    let whole = &format!("stat hp = 10\n{USES_HP}");
    let folder = folder(&[
        ("loose.rules", whole),
        ("one/turnwright.toml", ""),
        ("one/a.rules", whole),
        ("one/examples/turnwright.toml", "standalone = true"),
        ("one/examples/x.rules", whole),
        ("one/examples/y.rules", whole),
    ]);
    has(&folder.run("test").exits(0), "4 passed, 0 failed");
    folder.run("run one").refuses("holds several packs");
    folder.write("two/a.rules", whole);
    has(&folder.run("check").error, "is read as one pack");
}

#[test]
fn dependencies_are_followed_and_may_shadow_the_standard_library() {
    let folder = folder(&[
        ("top/turnwright.toml", "[dependencies]\nmiddle = { path = \"../middle\" }\nlancer = { path = \"../own\" }"),
        ("top/a.rules", &format!("use middle\nuse lancer\n{USES_HP}")),
        ("middle/turnwright.toml", "[dependencies]\nlancer = { path = \"../own/\" }"),
        ("middle/a.rules", "use lancer\nstat hp = half * 2"),
        ("middle/tests/a.rules", "nonsense"),
        ("own/a.rules", "stat half = 5"),
    ]);
    has(&folder.run("test top").exits(0), "1 passed, 0 failed");
}

#[test]
fn a_bad_manifest_is_refused_with_its_line() {
    let folder = folder(&[
        ("a/a.rules", ""),
        ("b/b.rules", ""),
        ("b/turnwright.toml", "[dependencies]\na = { path = \"../a\" }"),
        ("c/c.rules", ""),
        ("d/d.rules", ""),
        ("d/turnwright.toml", "[dependencies]\nc = { path = \"../c\" }"),
        ("empty/notes.txt", ""),
    ]);
    for (manifest, words) in [
        ("\nnmae = \"a\"", "turnwright.toml:2: unknown field `nmae`"),
        ("[lints]\nunusd = \"deny\"", "turnwright.toml:2: there is no lint called `unusd`"),
        ("[lints]\nunused = \"forbid\"", "`allow`, `warn` or `deny`"),
        ("name = ", "turnwright.toml:1:"),
        ("name\u{a0}= \"a\"", "special character U+00A0"),
        ("[dependencies]\nb = \"1.0\"", "a table such as"),
        ("[dependencies]\nb = { url = \"x\" }", "unknown field `url`"),
        ("[dependencies]\nb = { path = \"../gone\" }", "turnwright.toml:2: dependency `b`: cannot read"),
        ("[dependencies]\nb = { path = \"../b\" }", "a -> b -> a"),
        ("[dependencies]\nb = { path = \"../empty\" }", "no `.rules` files"),
        ("[dependencies]\nb = { path = \"a.rules\" }", "is in two packs"),
        ("[dependencies]\nb = { path = \"../c\" }\nc = { path = \"../c\" }", "already called `b`"),
        ("[dependencies]\nc = { path = \"../c/c.rules\" }\nd = { path = \"../d\" }", "name is already given"),
    ] {
        folder.write("a/turnwright.toml", manifest);
        folder.run("check a").refuses(words);
    }
}

#[test]
fn a_path_with_nothing_to_read_is_an_error() {
    let folder = folder(&[("empty/notes.txt", "")]);
    folder.write("latin.rules", b"// fine\n// caf\xe9\n");
    folder.run("check empty").refuses("no `.rules` files at `empty`");
    folder.run("test empty/notes.txt").refuses("no `.rules` files at `empty/notes.txt`");
    folder.run("test gone").refuses("cannot read `gone`");
    folder.run("check latin.rules").refuses("latin.rules:2: this is not UTF-8");
    folder.run("check --format nonsense").refuses("invalid value");
}

#[test]
fn files_as_people_save_them_give_the_same_report() {
    let (rules, manifest) = ("stat é = helth\n\nstat health = helth\n", "name = \"x\"\n[dependencies]\n");
    let report = |change: fn(&str) -> String| {
        let files = [("é ü/turnwright.toml", &*change(manifest)), ("é ü/my game.rules", &*change(rules))];
        folder(&files).run("check").exits(1)
    };
    let clean = report(str::to_owned);
    has(&clean, "é ü/my game.rules:3:15");
    assert_eq!(report(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
    assert_eq!(report(|text| text.replace('\n', "\r")), clean);
}

#[test]
fn a_name_is_the_same_however_its_accents_are_stored() {
    let rules = "stat caf\u{e9} = 3\ntest \"Same\" { expect token().cafe\u{301} == 3 }";
    folder(&[("a.rules", rules)]).run("test").exits(0);
}
