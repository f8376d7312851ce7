//! An attempt's arguments: their defaults, their options, and whether any choice of them will do.

use turnwright_pack::{ActionParameter, FunctionId, NONE, Word, option_type};

use super::attempt::Attempt;
use super::gates::ActorRules;
use super::request::Decision;
use super::search::{ArgumentSearch, Found};
use super::{action_fields, parameter_value};
use crate::data::{Denial, DenialKind, InstanceId, Outcome, TokenId, Value, phrases};
use crate::engine::prompts::Options;
use crate::engine::reader::Reader;
use crate::eval::{Budgets, Environment};

impl Reader<'_, '_> {
    /// Why the action cannot be taken, whatever is chosen for the remaining arguments. None if it can.
    pub(super) fn denial(&mut self, attempt: &Attempt) -> Outcome<Option<Denial>> {
        self.denial_under(attempt, None)
    }

    /// Likewise, with the actor's rules if they have been found already.
    pub(super) fn denial_under(&mut self, attempt: &Attempt, rules: Option<&ActorRules>) -> Outcome<Option<Denial>> {
        Ok(self.decide(attempt, rules)?.err())
    }

    /// The attempt with its defaults, unless it is denied.
    pub(super) fn decide(&mut self, attempt: &Attempt, rules: Option<&ActorRules>) -> Outcome<Decision> {
        let action = attempt.action;
        let cause = |reader: &Self| format!("the gates of {}", reader.pack.action_name(action).label);
        self.nested(cause, |reader| {
            let attempt = reader.with_defaults(attempt)?;
            let rules = match rules {
                Some(rules) => rules,
                None => &reader.actor_rules(&attempt)?,
            };
            let denial = match reader.failed_gate(&attempt, rules)? {
                None => reader.denial_of_arguments(attempt.clone(), rules)?,
                denial => denial,
            };
            Ok(denial.map_or(Ok(attempt), Err))
        })
    }

    /// Why the arguments that are given will not do, or why no choice of the rest will.
    pub(super) fn denial_of_arguments(&mut self, mut attempt: Attempt, rules: &ActorRules) -> Outcome<Option<Denial>> {
        if let Some(denial) = self.bad_argument(&mut attempt)? {
            return Ok(Some(denial));
        }
        let Some((field, options)) = self.next_choice(&attempt)? else { return Ok(None) };
        let search = ArgumentSearch { attempt: &attempt, rules, field, options: &options };
        let Found::Nothing(first) = search.find(self)? else { return Ok(None) };
        let parameter = parameter_value(self.pack, attempt.action, field);
        Ok(first.or_else(|| Some(DenialKind::Refused.because(phrases::NO_OPTIONS, [("parameter", parameter)]))))
    }

    /// Runs one of a parameter's functions, unless it reads an argument that has not been given.
    #[inline]
    fn call_parameter(
        &mut self,
        attempt: &Attempt,
        field: u32,
        pick: impl Fn(&ActionParameter) -> Option<FunctionId>,
    ) -> Outcome<Option<Word>> {
        let actions = &self.program.actions;
        let Some(parameter) = &actions.plans[attempt.action].parameters[field as usize] else { return Ok(None) };
        let function = pick(&parameter.declared).filter(|&it| actions.can_run_without(it, &attempt.unbound));
        let Some(function) = function else { return Ok(None) };
        let mut first = None;
        self.find_runners(attempt, parameter.holder, |runner| _ = first.get_or_insert(runner))?;
        let Some((token, instance)) = first else { return Ok(None) };
        let arguments = [token.map_or(NONE, TokenId::word), instance.map_or(NONE, InstanceId::word), attempt.record];
        self.call(function, &arguments).map(Some).map_err(|stop| stop.working_at(|| self.program.start_of(function)))
    }

