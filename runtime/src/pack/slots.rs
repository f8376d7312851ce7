//! Every place where a pack names a function, and what the engine expects of it there.

use super::builtin::END_REASONS;
use super::*;

/// One use of a function by the engine.
#[derive(Clone, Debug)]
pub struct Slot {
    pub function: FunctionId,
    pub arguments: Vec<Type>,
    /// [`Type::Unit`] ignores the result.
    pub returns: Type,
    pub demand: Demand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// It may roll, ask and write.
    Free,
    Pure,
    /// Pure, and its result is kept until something it reads changes, so it cannot ask the host.
    Cached,
}

#[derive(Default)]
struct Slots(Vec<Slot>);

impl Slots {
    fn add(&mut self, functions: impl IntoIterator<Item = FunctionId>, with: &[Type], gives: &Type, demand: Demand) {
        let slot = |function| Slot { function, arguments: with.to_vec(), returns: gives.clone(), demand };
        self.0.extend(functions.into_iter().map(slot));
    }
}

fn movement_slots(movement: &Movement, slots: &mut Slots) {
    let (mover, step) = (About::Mover.types(), About::Step.types());
    slots.add(movement.requires.iter().map(|it| it.0), &mover, &Type::Bool, Demand::Pure);
    slots.add(movement.requires.iter().map(|it| it.1), &mover, &Type::Text, Demand::Pure);
    slots.add(movement.tiers.iter().map(|it| it.1), &mover, &Type::Int, Demand::Pure);
    slots.add(movement.prices.iter().map(|it| it.1), &step, &Type::Int, Demand::Pure);
    for &(setting, function) in &movement.settings {
        let (_, about, gives) = setting.signature();
        slots.add([function], &about.types(), &gives, Demand::Pure);
    }
}

