//! Saves hold the whole game at any moment, and a bad one is refused by name.

use serde_json::{Value as Json, json};
use turnwright_runtime::{Command, Rules, SaveError, World};
use turnwright_tests::pack;

use super::{ASH, BIRCH, Client, GAME, texts};

fn restarted(client: &mut Client) -> Client {
    let mut other = Client::new(GAME);
    other.enter("load", json!({ "save": client.ask("save") }));
    assert_eq!(other.ask("state_hash"), client.ask("state_hash"));
    other
}

#[test]
fn a_prompt_and_its_roll_survive_a_restart() {
    let mut client = Client::new(GAME);
    let sent = client.ok("play", json!("duel"));
    assert!(texts(&sent["outputs"], "text").contains(&"ash attacks birch with 16.".into()), "{sent:#}");
    let mut client = restarted(&mut client);
    assert_eq!(client.ask("prompts"), sent["prompts"]);
    let sent = client.answer(json!(true));
    assert!(!texts(&sent["outputs"], "type").contains(&"rolled".into()), "nothing is delivered twice");
    assert_eq!(["armour", "hp", "reaction"].map(|stat| client.get(BIRCH, stat)), [19, 20, 0]);
}

#[test]
fn a_loaded_game_goes_on_as_the_original_does() {
    let mut client = Client::game();
    client.play_a_while();
    client.raise("attack", json!({ "source": ASH, "target": BIRCH }));
    client.ok("set", json!({ "token": BIRCH, "stat": "hp", "value": 9 }));
    let mut other = restarted(&mut client);
    let go_on = |client: &mut Client| {
        let mark = |element| json!({ "source": ASH, "target": BIRCH, "element": element });
        [
            client.answer(json!(false)),
            client.raise("mark", mark("frost")),
            client.raise("mark", mark("fire")),
            client.ok("remove_token", json!(ASH)),
            client.ask("end_turn"),
            restarted(client).ok("sheet", json!({ "token": ASH })),
        ]
    };
    let results = go_on(&mut client);
    assert_eq!(go_on(&mut other), results);
    let notices = |sent: &Json| texts(&sent["outputs"], "text").contains(&"Birch notices.".into());
    assert_eq!((notices(&results[1]), notices(&results[2])), (false, true), "the count of uses is kept");
    assert_eq!(results[5]["values"]["max_hp"], 30);
}

#[test]
fn a_repeated_command_changes_nothing_even_after_a_restart() {
    let mut client = Client::game();
    let enter =
        json!({ "method": "raise", "sequence": 41, "params": { "event": "enter", "fields": { "source": BIRCH } } });
    client.result(enter.clone());
    let mut client = restarted(&mut client);
    assert_eq!(client.error(enter)["detail"], json!({ "type": "repeated", "data": { "last": 41 } }));
    assert_eq!([client.get(BIRCH, "armour"), client.get(BIRCH, "hp")], [15, 18]);
    let cleanse = json!({ "token": BIRCH, "categories": [] });
    client.result(json!({ "method": "cleanse", "player": "bo", "sequence": 1, "params": cleanse }));
}

fn busy_save() -> (Rules, String) {
    let mut client = Client::game();
    client.play_a_while();
    client.raise("attack", json!({ "source": ASH, "target": BIRCH }));
    client.ok("set", json!({ "token": BIRCH, "stat": "hp", "value": 9 }));
    let rules = Rules::load(super::compile_files(&[("game.rules".into(), GAME.into())]).0.unwrap());
    (rules.unwrap(), client.ask("save").as_str().unwrap().into())
}

