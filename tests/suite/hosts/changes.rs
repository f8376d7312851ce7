//! A snapshot plus a command's changes is the next snapshot, for every viewer.
//!
//! `EPISODES=200` in the environment plays that many on each pack.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use turnwright_runtime::protocol::Session;
use turnwright_runtime::{Command, NewToken, Rules, Sender, Status, Value, World, limits};
use turnwright_tests::pack;

use super::two_worlds::{elements, pick};
use super::{ASH, BIRCH, Client, GAME, texts};

const VIEWERS: [Option<&str>; 3] = [None, Some("ann"), Some("bo")];
const TABLES: [&str; 6] = ["tokens", "items", "effects", "areas", "tiles", "walls"];

/// What the standard packs gain, and the small game too: things that are worked out on reading, or that refer to others.
const TANGLE: &str = r#"
scene var omen = 0
scene var quarry: Token? = none
token var rival: Token? = none
token var grudge = ""
token var token_of_luck: Effect? = none
stat fortune: Dice = d6 + omen
pool nerve up to 9
item charm(glow: Int = 1) { var power = 1 }
buff polish { add omen to charm.glow }
buff fickle { works when omen > 1 }
buff envy(other: Token) "Envy" { add other.nerve to fortune }
buff halo {
  area burst(bearer, 1)
  inside anyone { add 1 to fortune }
}
condition dizzy { add -1 to fortune }
event jolt(target: Token)
activation reel {
  on jolt by anyone against self
  do { self.nerve -= 1 }
}
secret buff hunch { var depth = 2 }
action scheme(target: Token) {
  do {
    self.rival = target
    self.grudge = "against {target}"
    quarry = target
    self.token_of_luck = apply hunch to target for 1 round
    apply envy(target) to self for 2 rounds
    if ask target "Flinch?" { target.nerve -= 1 }
    if ask self "Tempt fate?" { omen = 6 / (target.nerve - target.nerve) }
  }
}
"#;

/// What docs/changes.md tells a client to do.
fn apply(snapshot: &mut Json, changes: &Json) {
    for (part, change) in changes.as_object().unwrap() {
        let entries = change.as_object().into_iter().flatten();
        match &part[..] {
            "snapshot" => *snapshot = change.clone(),
            "values" | "variables" => entries.for_each(|(token, values)| {
                let known = snapshot["tokens"][token][part].as_object_mut().unwrap();
                for (name, value) in values.as_object().unwrap() {
                    assert!(known.insert(name.clone(), value.clone()).is_some_and(|old| old != *value), "{changes}");
                }
            }),
            "scene" => entries.for_each(|(name, value)| snapshot[part][name] = value.clone()),
            "turn" => entries.for_each(|(name, value)| snapshot["turns"][name] = value.clone()),
            table if TABLES.contains(&table) => entries.for_each(|(id, entry)| {
                assert_ne!(snapshot[table][id], *entry, "{table} {id} has not changed");
                match entry {
                    Json::Null => drop(snapshot[table].as_object_mut().unwrap().remove(id)),
                    entry => snapshot[table][id] = entry.clone(),
                }
            }),
            _ => snapshot[part] = change.clone(),
        }
    }
}

/// The first place where two values differ.
fn difference(kept: &Json, fresh: &Json) -> Option<String> {
    match (kept.as_object(), fresh.as_object()) {
        _ if kept == fresh => None,
        (Some(first), Some(second)) if first.keys().eq(second.keys()) => {
            first.keys().find_map(|key| Some(format!("{key}.{}", difference(&kept[key], &fresh[key])?)))
        }
        _ => Some(format!(" is {kept}, but should be {fresh}")),
    }
}

fn from(viewer: Option<&str>, method: &str, params: Json) -> Json {
    let mut message = json!({ "method": method, "params": params });
    viewer.into_iter().for_each(|player| message["player"] = json!(player));
    message
}

/// A game, and each viewer's copy of it.
struct Table {
    client: Client,
    copies: [Json; 3],
    /// The parts of `changes` and the commands that have come up.
    seen: BTreeSet<String>,
}

impl Table {
    fn new(mut client: Client, seen: BTreeSet<String>) -> Table {
        let copies = VIEWERS.map(|viewer| client.result(from(viewer, "snapshot", Json::Null)));
        Table { client, copies, seen }
    }

