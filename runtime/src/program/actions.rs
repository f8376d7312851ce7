//! What a pack says about each action, gathered once so that no attempt has to search for it.

use std::collections::BTreeSet;

use turnwright_pack::{
    Action, ActionId, ActionParameter, ActionSort, ActivationId, Check, ClassId, ColumnId, EventId, Function,
    FunctionId, Holder, Instruction, Lineage, Pack, Phase, Purpose, Register, Table, Test, Trigger,
};

use super::classes::ClassLayout;

pub(crate) struct ActionIndex {
    pub of_event: Table<EventId, Option<ActionId>>,
    pub plans: Table<ActionId, ActionPlan>,
    /// The actions that every token has.
    pub general: Vec<ActionId>,
    /// The actions that each class declares or inherits.
    pub of_class: Table<ClassId, Vec<ActionId>>,
    /// The event fields that each function reads. It is filled in only for gates and parameters.
    fields_read: Table<FunctionId, FieldsRead>,
}

pub(crate) struct ActionPlan {
    /// The action, then its groups from the innermost out.
    pub levels: Vec<ActionId>,
    /// False for a group, and for an action that is disabled or is in a disabled group.
    pub can_be_taken: bool,
    /// For each field of its event, the nearest declaration of it as a parameter.
    pub parameters: Vec<Option<DeclaredParameter>>,
    /// The rules about this level alone: the original, then its overrides and what forbids it.
    pub rules: Vec<ActionRule>,
}

pub(crate) struct DeclaredParameter {
    /// The holder of the action or the group that declares it. Its functions run as that.
    pub holder: Holder,
    pub declared: ActionParameter,
}

pub(crate) struct ActionRule {
    pub activation: ActivationId,
    pub trigger: u32,
    pub holder: Holder,
    /// The column of its holder, if that is a condition.
    pub condition: Option<ColumnId>,
}

/// Which fields of an action's event a function reads.
#[derive(Default)]
struct FieldsRead {
    fields: Vec<u32>,
    /// It passes the event on, and so may read any.
    is_whole: bool,
}

impl ActionIndex {
    pub(super) fn new(pack: &Pack, classes: &Table<ClassId, ClassLayout>) -> ActionIndex {
        let mut index = ActionIndex {
            of_event: pack.events.iter().map(|_| None).collect(),
            plans: pack.actions.ids().map(|action| ActionPlan::without_rules(pack, action)).collect(),
            general: Vec::new(),
            of_class: pack.classes.iter().map(|_| Vec::new()).collect(),
            fields_read: pack.functions.iter().map(|_| FieldsRead::default()).collect(),
        };
        let mut functions = BTreeSet::new();
        for (id, action) in pack.actions.entries() {
            index.of_event[action.event] = Some(id);
            functions.extend(action.parameters.iter().flat_map(|it| [it.default, it.options, it.most]).flatten());
        }
        for (activation, declared) in pack.activations.entries() {
            for (trigger, position) in declared.triggers.iter().zip(0..).filter(|(it, _)| it.phase == Phase::Act) {
                let Some(action) = index.of_event[trigger.event] else { continue };
                let holder = declared.holder;
                let condition = if let Holder::Class(class) = holder { classes[class].column } else { None };
                index.plans[action].rules.push(ActionRule { activation, trigger: position, holder, condition });
                functions.extend(trigger.checks.iter().flat_map(|check| functions_of(trigger, check)));
                functions.extend(trigger.checks.iter().filter_map(|check| check.values));
            }
        }
        for (id, action) in pack.actions.entries() {
            index.plans[id].rules.sort_by_key(|rule| rule.rank(pack, action));
        }
        let mut declared = index.of_class.clone();
        for (id, action) in pack.actions.entries().filter(|(id, _)| index.plans[*id].can_be_taken) {
            match action.holder {
                Holder::General => index.general.push(id),
                Holder::Class(class) => declared[class].push(id),
                Holder::Scene => {}
            }
        }
        for class in pack.classes.ids() {
            index.of_class[class].extend(pack.lineage(class).flat_map(|ancestor| &declared[ancestor]));
        }
        for function in functions {
            index.fields_read[function] = FieldsRead::by(&pack.functions[function]);
        }
        index
    }

    /// Whether a gate's or a parameter's function can run while some fields have no value.
    #[inline]
    pub fn can_run_without(&self, function: FunctionId, unbound: &[u32]) -> bool {
        let FieldsRead { fields, is_whole } = &self.fields_read[function];
        unbound.is_empty() || !is_whole && !unbound.iter().any(|field| fields.binary_search(field).is_ok())
    }
}

/// The functions that must be able to run before a check can be tested.
#[inline]
pub(crate) fn functions_of(trigger: &Trigger, check: &Check) -> impl Iterator<Item = FunctionId> {
    let functions = match check.test {
        Test::Code(function) => [Some(function), check.values],
        _ if let Some(index) = check.test.limits().next() => {
            let limit = &trigger.limits[index as usize];
            [Some(limit.times), limit.each]
        }
        _ => [None; 2],
    };
    functions.into_iter().flatten()
}

impl ActionPlan {
    fn without_rules(pack: &Pack, id: ActionId) -> ActionPlan {
        let levels = Vec::from_iter(pack.groups(id));
        let mut parameters = Vec::from_iter(pack.events[pack.actions[id].event].fields.iter().map(|_| None));
        for level in levels.iter().map(|&level| &pack.actions[level]) {
            for declared in &level.parameters {
                let nearest = DeclaredParameter { holder: level.holder, declared: declared.clone() };
                parameters[declared.field as usize].get_or_insert(nearest);
            }
        }
        let is_disabled = levels.iter().any(|&level| pack.actions[level].sort == ActionSort::Disabled);
        let can_be_taken = pack.actions[id].sort != ActionSort::Group && !is_disabled;
        ActionPlan { levels, can_be_taken, parameters, rules: Vec::new() }
    }

    #[inline]
    pub fn parameter(&self, field: u32) -> Option<&ActionParameter> {
        self.parameters[field as usize].as_ref().map(|parameter| &parameter.declared)
    }
}

impl ActionRule {
    /// The sort key of a rule: the original, then a pack's override, then an item's, and an effect's last.
    fn rank(&self, pack: &Pack, action: &Action) -> impl Ord + use<> {
        let specificity = match self.holder {
            Holder::Class(class) if self.holder != action.holder => {
                Some((pack.classes[class].sort, pack.lineage(class).count()))
            }
            _ => None,
        };
        (pack.activations[self.activation].purpose != Purpose::Action, specificity)
    }
}

impl FieldsRead {
    fn by(function: &Function) -> FieldsRead {
        /// The functions of an action take the event as their third argument.
        const EVENT: Register = 2;

        let mut read = FieldsRead::default();
        for instruction in &function.code {
            match *instruction {
                Instruction::Field { record: EVENT, index, .. } => read.fields.push(index),
                _ => read.is_whole |= instruction.reads(EVENT),
            }
        }
        read.fields.sort_unstable();
        read
    }
}
