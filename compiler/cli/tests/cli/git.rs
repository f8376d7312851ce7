//! Dependencies from git, on repositories that each test makes in its own folder.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{Folder, Ran, folder, has};

const LOCK: &str = "game/turnwright.lock";
const BY_TAG: &str = r#"git = "../core", tag = "v1""#;
const BY_BRANCH: &str = r#"git = "../core", branch = "main""#;

/// A pack in `game`, and a repository in `core` whose first commit is tagged `v1`.
struct Project(Folder);

impl Project {
    fn new(dependency: &str) -> Project {
        let project = Project(folder(&[("game/a.rules", "use core\ntest \"Ten\" { expect token().hp == 10 }")]));
        project.0.write("gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n");
        project.commit("core", &[("a.rules", "stat hp = 10"), ("tests/a.rules", "nonsense")]);
        project.git("core", "tag -a v1 -m First");
        project.depend(dependency);
        project
    }

    fn depend(&self, dependency: &str) {
        self.0.write("game/turnwright.toml", format!("[dependencies]\ncore = {{ {dependency} }}"));
    }

    fn configure(&self, lines: &str) {
        self.0.write("gitconfig", self.0.read("gitconfig") + lines + "\n");
    }

    /// Has git take the address for that of a repository here.
    fn serve(&self, repository: &str, url: &str) {
        self.configure(&format!("[url \"{}\"]\ninsteadOf = {url}", self.0.path(repository).display()));
    }

    fn script(&self, path: &str, body: &str) -> String {
        self.0.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.0.path(path), fs::Permissions::from_mode(0o755)).unwrap();
        self.0.path(path).display().to_string()
    }

    /// A program that leaves a file called `ran` behind.
    fn tripwire(&self, path: &str) -> String {
        self.script(path, &format!("touch '{}'", self.0.path("ran").display()))
    }

    fn isolated(&self, mut command: Command) -> Command {
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", self.0.path("gitconfig")).env("TURNWRIGHT_CACHE", self.0.path("cache"));
        command
    }

    fn git(&self, repository: &str, arguments: &str) -> String {
        let mut git = self.isolated(Command::new("git"));
        let ran = Ran::of(git.args(arguments.split(' ')).current_dir(self.0.path(repository)));
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.out.trim().into()
    }

    fn commit(&self, repository: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, text)| self.0.write(&format!("{repository}/{path}"), text));
        for arguments in ["init --initial-branch=main", "add .", "commit -m Change"] {
            self.git(repository, arguments);
        }
        self.git(repository, "rev-parse HEAD")
    }

    fn command(&self, arguments: &str) -> Command {
        self.isolated(self.0.command(arguments))
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.0.path(folder)).unwrap();
    }
}

#[test]
fn a_tag_or_a_commit_is_fetched_once_and_then_needs_no_git() {
    let project = Project::new(BY_TAG);
    let first = project.git("core", "rev-parse HEAD");
    project.commit("core", &[("a.rules", "stat hp = 11")]);
    for reference in ["tag = \"v1\"".into(), format!("rev = \"{first}\""), format!("rev = \"{}\"", &first[..7])] {
        project.depend(&format!("git = \"../core\", {reference}"));
        project.run("test game").exits(0);
        has(&project.0.read(LOCK), &format!("git = \"../core\"\n{reference}\ncommit = \"{first}\"\n"));
        has(&Ran::of(project.command("test game").env("PATH", "")).exits(0), "1 passed");
        project.remove("cache");
    }
    Ran::of(project.command("test game").env("PATH", "")).refuses("`git` is not installed");
}

#[test]
fn a_branch_stays_at_its_locked_commit_until_an_update() {
    let project = Project::new(BY_BRANCH);
    let first = project.git("core", "rev-parse HEAD");
    project.run("test game").exits(0);
    let second = project.commit("core", &[("a.rules", "stat hp = 11")]);
    project.remove("cache");
    project.run("test game").exits(0);
    has(&project.run("update game").exits(0), &format!("`core` moves from {} to {}", &first[..10], &second[..10]));
    project.run("test game").exits(1);
    has(&project.run("update game").exits(0), "`core` stays at");
    project.depend(BY_TAG);
    project.run("test game").exits(0);
    assert!(!project.0.read(LOCK).contains(&second));
}

