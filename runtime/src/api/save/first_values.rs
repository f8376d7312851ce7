//! Gives variables and fields the first values that the rules declare, one at a time.
//!
//! No stat is worked out in between, as one may read a value that is still to come.

use turnwright_pack::{Field, FunctionId, NONE, Variable};

use crate::data::{InstanceId, Outcome, Stop, TokenId};
use crate::engine::Engine;
use crate::eval::Environment;
use crate::store::{Change, Edit, Store, Stored};

/// What holds variables.
#[derive(Clone, Copy)]
pub(super) enum VariableOwner {
    Scene,
    Token(TokenId),
    Instance(InstanceId),
}

impl VariableOwner {
    /// In the order in which it stores their values.
    pub fn fields<'p>(self, engine: &Engine<'p>) -> Vec<&'p Field> {
        match self {
            VariableOwner::Scene => engine.pack.scene_variables.iter().collect(),
            VariableOwner::Token(_) => engine.pack.token_variables.iter().collect(),
            VariableOwner::Instance(id) => {
                engine.store.instance(id).into_iter().flat_map(|it| engine.program.class_fields(it.class)).collect()
            }
        }
    }

    pub fn values(self, store: &Store) -> &[Stored] {
        match self {
            VariableOwner::Scene => store.variables(None),
            VariableOwner::Token(token) => store.variables(Some(token)),
            VariableOwner::Instance(id) => store.instance(id).map_or(&[], |instance| &instance.fields),
        }
    }

    pub fn set(self, engine: &mut Engine, position: usize, value: Stored) -> Outcome {
        let index = position as u32;
        engine.change_without_settling(match self {
            VariableOwner::Scene => Change::Variable { token: None, index, value },
            VariableOwner::Token(token) => Change::Variable { token: Some(token), index, value },
            VariableOwner::Instance(id) => {
                engine.store.require_instance(id).map(|_| Change::Edit(id, Edit::Field(position, value)))?
            }
        })
    }

    /// For each position that has one, the function that gives its first value, in the order in which they run.
    pub fn initialisers(self, engine: &Engine) -> Vec<(usize, FunctionId)> {
        let VariableOwner::Instance(id) = self else {
            let defaults = self.fields(engine).into_iter().enumerate();
            return defaults.filter_map(|(position, field)| Some((position, field.default?))).collect();
        };
        let Some(attachment) = engine.store.attachment_of(id) else { return Vec::new() };
        let classes = || engine.program.ancestry(attachment.class);
        let all = classes().flat_map(|class| &class.arguments).chain(classes().rev().flat_map(|class| &class.initial));
        let mut initialisers = Vec::<(usize, FunctionId)>::new();
        for &(variable, function) in all {
            let Variable::Instance(class, index) = variable else { continue };
            let position = engine.program.classes[class].first_field + index as usize;
            // An argument to a kind hides that kind's default.
            if initialisers.iter().all(|&(earlier, _)| earlier != position) {
                initialisers.push((position, function));
            }
        }
        initialisers
    }

    pub fn first_value(self, engine: &mut Engine, position: usize, function: FunctionId) -> Outcome<Stored> {
        let attachment = if let VariableOwner::Instance(id) = self { engine.store.attachment_of(id) } else { None };
        let word = match attachment {
            Some(attachment) => engine.call(function, &attachment.arguments(NONE))?,
            None => engine.call(function, &[])?,
        };
        let field = self.fields(engine).get(position).copied().ok_or_else(|| Stop::invalid("it has gone"))?;
        engine.reader().make_stored(word, &field.ty)
    }
}
