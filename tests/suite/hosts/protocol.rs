//! Messages, well formed and not, and the host's functions.

use std::sync::mpsc;

use serde_json::{Value as Json, json};
use turnwright_runtime::protocol::Session;

use super::{ASH, BIRCH, Client, GAME, texts};

#[test]
fn a_bad_message_gets_a_typed_error_and_changes_nothing() {
    let mut client = Client::game();
    let set = |token: Json, stat: &str, value: Json| ("set", json!({ "token": token, "stat": stat, "value": value }));
    let cases = [
        (("fly", Json::Null), "unknown_method", "`fly`"),
        (("set", Json::Null), "malformed", "missing field `token`"),
        (("end_turn", json!({ "now": true })), "malformed", "`end_turn`"),
        (("add_token", json!({ "nmae": "Cedar" })), "malformed", "unknown field `nmae`"),
        (("add_token", json!({ "items": ["sword"] })), "unknown_name", "`sword`"),
        (("add_token", json!({ "items": ["ward"] })), "refused", "`ward` is not an item"),
        (set(json!(0), "helth", json!(1)), "unknown_name", "no stat, pool or condition called `helth`"),
        (set(json!(0), "hp", json!(1.5)), "malformed", "must be whole"),
        (set(json!(0), "hp", json!(1_u64 << 40)), "malformed", "must be whole"),
        (set(json!(0), "hp", json!("3")), "refused", "`3` is not of type `Int`"),
        (set(json!(0), "side", json!("pirates")), "refused", "nothing called `pirates`"),
        (set(json!(0), "at", json!([0, 9999])), "refused", "from the origin"),
        (set(json!(-1), "hp", json!(1)), "malformed", "-1"),
        (set(json!(9), "hp", json!(1)), "refused", "there is no token 9"),
        (("raise", json!({ "event": "enter", "fields": { "source": 9 } })), "refused", "there is no token 9"),
        (("raise", json!({ "event": "enter" })), "refused", "needs a value for `source`"),
        (("end_effect", json!(77)), "refused", "no running effect 77"),
        (("answer", json!({ "prompt": 1, "value": true })), "refused", "prompt 1 is not open"),
        (("get", json!({ "token": 9, "stat": "hp" })), "refused", "there is no token 9"),
        (("new_world", json!({})), "malformed", "missing field `seed`"),
        (("new_world", json!({ "seed": -1 })), "malformed", "a seed is"),
        (("new_world", json!({ "seed": 1, "pack": 5 })), "unknown_id", "there is no pack 5"),
        (("new_world", json!({ "seed": 1, "provides": ["can_see"] })), "unsupported", "no way to call"),
        (("load_pack", json!({ "base64": "aGVsbG8=" })), "bad_pack", "not a compiled pack"),
        (("load", json!({ "save": "{" })), "bad_save", "damaged"),
    ];
    for ((method, params), kind, words) in cases {
        let error = client.error(json!({ "method": method, "params": params }));
        assert!(error["kind"] == kind && error["message"].as_str().unwrap().contains(words), "{method}: {error}");
    }
    let deep = format!(r#"{{"method": "set", "params": {{"value": {}{}}}}}"#, "[".repeat(9999), "]".repeat(9999));
    for line in ["", "{", "[1, \"save\"]", "null", "{}", r#"{"method": 3}"#, r#"{"method": "save", "wrold": 0}"#, &deep]
    {
        let reply: Json = serde_json::from_str(&client.session.handle(line)).unwrap();
        assert_eq!(reply["error"]["kind"], "malformed", "{line}");
    }
    let reply = client.session.handle("{\"id\": [1,\n2], \"method\": \"tokens\", \"world\": 4}");
    assert_eq!(reply, r#"{"id":[1,2],"error":{"kind":"unknown_id","message":"there is no world 4"}}"#);
}

#[test]
fn no_method_panics_on_any_of_these_parameters() {
    let schema: Json = serde_json::from_str(&turnwright_runtime::protocol::schema()).unwrap();
    let mut client = Client::game();
    client.play_a_while();
    let save = client.ask("save");
    let values =
        [json!(0), json!(u32::MAX), json!("hp"), json!([]), json!([0, {}]), json!({}), json!({ "$token": 99 })];
    for (method, about) in schema["$defs"]["Methods"]["properties"].as_object().unwrap() {
        let fields = about["properties"]["params"]["properties"].as_object().cloned().unwrap_or_default();
        let filled = values.iter().map(|value| Json::from_iter(fields.keys().map(|key| (key.clone(), value.clone()))));
        for params in values.iter().cloned().chain(filled).filter(|_| !method.starts_with("drop_")) {
            let reply = client.reply(json!({ "method": method, "params": params }));
            assert_ne!(reply["error"]["kind"], "unknown_method");
        }
        client.enter("load", json!({ "pack": 0, "save": save }));
    }
}

#[test]
fn values_are_plain_json_both_ways() {
    let mut client = Client::new(
        "enum Mood { calm }\nrecord Pair(left: Int, right: Int = 2)\nitem torch\n\
         event all(who: Token?, mood: Mood, cell: Cell, dice: Dice, time: Duration, pairs: [Pair], thing: Item, text: Text)",
    );
    client.ok("add_token", json!({ "name": "Ash", "items": ["torch"] }));
    let mut fields = json!({
        "who": 0, "mood": "calm", "cell": { "x": -1, "y": 2 }, "dice": "4d6kh3 - 1d4 + 2", "time": { "rounds": 3 },
        "pairs": [{ "left": 1, "right": 2 }], "thing": 0, "text": "{who} & <b>\n\"é\"",
    });
    let sent = client.raise("all", fields.clone());
    fields["cancelled"] = json!(false);
    assert_eq!(sent["value"], fields);
    assert_eq!(sent["outputs"][0]["data"], json!({ "event": "all", "fields": fields }));
}

#[test]
fn an_answer_that_leads_to_a_fault_retracts_what_was_shown() {
    let mut client = Client::game();
    let sent = client.raise("gamble", json!({ "source": ASH }));
    let reply =
        client.reply(json!({ "method": "answer", "params": { "prompt": sent["prompts"][0]["id"], "value": true } }));
    assert_eq!(reply["error"]["detail"]["data"]["message"], "division by zero");
    assert_eq!(reply["error"]["outputs"][0]["data"]["from"], sent["outputs"][0]["number"]);
    assert_eq!(client.get(ASH, "hp"), 20);
}

#[test]
fn the_other_side_answers_a_host_function_once_and_the_log_remembers() {
    let (calls, called) = mpsc::channel();
    let mut answers = [r#"{"return": true}"#, r#"{"return": false}"#, r#"{"fail": "no map"}"#, "{}"].into_iter();
    let mut client = Client::of(Session::default().with_peer(move |call| {
        calls.send(call.to_owned()).unwrap();
        answers.next().unwrap().into()
    }));
    client.compile(&GAME.replace("Bool { true }", "Bool"));
    for provides in [json!([]), json!(["can_see", "can_hear"])] {
        let reply = client.reply(json!({ "method": "new_world", "params": { "seed": 1, "provides": provides } }));
        assert_eq!(reply["error"]["kind"], "host");
    }
    let provides = json!(["can_see"]);
    client.enter("new_world", json!({ "seed": "1", "provides": provides }));
    client.add_ash_and_birch();
    let attack =
        json!({ "method": "raise", "params": { "event": "attack", "fields": { "source": ASH, "target": BIRCH } } });
    client.result(attack.clone());
    let save = client.ask("save");
    client.enter("load", json!({ "save": save, "provides": provides }));
    client.ask("start_log");
    client.answer(json!(true));
    assert_eq!(Vec::from_iter(called.try_iter()), [r#"{"call":"can_see","world":0,"arguments":[0,1]}"#]);
    assert_eq!(texts(&client.result(attack.clone())["outputs"], "type"), ["raised"]);
    assert!(client.error(attack.clone())["message"].as_str().unwrap().contains("`can_see` failed: no map"));
    assert!(client.error(attack)["message"].as_str().unwrap().contains("its answer is malformed"));
    let log = client.ask("log");
    client.enter("replay", json!({ "log": log, "provides": provides }));
}

#[test]
fn cleansing_lists_an_effect_that_the_rules_keep() {
    let mut client = Client::new(
        "category curse\nbuff hex { category curse }\nactivation {\n before effect_dispel by self\n do { cancel } }",
    );
    client.ok("add_token", json!({}));
    let hex = client.apply("hex", 0);
    let refused = json!([{ "effect": hex, "reason": "the rules keep it from being dispelled" }]);
    let sent = client.ok("cleanse", json!({ "token": 0, "categories": ["curse"] }));
    assert_eq!(sent["value"], json!({ "ended": [], "refused": refused }));
    client.ok("end_effect", json!(hex));
    assert!(client.effects().is_empty());
}
