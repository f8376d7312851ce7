//! All that IR cannot do by itself, in one table.
//!
//! The checker, the verifier, both engines and the reference take their signatures and purity from it.

mod actions;
mod dice;
mod instances;
mod lists;
mod prompts;
mod script;
mod secrets;
mod signature;
mod space;
mod table;
mod world;

pub(crate) use dice::Die;
pub(crate) use prompts::Options;
pub use signature::{Access, Entry, Shape};
pub use table::Intrinsic;

use crate::pack::{ClassId, Subject, Type, Word, builtin};
use crate::{InstanceId, TokenId};

/// One call, as its implementation sees it.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    subject: &'a Subject,
    words: &'a [Word],
}

impl<'a> Call<'a> {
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

    fn ty(self) -> &'a Type {
        if let Subject::Type(ty) = self.subject { ty } else { &Type::Never }
    }

    fn class(self) -> ClassId {
        if let Subject::Class(class) = self.subject { *class } else { builtin::EFFECT }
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
        self.map_or(crate::pack::NONE, T::into_word)
    }
}