    fn send(&mut self, message: &Json) {
        let reply = self.client.reply(message.clone());
        assert_ne!(reply["error"]["kind"], "malformed", "{message} gave {reply}");
        self.seen.extend(reply.get("result").and(message["method"].as_str()).map(String::from));
        self.seen.extend(reply["error"].get("changes").map(|_| "retraction".into()));
        for (viewer, copy) in VIEWERS.into_iter().zip(&mut self.copies) {
            let changes = self.client.result(from(viewer, "changes", Json::Null));
            if message["method"] != "reload" && message["player"].as_str() == viewer {
                let replied = reply.get("result").unwrap_or(&reply["error"]).get("changes");
                assert_eq!(replied.unwrap_or(&json!({})), &changes, "{message}");
            }
            // A reload that must wait does nothing yet, so the changes are still the last command's.
            if message["method"] != "reload" || reply["result"]["waiting"] == false {
                apply(copy, &changes);
            }
            self.seen.extend(changes.as_object().unwrap().keys().cloned());
            let fresh = self.client.result(from(viewer, "snapshot", Json::Null));
            if let Some(difference) = difference(copy, &fresh) {
                panic!("for {viewer:?} after {message}: {difference}");
            }
        }
    }

    /// A snapshot holds just what the queries for its parts give.
    fn check_against_queries(&mut self) {
        for (viewer, copy) in VIEWERS.into_iter().zip(&self.copies) {
            let mut ask = |method, params| self.client.result(from(viewer, method, params));
            let mut items = 0;
            let tokens = ask("tokens", Json::Null);
            for token in elements(&tokens) {
                let sheet = ask("sheet", json!({ "token": token["id"] }));
                assert_eq!(sheet["values"], copy["tokens"][token["id"].to_string()]["values"]);
                items += elements(&sheet["items"]).len();
            }
            let counts = [elements(&tokens).len(), items, elements(&ask("timeline", Json::Null)["effects"]).len()];
            assert_eq!(counts, ["tokens", "items", "effects"].map(|table| copy[table].as_object().unwrap().len()));
            assert_eq!(ask("turns", Json::Null), copy["turns"]);
        }
    }

    fn answer(&mut self, seed: u64) -> Option<Json> {
        let prompt = elements(&self.client.ask("prompts")).first()?.clone();
        let value = match &prompt["default"] {
            Json::Bool(_) => json!(pick(3, (seed, "answer")) > 0),
            default => default.clone(),
        };
        Some(from(prompt["player"].as_str(), "answer", json!({ "prompt": prompt["id"], "value": value })))
    }

    fn any_action(&mut self, seed: u64, target: &Json, cell: &Json) -> Json {
        let actor = self.copies[0]["turns"]["acting"].clone();
        let menu = self.client.reply(from(None, "actions", json!({ "token": actor })));
        let open = Vec::from_iter(elements(&menu["result"]).iter().filter(|action| action["denial"].is_null()));
        let Some(action) = open.get(pick(open.len().max(1), seed)) else { return from(None, "end_turn", Json::Null) };
        let argument = |parameter: &Json| {
            let value = match parameter["ty"].as_str().unwrap() {
                "Cell" => cell.clone(),
                "[Cell]" => json!([cell]),
                _ => target.clone(),
            };
            (parameter["name"].as_str().unwrap().to_owned(), value)
        };
        let required = elements(&action["parameters"]).iter().filter(|it| it["is_required"] == true);
        let arguments = serde_json::Map::from_iter(required.map(argument));
        from(None, "act", json!({ "action": action["name"], "actor": actor, "arguments": arguments }))
    }

