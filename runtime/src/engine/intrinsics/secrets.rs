//! `secretly`, `reveal`, and loops over tokens that may be concealed.

use turnwright_pack::{Variable, Word};

use super::Call;
use crate::data::Outcome;
use crate::engine::Engine;
use crate::engine::outputs::{ScopeId, ScopeKind};
use crate::store::Revealed;

pub fn begin(engine: &mut Engine, call: Call) -> Outcome {
    engine.open_scope(ScopeKind::Secret(call.maybe_token(0)))
}

pub fn current_scope(engine: &mut Engine, _: Call) -> Outcome<Word> {
    Ok(engine.outputs.scope().map_or(-1, |scope| scope.0 as Word))
}

pub fn restore_scope(engine: &mut Engine, call: Call) -> Outcome {
    engine.outputs.return_to(u32::try_from(call[0]).ok().map(ScopeId));
    Ok(())
}

/// Starts one pass of a loop over tokens. A pass for a concealed token gets its own scope, to hide its outputs.
pub fn regard(engine: &mut Engine, call: Call) -> Outcome {
    restore_scope(engine, call)?;
    if engine.store.is_concealed(call.token(1)) {
        engine.open_scope(ScopeKind::Regarding(call.token(1)))
    } else {
        Ok(())
    }
}

pub fn reveal_sheet(engine: &mut Engine, call: Call) -> Outcome {
    engine.reveal(call.token(0), Revealed::Sheet, call.token(1))
}

pub fn reveal_column(engine: &mut Engine, call: Call) -> Outcome {
    engine.reveal(call.token(0), Revealed::Column(call.column()?), call.token(2))
}

pub fn reveal_variable(engine: &mut Engine, call: Call) -> Outcome {
    let Variable::Token(index) = call.variable() else { unreachable!("verified to be a token's") };
    engine.reveal(call.token(0), Revealed::Variable(index), call.token(1))
}
