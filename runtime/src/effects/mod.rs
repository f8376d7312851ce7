//! The life of items and effects: drafted, started, and ended by one path.

mod cleanse;
mod colour;
mod dormancy;
mod improvised;
mod lifetimes;
mod retime;
mod schedule;
mod stacking;
mod timeline;

use serde::{Deserialize, Serialize};

pub(crate) use cleanse::NOT_STARTER;
pub use colour::Colour;
pub use improvised::{Amount, EffectPatch, HostModifier, Link, Made, NewEffect};
pub use timeline::{Details, EffectView, Timeline};

use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ClassId, FunctionId, NONE, Sort, Variable, Word, builtin};
use crate::secrets::ScopeKind;
use crate::state::{Change, Counters, Instance, Life, Sleep, Stored};
use crate::stats::Bearing;
use crate::{InstanceId, TokenId};

/// In the order of the prelude's `EndReason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EndReason {
    Expired,
    Spent,
    Dispelled,
    Replaced,
    ParentEnded,
    SourceGone,
    BearerGone,
    Dismissed,
    Lapsed,
    /// It never started.
    Resisted,
}

impl EndReason {
    pub const ALL: [EndReason; 10] = {
        use EndReason::*;
        [Expired, Spent, Dispelled, Replaced, ParentEnded, SourceGone, BearerGone, Dismissed, Lapsed, Resisted]
    };
}

