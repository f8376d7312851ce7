//! A running game, or a save, under rules that have changed.

use serde_json::{Value as Json, json};

use super::{ASH, BIRCH, Client, GAME, texts};

fn under_way() -> Client {
    let mut client = Client::game();
    client.play_a_while();
    client
}

fn reload(client: &mut Client, rules: &str) -> Json {
    let pack = client.compile(rules);
    let (before, dry_run) = (client.ask("save"), client.ok("reload", json!({ "pack": pack, "dry_run": true })));
    assert_eq!(client.ask("save"), before);
    assert_eq!(client.ok("reload", json!({ "pack": pack })), dry_run);
    dry_run
}

/// Why neither the game nor its save can move to the rules.
fn problems(client: &mut Client, rules: &str) -> Json {
    let (pack, save) = (client.compile(rules), client.ask("save"));
    let mut error = client.error(json!({ "method": "reload", "params": { "pack": pack } }));
    assert_eq!(client.error(json!({ "method": "load", "params": { "pack": pack, "save": save } })), error);
    assert_eq!(error["kind"], "does_not_fit");
    error["detail"]["problems"].take()
}

#[test]
fn a_renamed_stat_carries_over_only_if_the_rename_is_declared() {
    let mut client = Client::game();
    let modifier = json!({ "target": "pace", "operation": "add", "amount": { "dice": 5 } });
    let terms = json!({ "details": { "name": "Tailwind" }, "modifiers": [modifier] });
    client.ok("start_effect", json!({ "bearer": ASH, "terms": terms }));
    client.apply("stride", BIRCH);
    let second = GAME.replace("pace", "pace.walk");
    assert_eq!(
        problems(&mut client, &second),
        json!(["`Tailwind` on Ash: there is no stat, pool or condition called `pace`"])
    );
    let (pack, save) = (client.compile(&format!("{second}renamed pace to pace.walk\n")), client.ask("save"));
    assert_eq!(client.enter("load", json!({ "pack": pack, "save": save }))["renamed"], json!({ "pace": "pace.walk" }));
    assert_eq!([client.get(ASH, "pace.walk"), client.get(BIRCH, "pace.walk")], [30, 30]);
}

#[test]
fn running_effects_take_their_new_rules_wherever_they_now_stand() {
    let mut client = under_way();
    let ahead =
        "side guards\ncategory curse\nstat luck = 3\npool favour up to luck\ntoken var mood = 4\nbuff other {}\n";
    let second = GAME
        .replace("fire, frost", "acid, frost, fire")
        .replace("add bonus to pace", "var extra: Int = bearer.luck\nadd bonus * 2 + extra to pace");
    let report = reload(&mut client, &format!("{ahead}{second}"));
    assert_eq!(report, json!({ "waiting": false, "renamed": {}, "changes": [], "problems": [] }));
    assert_eq!(["pace", "favour", "armour", "hp"].map(|stat| client.get(BIRCH, stat)), [38, 3, 15, 18]);
    assert_eq!(client.get(BIRCH, "side"), "heroes");
    let mut variable = |name| client.ok("variable", json!({ "token": BIRCH, "name": name }));
    assert_eq!(variable("marks"), json!([{ "by": ASH, "element": "frost", "note": "by Ash" }]));
    assert_eq!([variable("favourite"), variable("mood")], [json!("fire"), json!(4)]);
    assert_eq!(client.ask("timeline")["effects"][1]["categories"], json!(["magic"]));
    let sent = client.raise("mark", json!({ "source": ASH, "target": BIRCH, "element": "frost" }));
    assert!(!texts(&sent["outputs"], "type").contains(&"said".into()), "the limit for frost is still used up");
    assert_eq!(client.ask("history")["epoch"], 1);
}

#[test]
fn everything_that_cannot_carry_over_is_listed_at_once() {
    let second = GAME
        .replace("stride", "lope")
        .replace("reaction", "reflex")
        .replace("frost", "ice")
        .replace("var raised = 0", "var raised: Token? = none")
        .replace("raised += 1", "raised = source");
    let listed = json!([
        "`reaction` of Ash: the rules do not declare `reaction`",
        "`reaction` of Birch: the rules do not declare `reaction`",
        "`stride` on Birch: the rules do not declare `stride`",
        "`marks` of Birch: the rules do not declare `frost`",
        "`raised` of `shield` on Birch: its type has changed",
        "the count of uses of `notice`: the rules do not declare `frost`",
    ]);
    let mut client = under_way();
    client.ok("set_field", json!({ "instance": 0, "name": "raised", "value": 1 }));
    assert_eq!(problems(&mut client, &second), listed);
}

