//! Actions: events that a token chooses to raise, behind gates.
//!
//! An action's event starts with all the fields of its group's, so one record serves the whole
//! lineage. Its gates and its body are activations in [`Phase::Act`](crate::Phase::Act): the original, its overrides,
//! and whatever forbids it. Each function here takes what theirs do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::verify::{Verdict, ensure};
use crate::*;

/// The fields that every action's event opens with, after `cancelled`.
pub mod action_field {
    pub const SOURCE: u32 = 1;
    pub const ACTION: u32 = 2;
    pub const ITEM: u32 = 3;
    pub const EFFECT: u32 = 4;
    pub const FREE: u32 = 5;
    pub const FIRST_OWN: u32 = 6;
}

/// Its name and its label are those of its variant of [`builtin::ACTIONS`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub event: EventId,
    pub group: Option<ActionId>,
    pub sort: ActionSort,
    /// [`Holder::Scene`] for a macro.
    pub holder: Holder,
    /// What the actor must be to the bearer of its holder.
    pub by: Roles,
    pub description: Arc<str>,
    pub categories: Vec<u32>,
    pub is_default: bool,
    /// Who may start it. With none, its group decides.
    pub permit: Option<Permit>,
    /// Its own, in the order written, then what it gives to its group's.
    pub parameters: Vec<ActionParameter>,
    /// The field that takes what its body returns.
    pub result: Option<u32>,
}

impl Action {
    /// Whether a token other than its holder's bearer may take it.
    #[inline]
    pub fn is_for_others(&self) -> bool {
        self.by.admits_any_side(Relation::Ally, false)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActionSort {
    Plain,
    /// Only shares its parameters, gates and body with the actions that are in it.
    Group,
    /// The host carries it out.
    Host,
    Disabled,
}

/// Who may start an action, besides the GM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Permit {
    Gm,
    Owner,
    Anyone,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionParameter {
    pub field: u32,
    pub default: Option<FunctionId>,
    /// Whether it always takes its default, whatever a caller gives.
    pub is_fixed: bool,
    /// Returns the values that it, or each of its elements, may take.
    pub options: Option<FunctionId>,
    /// Returns how many elements it may have.
    pub most: Option<FunctionId>,
}

impl Action {
    /// One that anything may take for itself, with no parameters.
    pub fn new(event: EventId, group: Option<ActionId>, holder: Holder) -> Action {
        Action {
            event,
            group,
            sort: ActionSort::Plain,
            holder,
            by: Roles::default().with(Relation::Itself, false),
            description: Arc::default(),
            categories: Vec::new(),
            is_default: false,
            permit: None,
            parameters: Vec::new(),
            result: None,
        }
    }
}

/// The type of what is chosen for a parameter.
pub fn option_type(parameter: &Type) -> &Type {
    parameter.present().element().unwrap_or(parameter.present())
}

impl Pack {
    /// The action, then its groups.
    pub fn groups(&self, action: ActionId) -> impl Iterator<Item = ActionId> {
        std::iter::successors(Some(action), |&action| self.actions.get(action)?.group)
    }

    pub fn action_name(&self, action: ActionId) -> &Variant {
        &self.enums[builtin::ACTIONS].variants[action.index()]
    }

    pub(crate) fn verify_action(&self, id: ActionId) -> Verdict {
        let types = |action: ActionId| {
            let event = self.events.get(self.actions.get(action)?.event)?;
            Some(event.fields.iter().map(|field| field.ty.clone()).collect::<Vec<_>>())
        };
        let action = &self.actions[id];
        let own = types(id).ok_or("an unknown event")?;
        let source = if action.holder == Holder::Scene { Type::Token.optional() } else { Type::Token };
        let [item, effect] = [builtin::ITEM, builtin::EFFECT].map(|class| Type::Instance(class).optional());
        let opening = [Type::Bool, source, Type::Enum(builtin::ACTIONS), item, effect, Type::Bool];
        ensure(own.starts_with(&opening), "it lacks the fields of an action")?;
        ensure(id != builtin::ANY_ACTION || own == opening, "the first group has fields of its own")?;
        ensure(self.actions.find(|other| other.event == action.event) == Some(id), "it shares its event")?;
        ensure(self.groups(id).nth(limits::LINEAGE).is_none(), "too many groups")?;
        let extends = |group| types(group).is_some_and(|theirs| own.starts_with(&theirs));
        ensure(action.group.is_none_or(extends), "it lacks the fields of its group")?;
        ensure(!matches!(action.holder, Holder::Class(it) if self.classes.get(it).is_none()), "an unknown holder")?;
        let is_category = |&index: &u32| index < self.variants(&Type::Enum(builtin::CATEGORIES));
        ensure(action.categories.iter().all(is_category), "an unknown category")?;
        let mut fields = action.parameters.iter().map(|parameter| parameter.field).chain(action.result);
        ensure(fields.all(|field| (action_field::FREE..own.len() as u32).contains(&field)), "an unknown parameter")
    }
}
