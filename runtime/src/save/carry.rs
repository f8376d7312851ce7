//! Carrying a world over to rules that may have changed, and the report of how that went.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ColumnId, ColumnKind, Sort, Type, Word};
use crate::sorting::OrderBy;
use crate::state::{Change, Keyed, Snapshot, Stored};
use crate::wire::{self, Fate, Naming};
use crate::{InstanceId, Rules, TokenId, Value};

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

pub(crate) struct Carrier<'w> {
    pub machine: Machine<'w>,
    pub rules: &'w Rules,
    pub report: Report,
    /// The pools that the save has no value for.
    pub new_pools: Vec<(TokenId, ColumnId)>,
    naming: Naming,
    /// What has been noted of the piece in hand.
    notes: RefCell<Vec<String>>,
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::invalid(otherwise)) }
}

impl<'w> Carrier<'w> {
    /// Fills the machine's empty world.
    pub fn fill(machine: Machine<'w>, rules: &'w Rules, snapshot: &Snapshot, rules_changed: bool) -> Report {
        let (naming, notes) = (Naming::new(rules), RefCell::default());
        let mut carrier = Carrier { machine, rules, report: Report::default(), new_pools: Vec::new(), naming, notes };
        carrier.restore(snapshot);
        if carrier.report.problems.is_empty() {
            carrier.complete_instances();
        }
        if carrier.report.problems.is_empty() {
            carrier.carry("the world", |it| it.derive(rules_changed));
        }
        carrier.machine.run.abandon();
        carrier.machine.run.undo.clear();
        carrier.machine.run.outputs.clear();
        Report { renamed: carrier.naming.renamed.into_inner(), ..carrier.report }
    }

    /// Carries one piece over on limits of its own, and reports what became of it.
    pub fn carry(&mut self, what: &str, work: impl FnOnce(&mut Self) -> Outcome) {
        self.machine.run.begin();
        self.machine.run.undo.clear();
        let result = work(self);
        self.report.changes.extend(self.notes.take().iter().map(|note| format!("{what} {note}")));
        self.report.problems.extend(result.err().map(|stop| format!("{what}: {}", stop.into_fault())));
    }

    pub fn note(&self, note: &str) {
        self.notes.borrow_mut().push(note.to_owned());
    }

    /// Writes with nothing following from it.
    pub fn apply(&mut self, change: Change) {
        self.machine.state.apply(self.machine.rules, change);
    }

    /// None for a name that the rules declare to be removed.
    pub fn find<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Outcome<Option<T>> {
        match self.naming.follow(name, find) {
            Fate::Found(found) => Ok(Some(found)),
            Fate::Removed => {
                self.note(&format!("is dropped, as the rules have removed `{name}`"));
                Ok(None)
            }
            Fate::Unknown => Err(Stop::invalid(format!("the rules do not declare `{name}`"))),
        }
    }

    pub fn read<T: Serialize + DeserializeOwned>(&self, keyed: &Keyed<T>) -> Outcome<T> {
        let value = self.naming.read(keyed.json.get()).map_err(Stop::invalid)?;
        wire::mentions(&value).into_iter().try_for_each(|token| self.machine.known(token).map(drop))?;
        Ok(value)
    }

    pub fn word(&mut self, value: &Value, ty: &Type) -> Outcome<Word> {
        let value = self.renamed(value, ty)?;
        self.machine.encode(&value, ty)
    }

    /// A saved value with its variants and fields as they are now called.
    pub fn renamed(&self, value: &Value, ty: &Type) -> Outcome<Value> {
        let pack = self.machine.pack;
        Ok(match (value, ty.present()) {
            (Value::Name { name, .. }, &Type::Enum(id)) => {
                let word = self.find(name, |name| self.machine.rules.variant(id, name))?;
                word.map_or(Value::None, |word| pack.scalar(word, ty.present()))
            }
            (Value::List(values), Type::List(element)) => {
                Value::List(values.iter().map(|value| self.renamed(value, element)).collect::<Outcome<_>>()?)
            }
            (Value::Record(saved), ty) if let Some(fields) = pack.fields(ty) => {
                let mut kept = Vec::<(Arc<str>, Value)>::new();
                for (name, value) in saved {
                    if let Some(field) = self.find(name, |name| fields.iter().find(|field| *field.name == *name))? {
                        kept.push((field.name.clone(), self.renamed(value, &field.ty)?));
                    }
                }
                // JSON gives an object's keys no order.
                kept.order_by(|(name, _)| fields.iter().position(|field| field.name == *name));
                Value::Record(kept)
            }
            // A host may write a token as a number, but a saved number was never a token.
            (_, ty) if value.standing_for(ty).is_some() => return Err(Stop::invalid("its type has changed")),
            _ => value.clone(),
        })
    }