#[test]
fn an_update_can_keep_to_one_dependency_and_a_failed_one_changes_nothing() {
    let project = Project::new(&format!("{BY_BRANCH} }}\nmore = {{ git = \"../more\", branch = \"main\""));
    project.commit("more", &[("a.rules", "stat mp = 1")]);
    project.run("check game").exits(0);
    project.commit("core", &[("a.rules", "stat hp = 11")]);
    project.commit("more", &[("a.rules", "stat mp = 2")]);
    let report = project.run("update game --only more").exits(0);
    has(&report, "`core` stays at");
    has(&report, "`more` moves from");
    project.run("update game --only mroe").refuses("no dependency from git called `mroe`");
    let lock = project.0.read(LOCK);
    project.remove("more");
    project.run("update game").refuses("turnwright.toml:3: dependency `more`: cannot fetch branch `main`");
    assert_eq!(project.0.read(LOCK), lock);
}

#[test]
fn a_lock_file_that_is_broken_or_leads_nowhere_is_mended_by_an_update() {
    let project = Project::new(BY_TAG);
    project.run("check game").exits(0);
    let (lock, commit) = (project.0.read(LOCK), project.git("core", "rev-parse HEAD"));
    for (broken, words) in [
        ("<<<<<<< ours".into(), "turnwright.lock:1:"),
        (lock.replace(&commit, "../../core"), "is not a commit's whole id"),
        (lock.replace(&commit, &"1".repeat(40)), "`turnwright update`"),
    ] {
        project.0.write(LOCK, broken);
        project.run("check game").refuses(words);
        project.run("update game").exits(0);
        assert_eq!(project.0.read(LOCK), lock);
    }
}

#[test]
fn a_pack_is_the_same_whether_its_dependency_is_from_git_or_a_folder() {
    let project = Project::new("path = \"../core\"");
    project.run("build game -o a.twpack").exits(0);
    has(&project.run("update game").exits(0), "no dependencies from git");
    assert!(!project.0.path(LOCK).exists());
    project.depend(BY_TAG);
    project.run("build game -o b.twpack").exits(0);
    assert!(fs::read(project.0.path("a.twpack")).unwrap() == fs::read(project.0.path("b.twpack")).unwrap());
}

#[test]
fn the_manuals_example_works_with_a_dependency_that_has_its_own() {
    let page = include_str!("../../../../docs/cli.md");
    let example = page.split("```toml\n").filter_map(|it| it.split("```").next()).find(|it| it.contains("git = \""));
    let project = Project::new(BY_TAG);
    project.0.write("game/turnwright.toml", example.unwrap());
    project.0.write("game/a.rules", "use monsters\nuse spells\ntest \"All\" { expect token().mp == 21 }");
    let monsters = "[dependencies]\ncore = { git = \"https://example.com/core.git\", tag = \"v1\" }";
    project.commit("monsters", &[("turnwright.toml", monsters), ("a.rules", "use core")]);
    project.git("monsters", "tag v1.2");
    let spells = [
        ("packs/spells/turnwright.toml", "[dependencies]\nbase = { path = \"../base\" }"),
        ("packs/spells/a.rules", "use base\nstat mp = wit + 20"),
        ("packs/base/a.rules", "stat wit = 1"),
    ];
    project.commit("grimoire", &spells);
    for name in ["core", "monsters", "grimoire"] {
        project.serve(name, &format!("https://example.com/{name}.git"));
    }
    has(&project.run("test game").exits(0), "1 passed");
    assert_eq!(project.0.read(LOCK).matches("[[dependency]]").count(), 3);

    let clash = "core = { git = \"https://example.com/core.git\", branch = \"main\" }";
    project.commit("core", &[("a.rules", "stat hp = 11")]);
    project.0.write("game/turnwright.toml", format!("{}{clash}", example.unwrap()));
    project.run("check game").refuses("already given to branch `main` of `https://example.com/core.git`");
}

