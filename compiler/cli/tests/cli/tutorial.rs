//! Follows the tutorial from an empty folder, and sees what it says will be seen.

use crate::{Ran, folder, has};

const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");
const GAME: &str = "storm-night/game.rules";
const TESTS: &str = "storm-night/tests/game.rules";

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let folder = folder(&[]);
    let (mut game, mut tests, mut commands) = (Vec::new(), Vec::new(), 0);
    // A slip or an untidy block, which the reader goes on to replace.
    let mut draft = None;
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        match block.trim_end().split_once('\n').unwrap() {
            ("console", shown) => {
                let (command, shown) = shown.strip_prefix("$ turnwright ").unwrap().split_once('\n').unwrap();
                let mut process = folder.command(command);
                if !game.is_empty() {
                    folder.write(GAME, [&game[..], draft.take().as_slice()].concat().join("\n\n") + "\n");
                    folder.write(TESTS, tests.join("\n\n") + "\n");
                    process.current_dir(folder.path("storm-night"));
                }
                let Ran { out, error, .. } = Ran::of(&mut process);
                let printed = Vec::from_iter(out.lines().chain(error.lines()).map(str::trim_end)).join("\n");
                shown.split("\n$ ").next().unwrap().split('…').for_each(|part| has(&printed, part.trim()));
                commands += 1;
            }
            ("sh", _) => {}
            (language, text) if language == "text" || text.contains(" // error[") => {
                draft = text.split(" // error[").next();
            }
            (_, text) => {
                for declaration in text.split("\n\n") {
                    if declaration.starts_with("test ") { &mut tests } else { &mut game }.push(declaration);
                }
            }
        }
    }
    assert_eq!(commands, TUTORIAL.matches("\n$ turnwright ").count());
}
