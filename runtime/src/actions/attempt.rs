//! One try at an action: who takes it, through what, and which rules then apply.

use std::sync::Arc;

use crate::dispatch::Reaction;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::action_field::*;
use crate::pack::*;
use crate::stats::Bearing;
use crate::{InstanceId, TokenId, Value};

#[derive(Clone)]
pub(super) struct Attempt {
    pub action: ActionId,
    pub actor: Option<TokenId>,
    /// What offers the action, unless every token has it.
    pub holding: Option<Bearing>,
    pub record: Word,
    /// The fields that have no value yet, which no code may read.
    pub unbound: Vec<u32>,
    /// The fields that are known to be among their options, which a search need not list again.
    pub vetted: Vec<u32>,
}

impl<'w> Machine<'w> {
    /// An attempt through each thing that offers the action. `fields` has [`NONE`] for what is not given.
    pub(super) fn attempts(&mut self, action: ActionId, fields: &[Word]) -> Outcome<Vec<Attempt>> {
        let actor = TokenId::from_word(fields[SOURCE as usize]);
        let named = [ITEM, EFFECT].map(|field| fields[field as usize]).into_iter().find(|&word| word != NONE);
        let declared = &self.pack.actions[action];
        let holdings = match (declared.holder, actor.filter(|&actor| self.state.is_present(actor))) {
            _ if declared.sort == ActionSort::Group => Vec::new(),
            _ if self.pack.groups(action).any(|it| self.pack.actions[it].sort == ActionSort::Disabled) => Vec::new(),
            (Holder::Scene, _) | (Holder::General, Some(_)) => vec![None],
            (Holder::Class(class), Some(actor)) => {
                let is_named = |it: &Bearing| named.is_none_or(|word| it.instance == Some(InstanceId(word as u32)));
                self.offering(class, declared.by, actor)?.into_iter().filter(is_named).map(Some).collect()
            }
            (_, None) => Vec::new(),
        };
        holdings.into_iter().map(|holding| self.attempt(action, actor, holding, fields)).collect()
    }

    /// The things of a class whose bearers stand to the actor as `by` says.
    fn offering(&mut self, class: ClassId, by: Roles, actor: TokenId) -> Outcome<Vec<Bearing>> {
        if !by.admits_any_side(Relation::Ally, false) {
            return Ok(self.borne_of(actor, class));
        }
        self.burn_searching(self.state.token_count())?;
        let admits = |&bearer: &TokenId| by.admits(self.state.relation(self.rules, actor, bearer), false);
        Ok(self.state.present().filter(admits).flat_map(|bearer| self.borne_of(bearer, class)).collect())
    }

    /// What a token bears of a class, leaving out copies that a stronger one stands in for.
    fn borne_of(&self, bearer: TokenId, class: ClassId) -> Vec<Bearing> {
        if let Some(column) = self.rules.classes[class].column {
            return Vec::from_iter((self.state.get(bearer, column) != 0).then_some(Bearing {
                bearer,
                class,
                instance: None,
            }));
        }
        let counts = |&&(id, own): &&(InstanceId, ClassId)| {
            self.rules.is_a(own, class) && self.state.instance(id).is_some_and(|instance| !instance.outranked)
        };
        let borne = self.state.token(bearer).borne.iter().filter(counts);
        borne.map(|&(id, class)| Bearing { bearer, class, instance: Some(id) }).collect()
    }