#[test]
fn a_bad_source_is_refused_with_its_line_and_its_cause() {
    let project = Project::new(BY_TAG);
    for (dependency, words) in [
        ("", "it needs a `path`"),
        (r#"git = "../core""#, "exactly one of"),
        (r#"git = "../core", tag = "v1", branch = "main""#, "exactly one of"),
        (r#"path = "../core", tag = "v1""#, "needs a repository"),
        (r#"git = "--upload-pack=true", tag = "v1""#, "is not a repository's address"),
        (r#"git = "ext::true", tag = "v1""#, "is not a repository's address"),
        (r#"git = "helper://core", tag = "v1""#, "is not a repository's address"),
        (r#"git = "../core", tag = "--all""#, "cannot be the name"),
        (r#"git = "../core", branch = "main:other""#, "cannot be the name"),
        (r#"git = "../core", rev = "HEAD""#, "is not a commit's id"),
        (r#"git = "../core", rev = "1234567""#, "has no such commit"),
        (r#"git = "../core", tag = "main""#, "couldn't find remote ref refs/tags/main"),
        (r#"git = "../gone", tag = "v1""#, "does not appear to be a git repository"),
        (r#"git = "../core", tag = "v1", path = "gone""#, "no rules at `gone`"),
        (r#"git = "../core", tag = "v1", path = "..""#, "leads out of tag `v1`"),
    ] {
        project.depend(dependency);
        let ran = project.run("check game");
        has(&ran.error, "turnwright.toml:2: dependency `core`: ");
        ran.refuses(words);
    }
    assert!(!project.0.path(LOCK).exists());
}

#[test]
fn a_dependency_cannot_reach_outside_its_checkout() {
    let project = Project::new(r#"git = "https://example.com/core.git", branch = "main""#);
    project.serve("core", "https://example.com/core.git");
    project.commit("mine", &[("a.rules", "stat mp = 1")]);
    let mine = project.0.path("mine").display().to_string();
    for dependency in [
        "path = \"../../../mine\"".into(),
        format!("path = \"{mine}\""),
        "git = \"../../../mine\", branch = \"main\"".into(),
        format!("git = \"file://{mine}\", branch = \"main\""),
    ] {
        project.commit("core", &[("turnwright.toml", &format!("[dependencies]\nmine = {{ {dependency} }}"))]);
        project.run("check game").refuses("leads out of branch `main`");
    }
    symlink(&mine, project.0.path("core/door")).unwrap();
    project.commit("core", &[("turnwright.toml", "[dependencies]\nmine = { path = \"door\" }")]);
    project.run("check game").refuses("no rules at `door`");

    let link = project.0.path("core/b.rules");
    symlink(format!("{mine}/a.rules"), &link).unwrap();
    project.commit("core", &[("turnwright.toml", "")]);
    project.run("check game").refuses("`b.rules` does not lead to a file in the repository");
    fs::remove_file(&link).and_then(|()| symlink("hp.txt", &link)).unwrap();
    project.commit("core", &[("a.rules", ""), ("hp.txt", "stat hp = 10")]);
    project.run("test game").exits(0);
}

#[test]
fn no_hook_filter_or_submodule_runs_and_the_users_repository_is_left_alone() {
    let project = Project::new(BY_BRANCH);
    project.commit("core/inner", &[("a.rules", "nonsense")]);
    let modules = "[submodule \"inner\"]\npath = inner\nurl = ./inner";
    project.commit("core", &[(".gitattributes", "*.rules filter=trip"), (".gitmodules", modules)]);
    let program = project.tripwire("hooks/reference-transaction");
    project.tripwire("hooks/post-checkout");
    let hooks = project.0.path("hooks").display().to_string();
    project.configure(&format!("[core]\nhooksPath = {hooks}\n[filter \"trip\"]\nsmudge = {program}"));
    let mut command = project.command("test game");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE"] {
        command.env(name, project.0.path("own"));
    }
    Ran::of(&mut command).exits(0);
    assert!(!project.0.path("ran").exists() && !project.0.path("own").exists());
}

#[test]
fn a_server_that_wants_a_password_is_a_failure_and_not_a_question() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::new(&format!("git = \"http://{}/core\", tag = \"v1\"", server.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(|line| line.is_empty());
            let _ = stream.write_all(b"HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"x\"\r\n\r\n");
        }
    });
    let ran = Ran::of(project.command("check game").env("GIT_ASKPASS", project.tripwire("ask")));
    // Git's words differ by version.
    assert!(ran.code == 2 && (ran.error.contains("password") || ran.error.contains("Username")), "{ran:?}");
    assert!(!project.0.path("ran").exists());
}

#[test]
fn a_git_that_hangs_is_stopped_and_leaves_nothing_in_the_cache() {
    let project = Project::new(BY_TAG);
    project.script("bin/git", "exec sleep 600");
    let path = format!("{}:{}", project.0.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = project.command("check game");
    Ran::of(command.env("PATH", path).env("TURNWRIGHT_GIT_TIMEOUT", "1")).refuses("git did not finish in 1 s");
    assert_eq!(fs::read_dir(project.0.path("cache/git")).unwrap().count(), 0);
}
