//! Play goes on: under the GM's edits, in a crowd, over a long time, and when the host fails.

use serde_json::{Value as Json, json};
use turnwright_runtime::protocol::Session;

use super::{Client, texts};

const COUNTERS: &str = r#"
pool slots up to 2
pool hp up to 20
event cast(source: Token) { source.hp -= 1 }
item counter {
  activation {
    before cast by other
    costs slots
    offer "Counter it?"
    do { if ask "Really?" { cancel } }
  }
}
event pick(source: Token) {
  let victim = choose (tokens() - [source]) by source "Whom?"
  victim.hp -= ask_number(source, "How much?", 1, 5)
}
event vote { for voter in ask_each(tokens(), "Aye?") { voter.hp -= 2 } }
event inspect(source: Token) {
  source.hp -= 1
  if ask none "Look?" { end source.effects[0] }
  source.hp -= 1
}
buff marked
buff held {
  at end of bearer's turn
  ends if 1 / ask_number(bearer, "Struggle?", 0, 1) == 1
}
action stab(target: Token in self.within(1)) { do { target.hp -= 3 } }
"#;

impl Client {
    fn add_with(&mut self, items: &[&str], values: Json) -> u32 {
        let added = self.ok("add_token", json!({ "name": "Token", "items": items, "values": values }));
        added["value"].as_u64().unwrap() as u32
    }

    /// A game with so many tokens, of which all but the first can counter.
    fn counters(count: u32) -> Client {
        let mut client = Client::new(COUNTERS);
        client.add_with(&[], json!({}));
        (1..count).for_each(|_| _ = client.add_with(&["counter"], json!({})));
        client
    }

    fn answer_as(&mut self, token: u32, value: Json) -> Json {
        let prompts = self.ask("prompts");
        let prompt = prompts.as_array().unwrap().iter().find(|prompt| prompt["to"] == token).unwrap();
        self.ok("answer", json!({ "prompt": prompt["id"], "value": value }))
    }

    fn listed_action(&mut self, token: u32, action: &str) -> Json {
        let menu = self.ok("actions", json!({ "token": token }));
        menu.as_array().unwrap().iter().find(|entry| entry["name"] == action).unwrap().clone()
    }
}

/// Who the open prompts of a reply are for.
fn asked(sent: &Json) -> Json {
    sent["prompts"].as_array().unwrap().iter().map(|prompt| prompt["to"].clone()).collect()
}

fn has_output(sent: &Json, kind: &str) -> bool {
    texts(&sent["outputs"], "type").iter().any(|it| it == kind)
}

#[test]
fn nobody_waits_for_an_offer_once_the_event_is_cancelled() {
    let mut client = Client::counters(4);
    assert_eq!(asked(&client.raise("cast", json!({ "source": 0 }))), json!([1, 2, 3]));
    assert_eq!(asked(&client.answer_as(1, json!(true))), json!([2, 3, 1]), "the others stay open meanwhile");
    client.answer_as(3, json!(true));
    let sent = client.answer_as(1, json!(true));
    assert_eq!((&sent["waiting"], &sent["value"]["cancelled"]), (&json!(false), &json!(true)));
    assert_eq!([1, 2, 3].map(|token| client.get(token, "slots")), [1, 2, 2]);
}

#[test]
fn the_order_of_the_answers_changes_nothing() {
    let play = |first, second| {
        let mut client = Client::counters(3);
        client.raise("cast", json!({ "source": 0 }));
        let sent = [first, second, 2].map(|token| client.answer_as(token, json!(token == 2)));
        (sent.map(|sent| texts(&sent["outputs"], "text")).concat(), client.ask("state_hash"))
    };
    assert_eq!(play(1, 2), play(2, 1));
}

#[test]
fn an_edit_withdraws_the_offers_that_it_makes_moot_and_keeps_the_other_answers() {
    let mut client = Client::counters(4);
    client.raise("cast", json!({ "source": 0 }));
    client.answer_as(3, json!(false));
    let counter = client.ok("sheet", json!({ "token": 2 }))["items"][0]["id"].take();
    assert_eq!(asked(&client.ok("take", counter)), json!([1]));
    assert_eq!(client.ok("remove_token", json!(1))["waiting"], false);
    assert_eq!(client.get(0, "hp"), 19);
}

