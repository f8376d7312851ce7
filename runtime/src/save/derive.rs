//! Completes a world that has been filled from a save: what the rules have added, and all that is worked out.

use super::Carrier;
use crate::fault::{Outcome, Stop};
use crate::pack::{ColumnKind, NONE, Sort, UnnamedId};
use crate::sorting::OrderBy;
use crate::state::{CAPTURED, Holder, Stored};
use crate::{InstanceId, Value};

impl Carrier<'_> {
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

    /// A world that many commands have built cannot be loaded within the limits of one, so each step has its own.
    fn renew_limits(&mut self) {
        self.machine.run.begin();
        self.machine.run.undo.clear();
    }

    fn refresh(&mut self) -> Outcome {
        self.renew_limits();
        while self.machine.refresh_one()? {
            self.renew_limits();
        }
        Ok(())
    }

    /// Gives first values to the variables and fields that the rules have added, or that follow an edit.
    pub(super) fn give_first_values(&mut self) {
        let tokens = self.machine.state.columns().tokens().iter().map(|&token| Holder::Token(token));
        let variables = Vec::from_iter(std::iter::once(Holder::Scene).chain(tokens));
        let fields = Vec::from_iter(self.instances().into_iter().map(Holder::Instance));
        for mut holders in [variables, fields] {
            holders.retain(|&holder| self.machine.held(holder).contains(&Stored::Unset));
            if !holders.is_empty() {
                // First values may read stats. Those stats that read the missing values have to wait.
                self.mark_everything();
                while self.refresh().is_err() {}
            }
            holders.into_iter().for_each(|holder| self.carry(&self.name_of(holder), |it| it.complete(holder)));
        }
    }

    fn name_of(&self, holder: Holder) -> String {
        match holder {
            Holder::Scene => "the scene".into(),
            Holder::Token(token) => self.machine.render(&Value::Token(token)),
            Holder::Instance(id) => format!("`{}`", self.machine.state.label(self.machine.rules, id)),
        }
    }

    fn complete(&mut self, holder: Holder) -> Outcome {
        for (position, function) in self.machine.initialisers(holder) {
            if self.machine.held(holder).get(position) == Some(&Stored::Unset) {
                let value = self.machine.first_value(holder, position, function)?;
                self.machine.hold(holder, position, value)?;
            }
        }
        let mut fields = self.machine.fields_of(holder).into_iter().zip(self.machine.held(holder));
        let Some((field, _)) = fields.find(|(_, value)| **value == Stored::Unset) else { return Ok(()) };
        let class = if let Holder::Instance(id) = holder { Some(self.machine.instance(id)?.class) } else { None };
        let part = self.machine.pack.unnamed.iter().find(|part| Some(part.id) == class.map(UnnamedId::Class));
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
        for (token, pool) in std::mem::take(&mut self.new_pools) {
            self.refresh()?;
            if self.machine.state.is_present(token) {
                let word = self.machine.starting_value(token, pool)?;
                self.machine.put(token, pool, self.machine.clamped(token, pool, word))?;
            }
        }
        self.refresh()?;
        if self.is_update() {
            self.instances().into_iter().try_for_each(|id| self.reconsider(id))?;
            for id in self.instances() {
                self.renew_limits();
                self.machine.restack(id)?;
            }
            self.refresh()?;
        }
        self.machine.run.abandon();
        self.clamp_pools()?;
        if self.is_update() { self.end_lapsed() } else { Ok(()) }
    }

    /// Forgets which rival was the strongest, and gives charges to an effect whose rules have only now declared some.
    fn reconsider(&mut self, id: InstanceId) -> Outcome {
        self.renew_limits();
        let instance = self.machine.instance(id)?;
        let mut charges = instance.charges;
        let declared = self.machine.rules.ancestry(instance.class).find_map(|class| class.charges);
        if let (None, Some(function), Some(bearing)) = (charges, declared, self.machine.bearing_of(id)) {
            charges = Some(self.machine.call(function, &bearing.arguments(NONE))?);
        }
        self.machine.edit(id, |instance| {
            instance.outranked = false;
            instance.charges = charges;
        })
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
        self.refresh()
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
