//! Looks up stored names, by way of what the rules say that they have become.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use serde::Deserialize;

use super::renames::{Fate, Renames};
use crate::api::json::{ByName, IdKind, JsonReader, file_reader};
use crate::data::{Outcome, Stop};
use crate::engine::Rules;

/// The rules whose names are being read or written.
pub(crate) struct Naming {
    /// With none, no name can be found.
    rules: Option<Rules>,
    /// Unless a save has set them, all of the pack's, once a name has needed them.
    renames: OnceCell<Renames>,
    /// The renames that have been followed.
    pub renamed: RefCell<BTreeMap<String, String>>,
    /// Whether a read has failed for want of a name.
    pub missed: std::cell::Cell<bool>,
}

impl Naming {
    pub fn new<'a>(rules: impl Into<Option<&'a Rules>>) -> Naming {
        let rules = rules.into().cloned();
        Naming { rules, renames: OnceCell::new(), renamed: RefCell::default(), missed: std::cell::Cell::new(false) }
    }

    pub fn for_save(rules: &Rules, renames: Renames) -> Naming {
        Naming { renames: renames.into(), ..Naming::new(rules) }
    }

    pub fn renames(&self) -> &Renames {
        self.renames.get_or_init(|| self.rules.as_ref().map_or_else(Renames::none, |rules| Renames::all(rules.pack())))
    }

    /// Reads a part of a message.
    pub fn read<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T, String> {
        self.read_from(JsonReader::from_str(json)).map_err(without_position)
    }

    /// Reads a part of a save or a log.
    pub fn read_stored<'a, T: Deserialize<'a>>(&self, json: &'a str) -> Result<T, String> {
        file_reader(json).and_then(|reader| self.read_from(reader)).map_err(without_position)
    }

    fn read_from<'a, T: Deserialize<'a>>(&self, mut reader: JsonReader<'a>) -> serde_json::Result<T> {
        let value = T::deserialize(ByName { inner: &mut reader, naming: self })?;
        reader.end().map(|()| value)
    }

    /// The id that a name has now.
    pub fn id(&self, kind: &IdKind, name: &str) -> Result<u32, String> {
        match self.follow(name, |name| (kind.find)(self.rules.as_ref()?, name)) {
            Fate::Found(id, _) => Ok(id),
            Fate::Ambiguous(why) => Err(why),
            Fate::Removed | Fate::Unknown => {
                self.missed.set(true);
                Err(format!("there is no {} called `{name}`", kind.what))
            }
        }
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

/// An error's message without its line and column, which count from the start of one part and would mislead.
fn without_position(error: serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}
