//! The JIT against the interpreter, on functions that any bytes describe.

use turnwright_runtime::pack::{Arithmetic, Instruction};
use turnwright_runtime::{Fault, Value};

use super::Chance;
use crate::ir::generate::Generator;
use crate::ir::{Engines, numeric, pack};

const FUNCTIONS: u32 = 4;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut chance = Chance::new(0);
    (0..100).map(|_| (0..1000).map(|_| chance.below(256) as u8).collect()).collect()
}

pub fn run(choices: &[u8]) -> bool {
    outcomes(choices).iter().any(Result::is_ok)
}

/// Of calls on which the engines agree.
pub fn outcomes(choices: &[u8]) -> Vec<Result<Value, Fault>> {
    let mut generator = Generator::new(choices);
    let generated: Vec<_> = (1..=FUNCTIONS).map(|id| generator.function(1..id)).collect();
    let multiply = Instruction::Arithmetic { to: 0, operator: Arithmetic::Multiply, left: 0, right: 0 };
    let square = numeric(1, 1, vec![multiply, Instruction::Return { from: 0 }]);
    let mut engines = Engines::new(pack([square].into_iter().chain(generated)));
    (1..=FUNCTIONS).flat_map(|id| [id; 20]).map(|id| engines.call(id, &generator.arguments())).collect()
}
