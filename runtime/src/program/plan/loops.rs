//! Recognises a loop over a list as a search, a count or a filter, by what one pass of its body does.

use std::collections::BTreeSet;
use std::ops::Range;

use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{Arithmetic, Function, Instruction, Register};

use super::clauses::{Group, Operand};
use super::paths::{Explorer, clauses};
use super::report::Hindrance;
use super::symbolic::{End, Symbol};

/// A loop, as its [`Instruction::Next`] describes it.
struct Loop {
    list: Register,
    member: Register,
    index: Register,
    /// The position of the `Next`. A pass of the body ends by jumping back to it.
    head: usize,
    exit: usize,
}

impl Loop {
    fn body(&self) -> Range<usize> {
        self.head + 1..self.exit
    }
}

impl Explorer<'_> {
    /// Runs the whole loop whose [`Instruction::Next`] is at `head`.
    pub fn run_loop(&mut self, function: &Function, head: usize, registers: &mut [Symbol]) -> End {
        let Instruction::Next { to: member, list, index, exit } = function.code[head] else { return End::Lost };
        let each = &Loop { list, member, index, head, exit: exit as usize };
        let body = &function.code[each.body()];
        let starts_at_first = registers[usize::from(index)].as_constant() == Some(0);
        registers[usize::from(index)] = Symbol::Unknown;
        registers[usize::from(member)] = Symbol::Unknown;

        let written = BTreeSet::from_iter(body.iter().flat_map(Instruction::outputs));
        let visits_each_once = starts_at_first && !written.contains(&each.index) && !written.contains(&each.list);
        let carried = Vec::from_iter(written.into_iter().filter(|&it| registers[usize::from(it)] != Symbol::Unknown));
        let can_summarise = self.spend(body.len()) && visits_each_once;
        let summary = if can_summarise { self.summarise(function, each, registers, &carried) } else { None };
        let (end, values) = summary.unwrap_or_else(|| {
            self.mark_unindexed(Hindrance::Loop);
            let leaves = |instruction: &Instruction| match instruction.target() {
                Some(target) => !(head..=each.exit).contains(&(target as usize)),
                None => matches!(instruction, Instruction::Return { .. }),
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
            it.write(function, &mut registers, each.member, Symbol::of(Operand::Member));
            (it.run(function, &mut registers, each.body()), values(&registers))
        });
        self.in_loop = false;
        let passes = passes?;
        if let Some(hindrance) = passes.iter().find_map(|(path, _)| path.hindrance.clone()) {
            self.mark_unindexed(hindrance);
            return None;
        }

        // Each member must either change nothing, or have the same effect as every other that changes something.
        let idle = (End::Reaches(each.head), values(registers));
        let mut effects = passes.iter().map(|(_, effect)| effect).filter(|effect| **effect != idle);
        let (end, after) = effects.next().filter(|&first| effects.all(|other| other == first))?;
        let (clauses, true) = clauses(&passes, |effect| *effect != idle) else { return None };
        let group = group.narrowed(clauses);
        if *end == idle.0 {
            let total = tally(&function.code[each.body()], carried, &idle.1, after)?;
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
    let uses = Vec::from_iter(body.iter().filter(|it| it.output() == Some(total) || it.reads(total)));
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
