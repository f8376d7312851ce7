//! Completes a world that has been filled from a save: what the rules have added, and all that is worked out.

use std::mem::take;

use turnwright_pack::{ColumnKind, NONE, Policy, Sort, Stacking, UnnamedId};

use super::first_values::VariableOwner;
use super::loader::Loader;
use super::restore_values::CAPTURED;
use crate::data::{InstanceId, Outcome, Stop, Value};
use crate::engine::scheduler::Due;
use crate::eval::Environment;
use crate::store::{Change, Edit, Instance, Stored};

impl Loader<'_> {
    fn instances(&self) -> Vec<InstanceId> {
        let mut ids: Vec<_> = self.engine.store.instances().collect();
        ids.sort();
        ids
    }

    fn mark_everything(&mut self) {
        for token in Vec::from_iter(self.engine.store.present()) {
            self.engine.mark_all_stale(token);
        }
    }

    fn refresh(&mut self) -> Outcome {
        self.renew_limits();
        while self.engine.run_next_task(Due::Stats)? {
            self.renew_limits();
        }
        Ok(())
    }

    /// Gives first values to the variables and fields that the rules have added, or that follow an edit.
    pub(super) fn give_first_values(&mut self) {
        let tokens = self.engine.store.columns().tokens().iter().map(|&token| VariableOwner::Token(token));
        let variables = Vec::from_iter(std::iter::once(VariableOwner::Scene).chain(tokens));
        let fields = Vec::from_iter(self.instances().into_iter().map(VariableOwner::Instance));
        for mut owners in [variables, fields] {
            owners.retain(|&owner| owner.values(self.engine.store).contains(&Stored::Unset));
            if !owners.is_empty() {
                // First values may read stats. Those stats that read the missing values have to wait.
                self.mark_everything();
                while self.refresh().is_err() {}
            }
            owners.into_iter().for_each(|owner| self.carry(&self.name_of(owner), |it| it.complete(owner)));
        }
    }

    fn name_of(&self, owner: VariableOwner) -> String {
        match owner {
            VariableOwner::Scene => "the scene".into(),
            VariableOwner::Token(token) => self.engine.store.render(&Value::Token(token)),
            VariableOwner::Instance(id) => format!("`{}`", self.engine.store.label(id)),
        }
    }

    fn complete(&mut self, owner: VariableOwner) -> Outcome {
        for (position, function) in owner.initialisers(&self.engine) {
            if owner.values(self.engine.store).get(position) == Some(&Stored::Unset) {
                let value = owner.first_value(&mut self.engine, position, function)?;
                owner.set(&mut self.engine, position, value)?;
            }
        }
        let mut fields = owner.fields(&self.engine).into_iter().zip(owner.values(self.engine.store));
        let Some((field, _)) = fields.find(|(_, value)| **value == Stored::Unset) else { return Ok(()) };
        let class = if let VariableOwner::Instance(id) = owner {
            Some(self.engine.store.require_instance(id)?.class)
        } else {
            None
        };
        let part = self.engine.pack.unnamed.iter().find(|part| Some(part.id) == class.map(UnnamedId::Class));
        Err(Stop::invalid(match field.name.strip_prefix(CAPTURED).zip(part.map(|it| self.rules.locate(it.place))) {
            Some((name, location)) => format!(
                "at {}:{} it now uses `{name}`, which it did not keep when it was applied; \
                 end it under the old rules, or write `renamed ... to {name}` if that variable had another name",
                location.file, location.line
            ),
            None => format!("it needs a value for `{}`; give that a default", field.name),
        }))
    }

    /// Works out all that follows from what is stored. Coming to have a stat or a condition in
    /// this way is not a change to it, and raises no event.
    pub(super) fn derive(&mut self) -> Outcome {
        self.mark_everything();
        for (token, pool) in take(&mut self.new_pools) {
            self.refresh()?;
            if self.engine.store.is_present(token) {
                let word = self.engine.starting_value(token, pool)?;
                self.engine.change_without_settling(Change::Column {
                    token,
                    column: pool,
                    word: self.engine.clamped(token, pool, word),
                })?;
            }
        }
        self.refresh()?;
        if self.is_update() {
            self.instances().into_iter().try_for_each(|id| self.reconsider(id))?;
            self.refresh()?;
            for id in self.instances() {
                self.renew_limits();
                self.engine.restack(id)?;
            }
        }
        self.engine.abandon();
        self.clamp_pools()?;
        if self.is_update() { self.end_lapsed() } else { Ok(()) }
    }

    /// Wakes an effect that no longer competes with others, and gives charges to one whose rules have only now declared some.
    fn reconsider(&mut self, id: InstanceId) -> Outcome {
        self.renew_limits();
        let Instance { class, charges, outranked, .. } = *self.engine.store.require_instance(id)?;
        let classes = || self.engine.program.ancestry(class);
        let competes = matches!(
            classes().find_map(|it| it.stacking.as_ref()),
            Some(Stacking { policy: Policy::Strongest(_), .. })
        );
        if let (None, Some(function), Some(attachment)) =
            (charges, classes().find_map(|it| it.charges), self.engine.store.attachment_of(id))
        {
            let charges = self.engine.call(function, &attachment.arguments(NONE))?;
            self.engine.change_without_settling(Change::Edit(id, Edit::Charges(Some(charges))))?;
        }
        if outranked && !competes {
            self.engine.change_without_settling(Change::Edit(id, Edit::Outranked(false)))
        } else {
            Ok(())
        }
    }

    fn clamp_pools(&mut self) -> Outcome {
        let columns = &self.engine.pack.columns;
        for (pool, declared) in columns.entries().filter(|(_, it)| matches!(it.kind, ColumnKind::Pool { .. })) {
            for token in Vec::from_iter(self.engine.store.present()) {
                let from = self.engine.store.get(token, pool);
                let to = self.engine.clamped(token, pool, from);
                if from != to {
                    let name = &declared.name;
                    let whose = self.engine.store.name(token);
                    self.report.changes.push(format!("`{name}` of {whose} goes from {from} to {to}, to be in bounds"));
                    self.engine.write(token, pool, to)?;
                }
            }
        }
        Ok(())
    }

    /// Ends the effects whose `while` is false under the new rules.
    fn end_lapsed(&mut self) -> Outcome {
        let label = |id| (id, self.engine.store.label(id));
        let is_effect = |&id: &InstanceId| self.engine.store.sort_of(id) == Some(Sort::Effect);
        let before: Vec<_> = self.instances().into_iter().filter(is_effect).map(label).collect();
        self.engine.mark_everyone_dirty();
        self.engine.settle(Due::Everything)?;
        self.engine.remove_ended_instances()?;
        let ended = before.into_iter().filter(|(id, _)| self.engine.store.listed(*id).is_none());
        self.report.changes.extend(ended.map(|(_, label)| format!("`{label}` ends under the new rules")));
        Ok(())
    }
}
