//! Actions. Each is an event too, whose fields start with those of its group.

use turnwright_grammar::ast::{self, ActionSort};
use turnwright_runtime::limits;
use turnwright_runtime::pack::builtin::{ACTIONS, ANY_ACTION, EFFECT, ITEM};

use super::collect::Collected;
use super::*;
use crate::outline;

/// What other declarations can see of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionOutline {
    name: String,
    label: Option<String>,
    sort: ActionSort,
    /// One with options counts as having a default, since a caller may leave it out.
    parameters: Vec<outline::Parameter>,
    returns: Option<TypeName>,
    /// Its group, and the name, if any, of each argument that it gives.
    group: Option<(String, Vec<Option<String>>)>,
}

impl ActionOutline {
    pub fn of(action: &ast::Action, holder: Option<&ast::Class>) -> ActionOutline {
        let mut parameters = outline::parameters(&action.parameters);
        parameters
            .iter_mut()
            .zip(&action.parameters)
            .for_each(|(it, written)| it.has_default |= written.options.is_some());
        let holder = holder.filter(|_| action.name.is_none());
        let argument = |it: &ast::Argument| it.name.as_ref().map(outline::dotted);
        ActionOutline {
            name: action.name.as_ref().or(holder.map(|it| &it.name)).map(|it| it.text.clone()).unwrap_or_default(),
            label: action.label.clone().or(holder.and_then(|it| it.label.clone())),
            sort: action.sort,
            parameters,
            returns: action.returns.as_ref().map(TypeName::written),
            group: action
                .parent
                .as_ref()
                .map(|(name, given)| (name.text.clone(), given.iter().map(argument).collect())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionInfo {
    pub event: EventId,
    pub group: Option<ActionId>,
    pub sort: ActionSort,
    pub holder: Holder,
    /// The fields that a caller may give: its own parameters, then its groups'. `free` is last.
    pub parameters: Vec<usize>,
    pub result: Option<usize>,
    outline: ActionOutline,
    layer: Layer,
}

fn field(name: &str, ty: Type) -> Parameter {
    Parameter { name: name.into(), ty, mutable: false, default: ParameterDefault::Later }
}

impl Symbols {
    pub(super) fn declare_action(&mut self, declaration: Collected, outline: &ActionOutline, holder: Holder) {
        if outline.name.is_empty() || !self.claim(&outline.name, &[Namespace::Call], declaration) {
            return;
        }
        let signature =
            Signature { name: outline.name.clone(), parameters: Vec::new(), broken: declaration.outline.broken };
        let event = self.events.push(EventInfo { signature, stages: Vec::new(), action: Some(self.actions.next_id()) });
        let holder = if outline.sort == ActionSort::Macro { Holder::Scene } else { holder };
        let (outline, sort, layer) = (outline.clone(), outline.sort, declaration.layer);
        self.push_variant(ACTIONS, &outline.name, outline.label.as_deref());
        self.insert(&outline.name, Symbol::Event(event), Some(Namespace::Call), Some(declaration));
        self.actions.push(ActionInfo {
            event,
            group: None,
            sort,
            holder,
            parameters: Vec::new(),
            result: None,
            outline,
            layer,
        });
        // The action goes last in the lookup order, so that an item or a buff of the same name wins.
        // It stays ahead of whatever else is called by that name in other packs.
        if let Some(all) = self.names.get_mut(&self.events[event].signature.name) {
            let is_called = |it: &Declared| it.namespace == Some(Namespace::Call);
            let first = all[..all.len() - 1].iter().rposition(is_called).map_or(0, |position| position + 1);
            all[first..].rotate_right(1);
        }
    }

    pub fn action(&self, name: &str, layer: Layer) -> Option<ActionId> {
        self.as_action(self.find(name, Namespace::Call, layer)?)
    }

    pub fn as_action(&self, symbol: Symbol) -> Option<ActionId> {
        if let Symbol::Event(event) = symbol { self.events[event].action } else { None }
    }

    pub fn action_fields(&self, action: ActionId) -> &[Parameter] {
        &self.events[self.actions[action].event].signature.parameters
    }

    /// Links each action to its group, leaving out any link that would be wrong, and lays out its fields.
    pub(super) fn resolve_action_groups(&mut self) {
        let written = |it: &ActionInfo| {
            let group = self.action(&it.outline.group.as_ref()?.0, it.layer)?;
            (self.actions[group].sort == ActionSort::Group && it.sort != ActionSort::Macro).then_some(group)
        };
        let groups: Table<ActionId, _> = self.actions.iter().map(written).collect();
        let depth = |id| std::iter::successors(Some(id), |&id| groups[id]).take(limits::LINEAGE).count();
        let mut order: Vec<_> = self.actions.ids().collect();
        order.sort_by_key(|&id| if depth(id) < limits::LINEAGE { depth(id) } else { 1 });
        for id in order {
            let has_group = id != ANY_ACTION && self.actions[id].sort != ActionSort::Macro;
            let is_sound = |group: &ActionId| depth(id) < limits::LINEAGE && self.can_join(id, *group);
            let group = groups[id].filter(is_sound);
            let is_unresolved = group.is_none() && self.actions[id].outline.group.is_some();
            self.actions[id].group = group.or(has_group.then_some(ANY_ACTION));
            self.lay_out(id, is_unresolved);
        }
    }

    /// Whether an action may be in a group. A group that is declared in a kind takes only that kind's actions.
    fn can_join(&self, action: ActionId, group: ActionId) -> bool {
        match (self.actions[action].holder, self.actions[group].holder) {
            (Holder::Class(own), Holder::Class(theirs)) => self.descends(own, theirs),
            (_, theirs) => theirs == Holder::General,
        }
    }

    fn lay_out(&mut self, id: ActionId, is_unresolved: bool) {
        let ActionInfo { event, group, holder, outline, layer, .. } = self.actions[id].clone();
        let (mut fields, mut inherited, mut result) = match group.map(|group| (group, &self.actions[group])) {
            Some((group, info)) => (self.action_fields(group).to_vec(), info.parameters.clone(), info.result),
            None => (opening_fields(holder), Vec::new(), None),
        };
        let position = |fields: &[Parameter], name: &str| fields.iter().position(|field| field.name == name);
        let given = outline.group.iter().filter(|_| !is_unresolved).flat_map(|(_, arguments)| arguments).enumerate();
        let fixed = |(index, name): (usize, &Option<String>)| match name {
            Some(name) => position(&fields, name),
            None => inherited.get(index).copied(),
        };
        let fixed: Vec<_> = given.filter_map(fixed).collect();
        let mut parameters = Vec::new();
        for written in &outline.parameters {
            let mut parameter = self.parameter(written, layer);
            let index = position(&fields, &written.name).unwrap_or(fields.len());
            match fields.get(index) {
                Some(theirs) => {
                    (parameter.ty, parameter.mutable) = (theirs.ty.clone(), theirs.mutable);
                    fields[index] = parameter;
                }
                None => fields.push(parameter),
            }
            parameters.push(index);
        }
        if let Some(returns) = outline.returns.as_ref().filter(|_| position(&fields, "result").is_none()) {
            result = Some(fields.len());
            fields.push(field("result", self.resolve(returns, layer).optional()));
        }
        inherited.retain(|index| !fixed.contains(index) && !parameters.contains(index));
        parameters.extend(inherited);
        let is_broken = is_unresolved || group.is_some_and(|it| self.events[self.actions[it].event].signature.broken);
        (self.actions[id].parameters, self.actions[id].result) = (parameters, result);
        self.events[event].signature.parameters = fields;
        self.events[event].signature.broken |= is_broken;
    }
}

/// The fields that every action's event starts with, in the order of [`action_field`].
fn opening_fields(holder: Holder) -> Vec<Parameter> {
    vec![
        field("cancelled", Type::Bool),
        field("source", if holder == Holder::Scene { Type::Token.optional() } else { Type::Token }),
        field("action", Type::Enum(ACTIONS)),
        field("item", Type::Instance(ITEM).optional()),
        field("effect", Type::Instance(EFFECT).optional()),
        field("free", Type::Bool),
    ]
}
