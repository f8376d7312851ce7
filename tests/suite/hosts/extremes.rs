//! Whatever `save` writes, `load` opens.

use serde_json::{Value as Json, json};
use turnwright_runtime::{Command, HostFunctions, Rules, World};
use turnwright_tests::pack;

use super::{ASH, BIRCH, Client};

impl Client {
    /// Goes on from a save, which a reader with the usual limit on depth can parse.
    #[track_caller]
    fn restart(&mut self) {
        let hash = self.ask("state_hash");
        let save = self.ask("save");
        serde_json::from_str::<Json>(save.as_str().unwrap()).unwrap();
        self.enter("load", json!({ "save": save }));
        assert_eq!(self.ask("state_hash"), hash);
    }

    fn journal(&mut self) -> Json {
        self.ok("variable", json!({ "name": "journal" }))
    }
}

fn with_journal(entry: &str) -> Client {
    let mut client = Client::new(&format!("scene var journal = \"\"\nevent note(who: Token) {{ journal = {entry} }}"));
    client.ok("add_token", json!({ "name": "Ash" }));
    client.ok("add_token", json!({ "name": "Birch {0}" }));
    client
}

#[test]
fn a_text_that_grows_on_every_turn_keeps_working_and_keeps_its_tokens() {
    let mut client = with_journal(r#""{journal} {who} has acted, and all at the table have taken note of it.""#);
    let mut expected = String::new();
    for turn in 0..3_000 {
        client.raise("note", json!({ "who": turn % 2 }));
        expected += [" Ash", " Birch {0}"][turn % 2];
        expected += " has acted, and all at the table have taken note of it.";
        if turn < 70 || turn % 500 == 0 {
            client.restart();
        }
    }
    assert_eq!(client.journal(), expected);
    let save = client.ask("save").as_str().unwrap().replace(r#""name":"Ash""#, r#""name":"Oak""#);
    client.enter("load", json!({ "save": save }));
    assert_eq!(client.journal(), expected.replace("Ash", "Oak"));
}

#[test]
fn a_text_that_grows_through_lists_reads_as_it_would_have() {
    let mut client = with_journal(r#"["\{", "{[journal, "{who}"]}", "{2d6}"].joined("/")"#);
    let mut expected = String::new();
    for _ in 0..100 {
        client.raise("note", json!({ "who": BIRCH }));
        expected = format!("{{/[{expected}, Birch {{0}}]/2d6");
        client.restart();
    }
    assert_eq!(client.journal(), expected);
}

#[test]
fn the_deepest_value_opens_with_the_deepest_text_inside_it() {
    let grow = "event grow(who: Token) {\nvar text = \"\"\nfor _ in range(1, 62) { text = \"{text}{who}\" }\n\
                chain = Link(text, none)\nfor _ in range(1, 62) { chain = Link(\"\", chain) }\n}";
    let mut client =
        Client::new(&format!("record Link(text: Text, next: Link?)\nscene var chain: Link? = none\n{grow}"));
    client.ok("add_token", json!({ "name": "Ash" }));
    client.raise("grow", json!({ "who": ASH }));
    client.restart();
}

#[test]
fn a_host_cannot_store_a_text_that_names_no_token() {
    let value = json!({ "$text": { "template": "{a}", "values": { "a": { "$token": 99 } } } });
    let set = json!({ "method": "set_variable", "params": { "name": "journal", "value": value } });
    assert_eq!(with_journal("\"\"").error(set)["message"], "there is no token 99");
}

#[test]
fn a_log_replays_with_the_deepest_message_in_it() {
    let mut client = with_journal("\"\"");
    client.ask("start_log");
    let value = format!("{}{}", "[".repeat(125), "]".repeat(125));
    let reply =
        client.session.handle(&format!(r#"{{"method":"set_variable","params":{{"name":"journal","value":{value}}}}}"#));
    assert!(reply.contains("refused"), "{reply}");
    let log = client.ask("log");
    client.enter("replay", json!({ "log": log }));
}

#[test]
fn loading_does_not_work_out_again_the_first_values_that_it_has() {
    let rules = Rules::load(pack("host fn serial() -> Int\ntoken var number: Int = serial()")).unwrap();
    let mut world = World::new(&rules, 0).unwrap();
    world.set_host(HostFunctions::default().with("serial", || 12)).unwrap();
    world.send(Command::AddToken(Box::default())).unwrap();
    assert_eq!(World::load(&rules, &world.save()).unwrap().0.state_hash(), world.state_hash());
}
