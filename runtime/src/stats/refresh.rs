//! Keeps derived columns up to date, and announces their changes.
//!
//! Every write that rules can make ends with [`Machine::refresh`], so a read is always a plain load.

use super::Bearing;
use super::wiring::{Dependent, Whose};
use crate::dispatch::Reaction;
use crate::effects::EndReason;
use crate::fault::Outcome;
use crate::limits;
use crate::machine::Machine;
use crate::pack::{ColumnId, ColumnKind, Input, NONE, Word, builtin};
use crate::state::{Change, Instance, Life, Sleep, TokenId};

impl Machine<'_> {
    /// Notes what a change has put out of date, given its inverse.
    #[inline(always)]
    pub(crate) fn notice(&mut self, inverse: &Change) {
        let wiring = &self.rules.wiring;
        let is_read = |token, column| {
            !wiring.columns[column].dependents.is_empty()
                || wiring.any_reads_anything
                || self.state.token(token).improvised > 0
        };
        match *inverse {
            Change::Column { token, column, .. } if !is_read(token, column) => {}
            _ => self.mark_dependents(inverse),
        }
    }

    fn mark_dependents(&mut self, inverse: &Change) {
        let wiring = &self.rules.wiring;
        let (token, input) = match *inverse {
            Change::Column { token, column, .. } => {
                self.mark_all(Some(token), &wiring.columns[column].dependents);
                (Some(token), None)
            }
            Change::Given { token, column, .. } => return self.mark(token, Some(column)),
            Change::Variable { token: None, .. } | Change::Tile(..) | Change::Map(_) => {
                (None, Some(Input::SceneVariables))
            }
            Change::Variable { token, .. } => (token, Some(Input::TokenVariables)),
            Change::Clock(ref old) => {
                for dependents in self.state.clock().changes_from(old).filter_map(|input| wiring.others.get(&input)) {
                    self.mark_all(None, dependents);
                }
                (None, None)
            }
            Change::Instance(id, ref old) => {
                let versions = [old.as_deref(), self.state.instance(id)];
                let running = versions.into_iter().flatten().filter(|instance| instance.life == Life::Running);
                let Some(bearer) = running.clone().find_map(|instance| instance.bearer) else { return };
                let areas = running.clone().filter_map(Instance::area);
                let occupants: Vec<_> = areas.flat_map(|area| &area.occupants).copied().collect();
                let affected: Vec<_> = running.flat_map(|instance| self.affected_by(bearer, instance)).collect();
                if let Some(dependents) = wiring.others.get(&Input::Area) {
                    occupants.iter().for_each(|&occupant| self.mark_all(Some(occupant), dependents));
                }
                affected.into_iter().for_each(|column| self.mark(bearer, column));
                (Some(bearer), Some(Input::Borne))
            }
            Change::Token(_) | Change::Owner(..) | Change::Counters(_) | Change::Uses(..) | Change::Whole(_) => return,
            Change::Revealed(..) | Change::Open(_) => return,
        };
        if !wiring.others.is_empty() {
            for dependents in input.iter().chain(&[Input::Anything]).filter_map(|input| wiring.others.get(input)) {
                self.mark_all(token, dependents);
            }
        }
        token.into_iter().for_each(|token| self.mark_improvised(token));
    }

    /// The graph does not know what these depend on, so any change to the token puts them out of date.
    #[inline]
    pub(crate) fn mark_improvised(&mut self, token: TokenId) {
        if self.state.token(token).improvised > 0 {
            let instances = self.state.token(token).borne.iter().filter_map(|&(id, _)| self.state.instance(id));
            let targets: Vec<_> = instances.flat_map(Instance::improvised_targets).collect();
            targets.into_iter().for_each(|column| self.mark(token, Some(column)));
        }
    }

    fn affected_by(&self, bearer: TokenId, instance: &Instance) -> Vec<Option<ColumnId>> {
        let classes = &self.rules.wiring.classes;
        let wiring = &classes[instance.class];
        let warded = if wiring.has_wards { &self.state.token(bearer).borne[..] } else { &[] };
        let targets = warded.iter().flat_map(|&(_, class)| &classes[class].targets).chain(&wiring.targets);
        let targets = targets.copied().chain(instance.improvised_targets());
        let stirs = wiring.lapses
            || wiring.has_area
            || wiring.is_inside
            || wiring.has_wards
            || instance.outranked
            || instance.inherited != Sleep::Awake;
        targets.map(Some).chain(stirs.then_some(None)).collect()
    }

    #[inline]
    fn mark_all(&mut self, token: Option<TokenId>, dependents: &[Dependent]) {
        for dependent in dependents {
            let tokens: Vec<_> = match dependent.whose {
                Whose::Own => {
                    token.into_iter().for_each(|token| self.mark(token, dependent.column));
                    continue;
                }
                Whose::Bearers(class) => self.state.bearers(class).collect(),
                Whose::Everyone => self.state.present().collect(),
            };
            tokens.into_iter().for_each(|token| self.mark(token, dependent.column));
        }
    }

    pub(crate) fn mark(&mut self, token: TokenId, column: Option<ColumnId>) {
        match column.map(|column| (column, &self.pack.columns[column].kind)) {
            _ if !self.state.is_present(token) => {}
            Some((column, ColumnKind::Stat { rolled: false, .. } | ColumnKind::Condition(_))) => {
                self.run.stale.insert((self.rules.wiring.columns[column].rank, token));
            }
            Some(_) => {}
            None => drop(self.run.stirred.insert(token)),
        }
    }

    /// Works out the stale columns, each after those that it reads. It runs no impure code.
    #[inline]
    pub(crate) fn refresh(&mut self) -> Outcome {
        if self.run.stale.is_empty() { Ok(()) } else { self.refresh_stale() }
    }

    fn refresh_stale(&mut self) -> Outcome {
        while self.refresh_one()? {}
        Ok(())
    }

    /// Works out the first stale column, and returns whether there was one.
    #[inline(always)]
    pub(crate) fn refresh_one(&mut self) -> Outcome<bool> {
        let Some((rank, token)) = self.run.stale.pop_first() else { return Ok(false) };
        let column = self.rules.wiring.order[rank as usize];
        self.burn_searching(limits::STEP_FUEL)?;
        let cause =
            |machine: &Self| format!("`{}` of {}", machine.pack.columns[column].name, machine.state.name(token));
        let word = match self.unmodified(token, column) {
            Some(word) => word,
            None => self.resolve(token, column, None).map_err(|stop| stop.caused_by(|| cause(self)))?.flat,
        };
        let old = self.state.get(token, column);
        if word != old {
            self.check_body(column, word).map_err(|stop| stop.caused_by(|| cause(self)))?;
            self.change(Change::Column { token, column, word })?;
            self.note_change(token, column, old);
        }
        Ok(true)
    }

    /// A column's value, if it has no formula to run and nothing on the token could alter it.
    #[inline]
    fn unmodified(&self, token: TokenId, column: ColumnId) -> Option<Word> {
        let (wiring, token) = (&self.rules.wiring.columns[column], self.state.token(token));
        if wiring.is_modified || token.improvised > 0 {
            return None;
        }
        let is_condition = matches!(self.pack.columns[column].kind, ColumnKind::Condition(_));
        token.given.get(&column).copied().or(is_condition.then_some(0))
    }

    /// Remembers a column's old value, if anything is to follow from its change.
    #[inline]
    pub(super) fn note_change(&mut self, token: TokenId, column: ColumnId, old: Word) {
        let wiring = &self.rules.wiring.columns[column];
        if matches!(self.pack.columns[column].kind, ColumnKind::Condition(_)) {
            self.run.flipped.entry((token, column)).or_insert(old);
            self.run.unannounced.insert((token, column));
        } else if wiring.watched || !wiring.bounds.is_empty() {
            let (_, causes) = self.run.moved.entry((token, column)).or_insert((old, Vec::new()));
            if wiring.watched {
                add_causes(causes, &self.run.chain);
            }
        }
    }

    /// Puts effects to sleep and wakes them, ends those whose `while` has lapsed, and announces the
    /// conditions gained and lost.
    #[inline]
    pub(crate) fn react(&mut self) -> Outcome {
        loop {
            self.refresh()?;
            if self.run.stirred.is_empty() && self.run.unannounced.is_empty() {
                return Ok(());
            }
            self.react_once()?;
        }
    }

    /// Takes all that is due at once, so that each comes after the last and not inside it.
    fn react_once(&mut self) -> Outcome {
        if !self.run.stirred.is_empty() {
            let stirred = self.update_dormancy()?;
            stirred.iter().try_for_each(|&token| self.survey(token))?;
            return self.end_lapsed(stirred);
        }
        let mut due = std::mem::take(&mut self.run.unannounced);
        while let Some((token, column)) = due.pop_first() {
            if let Some(old) = self.run.flipped.remove(&(token, column)) {
                self.announce_condition(token, column, old)?;
            }
        }
        Ok(())
    }

    fn announce_condition(&mut self, token: TokenId, column: ColumnId, old: Word) -> Outcome {
        let ColumnKind::Condition(class) = self.pack.columns[column].kind else { return Ok(()) };
        if self.state.get(token, column) == old || !self.state.is_present(token) {
            return Ok(());
        }
        let declared = &self.pack.classes[class];
        let (event, handler, reason) = match old {
            0 => (builtin::CONDITION_GAINED, declared.on_start, NONE),
            _ => (builtin::CONDITION_LOST, declared.on_end, EndReason::Lapsed as Word),
        };
        let arguments = Bearing { bearer: token, class, instance: None }.arguments(reason);
        let condition = (column.0 - builtin::FIRST_CONDITION.0) as Word;
        let body = |machine: &mut Self| machine.run_bodies(handler, &arguments);
        self.announce_with(event, &[token.word(), condition], body).map(drop)
    }

    /// Raises the change events of stats, and only then clamps the pools that they bound.
    pub(crate) fn announce_stats(&mut self) -> Outcome {
        let mut moved = std::mem::take(&mut self.run.moved);
        for (&(token, column), (old, causes)) in &mut moved {
            // This event also covers whatever the ones before it have done to the stat.
            self.run.moved.remove(&(token, column)).iter().for_each(|(_, later)| add_causes(causes, later));
            let new = self.state.get(token, column);
            if new != *old && self.rules.wiring.columns[column].watched && self.state.is_present(token) {
                let outer = std::mem::replace(&mut self.run.chain, std::mem::take(causes));
                let result = self.announce(builtin::STAT_CHANGE, &[token.word(), column.0 as Word, *old, new]);
                self.run.chain = outer;
                result?;
            }
        }
        for (token, column) in moved.into_keys() {
            for &pool in &self.rules.wiring.columns[column].bounds {
                self.write(token, pool, self.state.get(token, pool))?;
            }
        }
        Ok(())
    }
}

/// One change event stands for several writes, and no activation behind any of them may answer it.
fn add_causes(causes: &mut Vec<Reaction>, chain: &[Reaction]) {
    for (index, cause) in chain.iter().enumerate() {
        let entries = |list: &[Reaction]| list.iter().filter(|other| *other == cause).count();
        if entries(causes) < entries(&chain[..=index]) {
            causes.push(*cause);
        }
    }
}
