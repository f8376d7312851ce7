//! What hosts and saves call a name that two packs declare.

use serde_json::json;

use super::Client;

const OAK: &str = "use srd5e\nitem shield \"Oak shield\" { add 2 to ac }";

#[test]
fn a_bare_name_is_the_packs_own_and_the_other_is_written_in_full() {
    let mut client = Client::new(OAK);
    client.ok("add_token", json!({ "name": "Ash", "items": ["shield", "srd5e::shield"] }));
    client.update(OAK);
    let items = client.ok("sheet", json!({ "token": 0 }))["items"].take();
    assert_eq!([&items[0]["item"], &items[1]["item"]], ["shield", "srd5e::shield"]);
    assert_eq!(client.get(0, "ac"), 12);
}

#[test]
fn a_save_follows_a_name_that_the_pack_has_taken_over() {
    let mut client = Client::new("use srd5e");
    client.ok("add_token", json!({ "name": "Ash", "items": ["shield"] }));
    client.update(&format!("{OAK}\nrenamed shield to srd5e::shield"));
    assert_eq!(client.ok("sheet", json!({ "token": 0 }))["items"][0]["item"], "srd5e::shield");
    assert_eq!(client.get(0, "ac"), 10);
}