impl Machine<'_> {
    pub(crate) fn instance(&self, id: InstanceId) -> Outcome<&Instance> {
        self.state.instance(id).ok_or_else(|| Stop::invalid("that item or effect has gone; test `running` first"))
    }

    pub(crate) fn edit(&mut self, id: InstanceId, edit: impl FnOnce(&mut Instance)) -> Outcome {
        let mut instance = Box::new(self.instance(id)?.clone());
        edit(&mut instance);
        self.change(Change::Instance(id, Some(instance)))
    }

    pub(crate) fn bearing_of(&self, id: InstanceId) -> Option<Bearing> {
        let instance = self.state.instance(id)?;
        Some(Bearing { bearer: instance.bearer?, class: instance.class, instance: Some(id) })
    }

    pub(crate) fn sort_of(&self, id: InstanceId) -> Option<Sort> {
        self.state.instance(id).map(|instance| self.pack.classes[instance.class].sort)
    }

    pub(crate) fn draft(
        &mut self,
        class: ClassId,
        bearer: Option<TokenId>,
        source: Option<TokenId>,
    ) -> Outcome<InstanceId> {
        let counters = self.state.counters();
        let id = InstanceId(counters.instances);
        crate::fault::within(id.0 as usize, Word::MAX as usize - 1, "items and effects in the life of one world")?;
        self.change(Change::Counters(Counters { instances: id.0 + 1, ..counters }))?;
        let fields = self.rules.classes[class].first_field + self.pack.classes[class].fields.len();
        let instance = Instance {
            class,
            bearer,
            source,
            life: Life::Draft,
            outranked: false,
            inherited: Sleep::Awake,
            charges: None,
            started: self.state.clock().round,
            hue: 0,
            fields: vec![Stored::Unset; fields],
            until: Vec::new(),
            extra: None,
        };
        self.run.litter.push(id);
        self.change(Change::Instance(id, Some(Box::new(instance))))?;
        Ok(id)
    }

    /// Gives a draft the fields and charges that it lacks.
    pub(crate) fn complete(&mut self, id: InstanceId) -> Outcome {
        let Some(bearing) = self.bearing_of(id) else { return Ok(()) };
        let (rules, arguments) = (self.rules, bearing.arguments(NONE));
        let classes = || rules.ancestry(bearing.class);
        let initial = classes().rev().flat_map(|class| &class.initial);
        for &(variable, function) in classes().flat_map(|class| &class.arguments).chain(initial) {
            let Variable::Instance(class, index) = variable else { continue };
            if self.instance(id)?.fields[rules.classes[class].first_field + index as usize] == Stored::Unset {
                let word = self.call(function, &arguments)?;
                self.set_variable(variable, id.word(), word)?;
            }
        }
        let fields = classes().rev().flat_map(|class| &class.fields).zip(&self.instance(id)?.fields);
        if let Some((field, _)) = fields.into_iter().find(|(_, value)| **value == Stored::Unset) {
            return Err(Stop::invalid(format!("`{}` needs a value for `{}`", self.state.label(rules, id), field.name)));
        }
        if let Some(function) = classes().find_map(|class| class.charges) {
            let charges = self.call(function, &arguments)?;
            self.edit(id, |instance| instance.charges = Some(charges))?;
        }
        Ok(())
    }

    /// Starts a drafted effect, and returns the one that now stands for it.
    pub(crate) fn start(&mut self, id: InstanceId, has_lifetimes: bool) -> Outcome<InstanceId> {
        if self.instance(id)?.life != Life::Draft || self.sort_of(id) != Some(Sort::Effect) {
            return Err(Stop::invalid("only a new effect can be started"));
        }
        self.as_rule_of(id, |machine| {
            machine.complete(id)?;
            if has_lifetimes { Ok(()) } else { machine.run_lasts(id) }
        })?;
        self.pick_hue(id)?;
        if self.is_for_later(id)? { self.schedule(id).map(|()| id) } else { self.launch(id) }
    }

    /// Runs an instance's own code, so that players are told of it only as they know of the instance.
    pub(crate) fn as_rule_of(&mut self, id: InstanceId, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.within_scope(ScopeKind::Rule(self.instance(id)?.bearer, Some(id)), work)
    }

    fn run_lasts(&mut self, id: InstanceId) -> Outcome {
        let Some(bearing) = self.bearing_of(id) else { return Ok(()) };
        self.call_all(self.rules.ancestry(bearing.class).find_map(|class| class.lasts), &bearing.arguments(NONE))
    }

    fn launch(&mut self, id: InstanceId) -> Outcome<InstanceId> {
        let bearing = self.bearing_of(id);
        let mut standing = id;
        match (self.obstacle(id)?, bearing) {
            (Some(_), _) => {}
            (None, None) => self.set_running(id)?,
            (None, Some(Bearing { bearer, .. })) => {
                self.announce_with(builtin::EFFECT_START, &[bearer.word(), id.word()], |machine| {
                    machine.enter_unless_obstructed(id).map(|entered| standing = entered)
                })?;
            }
        }
        if self.instance(id)?.life == Life::Draft {
            let reason = self.obstacle(id)?.unwrap_or(EndReason::Resisted);
            self.edit(id, |effect| effect.life = Life::Ended(reason))?;
            if let (EndReason::Resisted, Some(Bearing { bearer, .. })) = (reason, bearing) {
                let effect = self.state.label(self.rules, id);
                self.as_rule_of(id, |machine| machine.output(crate::Happening::Resisted { bearer, effect }))?;
            }
        }
        Ok(standing)
    }

    /// Why a draft cannot start.
    fn obstacle(&mut self, id: InstanceId) -> Outcome<Option<EndReason>> {
        match self.broken_link(id)? {
            None => Ok(self.is_resisted(id)?.then_some(EndReason::Resisted)),
            reason => Ok(reason),
        }
    }

    fn enter_unless_obstructed(&mut self, id: InstanceId) -> Outcome<InstanceId> {
        if let Some(running) = self.make_room(id)? {
            return Ok(running);
        }
        // Both the `before` activations and the effects that it replaced may have changed things.
        if self.instance(id)?.life == Life::Draft && self.obstacle(id)?.is_none() {
            self.set_running(id)?;
            self.restack(id)?;
            self.start_durations(id)?;
            self.refresh()?;
            if self.state.running(id).is_some() {
                self.run_on_start(id)?;
            }
        }
        Ok(id)
    }

    pub(crate) fn set_running(&mut self, id: InstanceId) -> Outcome {
        // Each stat that it modifies is worked out again from all that the bearer has.
        let borne = self.instance(id)?.bearer.map_or(0, |bearer| self.state.token(bearer).borne.len());
        crate::fault::within(borne + 1, crate::limits::BORNE, "items and effects on one token")?;
        self.burn(borne * 8)?;
        let inherited = if self.sort_of(id) == Some(Sort::Effect) { self.inheritance(id)? } else { Sleep::Awake };
        self.edit(id, |instance| (instance.life, instance.inherited) = (Life::Running, inherited))
    }

    pub(crate) fn run_on_start(&mut self, id: InstanceId) -> Outcome {
        let Some(bearing) = self.bearing_of(id) else { return Ok(()) };
        if self.rules.wiring.classes[bearing.class].has_area {
            self.survey(bearing.bearer)?;
        }
        let handlers = self.rules.ancestry(bearing.class).rev().filter_map(|class| class.on_start);
        let cause = |machine: &Self| format!("`on start` of {}", machine.label_of(bearing));
        self.nested(cause, |machine| machine.run_handlers(bearing, handlers, NONE))
    }

    pub(crate) fn run_on_use(&mut self, bearing: Bearing) -> Outcome {
        self.run_handlers(bearing, self.rules.ancestry(bearing.class).filter_map(|class| class.on_use), NONE)
    }

    fn run_handlers(&mut self, bearing: Bearing, handlers: impl Iterator<Item = FunctionId>, third: Word) -> Outcome {
        let scope = ScopeKind::Rule(Some(bearing.bearer), bearing.instance);
        self.within_scope(scope, |machine| machine.run_bodies(handlers, &bearing.arguments(third)))
    }

    /// Ends an effect or takes away an item, with all that it owns. A duration ends its effect.
    pub(crate) fn end(&mut self, id: InstanceId, reason: EndReason) -> Outcome {
        if self.state.listed(id).is_none() {
            return Ok(());
        }
        self.end_trees(&[id], reason)?;
        self.react()
    }

    /// All are marked as ended before any handler runs, so that none sees an orphan.
    fn end_trees(&mut self, roots: &[InstanceId], reason: EndReason) -> Outcome {
        let (mut ended, mut pending) = (Vec::new(), Vec::from_iter(roots.iter().rev().map(|&root| (root, reason))));
        while let Some((id, reason)) = pending.pop() {
            let Some(instance) = self.state.listed(id) else { continue };
            let (has_started, owner) = (instance.life == Life::Running, self.timed_by(id));
            pending.extend(self.state.children(id).into_iter().rev().map(|child| (child, EndReason::ParentEnded)));
            pending.extend(owner.map(|owner| (owner, reason)));
            self.edit(id, |instance| instance.life = Life::Ended(reason))?;
            self.run.litter.push(id);
            if has_started && owner.is_none() {
                self.restack(id)?;
                ended.push((id, reason));
            }
        }
        self.refresh()?;
        ended.into_iter().try_for_each(|(id, reason)| self.take_leave(id, reason))
    }

    fn take_leave(&mut self, id: InstanceId, reason: EndReason) -> Outcome {
        let Some(bearing) = self.bearing_of(id) else { return Ok(()) };
        let farewell = |machine: &mut Self| {
            let handlers = machine.rules.ancestry(bearing.class).filter_map(|class| class.on_end);
            let cause = |machine: &Self| format!("`on end` of {}", machine.label_of(bearing));
            machine.nested(cause, |machine| machine.run_handlers(bearing, handlers, reason as Word))?;
            let summons = machine.instance(id)?.extra().map(|extra| extra.summons.clone()).unwrap_or_default();
            summons.into_iter().try_for_each(|token| machine.remove_token(token))
        };
        if self.sort_of(id) != Some(Sort::Effect) || self.rules.wiring.classes[bearing.class].is_inside {
            return farewell(self);
        }
        // Nothing cancels this event: the checker refuses it, and `cancel` faults on it.
        self.announce_with(builtin::EFFECT_END, &[bearing.bearer.word(), id.word(), reason as Word], farewell).map(drop)
    }

    /// Forgets the drafts and the ended instances.
    #[inline]
    pub(crate) fn clear_litter(&mut self) -> Outcome {
        if self.run.litter.is_empty() { Ok(()) } else { self.forget_litter() }
    }

    fn forget_litter(&mut self) -> Outcome {
        while let Some(id) = self.run.litter.pop() {
            if let Some(instance) = self.state.instance(id).filter(|_| self.state.listed(id).is_none()) {
                self.run.trail.note_departure(id, instance);
                self.change(Change::Instance(id, None))?;
            }
        }
        Ok(())
    }

    /// The effect whose charges an instance spends: itself, or the nearest parent that has any.
    pub(crate) fn charge_holder(&self, id: InstanceId) -> InstanceId {
        let mut line =
            std::iter::successors(Some(id), |&id| self.state.running(id)?.parents().find(|&parent| parent < id));
        line.find(|&id| self.state.running(id).is_some_and(|it| it.charges.is_some())).unwrap_or(id)
    }

    /// With no charges declared, an effect has one.
    pub(crate) fn spend_charge(&mut self, id: InstanceId) -> Outcome {
        let left = self.instance(id)?.charges.unwrap_or(1).saturating_sub(1).max(0);
        self.edit(id, |instance| instance.charges = Some(left))?;
        if left == 0 { self.end(id, EndReason::Spent) } else { self.react() }
    }
}
