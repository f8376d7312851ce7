//! Carrying a world over to rules that may have changed, and the report of how that went.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use turnwright_pack::{ColumnId, Type, UnnamedId, Word};

use super::declared::Declared;
use super::naming::Naming;
use super::snapshot::{Keyed, Snapshot};
use super::unnamed::{Catalogue, Successor};
use super::values::{Origin, carried};
use crate::data::{Outcome, Stop, TokenId, Value};
use crate::engine::{Engine, Rules};
use crate::store::{Change, Stored};

/// What loading a save, or reloading, does to a world.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    /// A command is waiting, so the world stays on the rules that it began with. Reload once it is done.
    pub waiting: bool,
    /// The declared renames that apply, from the old name to the new.
    pub renamed: BTreeMap<String, String>,
    /// What the new rules change or remove.
    pub changes: Vec<String>,
    /// What cannot carry over. With any, the load is refused.
    pub problems: Vec<String>,
}

pub(crate) struct Loader<'w> {
    pub engine: Engine<'w>,
    pub rules: &'w Rules,
    pub report: Report,
    /// The pools that the save has no value for.
    pub new_pools: Vec<(TokenId, ColumnId)>,
    pub naming: &'w Naming,
    /// What the save knows of its own rules, if they are not these.
    pub old: Option<&'w Declared>,
    /// For the unnamed parts that the save refers to.
    successors: BTreeMap<Arc<str>, Successor>,
    /// The notes for the report on the piece that is being carried over.
    notes: RefCell<Vec<String>>,
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::invalid(otherwise)) }
}

impl<'w> Loader<'w> {
    /// Fills the engine's empty world.
    pub fn fill(
        engine: Engine<'w>,
        rules: &'w Rules,
        naming: &'w Naming,
        snapshot: &Snapshot,
        old: Option<&'w Declared>,
    ) -> Report {
        let catalogue = Catalogue::new(rules, naming);
        let successors = old.map_or_else(|| catalogue.unchanged(), |old| snapshot.successors(&catalogue, old));
        let report = Report::default();
        let notes = RefCell::default();
        let mut loader = Loader { engine, rules, report, new_pools: Vec::new(), naming, old, successors, notes };
        loader.restore(snapshot);
        if loader.report.problems.is_empty() {
            loader.give_first_values();
        }
        if loader.report.problems.is_empty() {
            loader.carry("the world", Loader::derive);
        }
        loader.engine.abandon();
        loader.renew_limits();
        Report { renamed: naming.renamed.borrow().clone(), ..loader.report }
    }

    /// Whether the rules have changed since the save.
    pub fn is_update(&self) -> bool {
        self.old.is_some()
    }

    /// A world that many commands have built cannot be loaded within the limits of one, so each step has its own.
    pub fn renew_limits(&mut self) {
        self.engine.begin();
        self.engine.store.commit();
    }

    /// Carries one piece over on limits of its own, and reports what became of it.
    pub fn carry(&mut self, what: &str, work: impl FnOnce(&mut Self) -> Outcome) {
        self.renew_limits();
        let result = work(self);
        self.report.changes.extend(self.notes.take().iter().map(|note| format!("{what} {note}")));
        self.report.problems.extend(result.err().map(|stop| format!("{what}: {}", stop.into_fault())));
    }

    pub fn note(&self, note: &str) {
        self.notes.borrow_mut().push(note.to_owned());
    }

    /// Writes straight to the store, with no undo log, events or recomputed stats.
    pub fn apply(&mut self, change: Change) {
        self.engine.store.restore(change);
    }

    /// None for a name that the rules declare to be removed.
    pub fn find<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Outcome<Option<T>> {
        self.find_among(name, |_| false, find)
    }

    /// Likewise for one of several names that are saved side by side.
    pub fn find_among<T>(
        &self,
        name: &str,
        is_saved: impl Fn(&str) -> bool,
        find: impl Fn(&str) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let found = self.naming.find_among(name, is_saved, find)?;
        if found.is_none() {
            self.note_removed(name);
        }
        Ok(found)
    }

    fn note_removed(&self, name: &str) {
        self.note(&format!("is dropped, as the rules have removed `{name}`"));
    }

    /// Refuses a name that the rules both remove and declare, as it is unclear which the saved value belongs to.
    pub fn refuse_if_removed_and_declared(&self, name: &str, is_declared: bool) -> Outcome {
        if is_declared && self.naming.renames().newly_remove(name) {
            return Err(Stop::invalid(format!(
                "the rules both remove `{name}` and declare it; take out the `removed` line to keep what is saved, \
                 or load and save the game before declaring it again"
            )));
        }
        Ok(())
    }

    pub fn successor(&self, name: &str) -> Option<&Successor> {
        self.successors.get(name)
    }

    /// Reports what has become of an unnamed part. None if it is dropped.
    pub fn succeed(&self, successor: &Successor) -> Outcome<Option<UnnamedId>> {
        match successor {
            Successor::Found { note, .. } => note.iter().for_each(|note| self.note(note)),
            Successor::Dropped(why) => self.note(&format!("is dropped, as {why}")),
            Successor::Refused(why) => return Err(Stop::invalid(why)),
        }
        Ok(successor.id())
    }

    pub fn read<T: DeserializeOwned>(&self, keyed: &Keyed<T>) -> Outcome<T> {
        self.naming.read_stored(keyed.json.get()).map_err(Stop::invalid)
    }

    pub fn word(&mut self, value: &Value, ty: &Type) -> Outcome<Word> {
        let value = self.renamed(value, ty)?;
        self.engine.reader().encode(&value, ty)
    }

    /// A saved value with its variants and fields as they are now called.
    pub fn renamed(&self, value: &Value, ty: &Type) -> Outcome<Value> {
        let mut dropped = Vec::new();
        let value = carried(value, ty, Origin::World, self.rules, self.naming, &mut dropped)?;
        dropped.iter().for_each(|name| self.note_removed(name));
        Ok(value)
    }

    /// Checks a [renamed](Self::renamed) value against its type, and gives it as the world stores it.
    pub fn stored(&mut self, value: &Value, ty: &Type) -> Outcome<Stored> {
        let mut reader = self.engine.reader();
        let word = reader.encode(value, ty)?;
        reader.make_stored(word, ty)
    }
}