    /// Any command at all. Many are refused, which must change nothing.
    fn any_command(&mut self, game: &Game, seed: u64) -> Json {
        if let Some(answer) = self.answer(seed).filter(|_| pick(3, (seed, "waits")) > 0) {
            return answer;
        }
        let number = |count, what: &str| pick(count, (seed, what));
        let any = |table: &str, what| {
            let ids = Vec::from_iter(self.copies[0][table].as_object().unwrap().keys());
            json!(ids.get(number(ids.len().max(1), what)).map_or(0, |id| id.parse().unwrap()))
        };
        let [token, other] = ["token", "other"].map(|what| any("tokens", what));
        let effect = any("effects", "effect");
        let item = any("items", "item");
        let cell = json!({ "x": number(4, "x"), "y": number(4, "y") });
        let player = VIEWERS[1 + number(2, "player")];
        let flag = number(2, "flag") == 0;
        let shown = [Json::Null, json!("at"), json!("hp"), json!("rival")];
        let reveal = json!({ "token": token, "to": player, "name": shown[number(4, "shown")] });
        let buff = ["polish", "fickle", "halo", "hunch"][number(4, "buff")];
        let terms = [
            json!({ "duration": { "rounds": 2 } }),
            json!({ "duration": { "turn": { "token": other, "edge": "end", "nth": 2 } } }),
            json!({ "links": [{ "effect": effect }] }),
            json!({ "started": self.copies[0]["round"].as_u64().unwrap() + 1 }),
            json!({ "details": { "name": format!("Omen {seed}"), "seen_by": if flag { "gm" } else { "everyone" } } }),
        ];
        let terms = &terms[number(terms.len(), "terms")];
        let seats = json!([{ "token": token, "initiative": 2 }, { "token": other, "initiative": 1 }]);
        let (method, params) = match number(54, "command") {
            0 => ("add_token", game.token(seed, VIEWERS[number(3, "owner")], flag)),
            1 => ("remove_token", token),
            2 => ("set_owner", json!({ "token": token, "owner": VIEWERS[number(3, "owner")] })),
            3 | 4 => ("reveal", reveal),
            5 => ("unreveal", reveal),
            6 => ("open_table", json!(flag)),
            7 | 8 => ("set", json!({ "token": token, "stat": "concealed", "value": flag })),
            9 => ("set", json!({ "token": token, "stat": "hp", "value": number(9, "hp") })),
            10 => ("set_variable", json!({ "name": "omen", "value": number(4, "omen") })),
            11 => ("set_variable", json!({ "token": token, "name": "rival", "value": flag.then_some(other) })),
            12 => ("set_field", json!({ "instance": item, "name": "power", "value": number(4, "power") })),
            13 => ("give", json!({ "token": token, "item": "charm" })),
            14 => ("take", item),
            15 => ("place", json!({ "token": token, "at": cell })),
            16 => ("move", json!({ "token": token, "path": [cell] })),
            17 if number(2, "wall") == 0 => {
                let x = number(3, "x") as f64 + 0.5;
                let wall = flag.then(|| json!({ "from": [x, -2], "to": [x, 2] }));
                ("set_walls", json!({ "walls": { number(2, "key").to_string(): wall } }))
            }
            17 => ("paint", json!([[cell, { "penalty": number(2, "penalty") }]])),
            18 => ("set_map", json!({ "bounds": flag.then(|| json!([{ "x": 0, "y": 0 }, { "x": 3, "y": 3 }])) })),
            19 => ("start_combat", json!({ "order": "fixed", "seats": seats })),
            20 if flag => ("end_combat", Json::Null),
            20 => ("advance", json!(1)),
            21 => ("seat", json!({ "token": token, "initiative": number(9, "initiative") as f64 / 2.0 })),
            22..=24 => ("end_turn", Json::Null),
            25..=28 => {
                ("start_effect", json!({ "buff": { "class": buff }, "bearer": token, "source": other, "terms": terms }))
            }
            29 => ("edit_effect", json!([effect, terms])),
            30 => ("end_effect", effect),
            31..=33 => ("undo", Json::Null),
            34 | 35 => ("redo", Json::Null),
            36 => ("reload", json!({ "pack": number(2, "pack") })),
            37..=39 => ("act", json!({ "action": "scheme", "actor": token, "arguments": { "target": other } })),
            40 => ("edit_token", json!({ "token": token, "name": format!("Alias {seed}"), "key": seed.to_string() })),
            41 => ("edit_token", json!({ "token": token, "co_owners": Vec::from_iter(player.filter(|_| flag)) })),
            42 => ("edit_item", json!({ "item": item, "label": format!("Relic {seed}"), "key": seed.to_string() })),
            43 => ("set", json!({ "token": token, "stat": "max_hp", "value": 10 + number(9, "hp") })),
            44 => ("reset_stat", json!({ "token": token, "stat": "max_hp" })),
            45 => ("set_turn", json!({ "round": 1 + number(3, "round"), "acting": token })),
            46 => ("set", json!({ "token": token, "stat": "dizzy", "value": flag })),
            47 => {
                let method = if flag { "begin_event" } else { "finish_event" };
                (method, json!({ "event": "jolt", "fields": { "target": token } }))
            }
            _ => return self.any_action(seed, &other, &cell),
        };
        from(None, method, params)
    }
}