impl Pack {
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Slots::default();
        let records = self.records.iter().map(|record| &record.fields);
        let events = self.events.iter().map(|event| &event.fields);
        for field in records.chain(events).chain([&self.token_variables, &self.scene_variables]).flatten() {
            slots.add(field.default, &[], &field.ty, Demand::Pure);
        }
        for (id, event) in self.events.entries() {
            slots.add(event.body, &[Type::Event(id)], &Type::Unit, Demand::Free);
        }
        for column in self.columns.iter() {
            match column.kind {
                ColumnKind::Stat { formula, member, rolled } => {
                    let gives = if rolled { &Type::Dice } else { &column.ty };
                    slots.add([formula], &self.formula_arguments(formula, member), gives, Demand::Cached);
                }
                ColumnKind::Pool { start: Some(start), member, .. } => {
                    slots.add([start], &self.formula_arguments(start, member), &Type::Int, Demand::Pure);
                }
                _ => {}
            }
        }
        for host in self.host_functions.iter() {
            slots.add(host.fallback, &host.parameters, &host.returns, Demand::Pure);
        }
        self.movements.iter().for_each(|movement| movement_slots(movement, &mut slots));
        slots.add(self.scripts.iter().map(|script| script.body), &[], &Type::Unit, Demand::Free);
        self.classes.ids().for_each(|class| self.class_slots(class, &mut slots));
        let results = self.results();
        self.activations.iter().for_each(|activation| self.activation_slots(activation, &results, &mut slots));
        self.actions.iter().for_each(|action| self.action_slots(action, &mut slots));
        slots.0
    }

    /// A member is a variant of whichever enum the formula asks for, if that has so many.
    fn formula_arguments(&self, formula: FunctionId, member: u32) -> [Type; 2] {
        let wanted = self.functions.get(formula).and_then(|function| function.registers.get(1));
        let has_member = |id| self.enums.get(id).is_some_and(|family| (member as usize) < family.variants.len());
        match wanted {
            Some(&Type::Enum(id)) if has_member(id) => [Type::Token, Type::Enum(id)],
            _ => [Type::Token, Type::Unit],
        }
    }

    fn instance_type(&self, id: ClassId) -> Type {
        match self.classes.get(id) {
            Some(class) if class.sort != Sort::Condition => Type::Instance(id),
            _ => Type::Unit,
        }
    }

    fn class_slots(&self, id: ClassId, slots: &mut Slots) {
        let class = &self.classes[id];
        let with = |third| [Type::Token, self.instance_type(id), third];
        let plain = with(Type::Unit);
        for &(variable, function) in class.arguments.iter().chain(&class.initial) {
            let gives = self.variable(variable).map_or(&Type::Never, |field| &field.ty);
            slots.add([function], &plain, gives, Demand::Free);
        }
        slots.add(class.guards(), &plain, &Type::Bool, Demand::Cached);
        slots.add(class.usable.iter().map(|guard| guard.function), &plain, &Type::Bool, Demand::Pure);
        slots.add(class.usable.iter().filter_map(|guard| guard.reason), &plain, &Type::Text, Demand::Pure);
        if let Some(Stacking { policy: Policy::Strongest(Some(function)) | Policy::UpTo(function), .. }) =
            class.stacking
        {
            slots.add([function], &plain, &Type::Int, Demand::Pure);
        }
        slots.add(class.charges, &plain, &Type::Int, Demand::Free);
        slots.add([class.lasts, class.on_start, class.on_use].into_iter().flatten(), &plain, &Type::Unit, Demand::Free);
        slots.add(class.on_end, &with(Type::Enum(END_REASONS)), &Type::Unit, Demand::Free);
        slots.add(class.area, &plain, &Type::Record(builtin::SHAPE), Demand::Cached);
        for rule in &class.terrain {
            slots.add([rule.value], &with(Type::Token), &Type::Record(builtin::TERRAIN), Demand::Cached);
            slots.add(rule.when, &with(Type::Token), &Type::Bool, Demand::Cached);
        }
        for modifier in &class.modifiers {
            let (arguments, demand) = match modifier.party {
                Party::Alone => (with(Type::Unit), Demand::Cached),
                Party::Against | Party::Of => (with(Type::Token), Demand::Pure),
            };
            let mut last = None;
            for column in modifier.targets.iter().filter_map(|&target| self.columns.get(target)) {
                let sets_dice = modifier.operation == Operation::Set
                    && matches!(column.kind, ColumnKind::Stat { rolled: true, .. })
                    && self.functions.get(modifier.value).is_some_and(|it| it.returns == Type::Dice);
                let gives =
                    if modifier.operation == Operation::AddDice || sets_dice { &Type::Dice } else { &column.ty };
                // A family or a wildcard has many targets of one type.
                if last.replace(gives) != Some(gives) {
                    slots.add([modifier.value], &arguments, gives, demand);
                }
            }
            slots.add(modifier.when.as_ref().map(|guard| guard.function), &arguments, &Type::Bool, demand);
        }
    }

    fn reaction_arguments(&self, holder: Holder, event: EventId) -> [Type; 3] {
        match holder {
            Holder::Scene => [Type::Unit, Type::Unit, Type::Event(event)],
            Holder::General => [Type::Token, Type::Unit, Type::Event(event)],
            Holder::Class(class) => [Type::Token, self.instance_type(class), Type::Event(event)],
        }
    }

    fn action_slots(&self, action: &Action, slots: &mut Slots) {
        let with = self.reaction_arguments(action.holder, action.event);
        for parameter in &action.parameters {
            let ty = &self.events[action.event].fields[parameter.field as usize].ty;
            slots.add(parameter.default, &with, ty, Demand::Pure);
            slots.add(parameter.options, &with, &option_type(ty).clone().list(), Demand::Pure);
            slots.add(parameter.most, &with, &Type::Int, Demand::Pure);
        }
    }

    /// What the body of each action gives, by its event.
    fn results(&self) -> Table<EventId, &Type> {
        let mut results: Table<EventId, _> = self.events.iter().map(|_| &Type::Unit).collect();
        for (event, field) in self.actions.iter().filter_map(|action| Some((action.event, action.result?))) {
            results[event] = &self.events[event].fields[field as usize].ty;
        }
        results
    }

    fn activation_slots(&self, activation: &Activation, results: &Table<EventId, &Type>, slots: &mut Slots) {
        for trigger in &activation.triggers {
            let with = self.reaction_arguments(activation.holder, trigger.event);
            for check in &trigger.checks {
                if let Test::Code(function) = check.test {
                    slots.add([function], &with, &Type::Bool, Demand::Pure);
                }
                slots.add(check.values, &with, &Type::Text, Demand::Pure);
            }
            for limit in &trigger.limits {
                slots.add([limit.times], &with, &Type::Int, Demand::Pure);
                slots.add(limit.each, &with, &Type::Unit, Demand::Pure);
            }
            slots.add(trigger.offer, &with, &Type::Text, Demand::Pure);
            slots.add(trigger.decider, &with, &Type::Token.optional(), Demand::Pure);
            slots.add(trigger.pay, &with, &Type::Unit, Demand::Free);
            let gives = if trigger.phase == Phase::Act { results[trigger.event] } else { &Type::Unit };
            slots.add(trigger.body, &with, gives, Demand::Free);
        }
    }
}