#[test]
fn renames_chain_and_reach_what_is_declared_inside() {
    let mut client = under_way();
    let second = GAME.replace("frost", "ice").replace("enter", "arrive").replace("alarms", "alerts");
    let renames = "renamed frost to cold\nrenamed cold to ice\nrenamed enter to arrive\nrenamed alarms to alerts\n";
    let report = reload(&mut client, &format!("{second}{renames}"));
    assert_eq!(report["renamed"], json!({ "frost": "ice", "enter": "arrive", "alarms": "alerts" }));
    assert_eq!([client.ok("variable", json!({ "name": "alerts" })), client.get(BIRCH, "armour")], [1, 15]);
}

#[test]
fn what_the_new_rules_take_away_is_reported() {
    let mut client = under_way();
    client.apply("vigil", BIRCH);
    let ward = client.apply("ward", ASH);
    let terms = json!({ "details": { "name": "Echo" }, "links": [{ "effect": ward }] });
    client.ok("start_effect", json!({ "bearer": BIRCH, "terms": terms }));
    let second = GAME
        .replace("buff ward \"Ward\" {}", "removed ward")
        .replace("max_hp = 20", "max_hp = 12")
        .replace("bearer.hp > 0", "bearer.hp > 15");
    let changes = json!([
        "`ward` on Ash is dropped, as the rules have removed `ward`",
        "`Echo` on Birch is dropped, with what it belongs to",
        "`hp` of Birch goes from 18 to 12, to be in bounds",
        "`Vigil` ends under the new rules",
    ]);
    assert_eq!(reload(&mut client, &second)["changes"], changes);
    assert_eq!(client.effects(), ["Stride", "Tailwind", "Cover"]);
}

#[test]
fn a_waiting_command_finishes_on_the_pack_that_began_it() {
    let second = GAME.replace("add 5 to armour", "add 9 to armour").replace("raised += 1", "raised += 100");
    let mut client = Client::new(GAME);
    client.ok("play", json!("duel"));
    assert_eq!(reload(&mut client, &second)["waiting"], true);
    let answered = client.answer(json!(true));
    assert_eq!(answered["reload"]["problems"], json!([]));
    assert_ne!(answered["outputs"], json!([]));
    assert_eq!(client.ask("outputs"), answered["outputs"]);
    assert_eq!(client.ok("field", json!({ "instance": 0, "name": "raised" })), 1);
    assert_eq!(client.get(BIRCH, "armour"), 23);
}

#[test]
fn rules_that_do_not_compile_leave_the_old_ones_running() {
    let mut client = under_way();
    let error =
        client.error(json!({ "method": "compile", "params": { "files": { "é.rules": "\nstat é = 1\nstat x = y" } } }));
    assert_eq!(error["kind"], "compile");
    let last = error["detail"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["file"], &last["line"], &last["column"]], [&json!("é.rules"), &json!(3), &json!(10)]);
    assert_eq!(client.get(BIRCH, "pace"), 30);
}

#[test]
fn what_still_holds_its_declared_value_follows_an_edit() {
    let first = "scene var weather = 1\ntoken var mood = 1\nstat luck = 0\n\
                 kind Weapon(harm: Dice, var reach: Int) { var omen: Int = bearer.luck }\nitem spear is Weapon(d6, 1)";
    let second = first.replace("= 1", "= 2").replace("(d6, 1)", "(d8, 2)");
    let (mut running, mut restarted) = (Client::new(first), Client::new(&second));
    running.ok("add_token", json!({ "items": ["spear", "spear"] }));
    running.ok("add_token", json!({}));
    running.ok("set", json!({ "token": 0, "stat": "luck", "value": 7 }));
    running.ok("set_field", json!({ "instance": 1, "name": "reach", "value": 5 }));
    running.ok("set_variable", json!({ "token": 1, "name": "mood", "value": 5 }));
    restarted.enter("load", json!({ "save": running.ask("save") }));
    reload(&mut running, &second);
    for mut client in [running, restarted] {
        let mut field = |instance, name| client.ok("field", json!({ "instance": instance, "name": name }));
        assert_eq!(json!([field(0, "harm"), field(0, "reach"), field(1, "reach")]), json!(["1d8", 2, 5]));
        assert_eq!(field(0, "omen"), 0, "a declaration that was not edited is not worked out again");
        let mut variable = |token: Option<u32>, name| client.ok("variable", json!({ "token": token, "name": name }));
        assert_eq!([variable(None, "weather"), variable(Some(0), "mood"), variable(Some(1), "mood")], [2, 2, 5]);
    }
}
