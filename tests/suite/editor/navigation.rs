//! Definition, references and rename.

use super::{GAME, at};

/// Both files after renaming the name at the cursor.
fn renamed(fixture: &str, name: &str) -> Result<[String; 2], String> {
    let mut texts = [GAME.to_owned(), fixture.replace('$', "")];
    for place in at(fixture, |document, offset| document.rename(offset, name))?.into_iter().rev() {
        texts[usize::from(&*place.file == "main.rules")].replace_range(place.bytes, name);
    }
    Ok(texts)
}

#[test]
fn rename_changes_every_use_and_nothing_else() {
    let cases = [
        ("fn f(a: Int) -> Int { let b = $a\n let a = b\n a }", "fn f(X: Int) -> Int { let b = X\n let a = b\n a }", ""),
        (
            "fn f(t: Token) { say \"{t.h$p} hp\"\n t.hp = t.hp.max }",
            "fn f(t: Token) { say \"{t.X} hp\"\n t.X = t.X.max }",
            "pool X",
        ),
        ("stat a = ability.d$ex + ability[dex]", "stat a = ability.X + ability[X]", "str, X"),
        ("buff b { add 1 to abil$ity.dex }", "buff b { add 1 to X.dex }", "stat X["),
        ("stat a = speed.wa$lk", "stat a = X", "stat X = 30"),
        ("const c = doubled(1, ex$tra: 2)", "const c = doubled(1, X: 2)", "* 2 + X"),
        (
            "item i is Weapon(ra$nge: 1) { works when range > 0 }",
            "item i is Weapon(X: 1) { works when X > 0 }",
            "Weapon(X: Int)",
        ),
        (
            "activation { on damage by self\n when event.am$ount > 0 }",
            "activation { on damage by self\n when event.X > 0 }",
            "var X",
        ),
        ("activation { on damage at arm$our by self }", "activation { on damage at X by self }", "stages X"),
        (
            "fn f(t: Token, $n: Int) { apply \"Quick\" to t { add n to speed.walk } }",
            "fn f(t: Token, X: Int) { apply \"Quick\" to t { add X to speed.walk } }",
            "",
        ),
        (
            "activation duck { on rest\n offer \"?\" }\ntest \"t\" { gm accepts du$ck }",
            "activation X { on rest\n offer \"?\" }\ntest \"t\" { gm accepts X }",
            "",
        ),
    ];
    for (fixture, expected, in_game) in cases {
        let [game, main] = renamed(fixture, "X").unwrap_or_else(|why| panic!("{fixture}: {why}"));
        assert_eq!(main, expected);
        assert!(if in_game.is_empty() { game == GAME } else { game.contains(in_game) }, "{fixture}\n{game}");
    }
}

#[test]
fn rename_is_refused_where_it_would_change_the_meaning() {
    let refusal = |fixture, name| renamed(fixture, name).unwrap_err();
    assert_eq!(refusal("const c = m$ax(1, 2)", "most"), "`max` belongs to the standard library");
    assert_eq!(refusal("fn f() { ro$ll(d6) }", "throw"), "`roll` is built in");
    assert_eq!(refusal("const $c = 1", "if"), "`if` cannot be a name");
    assert_eq!(refusal("const $c = 1", "two words"), "`two words` cannot be a name");
    assert_eq!(refusal("fn $f() {}", "doubled"), "that would break `main.rules`: `doubled` is already declared");
    assert_eq!(refusal("fn f(a: Int) -> Int { let $b = 1\n a + b }", "a"), "`a` already means something else there");
}

#[test]
fn definition_reaches_other_files_and_the_standard_library() {
    let definition = |fixture| at(fixture, |document, offset| document.definition(offset)).unwrap();
    let prone = definition("buff b { grant pr$one }");
    assert_eq!((&*prone.file, prone.bytes.start), ("game.rules", GAME.find("prone").unwrap()));
    assert_eq!(&*definition("const c = m$ax(1, 2)").file, turnwright_compiler::PRELUDE_PATH);
    assert!(definition("use lan$cer").file.starts_with("<stdlib>/lancer/"));
}