#[test]
fn a_choice_is_asked_again_only_if_its_options_change() {
    let mut client = Client::counters(4);
    let first = client.raise("pick", json!({ "source": 0 }))["prompts"][0].take();
    assert_eq!(client.ok("set", json!({ "token": 1, "stat": "hp", "value": 9 }))["prompts"][0], first);
    let second = client.ok("remove_token", json!(1))["prompts"][0].take();
    assert_eq!(second["data"]["options"], json!([2, 3]));
    let late = client.error(json!({ "method": "answer", "params": { "prompt": first["id"], "value": 0 } }));
    assert_eq!(late["detail"]["type"], "not_open");

    let save = client.ask("save");
    client.enter("load", json!({ "save": save }));
    assert_eq!(client.ask("prompts")[0], second);
    client.answer(json!(1));
    client.answer(json!(4));
    assert_eq!([2, 3].map(|token| client.get(token, "hp")), [20, 16]);
}

#[test]
fn a_question_to_a_removed_token_takes_the_answer_that_does_least() {
    let mut client = Client::counters(3);
    client.raise("vote", json!({}));
    client.answer_as(0, json!(true));
    assert_eq!(asked(&client.ok("remove_token", json!(2))), json!([1]));
    assert_eq!(client.ok("remove_token", json!(1))["waiting"], false);
    assert_eq!(client.get(0, "hp"), 18);
}

#[test]
fn a_prompt_follows_its_token_to_a_new_owner() {
    let mut client = Client::counters(2);
    client.raise("cast", json!({ "source": 0 }));
    assert_eq!(client.ok("set_owner", json!({ "token": 1, "owner": "bo" }))["prompts"][0]["player"], "bo");
}

#[test]
fn a_rule_that_misses_what_the_gm_took_away_stops_early() {
    let mut client = Client::counters(1);
    let mark = client.apply("marked", 0);
    client.raise("inspect", json!({ "source": 0 }));
    client.ok("end_effect", mark);
    assert!(has_output(&client.answer(json!(true)), "interrupted"));
    assert_eq!(client.get(0, "hp"), 19);

    // With nothing taken away, it is the rule's own mistake.
    let prompt = client.raise("inspect", json!({ "source": 0 }))["prompts"][0]["id"].take();
    client.ok("set", json!({ "token": 0, "stat": "slots", "value": 0 }));
    let reply = client.reply(json!({ "method": "answer", "params": { "prompt": prompt, "value": true } }));
    assert_eq!(reply["error"]["detail"]["type"], "fault");
    assert_eq!((client.get(0, "hp"), client.get(0, "slots")), (json!(19), json!(0)));
}

#[test]
fn a_duration_that_asks_neither_outlives_its_effect_nor_loses_an_edit() {
    let mut client = Client::counters(1);
    let held = client.apply("held", 0);
    client.ok("advance", json!(1));
    client.ok("set", json!({ "token": 0, "stat": "hp", "value": 7 }));
    assert!(has_output(&client.answer(json!(0)), "problem"));
    assert_eq!(client.get(0, "hp"), 7);

    client.ok("advance", json!(1));
    assert_eq!(client.error(json!({ "method": "remove_token", "params": 9 }))["detail"]["type"], "invalid");
    assert_eq!(client.ok("end_effect", held)["waiting"], false);
}

#[test]
fn the_options_of_an_action_follow_the_edits() {
    let mut client = Client::counters(4);
    client.ok("act", json!({ "action": "stab", "actor": 0 }));
    let sent = client.ok("place", json!({ "token": 1, "at": [5, 5] }));
    assert_eq!(sent["prompts"][0]["data"]["options"], json!([2, 3]));
    assert!(has_output(&client.ok("remove_token", json!(0)), "denied"));
    assert_eq!([2, 3].map(|token| client.get(token, "hp")), [20, 20]);
}

