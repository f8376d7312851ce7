//! The one small typed IR that both engines run.
//!
//! Fuel is part of its meaning: entering a function costs its number of instructions, and a jump
//! backwards costs the number of instructions from its target to itself, both included. Running
//! out is a fault. Entering first checks the call depth, then the fuel.

use std::slice;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::intrinsics::Intrinsic;
use crate::{ClassId, ColumnId, FunctionId, HostFunctionId, NONE, Place, Type, Word};

pub type Register = u16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Set for a `fn` that a host may call by name.
    pub name: Option<Arc<str>>,
    /// The arguments arrive in this many first registers.
    pub parameters: u16,
    pub registers: Vec<Type>,
    pub returns: Type,
    /// Ends in a `Return` or a `Jump`.
    pub code: Vec<Instruction>,
    /// The source of each instruction.
    pub places: Vec<Place>,
}

/// The order of the variants is part of the file format, so a new one goes last.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Instruction {
    Constant {
        to: Register,
        value: Word,
    },
    Copy {
        to: Register,
        from: Register,
    },
    /// Copies, and faults with `Absent` on [`NONE`].
    Unwrap {
        to: Register,
        from: Register,
    },
    Arithmetic {
        to: Register,
        operator: Arithmetic,
        left: Register,
        right: Register,
    },
    Compare {
        to: Register,
        operator: Comparison,
        left: Register,
        right: Register,
    },
    Jump {
        target: u32,
    },
    /// Jumps forwards when the condition equals `when`.
    Branch {
        condition: Register,
        when: bool,
        target: u32,
    },
    /// Loads a token's word from `column`, or from `member` columns further on.
    Column {
        to: Register,
        token: Register,
        column: ColumnId,
        member: Option<Register>,
    },
    /// Loads `heap[record + index]`.
    Field {
        to: Register,
        record: Register,
        index: u32,
    },
    /// Loads `heap[list]`.
    Length {
        to: Register,
        list: Register,
    },
    /// Loads `heap[list + LIST_HEADER + index]`, or faults with `OutOfRange`.
    Element {
        to: Register,
        list: Register,
        index: Register,
    },
    Call {
        to: Register,
        function: FunctionId,
        arguments: Box<[Register]>,
    },
    Intrinsic {
        to: Register,
        site: Box<Site>,
    },
    Return {
        from: Register,
    },
    /// The head of a loop over a list. Loads the element at `index` and adds 1 to `index`, or if there is
    /// no such element, jumps forwards to `exit`. The instructions between it and `exit` are the loop's body.
    Next {
        to: Register,
        list: Register,
        index: Register,
        exit: u32,
    },
}

/// The words before a list's elements: its length and its capacity.
pub const LIST_HEADER: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// Rounds down, also below zero.
    Divide,
}

/// Why arithmetic has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    DivisionByZero,
    Overflow,
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, left: Word, right: Word) -> Result<Word, NumberError> {
        let (left, right) = (i64::from(left), i64::from(right));
        number(match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left * right,
            Arithmetic::Divide if right == 0 => return Err(NumberError::DivisionByZero),
            Arithmetic::Divide => (left * right.signum()).div_euclid(right.abs()),
        })
    }
}

/// A wide result as a word, if the language has such a number.
#[inline]
pub fn number(wide: impl TryInto<Word>) -> Result<Word, NumberError> {
    match wide.try_into() {
        Ok(word) if word != NONE => Ok(word),
        _ => Err(NumberError::Overflow),
    }
}

/// Signed, on whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

impl Comparison {
    #[inline]
    pub fn holds(self, left: Word, right: Word) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
        }
    }
}

/// One call of an intrinsic.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub intrinsic: Intrinsic,
    pub subject: Subject,
    pub arguments: Box<[Register]>,
}

/// What a call of an intrinsic is about, as far as it is known before the game starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    None,
    Type(Type),
    Class(ClassId),
    Variable(Variable),
    /// The first of `count` columns in one family.
    Columns {
        first: ColumnId,
        count: u32,
    },
    /// A field of an event type.
    Field(Type, u32),
    Template(Arc<Template>),
    HostFunction(HostFunctionId),
}

/// Stored state, by its position among its owner's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Variable {
    Scene(u32),
    Token(u32),
    Instance(ClassId, u32),
}

/// A text as written, and the name and type of each hole.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Template {
    pub text: Arc<str>,
    pub holes: Vec<(Arc<str>, Type)>,
}

impl Instruction {
    /// Every register that it writes.
    pub fn outputs(&self) -> impl Iterator<Item = Register> + use<> {
        let index = if let Instruction::Next { index, .. } = *self { Some(index) } else { None };
        self.output().into_iter().chain(index)
    }

    /// Where it may go, other than to the following instruction.
    pub fn target(&self) -> Option<u32> {
        use Instruction::*;
        if let Jump { target } | Branch { target, .. } | Next { exit: target, .. } = *self {
            Some(target)
        } else {
            None
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut u32> {
        use Instruction::*;
        if let Jump { target } | Branch { target, .. } | Next { exit: target, .. } = self { Some(target) } else { None }
    }

    /// Every register that it names.
    pub(crate) fn registers_mut(&mut self) -> Vec<&mut Register> {
        use Instruction::*;
        match self {
            Jump { .. } => vec![],
            Constant { to: only, .. } | Branch { condition: only, .. } | Return { from: only } => vec![only],
            Copy { to, from } | Unwrap { to, from } | Field { to, record: from, .. } | Length { to, list: from } => {
                vec![to, from]
            }
            Arithmetic { to, left, right, .. } | Compare { to, left, right, .. } => vec![to, left, right],
            Column { to, token, member, .. } => [to, token].into_iter().chain(member).collect(),
            Element { to, list, index } | Next { to, list, index, .. } => vec![to, list, index],
            Call { to, arguments, .. } => arguments.iter_mut().chain([to]).collect(),
            Intrinsic { to, site } => site.arguments.iter_mut().chain([to]).collect(),
        }
    }

    /// The register that takes its result.
    pub fn output(&self) -> Option<Register> {
        use Instruction::*;
        match *self {
            Jump { .. } | Branch { .. } | Return { .. } => None,
            Constant { to, .. }
            | Copy { to, .. }
            | Unwrap { to, .. }
            | Arithmetic { to, .. }
            | Compare { to, .. }
            | Column { to, .. }
            | Field { to, .. }
            | Length { to, .. }
            | Element { to, .. }
            | Next { to, .. }
            | Call { to, .. }
            | Intrinsic { to, .. } => Some(to),
        }
    }

    /// The registers that it reads.
    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = Register> {
        use Instruction::*;
        let (first, rest): (_, &[Register]) = match self {
            Constant { .. } | Jump { .. } => (None, &[]),
            Copy { from, .. } | Unwrap { from, .. } | Return { from } => (Some(from), &[]),
            Arithmetic { left, right, .. } | Compare { left, right, .. } => (Some(left), slice::from_ref(right)),
            Branch { condition, .. } => (Some(condition), &[]),
            Column { token, member, .. } => (Some(token), member.as_slice()),
            Field { record, .. } => (Some(record), &[]),
            Length { list, .. } => (Some(list), &[]),
            Element { list, index, .. } | Next { list, index, .. } => (Some(list), slice::from_ref(index)),
            Call { arguments, .. } => (None, arguments),
            Intrinsic { site, .. } => (None, &site.arguments),
        };
        first.into_iter().chain(rest).copied()
    }

    pub fn reads(&self, register: Register) -> bool {
        self.inputs().any(|input| input == register)
    }
}
