//! Undo, redo and the command log.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::{Value as Json, json};

use super::{ASH, BIRCH, Client, GAME, seats, texts};

#[test]
fn history_is_bounded_and_a_new_command_ends_redo() {
    let mut client = Client::game();
    client.ok("set_history", json!({ "commands": 2 }));
    (1..=4).for_each(|hp| drop(client.ok("set", json!({ "token": ASH, "stat": "hp", "value": hp }))));
    client.ask("undo");
    client.ask("undo");
    assert_eq!(client.get(ASH, "hp"), 2);
    assert_eq!(client.error(json!({ "method": "undo" }))["message"], "there is nothing to undo");
    client.ask("redo");
    assert_eq!(client.get(ASH, "hp"), 3);
    client.apply("ward", ASH);
    assert_eq!(client.ask("history"), json!({ "epoch": 3, "can_undo": true, "can_redo": false }));
    assert_eq!(client.error(json!({ "method": "undo", "player": "ann" }))["kind"], "not_permitted");
}

#[test]
fn undoing_a_waiting_command_closes_its_prompt_and_keeps_the_edits() {
    let mut client = Client::game();
    let prompt = client.raise("gamble", json!({ "source": ASH }))["prompts"][0]["id"].take();
    client.ok("set", json!({ "token": BIRCH, "stat": "hp", "value": 3 }));
    assert_eq!(texts(&client.ask("undo")["outputs"], "type"), ["retracted", "changed"]);
    assert_eq!([client.get(ASH, "hp"), client.get(BIRCH, "hp")], [20, 3]);
    client.raise("gamble", json!({ "source": ASH }));
    let late = json!({ "method": "answer", "params": { "prompt": prompt, "value": false } });
    assert_eq!(client.error(late)["detail"]["type"], "not_open");
}

#[test]
fn an_id_from_before_an_undo_cannot_land_on_something_else() {
    let mut client = Client::game();
    let cedar = client.ok("add_token", json!({ "name": "Cedar" }));
    client.ask("undo");
    client.ok("add_token", json!({ "name": "Dale" }));
    let late = json!({ "method": "remove_token", "params": cedar["value"], "epoch": cedar["epoch"] });
    assert_eq!(client.error(late)["detail"], json!({ "type": "stale", "data": { "epoch": 1 } }));
}

#[test]
fn a_log_does_not_replay_under_rules_that_play_otherwise() {
    let mut client = Client::game();
    client.ask("start_log");
    client.raise("enter", json!({ "source": ASH }));
    let (log, pack) = (client.ask("log"), client.compile(&GAME.replace("source, 2)", "source, 3)")));
    let error = client.error(json!({ "method": "replay", "params": { "pack": pack, "log": log } }));
    assert!(error["message"].as_str().unwrap().contains("leads to another state"), "{error}");
}

fn command(kind: u8, a: u32, b: u32, prompt: &Json) -> (&'static str, Json) {
    let raise = |event, fields| ("raise", json!({ "event": event, "fields": fields }));
    match kind {
        0 => raise("attack", json!({ "source": a, "target": b })),
        1 => raise("mark", json!({ "source": a, "target": b, "element": (["fire", "frost"][b as usize % 2]) })),
        2 => raise("gamble", json!({ "source": a })),
        3 => raise("enter", json!({ "source": a })),
        4 => ("add_token", json!({ "name": "Extra", "items": ["shield"] })),
        5 => ("remove_token", json!(a + 1)),
        6 => ("set", json!({ "token": a, "stat": "max_hp", "value": b * 7 })),
        7 => ("start_combat", json!({ "order": "fixed", "seats": seats() })),
        8 => ("end_turn", Json::Null),
        9 => ("end_effect", json!(a + b)),
        10 => ("start_effect", json!({ "buff": { "class": "bleeding" }, "bearer": a, "terms": { "started": b } })),
        11 => ("advance", json!(b)),
        _ => ("answer", json!({ "prompt": prompt, "value": a > 0 })),
    }
}

#[test]
fn any_game_loads_undoes_redoes_and_replays_to_the_same_hash() {
    let client = std::cell::RefCell::new(Client::new(GAME));
    let steps = prop::collection::vec((0..16_u8, 0..3_u32, 0..3_u32), 30);
    let config = Config { cases: 24, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRunner::deterministic().new_rng());
    let play = |steps: Vec<(u8, u32, u32)>| {
        let client = &mut *client.borrow_mut();
        client.enter("new_world", json!({ "seed": steps[0].0 }));
        client.add_ash_and_birch();
        client.ask("start_log");
        for (kind, a, b) in steps {
            let (prompt, before) = (client.ask("prompts")[0]["id"].clone(), client.ask("state_hash"));
            let (method, params) = command(kind, a, b, &prompt);
            let reply = client.reply(json!({ "method": method, "params": params }));
            let (after, world) = (client.ask("state_hash"), client.world);
            if prompt.is_null() && reply.get("error").is_some() {
                prop_assert_eq!(&after, &before);
            } else if prompt.is_null() && reply["result"]["waiting"] == false {
                client.ask("undo");
                prop_assert_eq!(client.ask("state_hash"), before);
                client.ask("redo");
            }
            let save = client.ask("save");
            client.enter("load", json!({ "save": save }));
            prop_assert_eq!(client.ask("state_hash"), after);
            client.ask("drop_world");
            client.world = world;
        }
        let (log, save) = (client.ask("log"), client.ask("save"));
        client.enter("replay", json!({ "log": log }));
        prop_assert_eq!(client.ask("save"), save);
        Ok(())
    };
    runner.run(&steps, play).unwrap();
}
