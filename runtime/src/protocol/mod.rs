//! One JSON protocol for hosts in any language. A shell passes each message to a [`Session`].
//!
//! A method is a [`Command`], or a row of the table in `queries.rs` or `requests.rs`. A new command
//! needs nothing here.

mod backlog;
mod describe;
mod peer;
mod plain;
mod queries;
mod replies;
mod requests;
#[cfg(feature = "schema")]
mod schema;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use turnwright_pack::{LoadError, Pack};

use backlog::Backlog;
use peer::Peer;
pub use peer::is_host_answer;
use plain::shown;
use queries::Query;
pub use replies::Diagnostic;
use replies::{Error, ErrorKind, Reply, Sent};
use requests::Request;
#[cfg(feature = "schema")]
pub use schema::schema;

use crate::api::json::{Json, to_json};
use crate::api::save::Naming;
use crate::api::{Command, Stamp, Status, World};
use crate::data::{Player, Sender, Value};
use crate::engine::Rules;

/// Declares methods, each as `"method" Name { parameters } -> Result = how;`.
macro_rules! methods {
    (
        $table:ident($($context:ident: $context_type:ty),*) -> $error:ty, |$result:ident| $show:expr;
        $(
            $(#[doc = $doc:literal])*
            $method:literal $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty),* $(,)? } -> $returns:ty = $body:expr;
        )*
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub(super) enum $table {
            $($(#[doc = $doc])* #[serde(rename = $method)] $name { $($(#[$attribute])* $field: $ty),* },)*
        }

        impl $table {
            pub const NAMES: &[&str] = &[$($method),*];

            pub fn answer(self, $($context: $context_type),*) -> Result<$crate::api::json::Json, $error> {
                Ok(match self {
                    $($table::$name { $($field),* } => {
                        let $result: $returns = $body;
                        $show
                    })*
                })
            }

            /// In the order of the methods.
            #[cfg(feature = "schema")]
            pub fn results(generator: &mut schemars::SchemaGenerator) -> Vec<schemars::Schema> {
                vec![$(generator.subschema_for::<$returns>()),*]
            }
        }
    };
}
use methods;

/// What a host sends.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Message {
    /// Anything. It comes back in the reply.
    id: Option<Json>,
    /// One of `Methods`.
    method: String,
    params: Option<Json>,
    /// It may be left out while there is only one.
    world: Option<u32>,
    /// Who sends it, and so whose view the reply gives. Left out, it is the GM.
    #[serde(default, deserialize_with = "named_player")]
    #[cfg_attr(feature = "schema", schemars(with = "Player"))]
    player: Option<Player>,
    /// For a command: it is refused unless this is above the sender's last.
    sequence: Option<u64>,
    /// For a command: it is refused if the world's epoch has moved on from this.
    epoch: Option<u64>,
}

/// A null is refused, so that a failed look-up of a player does not make them the GM.
fn named_player<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Player>, D::Error> {
    Player::deserialize(from).map(Some)
}

/// Source files by path, to a pack if they have no errors.
type Compile = dyn FnMut(&[(String, String)]) -> (Option<Pack>, Vec<Diagnostic>) + Send;

/// Packs and worlds, by number, for one host.
pub struct Session {
    packs: Numbered<Rules>,
    worlds: Numbered<Hosted>,
    engine: fn(Pack) -> Result<Rules, LoadError>,
    compiler: Option<Box<Compile>>,
    peer: Option<Peer>,
}

struct Hosted {
    world: World,
    /// The rules to move to once the waiting command is done.
    next_rules: Option<Rules>,
    /// The world before that move. Players are still to be told the last outputs, which speak of its rules.
    former: Option<World>,
    backlog: Backlog,
}

impl Default for Session {
    fn default() -> Session {
        let (packs, worlds) = (Numbered::new("pack"), Numbered::new("world"));
        Session { packs, worlds, engine: Rules::load, compiler: None, peer: None }
    }
}

impl Session {
    /// Loads packs with another engine than the interpreter.
    pub fn with_engine(self, engine: fn(Pack) -> Result<Rules, LoadError>) -> Session {
        Session { engine, ..self }
    }

    /// Answers `compile`, which is otherwise refused as unsupported.
    pub fn with_compiler(
        self,
        compile: impl FnMut(&[(String, String)]) -> (Option<Pack>, Vec<Diagnostic>) + Send + 'static,
    ) -> Session {
        Session { compiler: Some(Box::new(compile)), ..self }
    }

    /// Reaches the host's functions: `ask` is given a `HostCall`, and returns a `HostAnswer`.
    pub fn with_peer(self, ask: impl FnMut(&str) -> String + Send + 'static) -> Session {
        Session { peer: Some(Arc::new(Mutex::new(ask))), ..self }
    }

    /// Adds a pack that the shell has read itself, and returns its number.
    pub fn add_pack(&mut self, pack: Pack) -> Result<u32, LoadError> {
        Ok(self.packs.add((self.engine)(pack)?))
    }

    /// The reply to a message, as one line of JSON. After an error reply with no outputs or changes, nothing has changed.
    pub fn handle(&mut self, message: &str) -> String {
        #[derive(Deserialize)]
        struct Id {
            id: Option<Json>,
        }
        let message = message.trim_start_matches('\u{feff}');
        let (id, result) = match serde_json::from_str::<Message>(message) {
            Ok(mut parsed) if message.trim_start().starts_with('{') => (parsed.id.take(), self.answer(parsed)),
            other => {
                let flaw = other.err().map_or("a message must be an object".into(), |error| error.to_string());
                let id = serde_json::from_str::<Id>(message).ok().and_then(|it| it.id);
                (id, Err(Error::new(ErrorKind::Malformed, flaw)))
            }
        };
        // An id is echoed as it was written, and JSON has line breaks only between its tokens.
        let id = id.and_then(|id| RawValue::from_string(id.get().replace(['\n', '\r'], "")).ok());
        Box::<str>::from(to_json(&Reply::new(id, result))).into()
    }

