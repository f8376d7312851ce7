//! What an editor is told. Each fixture follows [`GAME`], and `$` marks its cursor.

mod completion;
mod describing;
mod incremental;
mod navigation;
mod robustness;

use turnwright_compiler::editor::Document;
use turnwright_compiler::{Compiler, Package, SourceFile, Sources};

const GAME: &str = r#"
side heroes
enum Ability { str, dex }
stat ability[Ability] = 10
stat speed.walk = 30
stat speed.fly = 0
/// Hit points.
pool hp up to 10
pool reaction up to 1
condition prone
kind Weapon(range: Int)
duration shaken(dc: Int) { at end of bearer's turn
  ends if roll(d20) >= dc }
/// Someone is hurt.
event damage(source: Token, target: Token, var amount: Int) stages armour
event rest
/// Half or less.
fn bloodied(who: Token) -> Bool { who.hp <= 5 }
/// Twice as much.
fn doubled(number: Int, extra: Int = 0) -> Int { number * 2 + extra }
"#;

fn sources(text: &str) -> Sources {
    let files = [("game.rules", GAME), ("main.rules", text)]
        .map(|(path, text)| SourceFile { path: path.into(), text: text.into() });
    Sources { root: Package { name: "pack".into(), files: files.into() }, ..Sources::default() }
}

fn at<T>(fixture: &str, ask: impl FnOnce(Document, usize) -> T) -> T {
    let mut compiler = Compiler::new();
    compiler.update(&sources(&fixture.replace('$', "")));
    ask(compiler.document("main.rules").unwrap(), fixture.find('$').unwrap_or_default())
}