struct Game {
    rules: &'static str,
    template: Json,
    items: &'static [&'static str],
    values: Json,
    episodes: u64,
}

impl Game {
    fn token(&self, seed: u64, owner: Option<&str>, is_concealed: bool) -> Json {
        let mut values = self.values.clone();
        values["at"] = json!([pick(4, (seed, "x")), pick(4, (seed, "y"))]);
        values["concealed"] = json!(is_concealed);
        let items = [self.items, &["charm"]].concat();
        let name = format!("Token {seed}");
        json!({ "name": name, "owner": owner, "template": self.template, "items": items, "values": values })
    }

    /// Returns the commands that were taken and the parts that changed.
    fn play(&self) -> BTreeSet<String> {
        const STEPS: u64 = 60;
        let packs = ["", "stat added_later = 3"].map(|more| pack(&format!("{}\n{more}\n{TANGLE}", self.rules)));
        let mut client = Client::of(Session::default());
        packs.into_iter().for_each(|pack| _ = client.session.add_pack(pack).unwrap());
        let mut seen = BTreeSet::new();
        for episode in 0..std::env::var("EPISODES").map_or(self.episodes, |count| count.parse().unwrap()) {
            client.enter("new_world", json!({ "pack": 0, "seed": episode }));
            client.ok("set_history", json!({ "commands": ([100, 0, 1][episode as usize % 3]) }));
            let mut table = Table::new(client, seen);
            for (owner, token) in [Some("ann"), Some("bo"), None, None].into_iter().zip(0..) {
                table.send(&from(None, "add_token", self.token(4 * episode + token, owner, token == 3)));
            }
            let seats = Vec::from_iter((0..4).map(|token| json!({ "token": token, "initiative": 0 })));
            table.send(&from(None, "start_combat", json!({ "order": "fixed", "seats": seats })));
            for step in 0..STEPS {
                let command = table.any_command(self, episode * STEPS + step);
                table.send(&command);
            }
            table.check_against_queries();
            Table { client, seen, .. } = table;
        }
        seen
    }
}

#[track_caller]
fn assert_covers(seen: &BTreeSet<String>, wanted: &str) {
    let missed = Vec::from_iter(wanted.split_whitespace().filter(|it| !seen.contains(*it)));
    assert!(missed.is_empty(), "these never came up: {missed:?}");
}

#[test]
fn a_small_game() {
    let seen = Game { rules: GAME, template: Json::Null, items: &["shield"], values: json!({}), episodes: 24 }.play();
    assert_covers(
        &seen,
        "snapshot tokens values variables items effects areas tiles walls scene map round turn turns waiting_for",
    );
    assert_covers(&seen, "answer retraction undo redo reload reveal unreveal open_table set_owner edit_effect");
    assert_covers(&seen, "edit_token edit_item reset_stat set_turn begin_event finish_event");
}

#[test]
fn srd5e() {
    let values = json!({ "caster_level": 9, "max_hp": 40 });
    let items = &["longsword", "bless", "shield_of_faith", "hold_person", "spirit_guardians"];
    let seen = Game { rules: "use srd5e", template: Json::Null, items, values, episodes: 2 }.play();
    assert_covers(&seen, "act answer undo values effects turns");
}

#[test]
fn lancer() {
    let rules = "use lancer\nitem rifle is Weapon(kinetic(d6), range: 10)\nitem flamer is Weapon(burn(2), range: 5)";
    let seen =
        Game { rules, template: json!("mech"), items: &["rifle", "flamer"], values: json!({}), episodes: 3 }.play();
    assert_covers(&seen, "act answer undo values effects turns");
}

