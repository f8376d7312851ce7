//! Whether an item or an effect is in force. A dormant one stays on the timeline, and resumes.

use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Class, ClassId, ColumnKind, Guard, NONE, Sort, Ward, Warded};
use crate::state::{Instance, Sleep};
use crate::stats::{Bearing, Dormancy};
use crate::{InstanceId, TokenId, limits};
use std::collections::BTreeSet;

impl<'w> Machine<'w> {
    pub(crate) fn dormancy(&mut self, bearing: Bearing) -> Outcome<Option<Dormancy>> {
        if let Some(dormancy) = self.own_dormancy(bearing, Sleep::Suppressed)? {
            return Ok(Some(dormancy));
        }
        let ward = self.ward_against(bearing, |_| true)?;
        Ok(ward.map(|holder| Dormancy::Suppressed(self.label_of(holder))))
    }

    /// Settles which of the stirred tokens' effects are in force, and returns all the tokens stirred.
    pub(crate) fn update_dormancy(&mut self) -> Outcome<BTreeSet<TokenId>> {
        let mut all = BTreeSet::new();
        for _ in 0..limits::CASCADE_DEPTH {
            for token in std::mem::take(&mut self.run.stirred) {
                all.insert(token);
                self.mark_improvised(token);
                self.restack_all(token)?;
                let borne = &self.state.token(token).borne;
                let children: Vec<_> = borne.iter().flat_map(|&(id, _)| self.state.children(id)).collect();
                self.burn_searching(borne.len())?;
                self.follow_parents(children)?;
            }
            if self.run.stirred.is_empty() {
                return Ok(all);
            }
        }
        let token = self.run.stirred.first().map(|&token| self.state.name(token)).unwrap_or_default();
        let cause = || format!("effects on {token} that put each other to sleep and so wake each other");
        Err(Stop::from(FaultKind::CascadeTooDeep).caused_by(cause))
    }

    /// Has effects, and all that they own, sleep or wake with their parents.
    pub(super) fn follow_parents(&mut self, mut pending: Vec<InstanceId>) -> Outcome {
        while let Some(id) = pending.pop() {
            let is_effect = |it: &&Instance| self.pack.classes[it.class].sort == Sort::Effect;
            let Some(old) = self.state.running(id).filter(is_effect).map(|it| it.inherited) else { continue };
            let new = self.inheritance(id)?;
            if new != old {
                self.edit(id, |effect| effect.inherited = new)?;
                self.refresh()?;
                pending.extend(self.state.children(id));
            }
        }
        Ok(())
    }

    pub(super) fn inheritance(&mut self, id: InstanceId) -> Outcome<Sleep> {
        let parents: Vec<_> = self.instance(id)?.parents().collect();
        parents.into_iter().try_fold(Sleep::Awake, |worst, parent| Ok(worst.max(self.bequest(parent, id)?)))
    }

    /// How a parent stands towards its child. One that its own child outranks leaves it awake.
    fn bequest(&mut self, parent: InstanceId, child: InstanceId) -> Outcome<Sleep> {
        let inherited = self.instance(parent)?.inherited;
        let Some(bearing) = self.bearing_of(parent) else { return Ok(inherited) };
        Ok(match self.own_dormancy(bearing, Sleep::Stopped)? {
            Some(Dormancy::Outranked) if self.are_rivals(parent, child) => inherited,
            Some(_) => Sleep::Stopped,
            None if self.ward_against(bearing, |_| true)?.is_some() => Sleep::Suppressed,
            None => inherited,
        })
    }

