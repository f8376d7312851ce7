//! A host's edits to a token's values. The host says what is now true, and the rules say what follows.

use std::mem::replace;

use turnwright_pack::{ColumnId, ColumnKind, EndReason, Operation, Sort, Word, builtin};

use crate::data::{InstanceId, Outcome, Stop, TokenId, Value};
use crate::engine::scheduler::Due;
use crate::engine::{Engine, NewToken};
use crate::store::{Attachment, Change, Life};

/// What rules may read of the host's edit that they are answering.
#[derive(Clone, Copy, Default)]
pub(crate) struct HostEdit {
    /// How far the host's number was above a pool's maximum, or if negative, below its minimum.
    pub overflow: Word,
}

impl Engine<'_> {
    /// Runs `work` as the answer to a host's edit, or with none, to a change that the rules made.
    pub fn answering<T>(&mut self, edit: Option<HostEdit>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.work.host_edit, edit);
        let result = work(self);
        self.work.host_edit = outer;
        result
    }

    pub fn set_for_host(&mut self, token: TokenId, column: ColumnId, value: &Value) -> Outcome {
        let declared = self.program.require_column(column)?;
        let word = self.reader().encode(value, &declared.ty)?;
        self.store.require_present(token)?;
        if let ColumnKind::Condition(_) = declared.kind {
            return self.set_condition(token, column, word != 0);
        }
        let overflow = word.saturating_sub(self.clamped(token, column, word));
        self.edit_value(token, column, HostEdit { overflow }, |engine| engine.write(token, column, word))
    }

    /// Takes away the base that a stat was given, so that its template or its formula decides again.
    pub fn reset_stat(&mut self, token: TokenId, column: ColumnId) -> Outcome {
        let declared = self.program.require_column(column)?;
        if !matches!(declared.kind, ColumnKind::Stat { .. }) {
            return Err(Stop::invalid(format!("`{}` is not a stat, so it has no formula", declared.name)));
        }
        self.store.require_present(token)?;
        self.edit_value(token, column, HostEdit::default(), |engine| engine.clear_base(token, column))
    }

    /// Adds a token, and turns each condition that it was given into an effect, which rules can end.
    pub fn add_for_host(&mut self, new: &NewToken) -> Outcome<TokenId> {
        let token = self.answering(Some(HostEdit::default()), |engine| engine.add_token(new))?;
        for (column, word) in self.store.token(token).given.clone() {
            if word != 0 && matches!(self.pack.columns[column].kind, ColumnKind::Condition(_)) {
                self.apply_condition(token, column)?;
                self.clear_base(token, column)?;
            }
        }
        Ok(token)
    }

    fn clear_base(&mut self, token: TokenId, column: ColumnId) -> Outcome {
        let has_base = self.store.token(token).given.contains_key(&column);
        if has_base { self.change(Change::Given { token, column, word: None }) } else { Ok(()) }
    }

    fn edit_value(
        &mut self,
        token: TokenId,
        column: ColumnId,
        edit: HostEdit,
        change: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let old = self.store.get(token, column);
        change(self)?;
        let watchers = &self.program.dependencies.columns[column];
        let has_changed = self.store.get(token, column) != old;
        if watchers.is_watched_for_edits && (has_changed || edit.overflow != 0) {
            return self.announce_edit(token, column, old, edit);
        }
        if watchers.is_watched && has_changed {
            self.scheduler.note_edit(token, column, edit);
        }
        Ok(())
    }

    fn set_condition(&mut self, token: TokenId, column: ColumnId, is_on: bool) -> Outcome {
        if (self.store.get(token, column) != 0) == is_on {
            return Ok(());
        }
        self.scheduler.note_edit(token, column, HostEdit::default());
        let obstacle = if is_on { self.start_condition(token, column)? } else { self.end_condition(token, column)? };
        if let Some(obstacle) = obstacle {
            let verb = if is_on { "gain" } else { "lose" };
            let condition = &self.pack.columns[column].name;
            return Err(Stop::invalid(format!("{} cannot {verb} `{condition}`: {obstacle}", self.store.name(token))));
        }
        self.settle(Due::Conditions)?;
        self.scheduler.take_edit(token, column);
        Ok(())
    }

    /// Gives what prevents it, if anything does.
    fn start_condition(&mut self, token: TokenId, column: ColumnId) -> Outcome<Option<String>> {
        let effect = self.apply_condition(token, column)?;
        // The edit is still noted if the condition has not come on, to be announced.
        Ok(match self.store.require_instance(effect)?.life {
            Life::Ended(EndReason::Resisted) => Some(match self.reader().immunity(token, column)? {
                Some(ward) => format!("{} makes it immune", self.store.label_of(ward)),
                None => "the rules keep it from starting".into(),
            }),
            Life::Running if self.scheduler.has_edit(token, column) && self.store.get(token, column) == 0 => {
                Some("the rules suppress it".into())
            }
            _ => None,
        })
    }

    /// Starts an effect that grants a condition, as `apply` does.
    fn apply_condition(&mut self, token: TokenId, column: ColumnId) -> Outcome<InstanceId> {
        let effect = self.draft(builtin::EFFECT, Some(token), None)?;
        self.grant(effect, column)?;
        self.start(effect, false)
    }

    /// Has a drafted effect grant a condition, and names it after that.
    pub fn grant(&mut self, effect: InstanceId, condition: ColumnId) -> Outcome {
        self.program.require_plain_condition(condition)?;
        let variant = (condition.0 - builtin::FIRST_CONDITION.0) as usize;
        let name = self.pack.enums[builtin::CONDITIONS].variants[variant].label.clone();
        self.edit_extra(effect, |extra| {
            extra.conditions.push(condition);
            extra.details.name = Some(name);
        })
    }

    /// Ends the effects that grant a condition one at a time, as a weaker copy resumes when a stronger one ends.
    /// Gives what prevents it, if anything does.
    fn end_condition(&mut self, token: TokenId, column: ColumnId) -> Outcome<Option<String>> {
        self.clear_base(token, column)?;
        let first_new = InstanceId(self.store.counters().instances);
        while self.store.get(token, column) != 0 {
            let modifiers = self.reader().modifiers_in_force(token, column)?;
            let grants = Vec::from_iter(modifiers.filter(|it| it.1 != Operation::Cap).map(|(from, _)| from));
            let can_end = |&id: &InstanceId| {
                let is_inside = |class| self.program.dependencies.classes[class].is_inside;
                id < first_new
                    && self.store.sort_of(id) == Some(Sort::Effect)
                    && self.store.running(id).is_some_and(|effect| !is_inside(effect.class))
            };
            let Some(effect) = grants.iter().filter_map(|grant| grant.instance).find(can_end) else {
                let sources = Vec::from_iter(grants.iter().map(|&grant| self.describe_grant(grant, first_new)));
                return Ok(Some(sources.join(", and ")));
            };
            self.end(effect, EndReason::Dismissed)?;
            if self.store.running(effect).is_some() {
                return Ok(Some(format!("the rules keep {} from ending", self.store.label(effect))));
            }
        }
        Ok(None)
    }

    /// Words for a grant that a host's edit cannot end.
    fn describe_grant(&self, grant: Attachment, first_new: InstanceId) -> String {
        let label = self.store.label_of(grant);
        match grant.instance.map(|id| (id, self.store.sort_of(id))) {
            None => format!("the condition {label} implies it"),
            Some((_, Some(Sort::Item))) => format!("the item {label} grants it"),
            Some((_, Some(Sort::Template))) => format!("the template {label} grants it"),
            Some((id, _)) if id >= first_new => format!("the rules apply {label} at once"),
            Some(_) => format!("the area of {label} grants it"),
        }
    }
}
