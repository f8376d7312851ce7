//! The actions that a host puts on a token's menu.

use std::sync::Arc;

use serde::Serialize;

use super::attempt::Attempt;
use super::{Denial, DenialKind};
use crate::fault::{FaultKind, Outcome, Stop};
use crate::machine::Machine;
use crate::pack::*;
use crate::{InstanceId, Sender, TokenId, Value};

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

impl Machine<'_> {
    /// A token's visible actions, or with none, the macros.
    pub(crate) fn list_actions(&mut self, actor: Option<TokenId>, sender: &Sender) -> Outcome<Vec<ActionView>> {
        let (mut views, pack) = (Vec::<ActionView>::new(), self.pack);
        for (id, _) in pack.actions.entries().filter(|(_, it)| (it.holder == Holder::Scene) == actor.is_none()) {
            for attempt in self.attempts(id, &self.blank(id, actor)?)? {
                let mut view = self.heading(&attempt);
                view.is_default &= !views.iter().any(|other| other.is_default && other.holder == view.holder);
                // Each has the fuel that taking it would have.
                let mark = self.run.heap.mark();
                let filled = self.as_search(|machine| machine.fill_in(&attempt, sender, &mut view));
                self.run.heap.release(mark);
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
            holder: attempt.holding.and_then(|holding| holding.instance),
            holder_label: attempt.holding.map(|holding| self.label_of(holding)),
            bearer: attempt.holding.map(|holding| holding.bearer),
            is_default: action.is_default,
            denial: None,
            parameters: Vec::new(),
        }
    }

    /// Returns whether the action is visible.
    fn fill_in(&mut self, attempt: &Attempt, sender: &Sender, view: &mut ActionView) -> Outcome<bool> {
        let usual = self.with_defaults(attempt)?;
        if !self.is_visible(&usual)? {
            return Ok(false);
        }
        view.denial = match self.lacks_permission(attempt, sender) {
            None => self.denial(attempt)?,
            denial => denial,
        };
        for (declared, field) in
            self.action_fields(attempt.action).iter().zip(0..).skip(action_field::FIRST_OWN as usize)
        {
            let Some((_, parameter)) = self.parameter(attempt.action, field).filter(|(_, it)| !it.is_fixed) else {
                continue;
            };
            let options =
                self.options(&usual, field)?.map(|options| self.viable(attempt, field, options)).transpose()?;
            let (ty, most) = (option_type(&declared.ty), options.as_ref().and_then(|options| options.most));
            let mut values =
                |words: Vec<Word>| words.into_iter().map(|it| self.decode(it, ty)).collect::<Outcome<Vec<_>>>();
            let options = options.map(|options| values(options.words)).transpose()?;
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