#[test]
fn a_save_opens_as_editors_and_other_languages_rewrite_it() {
    let (rules, save) = busy_save();
    let sorted = format!("{:#}", serde_json::from_str::<Json>(&save).unwrap());
    let rewritten = format!("\u{feff}{}\r\n", sorted.replace('\n', "\r\n"));
    let hash = |save| World::load(&rules, save).unwrap().0.state_hash();
    assert_eq!(hash(&rewritten), hash(&save));
    let note = r#""note":{"$text":{"template":"by {source}","values":{"source":{"$token":0}}}}"#;
    let reordered = save.replace(&format!(",{note}"), "").replace(r#"{"by":"#, &format!(r#"{{{note},"by":"#));
    assert_ne!(reordered, save);
    assert_eq!(hash(&reordered), hash(&save));
}

#[test]
fn what_is_not_a_save_of_this_format_is_refused_by_name() {
    let rules = Rules::load(pack(GAME)).unwrap();
    let save = World::new(&rules, u64::MAX).unwrap().save();
    assert!(save.contains(r#""seed":"18446744073709551615""#));
    let error = |text: &str| World::load(&rules, text).err().unwrap();
    for text in ["", "[1]", "{}", "side heroes"] {
        assert_eq!(error(text), SaveError::NotASave);
    }
    assert_eq!(error(r#"{"turnwright_save": 3, "future": []}"#), SaveError::Newer { format: 3 });
    assert!(error(&format!("// Our game.\n{save}")).to_string().ends_with("at line 1 column 1"));
    assert!(error(&save[..60]).to_string().starts_with("the save is damaged: EOF"));
    assert!(error(&save.replace("epoch", "era")).to_string().contains("unknown field `era`"));
}

fn leaves(json: &Json, path: String, found: &mut Vec<String>) {
    match json {
        Json::Array(all) => all.iter().enumerate().for_each(|(index, it)| leaves(it, format!("{path}/{index}"), found)),
        Json::Object(all) => all.iter().for_each(|(key, it)| leaves(it, format!("{path}/{key}"), found)),
        _ => found.push(path),
    }
}

#[test]
fn no_edit_of_a_save_makes_the_host_panic() {
    let (rules, save) = busy_save();
    let save: Json = serde_json::from_str(&save).unwrap();
    let mut paths = Vec::new();
    leaves(&save, String::new(), &mut paths);
    let (mut opened, mut refused) = (0, 0);
    for path in paths {
        let wrong = match save.pointer(&path).unwrap() {
            Json::Bool(value) => vec![json!(!value)],
            Json::String(_) => vec![json!("slowed"), json!("shield")],
            _ => vec![json!(0), json!(2), json!(-1), json!(i32::MAX), json!(u32::MAX), Json::Null],
        };
        for value in wrong {
            println!("{path} = {value}");
            let mut edited = save.clone();
            *edited.pointer_mut(&path).unwrap() = value;
            let Ok((mut world, _)) = World::load(&rules, &edited.to_string()) else {
                refused += 1;
                continue;
            };
            opened += 1;
            let prompt = world.prompts().next().unwrap().id;
            let answer = Command::Answer { prompt, value: true.into() };
            for command in [answer, Command::EndTurn, Command::EndTurn, Command::EndCombat, Command::Advance(2)] {
                let _ = (world.send(command), world.timeline(), world.turns());
            }
        }
    }
    assert!(opened > 100 && refused > 100, "{opened} opened, {refused} refused");
}

#[test]
fn a_token_that_is_too_high_or_too_wide_is_refused_from_a_host_and_in_a_save() {
    let mut client = Client::game();
    for (stat, most, words) in [("elevation", 4000, "above or below the ground"), ("span", 20, "across one token")] {
        client.ok("set", json!({ "token": ASH, "stat": stat, "value": most }));
        let set = json!({ "method": "set", "params": { "token": ASH, "stat": stat, "value": most + 1 } });
        let save = client.ask("save");
        let save = save.as_str().unwrap().replace(&format!("\"{stat}\":{most}"), &format!("\"{stat}\":{}", most + 1));
        for message in [set, json!({ "method": "load", "params": { "save": save } })] {
            let error = client.error(message);
            assert!(error["message"].as_str().unwrap().contains(words), "{error}");
        }
    }
}

#[test]
fn only_an_effect_and_its_durations_can_be_saved_as_waiting_to_start() {
    let mut client = Client::new(&format!("{GAME}duration brief {{ lasts 1 round }}"));
    client.add_ash_and_birch();
    let terms =
        |started| json!({ "details": { "name": "Omen" }, "started": started, "decided_by": { "class": "brief" } });
    for started in [0, 5] {
        client.ok("start_effect", json!({ "bearer": ASH, "terms": terms(started) }));
    }
    let save = client.ask("save").as_str().unwrap().to_owned();
    client.enter("load", json!({ "save": save }));
    // The shield, and the duration of the effect that is running.
    for instance in [0, 2] {
        let mut save: Json = serde_json::from_str(&save).unwrap();
        save["state"]["instances"][instance]["scheduled"] = json!(true);
        let error = client.error(json!({ "method": "load", "params": { "save": save.to_string() } }));
        assert!(error["message"].as_str().unwrap().ends_with("only an effect can wait to start"), "{error}");
    }
}

#[test]
fn a_game_whose_counters_are_at_their_ends_plays_on_and_saves() {
    for end in [(1 << 53) - 1, u64::MAX] {
        let mut client = Client::game();
        let mut save: Json = serde_json::from_str(client.ask("save").as_str().unwrap()).unwrap();
        for counter in ["/epoch", "/next_output", "/next_prompt", "/state/counters/dice"] {
            *save.pointer_mut(counter).unwrap() = end.into();
        }
        client.enter("load", json!({ "save": save.to_string() }));
        client.apply("ward", ASH);
        client.ask("undo");
        assert_eq!(client.raise("attack", json!({ "source": ASH, "target": BIRCH }))["waiting"], true);
        restarted(&mut client).answer(json!(true));
    }
}

#[test]
fn what_comes_of_an_area_cannot_be_cut_loose_by_a_host_or_in_a_save() {
    let aura = "buff chant(bonus: Int = 2) {\narea burst(bearer, 1)\ninside other { add bonus to armour }\n}";
    let mut client = Client::new(&format!("{GAME}{aura}"));
    client.add_ash_and_birch();
    let chant = client.apply("chant", ASH).as_u64().unwrap();
    let relink = |links| json!({ "method": "edit_effect", "params": [chant + 1, { "links": links }] });
    client.result(relink(json!([{ "effect": chant }])));
    assert_eq!(client.error(relink(json!([])))["message"], "what comes of being in an area ends with that area alone");

    let save: Json = serde_json::from_str(client.ask("save").as_str().unwrap()).unwrap();
    for list in ["/state/instances/2/until", "/state/instances/1/extra/area/occupants"] {
        let mut save = save.clone();
        *save.pointer_mut(list).unwrap() = json!([]);
        let error = client.error(json!({ "method": "load", "params": { "save": save.to_string() } }));
        assert!(error["message"].as_str().unwrap().ends_with("is not in the area that it comes from"), "{error}");
    }
    client.enter("load", json!({ "save": save.to_string() }));
    assert_eq!(client.get(BIRCH, "armour"), 16);
}
