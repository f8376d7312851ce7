//! A pack's ids as names, and what has become of a name that the pack no longer declares.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use scoped_tls::scoped_thread_local;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use crate::Rules;
use crate::pack::*;

scoped_thread_local!(static NAMING: Naming);

/// The rules whose names are being read or written.
pub(crate) struct Naming {
    /// With none, ids are numbers.
    rules: Option<Rules>,
    /// The renames that have been followed.
    pub renamed: RefCell<BTreeMap<String, String>>,
    /// Whether a read has failed for want of a name.
    pub missed: Cell<bool>,
}

pub(crate) enum Fate<T> {
    Found(T),
    /// The pack declares that it has gone.
    Removed,
    Unknown,
}

impl Naming {
    pub fn new<'a>(rules: impl Into<Option<&'a Rules>>) -> Naming {
        Naming { rules: rules.into().cloned(), renamed: RefCell::default(), missed: Cell::new(false) }
    }

    pub fn lend<T>(&self, work: impl FnOnce() -> T) -> T {
        NAMING.set(self, work)
    }

    pub fn read<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T, String> {
        // The position is within this part alone, so it would mislead.
        let without_position = |error: serde_json::Error| {
            let position = format!(" at line {} column {}", error.line(), error.column());
            error.to_string().trim_end_matches(&position).to_owned()
        };
        self.lend(|| serde_json::from_str(json)).map_err(without_position)
    }

    /// Looks a name up, following the pack's renames for as long as it is not declared.
    pub fn follow<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Fate<T> {
        let (renames, mut now) = (self.rules.as_ref().map_or(&[][..], |rules| &rules.pack().renames), name.to_owned());
        for _ in 0..=renames.len() {
            if let Some(found) = find(&now) {
                self.renamed.borrow_mut().extend((now != name).then(|| (name.to_owned(), now)));
                return Fate::Found(found);
            }
            // A family's members, and what is declared inside something, go where it goes.
            let is_boundary = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '#']);
            let rest = |rename: &Rename| now.strip_prefix(&*rename.from).filter(is_boundary);
            let applicable = renames.iter().filter_map(|rename| Some((rename, rest(rename)?)));
            now = match applicable.min_by_key(|(_, rest)| rest.len()) {
                Some((Rename { to: Some(to), .. }, rest)) => format!("{to}{rest}"),
                Some(_) => return Fate::Removed,
                None => break,
            };
        }
        Fate::Unknown
    }
}

pub(crate) trait Named: Id {
    const WHAT: &str;
    fn name(self, pack: &Pack) -> Option<&str>;
    fn find(rules: &Rules, name: &str) -> Option<Self>;
}

macro_rules! named {
    ($($id:ident in $table:ident is $what:literal, by $find:path;)*) => {$(
        impl Named for $id {
            const WHAT: &str = $what;

            fn name(self, pack: &Pack) -> Option<&str> {
                Option::<&std::sync::Arc<str>>::from(&pack.$table.get(self)?.name).map(|name| &**name)
            }

            fn find(rules: &Rules, name: &str) -> Option<Self> {
                $find(rules, name)
            }
        }

        super::schema!($id, { "description": concat!("The name of one ", $what, "."), "type": "string" });
    )*};
}

/// For the tables that stay short, however many items a pack has.
fn search<I: Named>(rules: &Rules, name: &str) -> Option<I> {
    (0..).map(I::new).map_while(|id| Some((id, id.name(rules.pack())?))).find(|it| it.1 == name).map(|(id, _)| id)
}

named! {
    EnumId in enums is "enum", by search;
    RecordId in records is "record", by search;
    EventId in events is "event", by Rules::event;
    ColumnId in columns is "stat, pool or condition", by search;
    ClassId in classes is "item, buff, duration or template", by Rules::class;
    ActivationId in activations is "activation", by Rules::activation;
    HostFunctionId in host_functions is "host function", by search;
    ScriptId in scripts is "scene or test", by search;
    FunctionId in functions is "function", by Rules::function;
}

impl Named for ActionId {
    const WHAT: &str = "action";

    fn name(self, pack: &Pack) -> Option<&str> {
        pack.actions.get(self).map(|_| &*pack.action_name(self).name)
    }

    fn find(rules: &Rules, name: &str) -> Option<Self> {
        rules.0.variant(builtin::ACTIONS, name).map(|word| ActionId(word as u32))
    }
}

super::schema!(ActionId, { "description": "The name of one action.", "type": "string" });

fn lent_rules() -> Option<Rules> {
    if NAMING.is_set() { NAMING.with(|naming| naming.rules.clone()) } else { None }
}

pub(crate) fn write_id<I: Named, S: Serializer>(id: I, to: S) -> Result<S::Ok, S::Error> {
    match to.is_human_readable().then(lent_rules).flatten() {
        Some(rules) => to.serialize_str(id.name(rules.pack()).unwrap_or_default()),
        None => to.serialize_u32(id.index() as u32),
    }
}

pub(crate) fn read_id<'de, I: Named, D: Deserializer<'de>>(from: D) -> Result<I, D::Error> {
    let Some(rules) = from.is_human_readable().then(lent_rules).flatten() else {
        return u32::deserialize(from).map(|index| I::new(index as usize));
    };
    let name = String::deserialize(from)?;
    NAMING.with(|naming| match naming.follow(&name, |name| I::find(&rules, name)) {
        Fate::Found(id) => Ok(id),
        Fate::Removed | Fate::Unknown => {
            naming.missed.set(true);
            Err(D::Error::custom(format!("there is no {} called `{name}`", I::WHAT)))
        }
    })
}
