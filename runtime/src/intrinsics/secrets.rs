//! `secretly` and `reveal`.

use super::Call;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::Variable;
use crate::secrets::{Revealed, ScopeKind};

pub fn begin(machine: &mut Machine, call: Call) -> Outcome {
    machine.open_scope(ScopeKind::Secret(call.maybe_token(0)))
}

pub fn end(machine: &mut Machine, _: Call) -> Outcome {
    machine.close_secret();
    Ok(())
}

pub fn reveal_sheet(machine: &mut Machine, call: Call) -> Outcome {
    machine.reveal(call.token(0), Revealed::Sheet, call.token(1))
}

pub fn reveal_column(machine: &mut Machine, call: Call) -> Outcome {
    machine.reveal(call.token(0), Revealed::Column(call.column()?), call.token(2))
}

pub fn reveal_variable(machine: &mut Machine, call: Call) -> Outcome {
    let Variable::Token(index) = call.variable() else { unreachable!("verified to be a token's") };
    machine.reveal(call.token(0), Revealed::Variable(index), call.token(1))
}
