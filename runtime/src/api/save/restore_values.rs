//! Puts a save's variables, fields and counts of uses in their places under the rules that load it.

use std::collections::BTreeSet;

use turnwright_pack::{ActivationId, Field, Period, UnnamedId};

use super::first_values::VariableOwner;
use super::loader::{Loader, require};
use super::snapshot::{SavedLimit, SavedUse, Values};
use super::unnamed::Successor;
use crate::data::{Outcome, Stop, Value};
use crate::store::{Change, UseKey};

/// Starts the name of a field that holds a variable of the code round an `apply`.
pub(crate) const CAPTURED: char = '^';
/// Starts the name of a field that holds the item or the effect whose variables it follows. Older saves lack these.
pub(super) const HOLDER: &str = "^holder ";

/// The values that the old rules and the new declare for one holder.
pub(super) type Declarations<'d> = Option<(&'d Values, &'d Values)>;

impl Loader<'_> {
    /// A value that is still as it was declared is left unset if the rules now declare another, and so follows the edit.
    pub(super) fn restore_values(
        &mut self,
        whose: &str,
        owner: VariableOwner,
        class: &str,
        values: &Values,
        declared: Declarations,
    ) {
        let fields = owner.fields(&self.engine);
        let mut filled = BTreeSet::new();
        for (name, value) in values {
            self.carry(&format!("`{}` of {whose}", name.trim_start_matches(CAPTURED)), |it| {
                let Some(position) = it.position(name, owner, class, &fields, values)? else { return Ok(()) };
                let field = fields[position];
                require(filled.insert(position), "another saved value has become the same one")?;
                let carried = it.renamed(value, &field.ty);
                if let Some((old, new)) = declared
                    && old.get(name) == Some(value)
                    && new.get(&field.name).is_some_and(|new| carried.as_ref().ok() != Some(new))
                {
                    return Ok(());
                }
                let stored = it.stored(&carried?, &field.ty)?;
                owner.set(&mut it.engine, position, stored)
            });
        }
    }

    /// Where a saved value belongs among the fields. None if it is dropped.
    fn position(
        &self,
        name: &str,
        owner: VariableOwner,
        class: &str,
        fields: &[&Field],
        all: &Values,
    ) -> Outcome<Option<usize>> {
        let find = |name: &str| fields.iter().position(|field| *field.name == *name);
        let Some(variable) = name.strip_prefix(CAPTURED) else {
            if !matches!(owner, VariableOwner::Instance(_)) {
                self.refuse_if_removed_and_declared(name, find(name).is_some())?;
            }
            return self.find_among(name, |name| all.contains_key(name), find);
        };
        let find = |name: &str| find(&format!("{CAPTURED}{name}")).or(find(name));
        if let Some(position) = find(variable) {
            return Ok(Some(position));
        }
        let respelled = match self.successor(class) {
            Some(Successor::Found { respelled, .. }) => respelled.get(variable).map(String::as_str),
            _ => None,
        };
        let is_new = |name: &&str| !all.contains_key(&*format!("{CAPTURED}{name}"));
        let position = respelled.filter(is_new).and_then(find).or(self.naming.find(variable, find).ok().flatten());
        match position {
            Some(position) => self.note(&format!("is now `{}`", fields[position].name.trim_start_matches(CAPTURED))),
            None => self.note("is dropped, as the effect no longer uses it"),
        }
        Ok(position)
    }

    pub(super) fn restore_use(&mut self, saved: &SavedUse) {
        let &SavedUse { activation: ref name, ref period, reactor, instance, ref limit, ref each, count } = saved;
        // It can never be read again, so it is no reason to refuse an update.
        if self.is_update() && instance.is_some_and(|id| self.engine.store.instance(id).is_none()) {
            return;
        }
        self.carry(&format!("the count of uses of `{name}`"), |it| {
            require(count < i32::MAX as u32, "it is out of range")?;
            let Some(activation) = it.activation(name)? else { return Ok(()) };
            let mut is_kept = false;
            if let Ok(period) = it.read(period) {
                for limit in it.limits(activation, period, limit)? {
                    let mut key = UseKey { period, reactor, activation, instance, limit, each: 0 };
                    match key.counted_by(it.engine.pack) {
                        Some(Some(ty)) if *each != Value::None || ty != ty.present() => key.each = it.word(each, ty)?,
                        Some(None) if *each == Value::None => {}
                        _ => continue,
                    }
                    it.apply(Change::Uses(Box::new(key), count));
                    is_kept = true;
                }
            }
            if !is_kept {
                it.note(NO_SUCH_LIMIT);
            }
            Ok(())
        });
    }

    /// None if it has gone. A count matters only to its limit, so that is no reason to refuse.
    fn activation(&self, name: &str) -> Outcome<Option<ActivationId>> {
        if let Some(named) = self.naming.find_if_any(name, |name| self.rules.activation(name))? {
            return Ok(Some(named));
        }
        let Some(successor) = self.successor(name) else {
            self.note(NO_SUCH_LIMIT);
            return Ok(None);
        };
        Ok(if let Some(UnnamedId::Activation(id)) = self.succeed(successor)? { Some(id) } else { None })
    }

    /// The limits of an activation that a saved count is for.
    fn limits(&self, activation: ActivationId, period: Period, saved: &SavedLimit) -> Outcome<Vec<u32>> {
        let pack = self.engine.pack;
        let declared = pack.activations[activation].triggers.first().map_or(&[][..], |trigger| &trigger.limits);
        let mut limits = Vec::from_iter((0..).zip(declared).filter(|(_, it)| it.period == period).map(|(it, _)| it));
        let subject = |limit: u32| pack.limit_subject(activation, limit);
        match saved {
            SavedLimit::Subject(old) => {
                let respelled = self.naming.renames().respell(old);
                let wanted = if limits.iter().any(|&limit| subject(limit) == respelled) { &respelled } else { &**old };
                limits.retain(|&limit| subject(limit) == wanted);
            }
            SavedLimit::Position(old) if !self.is_update() => limits.retain(|limit| limit == old),
            SavedLimit::Position(_) if limits.iter().any(|&limit| subject(limit) != subject(limits[0])) => {
                let location = self.rules.locate(pack.activations[activation].place);
                return Err(Stop::invalid(format!(
                    "format 1 does not say which limit at {}:{} it is for; \
                     load and save the game under the rules that it was played with",
                    location.file, location.line
                )));
            }
            SavedLimit::Position(_) => {}
        }
        Ok(limits)
    }
}

const NO_SUCH_LIMIT: &str = "is dropped, as the rules no longer have that limit";