    fn instances(&self) -> Vec<InstanceId> {
        let mut ids: Vec<_> = self.machine.state.instances().collect();
        ids.order_by(|&it| it);
        ids
    }

    fn mark_everything(&mut self) {
        for token in Vec::from_iter(self.machine.state.present()) {
            self.machine.pack.columns.ids().for_each(|column| self.machine.mark(token, Some(column)));
        }
    }

    /// Gives items and effects the fields that the rules have added.
    fn complete_instances(&mut self) {
        let mut ids = self.instances();
        ids.retain(|&id| self.machine.state.instance(id).is_some_and(|it| it.fields.contains(&Stored::Unset)));
        if ids.is_empty() {
            return;
        }
        // First values may read stats. Those stats that read the missing fields have to wait.
        self.mark_everything();
        while self.machine.refresh().is_err() {}
        for id in ids {
            self.carry(&format!("`{}`", self.machine.state.label(self.machine.rules, id)), |it| {
                let charges = it.machine.instance(id)?.charges;
                it.machine.complete(id)?;
                it.machine.edit(id, |instance| instance.charges = charges.or(instance.charges))
            });
        }
    }

    /// Works out all that follows from what is stored. Coming to have a stat or a condition in
    /// this way is not a change to it, and raises no event.
    fn derive(&mut self, rules_changed: bool) -> Outcome {
        self.mark_everything();
        for (token, pool) in std::mem::take(&mut self.new_pools) {
            self.machine.refresh()?;
            if self.machine.state.is_present(token) {
                let word = self.machine.starting_value(token, pool)?;
                self.machine.put(token, pool, self.machine.clamped(token, pool, word))?;
            }
        }
        self.machine.refresh()?;
        if rules_changed {
            for id in self.instances() {
                self.machine.edit(id, |instance| instance.outranked = false)?;
            }
            self.instances().into_iter().try_for_each(|id| self.machine.restack(id).map(drop))?;
            self.machine.refresh()?;
        }
        self.machine.run.abandon();
        self.clamp_pools()?;
        if rules_changed { self.end_lapsed() } else { Ok(()) }
    }

    fn clamp_pools(&mut self) -> Outcome {
        let columns = &self.machine.pack.columns;
        for (pool, declared) in columns.entries().filter(|(_, it)| matches!(it.kind, ColumnKind::Pool { .. })) {
            for token in Vec::from_iter(self.machine.state.present()) {
                let from = self.machine.state.get(token, pool);
                let to = self.machine.clamped(token, pool, from);
                if from != to {
                    let (name, whose) = (&declared.name, self.machine.state.name(token));
                    self.report.changes.push(format!("`{name}` of {whose} goes from {from} to {to}, to be in bounds"));
                    self.machine.write(token, pool, to)?;
                }
            }
        }
        self.machine.refresh()
    }

    /// Ends the effects whose `while` is false under the new rules.
    fn end_lapsed(&mut self) -> Outcome {
        let label = |id| (id, self.machine.state.label(self.machine.rules, id));
        let is_effect = |&id: &InstanceId| self.machine.sort_of(id) == Some(Sort::Effect);
        let before: Vec<_> = self.instances().into_iter().filter(is_effect).map(label).collect();
        Vec::from_iter(self.machine.state.present()).into_iter().for_each(|token| self.machine.mark(token, None));
        self.machine.settle()?;
        self.machine.clear_litter()?;
        let ended = before.into_iter().filter(|(id, _)| self.machine.state.listed(*id).is_none());
        self.report.changes.extend(ended.map(|(_, label)| format!("`{label}` ends under the new rules")));
        Ok(())
    }
}