    fn attempt(
        &mut self,
        action: ActionId,
        actor: Option<TokenId>,
        holding: Option<Bearing>,
        given: &[Word],
    ) -> Outcome<Attempt> {
        let held = |sort| holding.and_then(|it| it.instance.filter(|_| self.pack.classes[it.class].sort == sort));
        let word = |field: u32| match field {
            0 => false.into(),
            ACTION => action.0 as Word,
            ITEM => held(Sort::Item).map_or(NONE, InstanceId::word),
            EFFECT => held(Sort::Effect).map_or(NONE, InstanceId::word),
            FREE if self.parameter(action, FREE).is_none() => false.into(),
            SOURCE => given[SOURCE as usize],
            _ if self.parameter(action, field).is_some_and(|(_, it)| !it.is_fixed) => given[field as usize],
            _ => NONE,
        };
        let words: Vec<_> = (0..given.len() as u32).map(word).collect();
        let is_unbound = |&field: &u32| {
            let has_default = self.parameter(action, field).is_some_and(|(_, it)| it.default.is_some());
            let is_optional = matches!(self.action_fields(action)[field as usize].ty, Type::Optional(_));
            words[field as usize] == NONE && (has_default || !is_optional)
        };
        let unbound = (FREE..words.len() as u32).filter(is_unbound).collect();
        Ok(Attempt { action, actor, holding, record: self.run.heap.add_record(&words)?, unbound, vetted: Vec::new() })
    }

    pub(super) fn action_fields(&self, action: ActionId) -> &'w [Field] {
        &self.pack.events[self.pack.actions[action].event].fields
    }

    /// The nearest declaration of a field, and the action or group that makes it.
    pub(super) fn parameter(&self, action: ActionId, field: u32) -> Option<(ActionId, &'w ActionParameter)> {
        let pack = self.pack;
        pack.groups(action)
            .find_map(|level| Some((level, pack.actions[level].parameters.iter().find(|it| it.field == field)?)))
    }

    /// As whom, and through what, the code of a holder runs in this attempt.
    pub(super) fn standings(
        &mut self,
        attempt: &Attempt,
        holder: Holder,
    ) -> Outcome<Vec<(Option<TokenId>, Option<InstanceId>)>> {
        Ok(match (holder, attempt.holding, attempt.actor) {
            (Holder::Scene, ..) => vec![(None, None)],
            (Holder::Class(class), Some(it), _) if self.rules.is_a(it.class, class) => {
                vec![(Some(it.bearer), it.instance)]
            }
            // One item's version of an action that its kind shares is not for the others.
            (Holder::Class(class), ..) if self.is_variant_of_holder(attempt.action, class) => Vec::new(),
            (Holder::General, _, Some(actor)) => vec![(Some(actor), None)],
            (Holder::Class(class), _, Some(actor)) => {
                let mut working = Vec::new();
                for bearing in self.borne_of(actor, class) {
                    working.extend(self.dormancy(bearing)?.is_none().then_some((Some(actor), bearing.instance)));
                }
                working
            }
            (.., None) => Vec::new(),
        })
    }

    fn is_variant_of_holder(&self, action: ActionId, class: ClassId) -> bool {
        matches!(self.pack.actions[action].holder, Holder::Class(holder) if self.rules.is_a(class, holder))
    }

    /// The rules about one action of the attempt's lineage, from the original upwards.
    pub(super) fn rules_about(&mut self, attempt: &Attempt, level: ActionId) -> Outcome<Vec<Reaction>> {
        let mut found = Vec::new();
        for &(activation, trigger) in &self.rules.actions.rules[level] {
            let standings = self.standings(attempt, self.pack.activations[activation].holder)?;
            found.extend(standings.into_iter().map(|(who, what)| Reaction::new(who, activation, what, trigger)));
        }
        Ok(found)
    }

    /// Whether a function reads only the fields that have values.
    pub(super) fn is_ready(&self, attempt: &Attempt, function: FunctionId) -> bool {
        const EVENT: Register = 2;
        let can_run = |instruction: &Instruction| match instruction {
            Instruction::Field { record: EVENT, index, .. } => !attempt.unbound.contains(index),
            _ => !instruction.inputs().contains(&EVENT),
        };
        attempt.unbound.is_empty() || self.pack.functions[function].code.iter().all(can_run)
    }

    pub(super) fn action_value(&self, action: ActionId) -> Value {
        self.pack.scalar(action.0 as Word, &Type::Enum(builtin::ACTIONS))
    }

    pub(super) fn parameter_name(&self, action: ActionId, field: u32) -> Value {
        let name = &self.action_fields(action)[field as usize].name;
        Value::Name { name: Arc::clone(name), label: name.replace('_', " ").into() }
    }
}
