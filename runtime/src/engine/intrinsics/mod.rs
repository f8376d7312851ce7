//! The code behind each intrinsic. Their ids and signatures are in the `turnwright-pack` crate.

mod actions;
mod dice;
mod edits;
mod instances;
mod lists;
mod prompts;
mod script;
mod secrets;
mod space;
mod table;
mod world;

use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{Cell, ClassId, ColumnId, EventId, NONE, Site, Subject, Type, Variable, Word, builtin};

pub(crate) use table::{Implementation, implementation};

use crate::data::{FaultKind, InstanceId, Outcome, TokenId};

/// Whether an intrinsic may change the game or its outputs. Pure code gets 0 from such a one, with nothing done.
#[inline(always)]
pub fn needs_engine(intrinsic: Intrinsic) -> bool {
    matches!(implementation(intrinsic), Implementation::Acts(_))
}

/// One call, as its implementation sees it. Indexing it gives the words of its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    subject: &'a Subject,
    words: &'a [Word],
}

/// These accessors trust the call, as the verifier has checked its subject and arguments.
impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(site: &'a Site, words: &'a [Word]) -> Call<'a> {
        Call { subject: &site.subject, words }
    }

    #[inline]
    fn token(self, index: usize) -> TokenId {
        TokenId(self.words[index] as u32)
    }

    fn maybe_token(self, index: usize) -> Option<TokenId> {
        TokenId::from_word(self.words[index])
    }

    fn instance(self, index: usize) -> InstanceId {
        InstanceId(self.words[index] as u32)
    }

    fn cell(self, index: usize) -> Cell {
        Cell::from_word(self.words[index])
    }

    fn ty(self) -> &'a Type {
        if let Subject::Type(ty) = self.subject { ty } else { &Type::Never }
    }

    fn class(self) -> ClassId {
        if let Subject::Class(class) = self.subject { *class } else { builtin::EFFECT }
    }

    fn variable(self) -> Variable {
        let Subject::Variable(variable) = self.subject else { unreachable!("verified to be a variable") };
        *variable
    }

    /// The column that the second argument picks from the subject's family.
    fn column(self) -> Outcome<ColumnId> {
        match *self.subject {
            Subject::Columns { first, count } if (self[1] as u32) < count => Ok(ColumnId(first.0 + self[1] as u32)),
            _ => Err(FaultKind::OutOfRange.into()),
        }
    }

    fn event(self) -> EventId {
        let Type::Event(event) = self.ty() else { unreachable!("verified to be an event") };
        *event
    }
}

impl std::ops::Index<usize> for Call<'_> {
    type Output = Word;

    #[inline]
    fn index(&self, index: usize) -> &Word {
        &self.words[index]
    }
}

/// What an implementation may return.
trait IntoWord {
    fn into_word(self) -> Word;
}

macro_rules! into_word {
    ($($ty:ty => $convert:expr),* $(,)?) => {$(
        impl IntoWord for $ty {
            #[inline]
            fn into_word(self) -> Word {
                $convert(self)
            }
        }
    )*};
}

into_word! {
    () => |()| 0,
    Word => |word| word,
    bool => Word::from,
    TokenId => TokenId::word,
    InstanceId => InstanceId::word,
}

impl<T: IntoWord> IntoWord for Option<T> {
    fn into_word(self) -> Word {
        self.map_or(NONE, T::into_word)
    }
}
