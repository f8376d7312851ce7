//! Mistakes in buffs and durations that are caught before any game starts.

use turnwright_compiler::{Sources, compile};

const GAME: &str =
    "stat health.max = 20\nstat guard = 10\nstat speed.walk = 30\npool hp up to health.max\ncondition prone\n";

/// The one diagnostic that a line added to the game has: its code, and the words marked.
fn mistake(line: &str) -> (&'static str, String) {
    let text = format!("{GAME}{line}\n");
    let compilation = compile(&Sources::single("test.rules", &text));
    let [diagnostic] = &compilation.diagnostics[..] else { panic!("{line}: {:#?}", compilation.diagnostics) };
    assert!(compilation.pack.is_none(), "{line}");
    (diagnostic.code.name(), text[diagnostic.labels[0].bytes.clone()].into())
}

#[test]
fn each_has_one_error_at_its_place() {
    for (line, code, marked) in [
        ("stat wit = wit + 1", "E0206", "wit"),
        ("buff b { add guard / 2 to guard }", "E0206", "guard"),
        ("buff b { add 1 to guard when guard < 12 }", "E0206", "guard"),
        ("buff b {\n works when guard < 12\n add 1 to guard\n}", "E0206", "guard"),
        ("buff b { grant prone when bearer is not prone }", "E0206", "prone"),
        ("buff b { add 5 to hp }", "E0403", "hp"),
        ("item i { cap hp at 5 }", "E0403", "hp"),
        ("fn f(t: Token) { t.guard += 1 }", "E0306", "guard"),
        ("buff b { on start { bearer.guard = 1 } }", "E0306", "guard"),
        ("buff b { lasts until end of next turn }", "E0405", "next turn"),
        ("fn f(t: Token) { apply prone to t until start of 2nd turn }", "E0405", "2nd turn"),
        ("buff b { add 5 to sped.* }", "E0404", "sped.*"),
        ("buff b { add 5 to guard.* }", "E0404", "guard.*"),
        ("buff b { add d4 to guard }", "E0301", "d4"),
        ("buff b { add roll(d4) to guard }", "E0307", "roll"),
        ("buff b { grant prne }", "E0203", "prne"),
        ("buff b { add 1 to guard as luck }", "E0203", "luck"),
        ("buff b { negative magic }", "E0203", "magic"),
        ("buff b { lasts until rest }", "E0203", "rest"),
        ("duration d { ends if true }", "E0402", "true"),
    ] {
        let (found, words) = mistake(line);
        assert!(found == code && words.contains(marked), "{line}: {found} at `{words}`");
    }
}
