//! Runs code on symbols in place of values, along one path.

use std::ops::Range;

use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{
    Arithmetic, ColumnId, Comparison, Function, FunctionId, Instruction, Register, Relation, Type, Word,
};

use super::clauses::{Atom, Group, Literal, Operand, Participant, Sum};
use super::paths::Explorer;
use super::report::Hindrance;

const DEEPEST_CALL: usize = 16;
/// A path that is left as code anyway seldom gains a clause from deep calls, and following them slows every load.
const DEEPEST_HINDERED_CALL: usize = 2;
const LARGEST_DIVISOR: i64 = 1 << 10;
/// Arithmetic is left as code if a column or a field as small as this could overflow it.
const SMALL: i64 = 1 << 12;
/// No distance, and no list's length, is as large as this.
const LARGE: i64 = 1 << 20;

/// What a register holds. A `Bool` is always a constant, as each path settles it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Unknown,
    Reactor,
    Event,
    Number(Sum),
    /// Rounded down, by a positive divisor.
    Quotient(Sum, i64),
    Group(Group),
    Count(Group),
    /// A new list, and one that has been given just the member in hand.
    Empty,
    Kept,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Returns(Symbol),
    /// Goes on at this instruction.
    Reaches(usize),
    Lost,
}

impl Symbol {
    pub fn constant(value: i64) -> Symbol {
        Symbol::Number(Sum::constant(value))
    }

    pub fn truth(value: bool) -> Symbol {
        Symbol::constant(value.into())
    }

    pub fn of(operand: Operand) -> Symbol {
        Symbol::Number(Sum::of(operand))
    }

    fn sum(&self) -> Option<&Sum> {
        if let Symbol::Number(sum) = self { Some(sum) } else { None }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.sum()?.as_constant()
    }

    pub fn as_field(&self) -> Option<u32> {
        if let Participant::Field(index) = self.as_party()? { Some(index) } else { None }
    }

    fn as_party(&self) -> Option<Participant> {
        match self.sum().and_then(Sum::as_operand) {
            Some(Operand::Field(index)) => Some(Participant::Field(index)),
            Some(Operand::Member) => Some(Participant::Member),
            _ => (*self == Symbol::Reactor).then_some(Participant::Reactor),
        }
    }
}

/// Of two tokens, the one that is not the reactor, if the other is.
fn counterpart(first: &Symbol, second: &Symbol) -> Option<Participant> {
    match (first.as_party()?, second.as_party()?) {
        (Participant::Reactor, party) | (party, Participant::Reactor) => Some(party),
        _ => None,
    }
}

