//! The actions that a host puts on a token's menu.

use std::sync::Arc;

use serde::Serialize;
use turnwright_pack::{Action, Holder, Variant, action_field, builtin, option_type};

use super::action_fields;
use super::attempt::Attempt;
use crate::data::{Denial, DenialKind, FaultKind, InstanceId, Outcome, Sender, Stop, TokenId, Value};
use crate::engine::reader::Reader;
use crate::eval::Budgets;
use crate::store::Store;

/// One entry of a menu.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ActionView {
    pub name: Arc<str>,
    pub label: Arc<str>,
    pub description: Arc<str>,
    /// The labels of its groups, outermost first.
    pub groups: Vec<Arc<str>>,
    /// The item or effect that offers it, and its label.
    pub holder: Option<InstanceId>,
    pub holder_label: Option<Arc<str>>,
    /// Who bears that, which for a granted action may be another token.
    pub bearer: Option<TokenId>,
    /// Whether it is what a click on its holder, or on the token, should do.
    pub is_default: bool,
    /// None if it is available.
    pub denial: Option<Denial>,
    pub parameters: Vec<ParameterView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ParameterView {
    pub name: Arc<str>,
    /// As an author writes it, such as `[Token]`.
    pub ty: String,
    /// Whether the host must give it, as it has neither a default nor options.
    pub is_required: bool,
    /// The values with which the action can be taken, unless they depend on another argument.
    pub options: Option<Vec<Value>>,
    /// How many of them a list takes.
    pub most: Option<u32>,
}

impl Reader<'_, '_> {
    /// A token's visible actions, or with none, the macros.
    pub(crate) fn list_actions(&mut self, actor: Option<TokenId>, sender: &Sender) -> Outcome<Vec<ActionView>> {
        let mut views = Vec::<ActionView>::new();
        let pack = self.pack;
        let actor = actor.map(|actor| self.store.require_known(actor)).transpose()?;
        let store = self.store;
        for (id, _) in pack.actions.entries().filter(|(_, action)| may_offer(store, action, actor)) {
            for attempt in self.attempts(id, &self.blank_fields(id, actor)?)? {
                let mut view = self.heading(&attempt);
                view.is_default &= !views.iter().any(|other| other.is_default && other.holder == view.holder);
                // Each has the fuel that taking it would have.
                let mark = self.vm.heap.mark();
                let filled = self.as_search(|reader| reader.fill_in(&attempt, sender, &mut view));
                self.vm.heap.release(mark);
                let is_visible = match filled.map_err(Stop::into_fault) {
                    Ok(is_visible) => is_visible,
                    Err(fault) if fault.kind == FaultKind::SEARCH_WORK => return Err(Stop::Fault(Box::new(fault))),
                    // One faulty gate must not take the whole menu away.
                    Err(fault) => {
                        view.denial = Some(Denial { kind: DenialKind::Refused, reason: fault.to_string()[..].into() });
                        true
                    }
                };
                views.extend(is_visible.then_some(view));
            }
        }
        Ok(views)
    }

    fn heading(&self, attempt: &Attempt) -> ActionView {
        let (action, Variant { name, label }) =
            (&self.pack.actions[attempt.action], self.pack.action_name(attempt.action).clone());
        let groups = self.pack.groups(attempt.action).skip(1).filter(|&group| group != builtin::ANY_ACTION);
        let mut groups: Vec<_> = groups.map(|group| self.pack.action_name(group).label.clone()).collect();
        groups.reverse();
        ActionView {
            name,
            label,
            description: action.description.clone(),
            groups,
            holder: attempt.holder.and_then(|holder| holder.instance),
            holder_label: attempt.holder.map(|holder| self.store.label_of(holder)),
            bearer: attempt.holder.map(|holder| holder.bearer),
            is_default: action.is_default,
            denial: None,
            parameters: Vec::new(),
        }
    }

    /// Returns whether the action is visible.
    fn fill_in(&mut self, attempt: &Attempt, sender: &Sender, view: &mut ActionView) -> Outcome<bool> {
        let usual = self.with_defaults(attempt)?;
        let rules = self.actor_rules(&usual)?;
        if !self.is_visible(&usual, &rules)? {
            return Ok(false);
        }
        view.denial = match self.lacks_permission(attempt, sender) {
            None => self.denial_under(&usual, Some(&rules))?,
            denial => denial,
        };
        for (declared, field) in
            action_fields(self.pack, attempt.action).iter().zip(0..).skip(action_field::FIRST_OWN as usize)
        {
            let Some(parameter) = self.program.actions.plans[attempt.action].parameter(field).filter(|it| !it.is_fixed)
            else {
                continue;
            };
            let options =
                self.options(&usual, field)?.map(|options| self.viable(attempt, field, options)).transpose()?;
            let ty = option_type(&declared.ty);
            let most = options.as_ref().and_then(|options| options.most);
            let options = options.map(|options| self.decode_all(&options.words, ty)).transpose()?;
            view.parameters.push(ParameterView {
                name: declared.name.clone(),
                ty: self.pack.type_name(&declared.ty),
                is_required: attempt.unbound.contains(&field) && parameter.default.or(parameter.options).is_none(),
                options,
                most,
            });
        }
        Ok(true)
    }
}

/// A quick test of whether a token, or with none the scene, has an action. A large pack has many that few tokens have.
#[inline]
fn may_offer(store: &Store, action: &Action, actor: Option<TokenId>) -> bool {
    match (action.holder, actor) {
        (Holder::Class(class), Some(actor)) => {
            store.token(actor).summary.classes.may_have(class)
                || action.is_for_others()
                || store.program().classes[class].column.is_some()
        }
        (holder, actor) => (holder == Holder::Scene) == actor.is_none(),
    }
}