    /// The `usable when` that is false.
    pub(crate) fn unusable(&mut self, bearing: Bearing) -> Outcome<Option<&'w Guard>> {
        self.false_guard(bearing, |class| &class.usable)
    }

    pub(super) fn false_guard(
        &mut self,
        bearing: Bearing,
        guards: fn(&Class) -> &Vec<Guard>,
    ) -> Outcome<Option<&'w Guard>> {
        for guard in self.rules.ancestry(bearing.class).rev().flat_map(guards) {
            if self.evaluate(guard.function, &bearing.arguments(NONE))? == 0 {
                return Ok(Some(guard));
            }
        }
        Ok(None)
    }

    /// Leaves wards out, so that no two can suppress each other. Parents count from `depth` down.
    pub(crate) fn own_dormancy(&mut self, bearing: Bearing, depth: Sleep) -> Outcome<Option<Dormancy>> {
        let instance = bearing.instance.and_then(|id| self.state.instance(id));
        if let Some(child) = instance.filter(|it| it.inherited >= depth) {
            let names: Vec<_> = child.parents().map(|parent| self.state.label(self.rules, parent)).collect();
            return Ok(Some(Dormancy::Parent(names.join(" or ").into())));
        }
        let outranked = instance.is_some_and(|it| it.outranked).then_some(Dormancy::Outranked);
        Ok(self
            .false_guard(bearing, |class| &class.works)?
            .map(|guard| Dormancy::Unless(guard.text.clone()))
            .or(outranked))
    }

    /// What the same token bears that wards against an instance.
    fn ward_against(&mut self, bearing: Bearing, counts: fn(&Ward) -> bool) -> Outcome<Option<Bearing>> {
        let (wiring, bearer) = (&self.rules.wiring, bearing.bearer);
        let Some(id) = bearing.instance.filter(|_| wiring.any_wards) else { return Ok(None) };
        let conditions = wiring.warding.iter().filter(|(column, _)| self.state.get(bearer, *column) != 0);
        let borne = self
            .state
            .token(bearer)
            .borne
            .iter()
            .filter(|(other, class)| wiring.classes[*class].has_wards && *other != id);
        let holders = conditions.map(|&(_, class)| (None, class)).chain(borne.map(|&(id, class)| (Some(id), class)));
        for holder in holders.map(|(instance, class)| Bearing { bearer, class, instance }).collect::<Vec<_>>() {
            for ward in self.rules.ancestry(holder.class).flat_map(|class| &class.wards).filter(|ward| counts(ward)) {
                if self.matches_ward(id, ward.against)
                    && self.own_dormancy(holder, Sleep::Stopped)?.is_none()
                    && ward
                        .when
                        .as_ref()
                        .map_or(Ok(1), |guard| self.evaluate(guard.function, &holder.arguments(NONE)))?
                        != 0
                {
                    return Ok(Some(holder));
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn matches_ward(&self, id: InstanceId, against: Warded) -> bool {
        self.state.instance(id).is_some_and(|instance| {
            let given =
                |extra: &crate::state::Extra| extra.categories.iter().any(|&it| against == Warded::Category(it));
            self.pack.classes[instance.class].sort != Sort::Duration
                && (self.described_by(instance).any(|class| self.pack.warded_as(class).any(|it| it == against))
                    || instance.extra().is_some_and(given))
        })
    }

    /// Its class, and the condition that it is there to grant, whose categories and looks it shares.
    pub(super) fn described_by(&self, instance: &Instance) -> impl Iterator<Item = ClassId> {
        let condition = instance.sole_condition().and_then(|column| match self.pack.columns[column].kind {
            ColumnKind::Condition(class) => Some(class),
            _ => None,
        });
        std::iter::once(instance.class).chain(condition)
    }

    /// Whether its bearer is immune to a draft, or to the condition that it is there to grant.
    pub(super) fn is_resisted(&mut self, id: InstanceId) -> Outcome<bool> {
        let Some(bearing) = self.bearing_of(id) else { return Ok(false) };
        if let Some(condition) = self.instance(id)?.sole_condition()
            && self.is_immune(bearing.bearer, condition)?
        {
            return Ok(true);
        }
        Ok(self.ward_against(bearing, |ward| ward.immunity)?.is_some())
    }
}
