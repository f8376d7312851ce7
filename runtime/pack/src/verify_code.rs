//! Checks that a function's code is well typed and never reads a register before writing it.
//!
//! So every token, list and record that code holds is a real one, and engines load from them freely.

use crate::intrinsics::Intrinsic;
use crate::limits;
use crate::verify::{Verdict, ensure};
use crate::*;

impl Function {
    pub fn parameter_types(&self) -> &[Type] {
        &self.registers[..usize::from(self.parameters)]
    }
}

impl Pack {
    pub(crate) fn verify_header(&self, function: &Function) -> Verdict {
        let registers = function.registers.len();
        ensure((usize::from(function.parameters)..=limits::REGISTERS).contains(&registers), "a wrong register count")?;
        ensure(function.places.len() == function.code.len(), "places do not match instructions")?;
        let ends = matches!(function.code.last(), Some(Instruction::Return { .. } | Instruction::Jump { .. }));
        ensure(ends, "it runs off its end")?;
        function.registers.iter().chain([&function.returns]).try_for_each(|ty| self.verify_type(ty))
    }

    pub(crate) fn verify_code(&self, function: &Function) -> Verdict {
        for (index, instruction) in function.code.iter().enumerate() {
            let mut registers = instruction.inputs().chain(instruction.output());
            ensure(registers.all(|register| usize::from(register) < function.registers.len()), "an unknown register")?;
            let sound = self.is_well_typed(function, index).unwrap_or(false);
            ensure(sound, "it is ill typed").map_err(|flaw| format!("instruction {index}, {instruction:?}: {flaw}"))?;
        }
        verify_builders(function)?;
        verify_assignment(function)
    }

    fn is_well_typed(&self, function: &Function, index: usize) -> Option<bool> {
        let ty = |register: &Register| &function.registers[usize::from(*register)];
        let is = |register: &Register, wanted: &Type| self.fits(ty(register), wanted);
        let gives = |found: &Type, to: &Register| *ty(to) == Type::Unit || self.fits(found, ty(to));
        let types = |registers: &[Register]| registers.iter().map(ty).cloned().collect::<Vec<_>>();
        Some(match &function.code[index] {
            Instruction::Constant { to, value: NONE } => matches!(ty(to), Type::Optional(_) | Type::Unit),
            Instruction::Constant { to, value } => match ty(to).present() {
                Type::Unit | Type::Int => true,
                Type::Bool => matches!(value, 0 | 1),
                other => (*value as u32) < self.variants(other),
            },
            Instruction::Copy { to, from } => gives(ty(from), to),
            Instruction::Unwrap { to, from } => gives(ty(from).present(), to),
            Instruction::Arithmetic { to, left, right, .. } => {
                is(left, &Type::Int) && is(right, &Type::Int) && gives(&Type::Int, to)
            }
            Instruction::Compare { to, .. } => gives(&Type::Bool, to),
            Instruction::Jump { target } => (*target as usize) < function.code.len(),
            Instruction::Branch { condition, target, .. } => {
                is(condition, &Type::Bool) && (index + 1..function.code.len()).contains(&(*target as usize))
            }
            Instruction::Column { to, token, column, member } => {
                let count = member.as_ref().map_or(1, |member| self.variants(ty(member)));
                let family = (*self.columns).get(column.index()..column.index() + count as usize)?;
                is(token, &Type::Token) && count > 0 && family.iter().all(|column| gives(&column.ty, to))
            }
            Instruction::Field { to, record, index } => gives(&self.fields(ty(record))?.get(*index as usize)?.ty, to),
            Instruction::Length { to, list } => ty(list).element().is_some() && gives(&Type::Int, to),
            Instruction::Element { to, list, index } => is(index, &Type::Int) && gives(ty(list).element()?, to),
            Instruction::Next { to, list, index: position, exit } => {
                *ty(position) == Type::Int
                    && position != to
                    && gives(ty(list).element()?, to)
                    && (index + 1..function.code.len()).contains(&(*exit as usize))
            }
            Instruction::Call { to, function, arguments } => {
                let callee = self.functions.get(*function)?;
                self.accepts(callee.parameter_types(), &types(arguments)) && gives(&callee.returns, to)
            }
            Instruction::Intrinsic { to, site } => {
                self.verify_subject(&site.subject).ok()?;
                let arguments = types(&site.arguments);
                let (parameters, returns) = site.intrinsic.types(self, &site.subject, &arguments)?;
                self.accepts(&parameters, &arguments) && gives(&returns, to)
            }
            Instruction::Return { from } => function.returns == Type::Unit || is(from, &function.returns),
        })
    }

