//! A pack's ids as names, and what has become of a name that the pack no longer declares.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use scoped_tls::scoped_thread_local;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use crate::Rules;
use crate::fault::{Outcome, Stop};
use crate::pack::*;
use crate::save::{Fate, Renames};

scoped_thread_local!(static NAMING: Naming);

/// The rules whose names are being read or written.
pub(crate) struct Naming {
    /// With none, ids are numbers.
    rules: Option<Rules>,
    /// Unless a save has set them, all of the pack's, once a name has needed them.
    renames: OnceCell<Renames>,
    /// The renames that have been followed.
    pub renamed: RefCell<BTreeMap<String, String>>,
    /// Whether a read has failed for want of a name.
    pub missed: Cell<bool>,
}

impl Naming {
    pub fn new<'a>(rules: impl Into<Option<&'a Rules>>) -> Naming {
        let rules = rules.into().cloned();
        Naming { rules, renames: OnceCell::new(), renamed: RefCell::default(), missed: Cell::new(false) }
    }

    pub fn for_save(rules: &Rules, renames: Renames) -> Naming {
        Naming { renames: renames.into(), ..Naming::new(rules) }
    }

    pub fn renames(&self) -> &Renames {
        self.renames.get_or_init(|| self.rules.as_ref().map_or_else(Renames::none, |rules| Renames::all(rules.pack())))
    }

    pub fn lend<T>(&self, work: impl FnOnce() -> T) -> T {
        NAMING.set(self, work)
    }

    /// Reads a part of a message.
    pub fn read<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T, String> {
        self.lend(|| serde_json::from_str(json)).map_err(without_position)
    }

    /// Reads a part of a save or a log.
    pub fn read_stored<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T, String> {
        self.lend(|| super::read_file(json)).map_err(without_position)
    }

    /// Looks a name up by way of the renames.
    pub fn follow<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Fate<T> {
        if let Some(found) = self.renames.get().is_none().then(|| find(name)).flatten() {
            return Fate::Found(found, name.into());
        }
        let fate = self.renames().follow(name, find);
        if let Fate::Found(_, new) = &fate {
            self.note_rename(name, new);
        }
        fate
    }

    pub fn note_rename(&self, old: &str, new: &str) {
        self.renamed.borrow_mut().extend((old != new).then(|| (old.into(), new.into())));
    }

    /// None for a name that the rules declare to be removed.
    pub fn find<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Outcome<Option<T>> {
        match self.follow(name, find) {
            Fate::Found(found, _) => Ok(Some(found)),
            Fate::Removed => Ok(None),
            Fate::Unknown => Err(Stop::invalid(format!("the rules do not declare `{name}`"))),
            Fate::Ambiguous(why) => Err(Stop::invalid(why)),
        }
    }

    /// None also for a name that the rules simply lack.
    pub fn find_if_any<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Outcome<Option<T>> {
        match self.follow(name, find) {
            Fate::Found(found, _) => Ok(Some(found)),
            Fate::Removed | Fate::Unknown => Ok(None),
            Fate::Ambiguous(why) => Err(Stop::invalid(why)),
        }
    }

    /// Finds one of several names that are saved side by side, such as the fields of a record.
    ///
    /// If both names of a `renamed` line are among them and are still declared, the line is about something else.
    pub fn find_among<T>(
        &self,
        name: &str,
        is_saved: impl Fn(&str) -> bool,
        find: impl Fn(&str) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let is_another =
            |new: &str| new != name && is_saved(new) && !self.renames().mention(new) && find(name).is_some();
        self.find(name, |new| find(new).filter(|_| !is_another(new)))
    }
}

/// The position is within one part alone, so it would mislead.
fn without_position(error: serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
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
        Fate::Found(id, _) => Ok(id),
        Fate::Ambiguous(why) => Err(D::Error::custom(why)),
        Fate::Removed | Fate::Unknown => {
            naming.missed.set(true);
            Err(D::Error::custom(format!("there is no {} called `{name}`", I::WHAT)))
        }
    })
}