impl Explorer<'_> {
    pub fn call(&mut self, id: FunctionId, mut registers: Vec<Symbol>) -> End {
        let function = &self.pack.functions[id];
        let mut end = End::Lost;
        let deepest = if self.path.hindrance.is_some() { DEEPEST_HINDERED_CALL } else { DEEPEST_CALL };
        if self.depth < deepest && self.spend(function.registers.len()) {
            registers.resize(function.registers.len(), Symbol::Unknown);
            self.depth += 1;
            end = self.run(function, &mut registers, 0..function.code.len());
            self.depth -= 1;
        }
        if end == End::Lost {
            self.mark_unindexed(Hindrance::Intricate);
        }
        end
    }

    /// Runs from the start of a range of instructions until it leaves the range.
    pub fn run(&mut self, function: &Function, registers: &mut [Symbol], range: Range<usize>) -> End {
        let mut next = range.start;
        while range.contains(&next) && self.spend(1) {
            let instruction = &function.code[next];
            next = match *instruction {
                Instruction::Next { .. } => match self.run_loop(function, next, registers) {
                    End::Reaches(target) => target,
                    end => return end,
                },
                Instruction::Return { from } => return End::Returns(registers[usize::from(from)].clone()),
                // A jump back to before the range ends one pass of the loop whose body is being run.
                Instruction::Jump { target } if !(range.start..=next).contains(&(target as usize)) => target as usize,
                Instruction::Branch { condition, when, target } => {
                    let Some(value) = registers[usize::from(condition)].as_constant() else { return End::Lost };
                    if (value != 0) == when { target as usize } else { next + 1 }
                }
                _ => {
                    let Some(to) = instruction.output() else { return End::Lost };
                    let value = self.compute(instruction, registers).unwrap_or_else(|| {
                        self.mark_unindexed(Hindrance::of(instruction));
                        Symbol::Unknown
                    });
                    self.write(function, registers, to, value);
                    next + 1
                }
            };
        }
        if range.contains(&next) { End::Lost } else { End::Reaches(next) }
    }

    pub fn write(&mut self, function: &Function, registers: &mut [Symbol], to: Register, value: Symbol) {
        registers[usize::from(to)] = match (&function.registers[usize::from(to)], value) {
            (Type::Bool, Symbol::Number(sum)) => Symbol::truth(!self.decide(sum.equals(0))),
            (Type::Bool, _) => Symbol::truth(self.choose()),
            (_, value) => value,
        };
    }

    fn compute(&mut self, instruction: &Instruction, registers: &[Symbol]) -> Option<Symbol> {
        let get = |register: Register| &registers[usize::from(register)];
        match *instruction {
            Instruction::Constant { value, .. } => Some(Symbol::constant(value.into())),
            // The checker unwraps only what it has seen tested, so other clauses rule out `none`.
            Instruction::Copy { from, .. } | Instruction::Unwrap { from, .. } => Some(get(from).clone()),
            Instruction::Arithmetic { operator, left, right, .. } => {
                self.calculate(get(left).sum()?, operator, get(right).sum()?)
            }
            Instruction::Compare { operator, left, right, .. } => {
                self.compare(get(left), operator, get(right)).map(Symbol::truth)
            }
            Instruction::Column { token, column, member, .. } => {
                let member = member.map_or(Some(0), |member| get(member).as_constant())?;
                Some(Symbol::of(Operand::Column(get(token).as_party()?, ColumnId(column.0 + member as u32))))
            }
            Instruction::Field { record, index, .. } => {
                (*get(record) == Symbol::Event).then(|| Symbol::of(Operand::Field(index)))
            }
            Instruction::Length { list, .. } => match get(list) {
                Symbol::Group(group) => Some(Symbol::Count(group.clone())),
                list => Some(Symbol::of(Operand::Length(list.as_field()?))),
            },
            Instruction::Call { function, ref arguments, .. } => {
                match self.call(function, arguments.iter().map(|&it| get(it).clone()).collect()) {
                    End::Returns(value) => Some(value),
                    _ => None,
                }
            }
            Instruction::Intrinsic { ref site, .. } => {
                self.intrinsic(site.intrinsic, &Vec::from_iter(site.arguments.iter().map(|&it| get(it))))
            }
            _ => None,
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[&Symbol]) -> Option<Symbol> {
        Some(match (intrinsic, arguments) {
            (Intrinsic::Distance, [first, second]) => Symbol::of(Operand::Distance(counterpart(first, second)?)),
            (Intrinsic::IsAlly | Intrinsic::IsHostile, [first, second]) => {
                let relation = if intrinsic == Intrinsic::IsAlly { Relation::Ally } else { Relation::Hostile };
                Symbol::truth(self.decide(Literal::relation(counterpart(first, second)?, relation)))
            }
            (Intrinsic::Tokens, []) => Symbol::Group(Group::all(None)),
            (Intrinsic::Within, [Symbol::Reactor, Symbol::Number(reach)]) => {
                let is_near = Sum::of(Operand::Distance(Participant::Member)).plus(-1, reach).is_at_most(0);
                let is_another = Literal::relation(Participant::Member, Relation::Itself).negated();
                Symbol::Group(Group::all(None).narrowed([vec![is_near], vec![is_another]]))
            }
            (Intrinsic::List, []) => Symbol::Empty,
            (Intrinsic::Push, [Symbol::Empty, element]) if element.as_party() == Some(Participant::Member) => {
                Symbol::Kept
            }
            _ => return None,
        })
    }

    fn calculate(&mut self, left: &Sum, operator: Arithmetic, right: &Sum) -> Option<Symbol> {
        let sum = match (left.as_constant(), operator, right.as_constant()) {
            (Some(left), _, Some(right)) => Sum::constant(operator.apply(left as Word, right as Word).ok()?.into()),
            (_, Arithmetic::Add, _) => left.clone().plus(1, right),
            (_, Arithmetic::Subtract, _) => left.clone().plus(-1, right),
            (_, Arithmetic::Multiply, Some(factor)) => left.times(factor),
            (Some(factor), Arithmetic::Multiply, _) => right.times(factor),
            (_, Arithmetic::Divide, Some(divisor @ 1..=LARGEST_DIVISOR)) => {
                return Some(Symbol::Quotient(left.clone(), divisor));
            }
            _ => return None,
        };
        let weight: i64 = sum.terms.values().map(|factor| factor.abs()).sum();
        let limit = (i64::from(Word::MAX) - sum.constant.abs()).div_euclid(weight.max(1));
        for &operand in sum.terms.keys() {
            match operand {
                Operand::Column(..) | Operand::Field(_) if limit >= SMALL => self.limits.push((operand, limit)),
                Operand::Distance(_) | Operand::Length(_) if limit >= LARGE => {}
                _ => return None,
            }
        }
        (limit >= 0).then_some(Symbol::Number(sum))
    }

    fn compare(&mut self, left: &Symbol, operator: Comparison, right: &Symbol) -> Option<bool> {
        match (operator, left, right) {
            (Comparison::Less, ..) => self.at_most(left, right, -1),
            (Comparison::LessOrEqual, ..) => self.at_most(left, right, 0),
            (Comparison::NotEqual, ..) => self.compare(left, Comparison::Equal, right).map(|equal| !equal),
            (_, Symbol::Number(left), Symbol::Number(right)) => {
                Some(self.decide(left.clone().plus(-1, right).equals(0)))
            }
            (_, Symbol::Reactor, _) | (.., Symbol::Reactor) => {
                Some(self.decide(Literal::relation(counterpart(left, right)?, Relation::Itself)))
            }
            _ => Some(self.at_most(left, right, 0)? && self.at_most(right, left, 0)?),
        }
    }

    /// Whether `left <= right + slack`.
    fn at_most(&mut self, left: &Symbol, right: &Symbol, slack: i64) -> Option<bool> {
        match (left, right) {
            (Symbol::Number(left), Symbol::Number(right)) => {
                Some(self.decide(left.clone().plus(-1, right).is_at_most(slack)))
            }
            (Symbol::Number(left), Symbol::Quotient(right, divisor)) => {
                Some(self.decide(left.times(*divisor).plus(-1, right).is_at_most(slack * divisor)))
            }
            (Symbol::Number(left), Symbol::Count(group)) => self.at_least(left.as_constant()? - slack, group),
            (Symbol::Quotient(..) | Symbol::Count(_), Symbol::Number(_)) => {
                Some(!self.at_most(right, left, -slack - 1)?)
            }
            _ => None,
        }
    }

    /// A count of all the tokens is left as code, whose fuel bounds it.
    pub fn at_least(&mut self, count: i64, group: &Group) -> Option<bool> {
        let literal = Literal { atom: Atom::AtLeast(count, group.clone().into()), holds: true };
        (!self.in_loop && (group.list.is_some() || group.reach.is_some())).then(|| count <= 0 || self.decide(literal))
    }
}
