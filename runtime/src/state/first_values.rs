//! Gives variables and fields the first values that the rules declare, one at a time.
//!
//! No stat is worked out in between, as one may read a value that is still to come.

use super::{Change, Stored};
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{Field, FunctionId, NONE, Variable};
use crate::{InstanceId, TokenId};

/// What holds variables.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Scene,
    Token(TokenId),
    Instance(InstanceId),
}

impl<'w> Machine<'w> {
    /// In the order in which the holder stores their values.
    pub(crate) fn fields_of(&self, holder: Holder) -> Vec<&'w Field> {
        match holder {
            Holder::Scene => self.pack.scene_variables.iter().collect(),
            Holder::Token(_) => self.pack.token_variables.iter().collect(),
            Holder::Instance(id) => {
                let classes = self.state.instance(id).into_iter().flat_map(|it| self.rules.ancestry(it.class).rev());
                classes.flat_map(|class| &class.fields).collect()
            }
        }
    }

    pub(crate) fn held(&self, holder: Holder) -> &[Stored] {
        match holder {
            Holder::Scene => &self.state.scene,
            Holder::Token(token) => &self.state.token(token).variables,
            Holder::Instance(id) => self.state.instance(id).map_or(&[], |instance| &instance.fields),
        }
    }

    pub(crate) fn hold(&mut self, holder: Holder, position: usize, value: Stored) -> Outcome {
        match holder {
            Holder::Scene => self.change(Change::Variable { token: None, index: position as u32, value }),
            Holder::Token(token) => self.change(Change::Variable { token: Some(token), index: position as u32, value }),
            Holder::Instance(id) => self.edit(id, |instance| instance.fields[position] = value),
        }
    }

    /// For each position that has one, the function that gives its first value, in the order in which they run.
    pub(crate) fn initialisers(&self, holder: Holder) -> Vec<(usize, FunctionId)> {
        let Holder::Instance(id) = holder else {
            let defaults = self.fields_of(holder).into_iter().enumerate();
            return defaults.filter_map(|(position, field)| Some((position, field.default?))).collect();
        };
        let Some(bearing) = self.bearing_of(id) else { return Vec::new() };
        let classes = || self.rules.ancestry(bearing.class);
        let all = classes().flat_map(|class| &class.arguments).chain(classes().rev().flat_map(|class| &class.initial));
        let mut initialisers = Vec::<(usize, FunctionId)>::new();
        for &(variable, function) in all {
            let Variable::Instance(class, index) = variable else { continue };
            let position = self.rules.classes[class].first_field + index as usize;
            // An argument to a kind hides that kind's default.
            if initialisers.iter().all(|&(earlier, _)| earlier != position) {
                initialisers.push((position, function));
            }
        }
        initialisers
    }

    pub(crate) fn first_value(&mut self, holder: Holder, position: usize, function: FunctionId) -> Outcome<Stored> {
        let bearing = if let Holder::Instance(id) = holder { self.bearing_of(id) } else { None };
        let word = match bearing {
            Some(bearing) => self.call(function, &bearing.arguments(NONE))?,
            None => self.call(function, &[])?,
        };
        let field = self.fields_of(holder).get(position).copied().ok_or_else(|| Stop::invalid("it has gone"))?;
        self.store(word, &field.ty)
    }
}