    fn answer(&mut self, message: Message) -> Result<Json, Error> {
        let method = &*message.method;
        let sender = message.player.clone().map_or(Sender::Gm, Sender::Player);
        if Command::NAMES.contains(&method) {
            let table = self.worlds.get(message.world)?;
            let command = message.read(Some(table.world.rules()))?;
            table.send(&sender, Stamp { sequence: message.sequence, epoch: message.epoch }, command)
        } else if Query::NAMES.contains(&method) {
            let Hosted { world, former, backlog, .. } = self.worlds.get(message.world)?;
            let query: Query = message.read(Some(world.rules()))?;
            let world = former.as_mut().filter(|_| matches!(query, Query::Outputs { .. })).unwrap_or(world);
            query.answer(world, &sender, backlog).map_err(|refusal| Error::refused(world, refusal))
        } else if !Request::NAMES.contains(&method) {
            Err(Error::new(ErrorKind::UnknownMethod, format!("there is no method called `{method}`")))
        } else if sender != Sender::Gm {
            Err(Error::new(ErrorKind::NotPermitted, "only the GM may do that"))
        } else {
            message.read::<Request>(None)?.answer(self, message.world)
        }
    }
}

impl Message {
    /// The method and its parameters, as a variant of an enum.
    fn read<T: DeserializeOwned>(&self, rules: Option<&Rules>) -> Result<T, Error> {
        let naming = Naming::new(rules);
        let read = |params: &str| naming.read(&format!("{{\"{}\":{params}}}", self.method));
        let is_empty = |params: &&str| params.bytes().filter(|it| !it.is_ascii_whitespace()).eq(*b"{}");
        let result = match self.params.as_deref().map(RawValue::get).filter(|params| !is_empty(params)) {
            Some(params) => read(params),
            None => read("null").or_else(|_| read("{}")),
        };
        let kind = if naming.missed.get() { ErrorKind::UnknownName } else { ErrorKind::Malformed };
        result.map_err(|flaw| Error::new(kind, format!("`{}`: {flaw}", self.method)))
    }
}

impl Hosted {
    fn send(&mut self, sender: &Sender, stamp: Stamp, command: Command) -> Result<Json, Error> {
        let was_waiting = self.world.prompts().next().is_some();
        let result = self.world.send_stamped(sender, stamp, command);
        let world = &self.world;
        let outputs = self.backlog.latest(world, sender).0;
        let waiting = result == Ok(Status::Waiting);
        if was_waiting || waiting {
            self.backlog.keep_for_all(world, sender);
        }
        let value = result.map_err(|refusal| Error::refused(world, refusal)).map(|status| match status {
            Status::Done(value) => shown(world, value),
            Status::Waiting => shown(world, Value::None),
        });
        // Only now, as the outputs speak of the old rules.
        let next = self.next_rules.take_if(|_| self.world.prompts().next().is_none());
        let moved = next.map(|rules| self.world.reload_leaving(&rules).unwrap_or_else(|it| (None, it.into_report())));
        let (former, reload) = moved.unzip();
        self.former = former.flatten();
        let reload = reload.filter(|_| *sender == Sender::Gm);
        let changes = self.world.changes_for(sender);
        let world = &self.world;
        match value {
            Ok(value) => Ok(to_json(&Sent {
                waiting,
                value,
                outputs,
                prompts: shown(world, replies::prompts(world, sender)),
                waiting_for: world.waiting_for(sender),
                changes: shown(world, changes),
                epoch: world.epoch(),
                reload,
            })),
            Err(error) => Err(error.with_outputs(outputs).with_changes(world, changes)),
        }
    }
}

/// Numbers are never reused, so a stale one is an error.
struct Numbered<T> {
    what: &'static str,
    all: BTreeMap<u32, T>,
    next: u32,
}

impl<T> Numbered<T> {
    fn new(what: &'static str) -> Numbered<T> {
        Numbered { what, all: BTreeMap::new(), next: 0 }
    }

    fn add(&mut self, one: T) -> u32 {
        self.all.insert(self.next, one);
        self.next += 1;
        self.next - 1
    }

    fn find(&self, number: Option<u32>) -> Result<u32, Error> {
        let what = self.what;
        let mut numbers = self.all.keys().copied();
        Err(Error::new(
            ErrorKind::UnknownId,
            match (number, numbers.next(), numbers.next()) {
                (Some(number), ..) if self.all.contains_key(&number) => return Ok(number),
                (None, Some(only), None) => return Ok(only),
                (Some(number), ..) => format!("there is no {what} {number}"),
                (None, None, _) => format!("there is no {what} yet"),
                (None, Some(_), Some(_)) => format!("there are several {what}s, so say which with `{what}`"),
            },
        ))
    }

    fn get(&mut self, number: Option<u32>) -> Result<&mut T, Error> {
        let number = self.find(number)?;
        Ok(self.all.get_mut(&number).expect("it has just been found"))
    }

    fn remove(&mut self, number: Option<u32>) -> Result<(), Error> {
        self.find(number).map(|number| drop(self.all.remove(&number)))
    }
}

/// A whole number, as a string where it is too large for JavaScript.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Seed(Json);

crate::data::schema!(Seed, { "description": "Decides every roll. From 0 to 2^64 - 1.", "type": ["integer", "string"] });

impl Seed {
    fn number(&self) -> Result<u64, Error> {
        let flaw = |_| Error::new(ErrorKind::Malformed, "a seed is a whole number from 0 to 2^64 - 1");
        self.0.get().trim_matches('"').parse().map_err(flaw)
    }
}