#[test]
fn a_rust_host_keeps_a_snapshot_up_to_date() {
    let rules = Rules::load(pack(GAME)).unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    world.set_history(0);
    let mut snapshot = world.snapshot_for(&Sender::Gm);
    let mut follow = |world: &mut World| {
        snapshot.apply(world.changes_for(&Sender::Gm));
        assert_eq!(snapshot, world.snapshot_for(&Sender::Gm));
    };
    let ash = world.add_token(NewToken::default()).unwrap();
    follow(&mut world);
    let gamble = Command::raise(rules.event("gamble").unwrap(), [("source", Value::Token(ash))]);
    assert_eq!(world.send(gamble), Ok(Status::Waiting));
    let changes = world.changes_for(&Sender::Gm);
    assert_eq!(Vec::from_iter(changes.values[&ash].values()), [&Value::Int(19)]);
    assert_eq!(changes.waiting_for, Some(vec![Sender::Gm]));
    follow(&mut world);
    world.send(Command::EndScene).unwrap_err();
    assert!(world.changes_for(&Sender::Gm).is_empty());
    world.send(Command::Undo).unwrap();
    follow(&mut world);
    world.reload(&Rules::load(pack(&format!("stat luck = 1\n{GAME}"))).unwrap()).unwrap();
    follow(&mut world);
}

#[test]
fn the_table_waits_for_nobody_who_is_concealed() {
    let mut client = Client::game();
    let waiting_for = |client: &mut Client| {
        VIEWERS.map(|viewer| client.result(from(viewer, "snapshot", Json::Null))["waiting_for"].take())
    };
    let bo = json!([{ "player": "bo" }]);
    assert_eq!(client.raise("gamble", json!({ "source": BIRCH }))["waiting_for"], bo);
    assert_eq!(waiting_for(&mut client), [bo.clone(), bo.clone(), bo.clone()]);
    client.ok("set", json!({ "token": BIRCH, "stat": "concealed", "value": true }));
    assert_eq!(waiting_for(&mut client), [bo.clone(), json!(["gm"]), bo]);
    assert_eq!(client.answer(json!(false))["waiting_for"], json!([]));
}

#[test]
fn a_player_who_reconnects_is_told_what_led_to_their_prompt() {
    let mut client = Client::game();
    client.result(from(Some("bo"), "snapshot", Json::Null));
    client.raise("threat", json!({ "source": ASH, "target": BIRCH, "total": 16 }));
    client.ok("set", json!({ "token": ASH, "stat": "hp", "value": 3 }));
    client.ok("set", json!({ "token": BIRCH, "stat": "hp", "value": 5 }));
    let mut since = |viewer, first: u64| client.result(from(viewer, "outputs", json!({ "since": first })));
    let told = since(Some("bo"), 0);
    assert_eq!(texts(&told, "type"), ["raised", "changed"], "{told:#}");
    assert_eq!(since(Some("bo"), told[1]["number"].as_u64().unwrap()), json!([told[1]]));
    assert_eq!(since(Some("bo"), u64::MAX), json!([]));
    assert_eq!(texts(&since(None, 0), "type").iter().filter(|it| *it == "changed").count(), 2);
}

#[test]
fn only_recent_outputs_are_kept() {
    let mut client = Client::new("event speak(words: Text) { say \"{words}\" }");
    let last = (0..20).map(|_| client.raise("speak", json!({ "words": "a".repeat(20_000) }))).last().unwrap();
    let kept = client.ok("outputs", json!({ "since": 0 }));
    assert!((limits::BACKLOG / 2..=limits::BACKLOG).contains(&kept.to_string().len()));
    assert_eq!(elements(&kept).last(), elements(&last["outputs"]).last());
}

#[test]
fn a_5e_save_with_a_prompt_open_is_small() {
    let mut client = Client::of(Session::default());
    client.session.add_pack(pack(&format!("use srd5e\n{TANGLE}"))).unwrap();
    client.enter("new_world", json!({ "seed": 1 }));
    for token in 0..8 {
        let values = json!({ "caster_level": 5, "at": [token, 0] });
        client.ok("add_token", json!({ "name": "Ash", "items": ["longsword", "bless"], "values": values }));
    }
    let sent = client.ok("act", json!({ "action": "scheme", "actor": 0, "arguments": { "target": 1 } }));
    assert_eq!(sent["waiting"], true);
    let bytes = client.ask("save").as_str().unwrap().len();
    println!("the save is of {bytes} bytes");
    assert!(bytes < 50_000, "{bytes}");
}
