//! Gives each declaration its ids: first the names, then what refers to them.

use turnwright_runtime::pack::builtin::{BONUSES, CATEGORIES, MOVEMENTS, SIDES};

use super::*;
use crate::outline::{self, Form, Outline};

/// One declaration, in the order of the program.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub origin: Origin,
    pub layer: Layer,
    pub outline: &'a Outline,
}

/// The enums whose variants come from declarations of other sorts, in the engine's order.
const GATHERED: [&str; 8] = ["Side", "Category", "Bonus", "Condition", "ItemKind", "Stat", "Action", "Movement"];

impl Symbols {
    pub fn collect<'a>(outlines: impl Iterator<Item = (Origin, Layer, &'a Outline)>) -> Symbols {
        let entries: Vec<_> = outlines.map(|(origin, layer, outline)| Entry { origin, layer, outline }).collect();
        let mut symbols = Symbols::default();
        for name in GATHERED {
            let id = symbols.enums.push(Enum { name: name.into(), variants: Vec::new() });
            symbols.insert(name, Symbol::Enum(id), Some(Space::Type), None);
        }
        symbols.add_variant(SIDES, "unaligned", None, Some(Space::Value), None);

        entries.iter().for_each(|&entry| symbols.declare_name(entry));
        symbols.settle_classes(&entries);
        entries.iter().for_each(|&entry| symbols.declare_signature(entry));
        symbols.settle_actions();
        symbols.declare_columns(&entries);
        entries.iter().for_each(|&entry| symbols.declare_state(entry));
        symbols
    }

    /// Whether a declaration may have the name. A pack may take that of a function in the prelude.
    pub(super) fn claim(&mut self, name: &str, spaces: &[Space], entry: Entry) -> bool {
        let is_rival = |other: &&Declared| {
            other.space.is_some_and(|space| spaces.contains(&space))
                && !(other.layer == 0 && matches!(other.symbol, Symbol::Function(_)))
        };
        let is_primitive = spaces.contains(&Space::Type) && PRIMITIVES.iter().any(|(primitive, _)| *primitive == name);
        let rival =
            self.meanings(name, Layer::MAX).find(is_rival).map(|other| other.origin).or(is_primitive.then_some(None));
        if let Some(rival) = rival {
            self.clashes.entry(entry.origin).or_default().push((name.into(), rival));
        }
        rival.is_none()
    }

    pub(super) fn insert(&mut self, name: &str, symbol: Symbol, space: Option<Space>, entry: Option<Entry>) {
        let (layer, origin) = (entry.map_or(0, |entry| entry.layer), entry.map(|entry| entry.origin));
        self.names.entry(name.into()).or_default().push(Declared { symbol, space, layer, origin });
        if let Some(origin) = origin {
            self.declared.entry(origin).or_insert(symbol);
        }
    }

    /// Declares the entry's own name, unless it is taken.
    pub(super) fn declare(&mut self, entry: Entry, spaces: &[Space], make: impl FnOnce(&mut Self) -> Symbol) {
        if self.claim(&entry.outline.name, spaces, entry) {
            let symbol = make(self);
            spaces.iter().for_each(|&space| self.insert(&entry.outline.name, symbol, Some(space), Some(entry)));
        }
    }

    pub(super) fn push_variant(&mut self, family: EnumId, name: &str, label: Option<&str>) -> u32 {
        let variants = &mut self.enums[family].variants;
        variants.push(Variant { name: name.into(), label: label.unwrap_or(name).into() });
        variants.len() as u32 - 1
    }

    fn add_variant(
        &mut self,
        family: EnumId,
        name: &str,
        label: Option<&str>,
        space: Option<Space>,
        entry: Option<Entry>,
    ) {
        if let Some(entry) = entry.filter(|_| self.variant(family, name).is_some()) {
            let is_it = |it: &&Declared| matches!(it.symbol, Symbol::Variant(id, _) if id == family);
            let rival = self.meanings(name, Layer::MAX).find(is_it).and_then(|other| other.origin);
            return self.clashes.entry(entry.origin).or_default().push((name.into(), rival));
        }
        let index = self.push_variant(family, name, label);
        self.insert(name, Symbol::Variant(family, index), space, entry);
    }

    fn add_variants(&mut self, family: EnumId, names: &[String], entry: Entry) {
        for name in names.iter().filter(|name| !name.is_empty()) {
            self.add_variant(family, name, entry.outline.label.as_deref(), None, Some(entry));
        }
    }

    fn next_function(&mut self) -> FunctionId {
        self.function_count += 1;
        FunctionId(self.function_count - 1)
    }

    fn declare_name(&mut self, entry: Entry) {
        let name = &entry.outline.name;
        let signature = Signature { name: name.clone(), parameters: Vec::new(), broken: entry.outline.broken };
        match &entry.outline.form {
            Form::Grid => _ = self.grids.entry(entry.layer).or_insert(entry.origin),
            Form::Side => self.add_variants(SIDES, std::slice::from_ref(name), entry),
            Form::Movement => self.add_variants(MOVEMENTS, std::slice::from_ref(name), entry),
            Form::Categories(names) => self.add_variants(CATEGORIES, names, entry),
            Form::Bonuses(names) => self.add_variants(BONUSES, names, entry),
            Form::Enum(variants) => {
                let enumeration = Enum { name: name.as_str().into(), variants: Vec::new() };
                self.declare(entry, &[Space::Type], |symbols| Symbol::Enum(symbols.enums.push(enumeration)));
                if let Some(&Symbol::Enum(id)) = self.declared.get(&entry.origin) {
                    self.add_variants(id, variants, entry);
                }
            }
            Form::Record(_) => {
                self.declare(entry, &[Space::Type, Space::Call], |it| Symbol::Record(it.records.push(signature)))
            }
            Form::Event { stages, .. } => self.declare(entry, &[Space::Call], |symbols| {
                Symbol::Event(symbols.events.push(EventInfo { signature, stages: stages.clone(), action: None }))
            }),
            Form::Function { role, .. } => self.declare(entry, &[Space::Call], |symbols| {
                let host = (*role == Role::Host).then_some(HostFunctionId(symbols.host_function_count));
                symbols.host_function_count += u32::from(host.is_some());
                let body = symbols.next_function();
                symbols.functions.push(FunctionInfo { signature, returns: Type::Unit, role: role.clone(), body, host });
                Symbol::Function(symbols.functions.len() - 1)
            }),
            Form::Const { literal, .. } => self.declare(entry, &[Space::Value], |symbols| {
                let (ty, body) = (literal.map_or(Type::Unknown, |_| Type::Int), symbols.next_function());
                symbols.consts.push(ConstInfo { ty, literal: *literal, body });
                Symbol::Const(symbols.consts.len() - 1)
            }),
            Form::Class { sort, stacks, actions, activations, .. } => {
                self.declare_class(entry, signature, *sort, *stacks, activations.clone());
                if let Some(&Symbol::Class(class)) = self.declared.get(&entry.origin) {
                    actions.iter().for_each(|action| self.declare_action(entry, action, Holder::Class(class)));
                }
            }
            Form::Action(action) => self.declare_action(entry, action, Holder::General),
            Form::Translation => self.has_translations = true,
            &Form::Activation { is_scene } => {
                self.declare(entry, &[Space::Activation], |_| Symbol::Activation { is_scene })
            }
            Form::Scene => self.declare(entry, &[Space::Scene], |_| Symbol::Scene),
            _ => {}
        }
    }

    /// A class's defaults are worked out by the engine; any other's by whoever calls it.
    pub fn parameter(&self, parameter: &outline::Parameter, layer: Layer) -> Parameter {
        let default = if parameter.has_default { Fallback::Later } else { Fallback::Required };
        Parameter {
            name: parameter.name.clone(),
            ty: self.resolve(&parameter.ty, layer),
            mutable: parameter.mutable,
            default,
        }
    }

    fn called_parameters(&mut self, parameters: &[outline::Parameter], layer: Layer) -> Vec<Parameter> {
        let with_default = |parameter: &outline::Parameter| {
            let default = if parameter.has_default { Fallback::Call(self.next_function()) } else { Fallback::Required };
            Parameter { default, ..self.parameter(parameter, layer) }
        };
        parameters.iter().map(with_default).collect()
    }

    fn declare_signature(&mut self, entry: Entry) {
        match (&entry.outline.form, self.declared.get(&entry.origin).copied()) {
            (Form::Record(fields), Some(Symbol::Record(id))) => {
                self.records[id].parameters = self.called_parameters(fields, entry.layer);
            }
            (Form::Event { fields, .. }, Some(Symbol::Event(id))) => {
                let cancelled =
                    Parameter { name: "cancelled".into(), ty: Type::Bool, mutable: false, default: Fallback::Later };
                self.events[id].signature.parameters =
                    [vec![cancelled], self.called_parameters(fields, entry.layer)].concat();
            }
            (Form::Function { parameters, returns, role }, Some(Symbol::Function(index))) => {
                let unwritten = match role {
                    Role::Filter { .. } => Type::Bool,
                    _ if entry.outline.broken => Type::Unknown,
                    _ => Type::Unit,
                };
                self.functions[index].returns = returns.as_ref().map_or(unwritten, |ty| self.resolve(ty, entry.layer));
                self.functions[index].signature.parameters = self.called_parameters(parameters, entry.layer);
            }
            _ => {}
        }
    }

    /// These may take their types from the functions and constants before them.
    fn declare_state(&mut self, entry: Entry) {
        let variable = |symbols: &mut Self, ty| {
            let (name, default) = (entry.outline.name.clone(), Fallback::Call(symbols.next_function()));
            Parameter { name, ty: symbols.resolve(ty, entry.layer), mutable: true, default }
        };
        match (&entry.outline.form, self.declared.get(&entry.origin).copied()) {
            (Form::Const { ty, .. }, Some(Symbol::Const(index))) => {
                self.consts[index].ty = self.resolve(ty, entry.layer)
            }
            (Form::TokenVar(ty), _) => self.declare(entry, &[Space::Member], |symbols| {
                let variable = variable(symbols, ty);
                symbols.token_variables.push(variable);
                Symbol::Variable(Variable::Token(symbols.token_variables.len() as u32 - 1))
            }),
            (Form::SceneVar(ty), _) => self.declare(entry, &[Space::Value], |symbols| {
                let variable = variable(symbols, ty);
                symbols.scene_variables.push(variable);
                Symbol::Variable(Variable::Scene(symbols.scene_variables.len() as u32 - 1))
            }),
            (Form::Class { parameters, variables, .. }, Some(Symbol::Class(id))) => {
                let resolved =
                    |list: &[outline::Parameter]| list.iter().map(|it| self.parameter(it, entry.layer)).collect();
                (self.classes[id].signature.parameters, self.classes[id].variables) =
                    (resolved(parameters), resolved(variables));
            }
            _ => {}
        }
    }
}
