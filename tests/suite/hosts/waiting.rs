//! A save made while a command waits, loaded under rules that have changed.

use serde_json::{Value as Json, json};
use turnwright_runtime::{Command, HostFunctions, NewToken, Rules, TokenId, Value, World};
use turnwright_tests::pack;

use super::{ASH, Client, texts};

const RULES: &str = r#"
pool gold
pool luck
enum Door { left, right }
action delve(depth: Int = 1, door: Door = left) {
  do {
    luck = roll(d1000)
    let stake = ask_number(self, "How much?", 1, 9)
    if choose Door "Which door?" == right { gold += 100 }
    if ask self "Go on?" { gold += stake * depth }
  }
}
"#;

/// Ash has staked 7 and chosen the right door, and is asked whether to go on.
fn delving() -> Client {
    let mut client = Client::new(RULES);
    client.ok("add_token", json!({ "name": "Ash" }));
    client.ok("act", json!({ "action": "delve", "actor": ASH, "arguments": { "depth": 2, "door": "right" } }));
    client.answer(json!(7));
    client.answer(json!(1));
    client
}

fn changes(report: &Json) -> String {
    report["changes"].to_string()
}

#[test]
fn it_holds_no_pack_and_keeps_its_answers_and_its_dice() {
    let mut client = delving();
    let luck = client.get(ASH, "luck");
    let prompts = client.ask("prompts");
    assert!(client.ask("save").as_str().unwrap().len() < 2_000);
    let second = RULES.replace("luck = roll", "gold = roll(d6) * 0\nluck = roll").replace("100 }", "200 }");
    let report = client.update(&second);
    assert_eq!(report["waiting"], false);
    assert!(changes(&report).contains("has run again under the new rules, and still waits"), "{report}");
    assert_eq!(client.ask("prompts"), prompts);
    client.update(&second.replace("roll(d6)", "roll(3d4)"));
    client.answer(json!(true));
    assert_eq!([client.get(ASH, "luck"), client.get(ASH, "gold")], [luck, json!(214)]);
}

#[test]
fn outputs_are_given_again_only_if_they_have_changed() {
    let mut client = delving();
    client.update(&RULES.replace("stake * depth", "stake"));
    assert_eq!(client.ask("outputs"), json!([]));
    assert!(changes(&client.update(&RULES.replace("100 }", "200 }"))).contains("are replaced"));
    assert!(texts(&client.ask("outputs"), "text").contains(&"Ash's gold: 0 -> 200.".into()));
}

#[test]
fn a_question_that_has_changed_is_asked_again_and_the_others_are_not() {
    let mut client = delving();
    let report = client.update(&RULES.replace("left, right", "right, left"));
    assert!(changes(&report).contains("it asks anew: Which door?"), "{report}");
    client.answer(json!(0));
    assert_eq!(texts(&client.ask("prompts"), "text"), ["Go on?"]);
    client.answer(json!(true));
    assert_eq!(client.get(ASH, "gold"), 114);
}

#[test]
fn a_command_with_nothing_left_to_ask_finishes() {
    let mut client = delving();
    let report = client.update(&RULES.replace("ask self \"Go on?\"", "true"));
    assert!(changes(&report).contains("has finished") && changes(&report).contains("not asked again: Go on?"));
    assert_eq!([client.ask("prompts"), client.get(ASH, "gold")], [json!([]), json!(114)]);
}

#[test]
fn it_follows_renames_with_the_edits_of_the_gm() {
    let mut client = delving();
    client.ok("set", json!({ "token": ASH, "stat": "gold", "value": 50 }));
    let second = RULES.replace("delve", "dig").replace("depth", "level").replace("gold", "coin");
    client.update(&format!("{second}renamed delve to dig\nrenamed depth to level\nrenamed gold to coin"));
    client.answer(json!(true));
    assert_eq!(client.get(ASH, "coin"), 64);
}

#[test]
fn a_command_that_can_no_longer_run_refuses_the_load_with_a_fix_that_works() {
    let mut client = delving();
    let second = RULES.replace("gold += 100", "gold = 1 / gold");
    assert!(client.refusal(&second).ends_with("drop it by setting `waiting` in the save to `null`"));
    let mut save: Json = serde_json::from_str(client.ask("save").as_str().unwrap()).unwrap();
    save["waiting"] = Json::Null;
    let pack = client.compile(&second);
    client.enter("load", json!({ "pack": pack, "save": save.to_string() }));
    assert_eq!(client.get(ASH, "luck"), 0);
}

#[test]
fn what_the_host_said_is_kept_wherever_the_call_now_comes() {
    let text = "pool gold\nhost fn price() -> Int\n\
                event buy(source: Token) {\nlet cost = price()\nif ask source \"Buy?\" { source.gold = cost }\n}";
    let rules = Rules::load(pack(text)).unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    world.set_host(HostFunctions::default().with("price", || 12)).unwrap();
    let ash = world.add_token(NewToken::default()).unwrap();
    world.send(Command::raise(rules.event("buy").unwrap(), [("source", ash.into())])).unwrap();

    let rules = Rules::load(pack(&text.replace("let cost", "source.gold = 3\nlet cost"))).unwrap();
    let (mut world, _) = World::load(&rules, &world.save()).unwrap();
    let prompt = world.prompts().next().unwrap().id;
    world.send(Command::Answer { prompt, value: true.into() }).unwrap();
    assert_eq!(world.get(TokenId(0), rules.column("gold").unwrap()), Ok(Value::Int(12)));
}