    /// Fills in the defaults. One may read another, so the search starts again after each that is filled.
    pub(super) fn with_defaults(&mut self, attempt: &Attempt) -> Outcome<Attempt> {
        let mut attempt = attempt.clone();
        let (mut tried, shared) = (0, attempt.record);
        while let Some(&field) = attempt.unbound.get(tried) {
            match self.if_known(|reader| reader.call_parameter(&attempt, field, |it| it.default))?.flatten() {
                // The first default makes a record of its own, and the rest go into that.
                Some(word) if attempt.record != shared => {
                    self.vm.heap.set_field(attempt.record, field, word);
                    attempt.unbound.remove(std::mem::take(&mut tried));
                }
                Some(word) => {
                    attempt = attempt.with(self.pack, &mut self.vm.heap, field, word)?;
                    tried = 0;
                }
                None => tried += 1,
            }
        }
        Ok(attempt)
    }

    /// None if the parameter has no options, or if they cannot be worked out yet.
    pub(super) fn options(&mut self, attempt: &Attempt, field: u32) -> Outcome<Option<Options>> {
        if self.program.actions.plans[attempt.action].parameter(field).is_none_or(|it| it.options.is_none()) {
            return Ok(None);
        }
        let ty = &action_fields(self.pack, attempt.action)[field as usize].ty;
        let words = self.possible_options(attempt.actor, option_type(ty), |reader| {
            let list = reader.call_parameter(attempt, field, |it| it.options)?;
            list.map(|list| reader.vm.elements(list)).transpose()
        })?;
        let Some(words) = words else { return Ok(None) };
        let most = self.if_known(|reader| reader.call_parameter(attempt, field, |it| it.most))?.flatten();
        let is_list = ty.present().element().is_some();
        let most = is_list.then(|| most.map_or(words.len() as u32, |most| most.max(0) as u32));
        Ok(Some(Options { words, most }))
    }

    /// The first argument that is still to be chosen.
    pub(super) fn next_choice(&mut self, attempt: &Attempt) -> Outcome<Option<(u32, Options)>> {
        let plan = &self.program.actions.plans[attempt.action];
        for &field in &attempt.unbound {
            let has_default = plan.parameter(field).is_some_and(|it| it.default.is_some());
            if let Some(options) = self.options(attempt, field)?.filter(|_| !has_default) {
                return Ok(Some((field, options)));
            }
        }
        Ok(None)
    }

    /// An argument that is not among its parameter's options.
    fn bad_argument(&mut self, attempt: &mut Attempt) -> Outcome<Option<Denial>> {
        for (declared, field) in action_fields(self.pack, attempt.action).iter().zip(0..) {
            let word = self.vm.heap.field(attempt.record, field);
            if word == NONE || attempt.vetted.contains(&field) {
                continue;
            }
            let Some(Options { words, most }) = self.options(attempt, field)? else { continue };
            attempt.vetted.push(field);
            // Equal words are equal values, which spares decoding every option.
            if most.is_none() && words.contains(&word) {
                continue;
            }
            let ty = option_type(&declared.ty);
            let given = if most.is_some() { self.vm.elements(word)? } else { vec![word] };
            let given = self.decode_all(&given, ty)?;
            let mut allowed = self.decode_all(&words, ty)?;
            self.vm.burn(given.len() * allowed.len() / 8)?;

            let refuse = |template, value: (&str, Value)| {
                let parameter = ("parameter", parameter_value(self.pack, attempt.action, field));
                Ok(Some(DenialKind::Refused.because(template, [value, parameter])))
            };
            if let Some(outsider) = given.iter().find(|value| !allowed.contains(value)) {
                return refuse(phrases::NOT_AN_OPTION, ("value", outsider.clone()));
            }
            let use_up =
                |value: &Value| allowed.iter().position(|it| it == value).map(|at| allowed.remove(at)).is_some();
            if let Some(most) = most.filter(|&most| given.len() > most as usize || !given.iter().all(use_up)) {
                return refuse(phrases::TOO_MANY, ("most", (most as Word).into()));
            }
        }
        Ok(None)
    }
}
