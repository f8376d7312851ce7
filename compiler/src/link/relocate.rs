//! Moves a declaration's own ids, and its places, to where they stand in the whole pack.

use std::sync::Arc;

use turnwright_runtime::pack::*;

use crate::symbols::Symbols;

/// The first id that is a declaration's own, and what it becomes.
#[derive(Clone, Copy)]
struct Shift {
    from: u32,
    to: u32,
}

impl Shift {
    fn apply(self, id: u32) -> u32 {
        if id < self.from { id } else { id - self.from + self.to }
    }
}

pub struct Relocation<'a> {
    functions: Shift,
    classes: Shift,
    file: u32,
    offset: u32,
    /// Where each line after the first starts.
    line_starts: &'a [u32],
    keeps_places: bool,
}

impl<'a> Relocation<'a> {
    /// For the declaration that is about to be added to the pack.
    pub fn new(symbols: &Symbols, pack: &Pack, file: u32, offset: u32, line_starts: &'a [u32]) -> Relocation<'a> {
        let functions = Shift { from: symbols.function_count, to: pack.functions.len() as u32 };
        let classes = Shift { from: symbols.classes.len() as u32, to: pack.classes.len() as u32 };
        Relocation { functions, classes, file, offset, line_starts, keeps_places: true }
    }

    /// Keeps ids and forgets places.
    pub fn nowhere() -> Relocation<'a> {
        let stay = Shift { from: 0, to: 0 };
        Relocation { functions: stay, classes: stay, file: 0, offset: 0, line_starts: &[], keeps_places: false }
    }

    pub fn place(&self, place: Place) -> Place {
        if !self.keeps_places {
            return Place::default();
        }
        let (start, end) = (place.start + self.offset, place.end + self.offset);
        Place { file: self.file, start, end, line: self.line_starts.partition_point(|&line| line <= start) as u32 + 1 }
    }

    pub fn function_id(&self, id: FunctionId) -> FunctionId {
        FunctionId(self.functions.apply(id.0))
    }

    fn move_functions<'f>(&self, ids: impl IntoIterator<Item = &'f mut FunctionId>) {
        ids.into_iter().for_each(|id| *id = self.function_id(*id));
    }

    fn move_class(&self, id: &mut ClassId) {
        id.0 = self.classes.apply(id.0);
    }

    fn move_type(&self, ty: &mut Type) {
        match ty {
            Type::Instance(class) => self.move_class(class),
            Type::List(inner) | Type::Optional(inner) => self.move_type(Arc::make_mut(inner)),
            _ => {}
        }
    }

    pub fn marked(&self, mut marked: Marked) -> Marked {
        if let Marked::Variable(variable) = &mut marked {
            self.move_variable(variable);
        }
        marked
    }

    fn move_variable(&self, variable: &mut Variable) {
        if let Variable::Instance(class, _) = variable {
            self.move_class(class);
        }
    }

    fn move_guards<'g>(&self, guards: impl IntoIterator<Item = &'g mut Guard>) {
        for guard in guards {
            (guard.function, guard.place) = (self.function_id(guard.function), self.place(guard.place));
            self.move_functions(&mut guard.reason);
        }
    }

    pub fn function(&self, function: &Function) -> Function {
        let mut function = function.clone();
        function.registers.iter_mut().chain([&mut function.returns]).for_each(|ty| self.move_type(ty));
        function.places.iter_mut().for_each(|place| *place = self.place(*place));
        for instruction in &mut function.code {
            match instruction {
                Instruction::Call { function, .. } => self.move_functions([function]),
                Instruction::Intrinsic { site, .. } => match &mut site.subject {
                    Subject::Type(ty) => self.move_type(ty),
                    Subject::Class(class) => self.move_class(class),
                    Subject::Variable(variable) => self.move_variable(variable),
                    Subject::Template(template) if !template.holes.is_empty() => {
                        Arc::make_mut(template).holes.iter_mut().for_each(|(_, ty)| self.move_type(ty));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        function
    }

    pub fn column(&self, kind: &ColumnKind) -> ColumnKind {
        let mut kind = kind.clone();
        match &mut kind {
            ColumnKind::Stat { formula, .. } => self.move_functions([formula]),
            ColumnKind::Pool { start, .. } => self.move_functions(start),
            ColumnKind::Engine | ColumnKind::Condition(_) => {}
        }
        kind
    }

    pub fn class(&self, class: &Class) -> Class {
        let mut class = class.clone();
        class.fields.iter_mut().for_each(|field| self.move_type(&mut field.ty));
        for (variable, function) in class.arguments.iter_mut().chain(&mut class.initial) {
            self.move_variable(variable);
            self.move_functions([function]);
        }
        if let Some(Stacking { policy: Policy::Strongest(Some(function)) | Policy::UpTo(function), .. }) =
            &mut class.stacking
        {
            self.move_functions([function]);
        }
        self.move_guards(class.works.iter_mut().chain(&mut class.usable).chain(&mut class.lasts_while));
        self.move_guards(class.wards.iter_mut().flat_map(|ward| &mut ward.when));
        self.move_guards(class.modifiers.iter_mut().flat_map(|modifier| &mut modifier.when));
        self.move_functions(class.modifiers.iter_mut().map(|modifier| &mut modifier.value));
        self.move_functions(&mut class.area);
        self.move_functions(class.terrain.iter_mut().flat_map(|rule| rule.when.iter_mut().chain([&mut rule.value])));
        class.insides.iter_mut().for_each(|inside| self.move_class(&mut inside.class));
        let Class { lasts, charges, on_start, on_end, on_use, .. } = &mut class;
        self.move_functions([lasts, charges, on_start, on_end, on_use].into_iter().flatten());
        class
    }

    pub fn action(&self, action: &Action) -> Action {
        let mut action = action.clone();
        for ActionParameter { default, options, most, .. } in &mut action.parameters {
            self.move_functions([default, options, most].into_iter().flatten());
        }
        action
    }

    pub fn movement(&self, movement: &Movement) -> Movement {
        let mut movement = movement.clone();
        self.move_functions(movement.requires.iter_mut().flat_map(|(condition, reason)| [condition, reason]));
        self.move_functions(movement.prices.iter_mut().chain(&mut movement.tiers).map(|(_, function)| function));
        self.move_functions(movement.settings.iter_mut().map(|(_, function)| function));
        movement
    }

    pub fn activation(&self, activation: &Activation) -> Activation {
        let mut activation = Activation { place: self.place(activation.place), ..activation.clone() };
        if let Holder::Class(class) = &mut activation.holder {
            self.move_class(class);
        }
        for Trigger { checks, limits, offer, decider, pay, body, .. } in &mut activation.triggers {
            for check in checks {
                check.place = self.place(check.place);
                self.move_functions(&mut check.values);
                if let Test::Code(function) = &mut check.test {
                    self.move_functions([function]);
                }
            }
            self.move_functions(limits.iter_mut().flat_map(|limit| limit.each.iter_mut().chain([&mut limit.times])));
            self.move_functions([offer, decider, pay, body].into_iter().flatten());
        }
        activation
    }
}
