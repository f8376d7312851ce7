//! Any text as a save. The first byte says of which game.

use std::sync::LazyLock;

use turnwright_runtime::{Command, Rules, World};

use super::play;
use crate::samples;

/// The test packs that are one file each.
static GAMES: LazyLock<Vec<Rules>> = LazyLock::new(|| {
    let folders = ["tests/fixtures", "tests/packs/language", "tests/packs/space"];
    let files = samples::files("rules").into_iter().filter(|(path, _)| folders.iter().any(|it| path.starts_with(it)));
    files.map(|(_, text)| Rules::load(crate::pack(&text)).expect("the compiler's packs verify")).collect()
});

/// Each script, up to its first prompt or its end.
pub fn seeds() -> Vec<Vec<u8>> {
    let save = |rules: &Rules, script| {
        let mut world = World::new(rules, 0).expect("the scene's variables have values");
        world.send(Command::Rehearse(script)).expect("the test packs pass");
        world.save()
    };
    let games = GAMES.iter().zip(b'A'..);
    let scripts = games.flat_map(|(rules, letter)| rules.pack().scripts.ids().map(move |id| (rules, letter, id)));
    scripts.map(|(rules, letter, id)| [&[letter], save(rules, id).as_bytes()].concat()).collect()
}

/// What opens can be played on, and saved again.
pub fn run(input: &[u8]) -> bool {
    let Some((letter, Ok(save))) = input.split_first().map(|(letter, rest)| (letter, str::from_utf8(rest))) else {
        return false;
    };
    let rules = &GAMES[usize::from(letter.wrapping_sub(b'A')) % GAMES.len()];
    let Ok((mut world, _)) = World::load(rules, save) else { return false };
    play::go_on(&mut world);
    play::assert_saves(&world);
    true
}
