//! What players may do, and what they may see.

use serde_json::{Value as Json, json};

use super::{ASH, BIRCH, Client, seats, texts};

fn from(player: &str, method: &str, params: Json) -> Json {
    json!({ "player": player, "method": method, "params": params })
}

#[test]
fn a_player_acts_only_for_their_own() {
    let mut client = Client::game();
    client.ok("start_combat", json!({ "order": "fixed", "seats": seats() }));
    let refused = [
        from("bo", "end_turn", Json::Null),
        from("bo", "set", json!({ "token": BIRCH, "stat": "hp", "value": 1 })),
        from("bo", "start_effect", json!({ "buff": { "class": "ward" }, "bearer": BIRCH, "source": ASH })),
        from("bo", "save", Json::Null),
        from("bo", "log", Json::Null),
        from("bo", "state_hash", Json::Null),
        from("bo", "variable", json!({ "name": "alarms" })),
    ];
    refused.into_iter().for_each(|message| assert_eq!(client.error(message)["kind"], "not_permitted"));
    assert_eq!(client.error(json!({ "player": null, "method": "save" }))["kind"], "malformed");
    client.result(from("ann", "end_turn", Json::Null));

    let prompt = client.raise("attack", json!({ "source": ASH, "target": BIRCH }))["prompts"][0]["id"].take();
    let answer = |player| from(player, "answer", json!({ "prompt": prompt, "value": true }));
    assert_eq!(client.result(from("ann", "prompts", Json::Null)), json!([]));
    assert_eq!(client.error(answer("ann"))["kind"], "not_permitted");
    client.result(answer("bo"));
    assert_eq!(client.error(answer("bo"))["detail"]["type"], "not_open");
}

#[test]
fn a_concealed_token_shows_in_nothing_that_another_player_is_given() {
    let mut client = Client::game();
    let sniper = client.ok("add_token", json!({ "name": "Sniper", "owner": "cy", "values": { "concealed": true } }));
    let (sniper, mut seen) = (sniper["value"].clone(), Vec::new());
    client.ok("set_tracing", json!({ "on": true }));
    let mut look = |client: &mut Client| {
        let damage =
            json!({ "event": "mark", "phase": "on", "fields": { "source": ASH, "target": BIRCH, "element": "fire" } });
        let asked = ["outputs", "prompts", "tokens", "timeline", "turns"].map(|method| (method, Json::Null));
        let asked =
            asked.into_iter().chain([("explain", damage), ("breakdown", json!({ "token": BIRCH, "stat": "pace" }))]);
        let results: Vec<_> = asked.map(|(method, params)| client.result(from("bo", method, params))).collect();
        seen.extend(results.clone());
        results
    };
    look(&mut client);
    let seats = json!([{ "token": sniper, "initiative": 9 }, { "token": BIRCH, "initiative": 1 }]);
    client.ok("start_combat", json!({ "order": "fixed", "seats": seats }));
    assert_eq!(look(&mut client)[4]["acting"], Json::Null);
    client.apply("ward", 2);
    assert_eq!(look(&mut client)[0], json!([]));
    let terms = json!({ "links": [{ "token": sniper }] });
    client.ok(
        "start_effect",
        json!({ "buff": { "class": "stride" }, "bearer": BIRCH, "source": sniper, "terms": terms }),
    );
    assert_eq!(texts(&look(&mut client)[3]["effects"], "name"), ["Stride"]);
    client.raise("mark", json!({ "source": sniper, "target": BIRCH, "element": "fire" }));
    look(&mut client);
    let marks = client.result(from("bo", "variable", json!({ "token": BIRCH, "name": "marks" })));
    assert_eq!(marks, json!([]));

    client.raise("attack", json!({ "source": sniper, "target": BIRCH }));
    let results = look(&mut client);
    assert_eq!(texts(&results[0], "type"), ["said"], "neither the attack nor its roll is shown");
    assert!(texts(&results[0], "text")[0].starts_with("someone attacks Birch"));
    assert_eq!(texts(&results[1], "text"), ["Raise the shield against someone?"]);
    assert!(texts(&client.result(from("cy", "outputs", Json::Null)), "type").contains(&"rolled".into()));
    client.answer(json!(true));
    look(&mut client);

    let seen = Json::from(seen).to_string();
    let roles = ["token", "source", "target", "reactor", "bearer", "acting", "anchor", "to"];
    let mut leaks = roles.into_iter().flat_map(|role| [format!("\"{role}\":2,"), format!("\"{role}\":2}}")]);
    assert!(!seen.contains("Sniper") && !seen.contains("\"cy\"") && !leaks.any(|leak| seen.contains(&leak)), "{seen}");
}

#[test]
fn naming_a_concealed_token_is_as_naming_none() {
    let mut client = Client::game();
    let probes = [
        from("bo", "get", json!({ "token": 2, "stat": "hp" })),
        from("bo", "sheet", json!({ "token": 2 })),
        from("bo", "explain", json!({ "event": "enter", "phase": "on", "fields": { "source": 2 } })),
        from("bo", "start_effect", json!({ "buff": { "class": "ward" }, "bearer": 2 })),
        from("bo", "cleanse", json!({ "token": 2, "categories": ["magic"] })),
        from("bo", "remove_token", json!(2)),
        from("bo", "field", json!({ "instance": 1, "name": "raised" })),
    ];
    let absent = probes.clone().map(|probe| client.error(probe));
    client.ok("add_token", json!({ "name": "Sniper", "items": ["shield"], "values": { "concealed": true } }));
    assert_eq!(probes.map(|probe| client.error(probe)), absent);
}
