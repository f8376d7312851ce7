//! Any lines as messages, to a game that is under way.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use turnwright_runtime::pack::Pack;
use turnwright_runtime::protocol::Session;

const GAME: &str = include_str!("../../fixtures/format-1/game.rules");
const MORE_RULES: &str = include_str!("../../fixtures/fuzz/more.txt");
/// Paragraphs of messages. The first sets the table for each of the others.
const MESSAGES: &str = include_str!("../../fixtures/fuzz/messages.txt");

static PACK: LazyLock<Pack> = LazyLock::new(|| crate::pack(&[GAME, MORE_RULES].concat()));

pub fn seeds() -> Vec<Vec<u8>> {
    MESSAGES.split_inclusive("\n\n").skip(1).map(Into::into).collect()
}

/// Each message has one line of JSON in reply, an error changes nothing unless it says so, and the game still saves.
pub fn run(input: &[u8]) -> bool {
    let mut session = Session::default();
    session.add_pack(PACK.clone()).expect("the compiler's packs verify");
    let mut send = |message: &str| {
        let reply = session.handle(message);
        assert!(!reply.contains(['\n', '\r']), "{reply}");
        // An id comes back as it was written, however deep or large.
        let parts: std::collections::BTreeMap<&str, &serde_json::value::RawValue> =
            serde_json::from_str(&reply).expect("a reply is an object");
        let part = |name| parts.get(name).and_then(|part| serde_json::from_str::<Json>(part.get()).ok());
        part("result").ok_or_else(|| part("error").unwrap_or_default())
    };
    MESSAGES.lines().take_while(|line| !line.is_empty()).for_each(|line| _ = send(line).expect(line));
    let (save, mut is_accepted) = (r#"{"method":"save","world":0}"#, true);
    let mut before = send(save);
    for message in String::from_utf8_lossy(input).lines().filter(|line| !line.is_empty()) {
        let (reply, after) = (send(message), send(save));
        let changes_nothing =
            reply.as_ref().is_err_and(|error| error["outputs"].is_null() && error["changes"].is_null());
        assert!(!changes_nothing || before == after, "{message} gave {reply:?}, and made {before:?} into {after:?}");
        (before, is_accepted) = (after, is_accepted && reply.is_ok());
    }
    if let (Ok(save), Ok(_)) = (before, send(r#"{"method":"describe"}"#)) {
        send(&json!({ "method": "load", "params": { "save": save } }).to_string()).expect("a save opens");
    }
    is_accepted
}
