//! What hosts and saves call a name that two packs declare.

use serde_json::json;

use super::Client;

const OAK: &str = "use srd5e\nitem shield \"Oak shield\" { add 2 to ac }";

#[test]
fn a_bare_name_is_the_packs_own_and_the_other_is_written_in_full() {
    let mut client = Client::new(OAK);
    client.ok("add_token", json!({ "name": "Ash", "items": ["shield", "srd5e::shield"] }));
    client.update(&format!("{OAK}\nstat luck = 1"));
    let items = client.ok("sheet", json!({ "token": 0 }))["items"].take();
    assert_eq!([&items[0]["item"], &items[1]["item"]], ["shield", "srd5e::shield"]);
    assert_eq!(client.get(0, "ac"), 12);
}

#[test]
fn a_save_keeps_to_the_pack_that_declared_a_name() {
    let held = |client: &mut Client| client.ok("sheet", json!({ "token": 0 }))["items"][0]["item"].take();
    let mut client = Client::new("use srd5e");
    client.ok("add_token", json!({ "name": "Ash", "items": ["shield"], "values": { "side": "party", "ac": 15 } }));
    client.update(&format!("{OAK}\nside party\nstat ac = 1"));
    assert_eq!(held(&mut client), "srd5e::shield");
    assert_eq!([client.get(0, "ac"), client.get(0, "srd5e::ac")], [1, 15]);
    assert_eq!(client.get(0, "side"), "srd5e::party");

    client.update("use srd5e");
    assert_eq!(held(&mut client), "shield");
    assert_eq!(client.get(0, "ac"), 15);
}
