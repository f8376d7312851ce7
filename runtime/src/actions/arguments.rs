//! An attempt's arguments: their defaults, their options, and whether any choice of them will do.

use super::attempt::Attempt;
use super::search::Search;
use super::{Denial, DenialKind};
use crate::fault::Outcome;
use crate::intrinsics::Options;
use crate::machine::Machine;
use crate::pack::*;
use crate::phrases::*;
use crate::{InstanceId, TokenId, Value};

impl Attempt {
    /// The same attempt with one more argument, in a record of its own.
    pub fn with(&self, machine: &mut Machine, field: u32, word: Word) -> Outcome<Attempt> {
        let count = machine.action_fields(self.action).len();
        let mut words = machine.run.heap.words()[self.record as usize..][..count].to_vec();
        words[field as usize] = word;
        let unbound = self.unbound.iter().copied().filter(|&other| other != field).collect();
        Ok(Attempt { record: machine.run.heap.add_record(&words)?, unbound, vetted: self.vetted.clone(), ..*self })
    }
}

impl Machine<'_> {
    /// Why the action cannot be taken, whatever is chosen for the arguments that are left.
    pub(super) fn denial(&mut self, attempt: &Attempt) -> Outcome<Option<Denial>> {
        let action = attempt.action;
        self.nested(
            |machine| format!("the gates of {}", machine.pack.action_name(action).label),
            |machine| {
                let mut attempt = machine.with_defaults(attempt)?;
                if let Some(denial) = machine.shut_gate(&attempt)? {
                    return Ok(Some(denial));
                } else if let Some(denial) = machine.bad_argument(&mut attempt)? {
                    return Ok(Some(denial));
                }
                let Some((field, options)) = machine.next_choice(&attempt)? else { return Ok(None) };
                let first = match machine.find_argument(&attempt, field, &options)? {
                    Search::Found(_) | Search::Unknown => return Ok(None),
                    Search::Denied(first) => first,
                };
                let parameter = machine.parameter_name(action, field);
                Ok(first.or_else(|| Some(DenialKind::Refused.because(NO_OPTIONS, [("parameter", parameter)]))))
            },
        )
    }

    /// Runs one of a parameter's functions, unless it reads an argument that has not been given.
    fn work_out(
        &mut self,
        attempt: &Attempt,
        field: u32,
        pick: fn(&ActionParameter) -> Option<FunctionId>,
    ) -> Outcome<Option<Word>> {
        let Some((level, parameter)) = self.parameter(attempt.action, field) else { return Ok(None) };
        let Some(function) = pick(parameter).filter(|&it| self.is_ready(attempt, it)) else { return Ok(None) };
        let Some(&(who, what)) = self.standings(attempt, self.pack.actions[level].holder)?.first() else {
            return Ok(None);
        };
        let arguments = [who.map_or(NONE, TokenId::word), what.map_or(NONE, InstanceId::word), attempt.record];
        self.call(function, &arguments).map(Some).map_err(|stop| stop.working_at(|| self.start_of(function)))
    }

    /// One default may read another, in any order.
    pub(super) fn with_defaults(&mut self, attempt: &Attempt) -> Outcome<Attempt> {
        let (mut attempt, mut tried) = (attempt.clone(), 0);
        while let Some(&field) = attempt.unbound.get(tried) {
            match self.if_known(|it| it.work_out(&attempt, field, |parameter| parameter.default))?.flatten() {
                Some(word) => (attempt, tried) = (attempt.with(self, field, word)?, 0),
                None => tried += 1,
            }
        }
        Ok(attempt)
    }

    pub(super) fn options(&mut self, attempt: &Attempt, field: u32) -> Outcome<Option<Options>> {
        let ty = &self.action_fields(attempt.action)[field as usize].ty;
        let words = self.possible_options(attempt.actor, option_type(ty), |machine| {
            let list = machine.work_out(attempt, field, |parameter| parameter.options)?;
            list.map(|list| machine.elements(list)).transpose()
        })?;
        let Some(words) = words else { return Ok(None) };
        let most = self.if_known(|machine| machine.work_out(attempt, field, |parameter| parameter.most))?.flatten();
        let is_list = ty.present().element().is_some();
        let most = is_list.then(|| most.map_or(words.len() as u32, |most| most.max(0) as u32));
        Ok(Some(Options { words, most }))
    }

    /// The first argument that is still to be chosen.
    pub(super) fn next_choice(&mut self, attempt: &Attempt) -> Outcome<Option<(u32, Options)>> {
        for &field in &attempt.unbound {
            let has_default = self.parameter(attempt.action, field).is_some_and(|(_, it)| it.default.is_some());
            if let Some(options) = self.options(attempt, field)?.filter(|_| !has_default) {
                return Ok(Some((field, options)));
            }
        }
        Ok(None)
    }

    /// An argument that is not among its parameter's options.
    fn bad_argument(&mut self, attempt: &mut Attempt) -> Outcome<Option<Denial>> {
        for (declared, field) in self.action_fields(attempt.action).iter().zip(0..) {
            let word = self.run.heap.field(attempt.record, field);
            if word == NONE || attempt.vetted.contains(&field) {
                continue;
            }
            let Some(Options { words, most }) = self.options(attempt, field)? else { continue };
            attempt.vetted.push(field);
            // Equal words are equal values, which spares decoding every option.
            if most.is_none() && words.contains(&word) {
                continue;
            }
            let given = if most.is_some() { self.elements(word)? } else { vec![word] };
            let ty = option_type(&declared.ty);
            let mut values = |words: &[Word]| words.iter().map(|&it| self.decode(it, ty)).collect::<Outcome<Vec<_>>>();
            let (given, mut allowed) = (values(&given)?, values(&words)?);
            self.burn(given.len() * allowed.len() / 8)?;
            let parameter = ("parameter", self.parameter_name(attempt.action, field));
            if let Some(stray) = given.iter().find(|value| !allowed.contains(value)) {
                return Ok(Some(DenialKind::Refused.because(NOT_AN_OPTION, [("value", stray.clone()), parameter])));
            }
            let take = |value: &Value| allowed.iter().position(|it| it == value).map(|at| allowed.remove(at)).is_some();
            if let Some(most) = most.filter(|&most| given.len() > most as usize || !given.iter().all(take)) {
                return Ok(Some(DenialKind::Refused.because(TOO_MANY, [("most", (most as Word).into()), parameter])));
            }
        }
        Ok(None)
    }
}
