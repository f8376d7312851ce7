//! Whether an item or an effect is in force. A dormant one stays on the timeline, and resumes.

use std::sync::Arc;

use crate::InstanceId;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{Class, Guard, NONE, Sort, Ward, Warded};
use crate::stats::{Bearing, Dormancy};

impl Machine<'_> {
    pub(crate) fn dormancy(&mut self, bearing: Bearing) -> Outcome<Option<Dormancy>> {
        if let Some(dormancy) = self.own_dormancy(bearing)? {
            return Ok(Some(dormancy));
        }
        let ward = self.ward_against(bearing, |_| true)?;
        Ok(ward.map(|holder| Dormancy::Suppressed(self.label_of(holder))))
    }

    /// The `usable when` that is false.
    pub(crate) fn unusable(&mut self, bearing: Bearing) -> Outcome<Option<Arc<str>>> {
        self.false_guard(bearing, |class| &class.usable)
    }

    pub(super) fn false_guard(
        &mut self,
        bearing: Bearing,
        guards: fn(&Class) -> &Vec<Guard>,
    ) -> Outcome<Option<Arc<str>>> {
        for guard in self.rules.ancestry(bearing.class).rev().flat_map(guards) {
            if self.evaluate(guard.function, &bearing.arguments(NONE))? == 0 {
                return Ok(Some(guard.text.clone()));
            }
        }
        Ok(None)
    }

    /// Leaves wards out, so that no two can suppress each other.
    fn own_dormancy(&mut self, bearing: Bearing) -> Outcome<Option<Dormancy>> {
        if bearing.instance.and_then(|id| self.state.instance(id)).is_some_and(|instance| instance.outranked) {
            return Ok(Some(Dormancy::Outranked));
        }
        Ok(self.false_guard(bearing, |class| &class.works)?.map(Dormancy::Unless))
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
                    && self.own_dormancy(holder)?.is_none()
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
                && (self.pack.is_warded(instance.class, against) || instance.extra().is_some_and(given))
        })
    }

    /// Whether its bearer is immune to a draft, or to the condition that it is there to grant.
    pub(super) fn is_resisted(&mut self, id: InstanceId) -> Outcome<bool> {
        let Some(bearing) = self.bearing_of(id) else { return Ok(false) };
        let extra = self.instance(id)?.extra().filter(|extra| extra.modifiers.is_empty());
        if let Some(&[condition]) = extra.map(|extra| &extra.conditions[..])
            && self.is_immune(bearing.bearer, condition)?
        {
            return Ok(true);
        }
        Ok(self.ward_against(bearing, |ward| ward.immunity)?.is_some())
    }
}
