//! Well-typed functions that use every instruction, shaped by a string of bytes.

use std::iter::Cycle;
use std::ops::Range;
use std::slice::Iter;

use turnwright_runtime::pack::Instruction::*;
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::{self, Comparison, Function, NONE, Register, Subject, Type, Word};
use turnwright_runtime::{TokenId, Value};

use super::{ASK, MEMBERS, PAIR, POOLS, TOKENS, call, function, intrinsic};

pub const EDGES: [Word; 14] =
    [0, 1, -1, 2, -2, 7, -7, 46_341, -65_536, 32_768, 1 << 30, -(1 << 30), Word::MAX, -Word::MAX];
pub const OPERATORS: [pack::Arithmetic; 4] =
    [pack::Arithmetic::Add, pack::Arithmetic::Subtract, pack::Arithmetic::Multiply, pack::Arithmetic::Divide];
const COMPARISONS: [Comparison; 4] =
    [Comparison::Equal, Comparison::NotEqual, Comparison::Less, Comparison::LessOrEqual];

// Every function has these registers, and takes the first four.
const TOKEN: Register = 0;
const MAYBE: Register = 1;
const NUMBERS: Range<Register> = 2..6;
const FLAG: Register = 6;
const MEMBER: Register = 7;
const LIST: Register = 8;
const RECORD: Register = 9;
const CROWD: Register = 10;
const UNIT: Register = 11;
const ONE: Register = 12;
/// One for each level of nesting.
const COUNTERS: Range<Register> = 13..16;

pub struct Generator<'a> {
    choices: Cycle<Iter<'a, u8>>,
    code: Vec<pack::Instruction>,
}

