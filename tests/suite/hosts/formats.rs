//! Files that must always open, files that are generated, and packs that are damaged.

use serde_json::json;
use turnwright_runtime::pack::{Pack, Type};
use turnwright_runtime::protocol::{self, Session};
use turnwright_runtime::{LoadError, Rules};
use turnwright_tests::{pack, repository};

use super::{ASH, BIRCH, Client, GAME, HOW_TO_UPDATE, is_updating, read};

fn fixture(name: &str) -> String {
    format!("tests/fixtures/format-1/{name}")
}

/// The fixtures never change. A new format gets a new number, its own fixtures, and a reader for this one.
#[test]
fn format_1_opens() {
    let mut client = Client::of(Session::default());
    let bytes = std::fs::read(repository(&fixture("game.twpack"))).unwrap();
    client.session.add_pack(Pack::from_bytes(&bytes).unwrap()).unwrap();
    client.enter("replay", json!({ "log": read(&fixture("log.json")) }));
    for pack in [json!(0), client.compile(GAME)] {
        client.enter("load", json!({ "pack": pack, "save": read(&fixture("settled.json")) }));
        assert_eq!(["pace", "armour", "hp"].map(|stat| client.get(BIRCH, stat)), [30, 15, 18]);
        client.enter("load", json!({ "pack": pack, "save": read(&fixture("waiting.json")) }));
        client.answer(json!(true));
        assert_eq!([client.get(BIRCH, "armour"), client.get(ASH, "pace")], [20, 27]);
    }
}

#[test]
fn the_schema_is_up_to_date() {
    const PATH: &str = "docs/protocol.schema.json";
    if is_updating() {
        std::fs::write(repository(PATH), protocol::schema()).unwrap();
    }
    assert!(read(PATH) == protocol::schema(), "the protocol has changed: {HOW_TO_UPDATE}");
}

#[test]
fn a_damaged_truncated_or_newer_pack_is_refused_by_name() {
    let bytes = pack("stat pace = 25").to_bytes();
    for length in 1..bytes.len() {
        assert_eq!(Pack::from_bytes(&bytes[..length]), Err(LoadError::Truncated));
    }
    for position in (0..bytes.len()).filter(|position| *position < 40 || position % 16 == 0) {
        let mut changed = bytes.clone();
        changed[position] ^= 4;
        match (position, Pack::from_bytes(&changed).unwrap_err()) {
            (0..8, LoadError::NotAPack) | (8..12, LoadError::Newer { .. }) | (12..20, LoadError::Truncated) => {}
            (12.., LoadError::Damaged(_)) => {}
            other => panic!("{other:?}"),
        }
    }
    assert!(matches!(Pack::from_bytes(&[&bytes[..], b"\n"].concat()), Err(LoadError::Damaged(_))));
    assert_eq!(Pack::from_bytes(b""), Err(LoadError::NotAPack));
}

#[test]
fn a_right_checksum_does_not_excuse_a_pack_from_checking() {
    let sound = pack("scene var count = 0");
    let (mut deep, mut crowded, mut hollow) = (sound.clone(), sound.clone(), sound);
    deep.scene_variables[0].ty = (0..500).fold(Type::Int, |ty, _| ty.list());
    assert!(matches!(Pack::from_bytes(&deep.to_bytes()), Err(LoadError::Damaged(_))));
    crowded.sides.resize(2_000, crowded.sides[0].clone());
    assert!(matches!(Rules::load(crowded), Err(LoadError::Damaged(why)) if why.contains("too many sides")));
    hollow.functions = Default::default();
    assert!(matches!(Rules::load(Pack::from_bytes(&hollow.to_bytes()).unwrap()), Err(LoadError::Damaged(_))));
}