    fn verify_subject(&self, subject: &Subject) -> Verdict {
        match subject {
            Subject::Type(ty) | Subject::Field(ty, _) => self.verify_type(ty),
            Subject::Class(class) => self.verify_type(&Type::Instance(*class)),
            Subject::Template(template) => template.holes.iter().try_for_each(|(_, ty)| self.verify_type(ty)),
            _ => Ok(()),
        }
    }
}

/// `Push` grows a list in place, so the list must not have come from one of a narrower type.
fn verify_builders(function: &Function) -> Verdict {
    let sites = || {
        function.code.iter().filter_map(|instruction| match instruction {
            Instruction::Intrinsic { to, site } => Some((*to, site)),
            _ => None,
        })
    };
    let mut builders = vec![None; function.registers.len()];
    for (to, site) in sites().filter(|(_, site)| site.intrinsic == Intrinsic::Push) {
        ensure(site.arguments[0] == to && to >= function.parameters, "it pushes to a list that it did not make")?;
        builders[usize::from(to)] = Some(&site.subject);
    }
    let sound = |instruction: &Instruction| match instruction.output().and_then(|to| builders[usize::from(to)]) {
        None => true,
        Some(subject) => matches!(instruction, Instruction::Intrinsic { site, .. }
            if matches!(site.intrinsic, Intrinsic::List | Intrinsic::Push) && site.subject == *subject),
    };
    ensure(function.code.iter().all(sound), "it pushes to a list that it did not make")
}

/// One pass forwards is enough, because a jump backwards must keep all that its target had.
fn verify_assignment(function: &Function) -> Verdict {
    type Written = Vec<u64>;
    let has = |set: &Written, register: Register| set[usize::from(register) / 64] >> (register % 64) & 1 == 1;
    let add = |set: &mut Written, register: Register| set[usize::from(register) / 64] |= 1 << (register % 64);
    let meet = |into: &mut Option<Written>, set: &Written| match into {
        Some(other) => other.iter_mut().zip(set).for_each(|(other, word)| *other &= word),
        None => *into = Some(set.clone()),
    };
    let mut is_loop = vec![false; function.code.len()];
    for (index, instruction) in function.code.iter().enumerate() {
        if let Instruction::Jump { target } = *instruction {
            is_loop[target as usize] |= target as usize <= index;
        }
    }
    let mut arriving: Vec<Option<Written>> = vec![None; function.code.len()];
    let mut entry = vec![0; function.registers.len().div_ceil(64)];
    (0..function.parameters).for_each(|register| add(&mut entry, register));
    let mut current = Some(entry);
    for (index, instruction) in function.code.iter().enumerate() {
        if let Some(set) = arriving[index].take() {
            meet(&mut current, &set);
        }
        let Some(written) = &mut current else { continue };
        if is_loop[index] {
            arriving[index] = Some(written.clone());
        }
        ensure(instruction.inputs().all(|register| has(written, register)), "it reads an unset register")?;
        // A loop that is left from its head has not loaded an element.
        if let Instruction::Next { exit, .. } = *instruction {
            meet(&mut arriving[exit as usize], written);
        }
        instruction.output().into_iter().for_each(|register| add(written, register));
        match *instruction {
            Instruction::Jump { target } if target as usize <= index => {
                let keeps = |head: &Written| head.iter().zip(&*written).all(|(head, word)| head & !word == 0);
                ensure(arriving[target as usize].as_ref().is_some_and(keeps), "it jumps into a loop")?;
            }
            Instruction::Jump { target } | Instruction::Branch { target, .. } => {
                meet(&mut arriving[target as usize], written)
            }
            _ => {}
        }
        if matches!(instruction, Instruction::Jump { .. } | Instruction::Return { .. }) {
            current = None;
        }
    }
    Ok(())
}
