//! Sees in a loop over a list a search, a count or a selection, by what one pass of its body does.

use std::collections::BTreeSet;
use std::ops::Range;

use super::clauses::{Group, Slot};
use super::paths::{Explorer, clauses};
use super::report::Hindrance;
use super::symbolic::{End, Symbol};
use crate::intrinsics::Intrinsic;
use crate::pack::{Arithmetic, Comparison, Function, Instruction, Register};

/// The one shape that the compiler gives every loop.
pub struct Loop {
    list: Register,
    member: Register,
    body: Range<usize>,
    exit: usize,
}

impl Loop {
    pub fn at(function: &Function, start: usize) -> Option<Loop> {
        use Instruction::{Branch, Compare, Constant, Element, Jump, Length};
        let &[
            Length { to: length, list },
            Constant { to: index, value: 0 },
            Constant { to: one, value: 1 },
            Compare { to: is_inside, operator: Comparison::Less, left, right },
            Branch { condition, when: false, target },
            Element { to: member, list: read, index: position },
        ] = function.code.get(start..start + 6)?
        else {
            return None;
        };
        let (exit, body) = (target as usize, start + 6..target as usize - 2);
        let step = Instruction::Arithmetic { to: index, operator: Arithmetic::Add, left: index, right: one };
        let is_loop = [left, right, condition, read, position] == [index, length, is_inside, list, index]
            && body.start <= body.end
            && function.code[body.end..exit] == [step, Jump { target: start as u32 + 3 }];
        is_loop.then_some(Loop { list, member, body, exit })
    }
}

impl Explorer<'_> {
    pub fn run_loop(&mut self, function: &Function, each: &Loop, registers: &mut [Symbol]) -> End {
        let body = &function.code[each.body.clone()];
        let is_known = |&register: &Register| registers[usize::from(register)] != Symbol::Unknown;
        let carried = Vec::from_iter(BTreeSet::from_iter(body.iter().filter_map(Instruction::output).filter(is_known)));
        let summary = if self.spend(body.len()) { self.summarise(function, each, registers, &carried) } else { None };
        let (end, values) = summary.unwrap_or_else(|| {
            self.stumble(Hindrance::Loop);
            let leaves = |instruction: &Instruction| match *instruction {
                Instruction::Jump { target } | Instruction::Branch { target, .. } => target as usize > each.exit,
                _ => matches!(instruction, Instruction::Return { .. }),
            };
            let end = if body.iter().any(leaves) { End::Lost } else { End::Reaches(each.exit) };
            (end, vec![Symbol::Unknown; carried.len()])
        });
        carried.iter().zip(values).for_each(|(&register, value)| self.write(function, registers, register, value));
        end
    }

    /// How the loop ends, and what it leaves in the registers that it carries from pass to pass.
    fn summarise(
        &mut self,
        function: &Function,
        each: &Loop,
        registers: &[Symbol],
        carried: &[Register],
    ) -> Option<(End, Vec<Symbol>)> {
        let group = match &registers[usize::from(each.list)] {
            _ if self.in_loop => return None,
            Symbol::Group(group) => group.clone(),
            list => Group::all(Some(list.as_field()?)),
        };
        let values =
            |registers: &[Symbol]| Vec::from_iter(carried.iter().map(|&it| registers[usize::from(it)].clone()));
        self.in_loop = true;
        let passes = self.explore(|it| {
            let mut registers = registers.to_vec();
            it.spend(registers.len());
            it.write(function, &mut registers, each.member, Symbol::of(Slot::Member));
            (it.run(function, &mut registers, each.body.clone()), values(&registers))
        });
        self.in_loop = false;
        let passes = passes?;
        if let Some(hindrance) = passes.iter().find_map(|(path, _)| path.hindrance.clone()) {
            self.stumble(hindrance);
            return None;
        }

        // A member either changes nothing, or has the one effect that all such members have.
        let idle = (End::Reaches(each.body.end), values(registers));
        let mut effects = passes.iter().map(|(_, effect)| effect).filter(|effect| **effect != idle);
        let (end, after) = effects.next().filter(|&first| effects.all(|other| other == first))?;
        let (clauses, true) = clauses(&passes, |effect| *effect != idle) else { return None };
        let group = group.narrowed(clauses);
        if *end == idle.0 {
            let total = tally(&function.code[each.body.clone()], carried, &idle.1, after)?;
            return Some((End::Reaches(each.exit), vec![total(group)]));
        }
        let result = if let End::Returns(value) = end { Some(value) } else { None };
        if *end == End::Lost || after.iter().chain(result).any(|value| value.as_constant().is_none()) {
            return None;
        }
        Some(if self.at_least(1, &group)? { (end.clone(), after.clone()) } else { (End::Reaches(each.exit), idle.1) })
    }
}

/// What a register comes to, if the body only ever adds to it, and from nothing has added one member.
fn tally(
    body: &[Instruction],
    carried: &[Register],
    before: &[Symbol],
    after: &[Symbol],
) -> Option<fn(Group) -> Symbol> {
    let (&[total], [before], [after]) = (carried, before, after) else { return None };
    let uses = Vec::from_iter(body.iter().filter(|it| it.output() == Some(total) || it.inputs().contains(&total)));
    match uses[..] {
        [&Instruction::Arithmetic { operator: Arithmetic::Add, left, .. }]
            if left == total && (before.as_constant(), after.as_constant()) == (Some(0), Some(1)) =>
        {
            Some(Symbol::Count)
        }
        [Instruction::Intrinsic { site, .. }]
            if site.intrinsic == Intrinsic::Push && site.arguments[0] == total && *after == Symbol::Kept =>
        {
            Some(Symbol::Group)
        }
        _ => None,
    }
}
