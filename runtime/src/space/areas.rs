//! Auras and zones: who is inside each, and what they bear while they are.
//!
//! Whatever can change a membership marks a token, and surveying that token puts it right. Each
//! `inside` block is a class, of which every occupant that it concerns bears one instance.

use serde::{Deserialize, Serialize};

use super::Region;
use crate::effects::EndReason;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{NONE, Sort, Variable, builtin};
use crate::sorting::OrderBy;
use crate::state::{Instance, Sleep, Stored};
use crate::{InstanceId, TokenId, Until, limits};

/// Where an aura or a zone lies. One that is dormant lies nowhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Area {
    pub region: Region,
    /// In scene order. It may still list a token that has been removed.
    pub occupants: Vec<TokenId>,
}

struct Crossing {
    enters: bool,
    area: InstanceId,
    token: TokenId,
    mover: Option<TokenId>,
}

impl Machine<'_> {
    pub(crate) fn area(&self, id: InstanceId) -> Option<&Area> {
        self.state.instance(id)?.area()
    }

    pub(crate) fn occupants(&self, id: InstanceId) -> Vec<TokenId> {
        let listed = self.area(id).into_iter().flat_map(|area| &area.occupants);
        listed.copied().filter(|&token| self.state.is_present(token)).collect()
    }

    pub(crate) fn is_inside(&self, id: InstanceId, token: TokenId) -> bool {
        self.state.is_present(token) && self.area(id).is_some_and(|area| area.occupants.binary_search(&token).is_ok())
    }

    /// Whether it is as [`furnish`](Self::furnish) leaves it, if it is an `inside` block.
    pub(crate) fn is_in_its_area(&self, instance: &Instance) -> bool {
        let is_from = |area: InstanceId| {
            instance.fields == [Stored::Word(area.word())]
                && instance.bearer.is_some_and(|bearer| self.is_inside(area, bearer))
        };
        !self.rules.wiring.classes[instance.class].is_inside || instance.parents().any(is_from)
    }

    /// Brings a token's own areas, and its place in those of others, up to date.
    #[inline]
    pub(crate) fn survey(&mut self, token: TokenId) -> Outcome {
        if !self.rules.wiring.any_areas {
            return Ok(());
        }
        for Crossing { enters, area, token, mover } in self.survey_quietly_with(token)? {
            if self.state.running(area).is_some()
                && self.sort_of(area) == Some(Sort::Effect)
                && self.state.is_present(token)
            {
                let event = if enters { builtin::AREA_ENTER } else { builtin::AREA_LEAVE };
                self.announce(event, &[token.word(), area.word(), mover.map_or(NONE, TokenId::word)])?;
            }
        }
        Ok(())
    }

    /// As [`survey`](Self::survey), but nobody hears who entered or left.
    pub(super) fn survey_quietly(&mut self, token: TokenId) -> Outcome {
        self.survey_quietly_with(token).map(drop)
    }

    /// Those who left come before those who entered.
    fn survey_quietly_with(&mut self, token: TokenId) -> Outcome<Vec<Crossing>> {
        if !self.state.is_present(token) {
            return Ok(Vec::new());
        }
        self.refresh()?;
        let (body, elevation, index) = (self.body(token), self.elevation(token), self.state.areas());
        let borne = self.state.token(token).borne.iter();
        let mut areas = index.near(body, 0);
        areas.extend(index.around(token));
        areas.extend(borne.filter(|(_, class)| self.rules.wiring.classes[*class].has_area).map(|&(id, _)| id));

        let (mut crossings, mut concerned) = (Vec::new(), Vec::new());
        for id in areas {
            let old = self.area(id).cloned();
            let carries = self.instance(id)?.bearer == Some(token)
                || old.as_ref().is_some_and(|old| old.region.around == Some(token));
            let region = if carries { self.work_out_region(id)? } else { old.as_ref().map(|old| old.region) };
            let (before, old_region) = old.map_or((Vec::new(), None), |old| (old.occupants, Some(old.region)));
            self.burn_searching(limits::STEP_FUEL * (1 + before.len()))?;
            let (after, mover) = match region {
                None => (Vec::new(), None),
                Some(region) if Some(region) != old_region => (self.tokens_in(&region)?, old_region.and(region.around)),
                Some(region) => {
                    let mut after = before.clone();
                    match (after.binary_search(&token), region.touches(self.pack.grid, body, elevation)) {
                        (Ok(position), false) => drop(after.remove(position)),
                        (Err(position), true) => after.insert(position, token),
                        _ => {}
                    }
                    (after, Some(token))
                }
            };
            for (enters, from, to) in [(false, &after, &before), (true, &before, &after)] {
                let crossed = to.iter().filter(|token| from.binary_search(token).is_err());
                crossings.extend(crossed.map(|&token| Crossing { enters, area: id, token, mover }));
                concerned.extend(to.iter().filter(|&&other| carries || other == token).map(|&other| (id, other)));
            }
            if (region, &after) != (old_region, &before) {
                let area = region.map(|region| Area { region, occupants: after });
                self.edit(id, |instance| instance.extra_mut().area = area)?;
            }
        }
        concerned.order_by(|&it| it);
        concerned.dedup();
        concerned.into_iter().try_for_each(|(id, token)| self.furnish(id, token))?;
        crossings.order_by(|crossing| crossing.enters);
        Ok(crossings)
    }

    fn work_out_region(&mut self, id: InstanceId) -> Outcome<Option<Region>> {
        let Some(bearing) = self.bearing_of(id) else { return Ok(None) };
        // An area that wards would otherwise put itself to sleep, or two would take turns to.
        let dormancy = match self.rules.wiring.classes[bearing.class].wards_inside {
            true => self.own_dormancy(bearing, Sleep::Stopped)?,
            false => self.dormancy(bearing)?,
        };
        let shape = self.rules.ancestry(bearing.class).find_map(|class| class.area).filter(|_| dormancy.is_none());
        let region = |shape| {
            self.purely(|machine| machine.call(shape, &bearing.arguments(NONE)).and_then(|word| machine.region(word)))
        };
        let region = shape.map(region).transpose();
        region.map_err(|stop| stop.caused_by(|| format!("the area of {}", self.label_of(bearing))))
    }

    /// Gives a token the `inside` blocks of an area that it should bear, and takes away the rest.
    fn furnish(&mut self, area: InstanceId, token: TokenId) -> Outcome {
        let Some(owner) = self.bearing_of(area) else { return Ok(()) };
        for inside in self.rules.ancestry(owner.class).rev().flat_map(|class| &class.insides) {
            self.burn_searching(1 + self.state.token(token).borne.len())?;
            let relation = self.state.relation(self.rules, owner.bearer, token);
            let is_due = self.state.running(area).is_some()
                && self.is_inside(area, token)
                && inside.roles.admits(relation, false);
            let borne = self.state.token(token).borne.iter().find(|&&(id, class)| {
                class == inside.class && self.state.instance(id).is_some_and(|it| it.parents().eq([area]))
            });
            match (borne.map(|&(id, _)| id), is_due) {
                (Some(id), false) => self.end(id, EndReason::Lapsed)?,
                (None, true) => {
                    let source = self.instance(area)?.source.unwrap_or(owner.bearer);
                    let id = self.draft(inside.class, Some(token), Some(source))?;
                    self.set_variable(Variable::Instance(inside.class, 0), id.word(), area.word())?;
                    self.last_until(id, Until::Parent(area))?;
                    let hue = self.instance(area)?.hue;
                    self.edit(id, |instance| instance.hue = hue)?;
                    self.set_running(id)?;
                    self.restack(id)?;
                    self.refresh()?;
                    self.run_on_start(id)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