#[test]
fn removing_a_caster_at_its_prompt_is_no_fault() {
    let mut client = Client::new("use srd5e");
    client.add_with(&["spirit_guardians"], json!({ "side": "party", "caster_level": 9 }));
    client.ok("act", json!({ "action": "spirit_guardians", "actor": 0, "arguments": { "spared": [] } }));
    let sent = client.ok("remove_token", json!(0));
    assert_eq!((&sent["waiting"], asked(&sent)), (&json!(false), json!([])));
    assert_eq!(client.ask("tokens"), json!([]));
}

#[test]
fn the_host_ends_a_turn_by_removing_its_token() {
    for (order, acting) in [("fixed", json!(1)), ("chosen", Json::Null)] {
        let mut client = Client::counters(2);
        client.ok("start_combat", json!({ "order": order, "seats": super::seats() }));
        if order == "chosen" {
            client.ok("start_turn", json!(0));
        }
        client.ok("remove_token", json!(0));
        assert_eq!(client.ask("turns")["acting"], acting);
        client.ask("undo");
        assert_eq!(client.ask("turns")["acting"], 0);
    }
}

#[test]
fn a_failed_host_function_refuses_the_command_wherever_it_is_called() {
    let start = "pool hp up to 20\nhost fn sees(who: Token) -> Bool\nevent hurt(source: Token) { source.hp -= 8 }\n";
    let raise = json!({ "method": "raise", "params": { "event": "hurt", "fields": { "source": 0 } } });
    let activation = |clauses: &str| format!("buff hex\nactivation {{\n{clauses}\ndo {{ cancel }}\n}}");
    let cases = [
        (activation("before hurt by self\nwhen sees(self)"), &raise),
        (activation("before hurt by self\nwhen sees(self) and self.effects.count > 5"), &raise),
        (activation("before hurt by self, seen") + "\nfilter seen(source: Token) { sees(source) }", &raise),
        (activation("before hurt by self\nwhen sees(self)\noffer \"Stop it?\""), &raise),
        ("buff hex { lasts until hurt by self when sees(self) }".into(), &raise),
        (
            "buff hex {\nat end of bearer's turn\nends if sees(bearer)\n}".into(),
            &json!({ "method": "advance", "params": 1 }),
        ),
    ];
    for (rules, command) in cases {
        let mut client = Client::of(Session::default().with_peer(|_| r#"{"fail": "no map"}"#.into()));
        client.compile(&format!("{start}{rules}"));
        client.enter("new_world", json!({ "seed": 1, "provides": ["sees"] }));
        client.add_with(&[], json!({}));
        client.apply("hex", 0);
        let error = client.error(command.clone());
        assert!(error["message"].as_str().unwrap().contains("`sees` failed: no map"), "{rules}\n{error}");
    }
}

#[test]
fn a_menu_in_a_crowd_refuses_nothing_legal() {
    let mut client = Client::new("use srd5e");
    let spells = ["bless", "spirit_guardians", "hold_person", "sanctuary", "guiding_bolt", "command", "banishment"];
    client.add_with(&spells, json!({ "side": "party", "caster_level": 9, "at": [27, 27] }));
    for index in 0..1000 {
        client.add_with(
            &[],
            json!({ "side": (["party", "enemies"][index % 2]), "at": [index % 27 * 2, index / 27 * 2] }),
        );
    }
    let menu = client.ok("actions", json!({ "token": 0 }));
    for spell in spells {
        let entry = menu.as_array().unwrap().iter().find(|entry| entry["name"] == spell).unwrap();
        assert_eq!(entry["denial"], Json::Null, "{spell}");
    }
}

#[test]
fn many_dear_options_do_not_use_up_the_fuel_of_an_action() {
    let mut client = Client::new(
        r#"action slow(n: Int in range(1, 400), work: Int = range(1, 200000).count + n) {
          requires remainder(n, 200) == 0 else "No."
        }"#,
    );
    client.add_with(&[], json!({}));
    assert_eq!(client.listed_action(0, "slow")["parameters"][0]["options"], json!([200, 400]));
    let sent = client.ok("act", json!({ "action": "slow", "actor": 0 }));
    assert_eq!(sent["prompts"][0]["data"]["options"], json!([200, 400]));
}

#[test]
fn an_offered_target_is_not_then_refused() {
    let mut client = Client::new("use srd5e");
    client.add_with(&["hold_person", "hold_monster"], json!({ "side": "party", "caster_level": 9 }));
    for (row, kind) in ["humanoid", "beast", "undead"].into_iter().enumerate() {
        client.add_with(&[], json!({ "at": [1, row], "creature_type": kind }));
    }
    assert_eq!(client.listed_action(0, "hold_monster")["parameters"].to_string().matches("[0,1,2]").count(), 1);
    let sent = client.ok("act", json!({ "action": "hold_person", "actor": 0 }));
    assert_eq!(sent["prompts"][0]["data"]["options"], json!([0, 1]));
}

#[test]
fn the_options_of_a_list_are_those_in_some_list_that_passes() {
    let cases = [
        ("picks.all(it => it > 3)", json!([4, 5])),
        ("picks.count == 2 and picks.all(it => it != 2)", json!([1, 3, 4, 5])),
        ("picks has 5", json!([1, 2, 3, 4, 5])),
        ("picks.count == 3 and picks.all(it => it > 2)", json!([3, 4, 5])),
        ("picks.count == 4", json!([])),
    ];
    for (gate, options) in cases {
        let mut client = Client::new(&format!(
            "action draw(picks: [Int] in up to 3 of range(1, 5)) {{ requires {gate} else \"No.\" }}"
        ));
        client.add_with(&[], json!({}));
        let entry = client.listed_action(0, "draw");
        assert_eq!(entry["parameters"][0]["options"], options, "{gate}");
        assert_eq!(entry["denial"].is_null(), options != json!([]), "{gate}");
    }
}

#[test]
fn a_fault_of_work_names_its_limit_and_its_line() {
    const SPIN: &str = "fn spin() -> Bool { range(1, 9999).all(a => range(1, 9999).all(b => a + b > 0)) }\n";
    let cases = [
        ("event go { let _ = spin() }", "50000000 steps in one command at game.rules:1"),
        (
            "event tick\nevent go { for _ in range(1, 999999) { tick() } }",
            "50000000 steps in one command at game.rules:3",
        ),
        (
            "event go\nactivation {\non go\nwhen spin()\ndo {}\n}",
            "1000000 steps in one condition, formula or duration at game.rules:1",
        ),
    ];
    for (rules, expected) in cases {
        for session in [Session::default(), Session::default().with_engine(turnwright_jit::load_strictly)] {
            let mut client = Client::of(session);
            client.compile(&format!("{SPIN}{rules}"));
            client.enter("new_world", json!({ "seed": 1 }));
            client.add_with(&[], json!({}));
            let reply = client.reply(json!({ "method": "raise", "params": { "event": "go" } })).to_string();
            assert!(reply.contains(expected), "{reply}");
        }
    }
}

#[test]
fn a_line_that_is_not_utf8_is_named() {
    let reply =
        Session::default().handle_bytes(b"{\"id\": 4, \"method\": \"add_token\", \"params\": {\"name\": \"In\xe8s\"}}");
    let reply: Json = serde_json::from_str(&reply).unwrap();
    assert_eq!(
        reply,
        json!({ "id": 4, "error": { "kind": "malformed", "message": "the line is not UTF-8, at byte 56" } })
    );
}

#[test]
fn a_players_area_acts_on_a_concealed_token_and_asks_them_nothing() {
    let mut client = Client::new(
        r#"pool hp up to 20
        buff snare {
          area burst(bearer, 2)
          activation {
            on area_enter by other using this
            do { if ask "Spring it on {source}?" { source.hp -= 1 } }
          }
          activation {
            on area_enter by other using this
            offer "Strike?"
            do { source.hp -= 10 }
          }
        }"#,
    );
    client.ok("add_token", json!({ "owner": "ann" }));
    client.apply("snare", 0);
    let lurker = client.add_with(&[], json!({ "at": [9, 0], "concealed": true }));
    let sent = client.ok("place", json!({ "token": lurker, "at": [1, 0] }));
    assert_eq!(asked(&sent), json!([null]), "the GM is asked in Ann's place");
    assert_eq!(client.answer(json!(true))["waiting"], false);
    assert_eq!(client.get(lurker, "hp"), 19);
}
