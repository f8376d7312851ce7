//! `secretly`, `reveal`, and loops over tokens that may be concealed.

use super::Call;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{Variable, Word};
use crate::secrets::{Revealed, ScopeId, ScopeKind};

pub fn begin(machine: &mut Machine, call: Call) -> Outcome {
    machine.open_scope(ScopeKind::Secret(call.maybe_token(0)))
}

pub fn current_scope(machine: &mut Machine, _: Call) -> Outcome<Word> {
    Ok(machine.run.trail.current.map_or(-1, |scope| scope.0 as Word))
}

pub fn restore_scope(machine: &mut Machine, call: Call) -> Outcome {
    machine.restore_scope(u32::try_from(call[0]).ok().map(ScopeId));
    Ok(())
}

/// Comes to the next token of a loop.
pub fn regard(machine: &mut Machine, call: Call) -> Outcome {
    restore_scope(machine, call)?;
    let is_offstage = machine.state.is_concealed(call.token(1)) && machine.can_output();
    if is_offstage { machine.open_scope(ScopeKind::Regarding(call.token(1))) } else { Ok(()) }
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