impl Generator<'_> {
    /// Each byte decides one thing, so that a fuzzer's small change makes a small difference.
    pub fn new(choices: &[u8]) -> Generator<'_> {
        Generator { choices: choices.iter().cycle(), code: Vec::new() }
    }

    pub fn arguments(&mut self) -> [Value; 4] {
        let maybe = if self.below(3) == 0 { Value::None } else { Value::Int(self.word()) };
        [Value::Token(TokenId(self.below(TOKENS))), maybe, Value::Int(self.word()), Value::Int(self.word())]
    }

    /// It may call the generated functions in `callees`.
    pub fn function(&mut self, callees: Range<u32>) -> Function {
        use Type::{Bool, Enum, Int, Token, Unit};
        let registers = [Token, Int.optional(), Int, Int, Int, Int, Bool, Enum(MEMBERS)];
        let more = [Int.list(), PAIR, Token.list(), Unit, Int, Int, Int, Int];
        self.code = vec![
            Constant { to: 4, value: self.word() },
            Constant { to: 5, value: self.word() },
            Constant { to: FLAG, value: 0 },
            Constant { to: MEMBER, value: 1 },
            Constant { to: ONE, value: 1 },
            intrinsic(LIST, Intrinsic::List, Subject::Type(Int), &[2, 3, 4]),
            intrinsic(RECORD, Intrinsic::Record, Subject::Type(PAIR), &[3, 5]),
        ];
        self.block(COUNTERS.start, &callees);
        // Every number counts towards the result, so that no wrong one goes unseen.
        for right in NUMBERS.skip(1) {
            self.code.push(Arithmetic { to: 2, operator: pack::Arithmetic::Subtract, left: 2, right });
        }
        self.code.push(Return { from: 2 });
        function(4, registers.into_iter().chain(more).collect(), std::mem::take(&mut self.code))
    }

    fn block(&mut self, counter: Register, callees: &Range<u32>) {
        for _ in 0..=self.below(6) {
            match self.below(8) {
                0 if COUNTERS.contains(&counter) => self.choice(counter, callees),
                1 if COUNTERS.contains(&counter) => self.repeat(counter, callees),
                2 if COUNTERS.contains(&counter) => self.each(counter, callees),
                _ => self.step(callees),
            }
        }
    }

    fn choice(&mut self, counter: Register, callees: &Range<u32>) {
        let (operator, left, right) = (self.pick(&COMPARISONS), self.number(), self.number());
        self.code.push(Compare { to: FLAG, operator, left, right });
        let when = self.below(2) == 0;
        let branch = self.emit(Branch { condition: FLAG, when, target: 0 });
        self.block(counter + 1, callees);
        if self.below(4) == 0 {
            // What follows, up to the other arm, is dead.
            self.code.push(Return { from: left });
        }
        let jump = self.emit(Jump { target: 0 });
        self.land(branch);
        self.block(counter + 1, callees);
        self.land(jump);
    }

    fn repeat(&mut self, counter: Register, callees: &Range<u32>) {
        let value = self.below(4) as Word;
        self.code.push(Constant { to: counter, value });
        let head = self.emit(Compare { to: FLAG, operator: Comparison::Less, left: counter, right: ONE });
        let exit = self.emit(Branch { condition: FLAG, when: true, target: 0 });
        self.block(counter + 1, callees);
        self.code.push(Arithmetic { to: counter, operator: pack::Arithmetic::Subtract, left: counter, right: ONE });
        self.code.push(Jump { target: head as u32 });
        self.land(exit);
    }

    fn each(&mut self, counter: Register, callees: &Range<u32>) {
        let value = self.pick(&[0, 0, 1, -1]);
        self.code.push(Constant { to: counter, value });
        let to = self.number();
        let head = self.emit(Next { to, list: LIST, index: counter, exit: 0 });
        self.block(counter + 1, callees);
        self.code.push(Jump { target: head as u32 });
        self.land(head);
    }

    fn step(&mut self, callees: &Range<u32>) {
        let (to, left, right, numbers) = (self.number(), self.number(), self.number(), Subject::Type(Type::Int));
        let code = match self.below(20) {
            0 => vec![Constant { to, value: self.word() }],
            1 => vec![Copy { to, from: left }, Copy { to: UNIT, from: LIST }],
            2 => vec![Constant { to: MAYBE, value: self.pick(&[NONE, 3, -3]) }],
            3 => vec![Unwrap { to, from: MAYBE }],
            4 => vec![Column { to, token: TOKEN, column: POOLS, member: None }],
            5 => vec![
                Constant { to: MEMBER, value: self.below(3) as Word },
                Column { to, token: TOKEN, column: POOLS, member: Some(MEMBER) },
            ],
            6 => vec![Field { to, record: RECORD, index: self.below(2) }],
            7 => vec![Length { to, list: LIST }],
            8 => vec![Element { to, list: LIST, index: self.pick(&[left, ONE]) }],
            9 => vec![intrinsic(LIST, Intrinsic::Push, numbers, &[LIST, left])],
            10 => vec![intrinsic(RECORD, Intrinsic::Record, Subject::Type(PAIR), &[left, right])],
            11 => vec![
                intrinsic(CROWD, Intrinsic::Tokens, Subject::None, &[]),
                Element { to: TOKEN, list: CROWD, index: left },
            ],
            12 => vec![intrinsic(UNIT, Intrinsic::Range, Subject::None, &[left, right])],
            13 => vec![intrinsic(to, Intrinsic::CallHost, ASK, &[left])],
            14 | 15 if !callees.is_empty() => {
                let callee = callees.start + self.below(callees.len() as u32);
                vec![call(self.pick(&[to, to, UNIT]), callee, &[TOKEN, MAYBE, left, right])]
            }
            _ => vec![Arithmetic { to, operator: self.pick(&OPERATORS), left, right }],
        };
        self.code.extend(code);
    }

    fn emit(&mut self, instruction: pack::Instruction) -> usize {
        self.code.push(instruction);
        self.code.len() - 1
    }

    /// Points an earlier jump at the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.code.len() as u32;
        if let Jump { target } | Branch { target, .. } | Next { exit: target, .. } = &mut self.code[jump] {
            *target = here;
        }
    }

    fn number(&mut self) -> Register {
        NUMBERS.start + self.below(NUMBERS.len() as u32) as Register
    }

    fn word(&mut self) -> Word {
        if self.below(6) == 0 { self.pick(&EDGES) } else { self.below(12) as Word - 3 }
    }

    fn pick<T: std::marker::Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.choices.next().map_or(0, |&choice| u32::from(choice) % bound)
    }
}
