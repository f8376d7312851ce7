//! Who plays a part in an event.

use turnwright_pack::{NONE, Word};

use super::Raised;
use crate::data::TokenId;
use crate::program::Program;
use crate::store::{Heap, Store};

/// An event's source and targets, as they were when it was made.
#[derive(Clone)]
pub(crate) struct EventContext {
    pub record: Word,
    pub source: Option<TokenId>,
    pub target: Option<TokenId>,
    /// A list, or [`NONE`].
    targets: Word,
}

impl EventContext {
    #[inline]
    pub fn of(program: &Program, heap: &Heap, Raised { event, record }: Raised) -> EventContext {
        let roles = &program.role_fields[event];
        let field = |index: Option<u32>| index.map_or(NONE, |index| heap.field(record, index));
        EventContext {
            record,
            source: TokenId::from_word(field(roles.source)),
            target: TokenId::from_word(field(roles.target)),
            targets: field(roles.targets),
        }
    }

    /// Those in `targets`, and then the one in `target`.
    #[inline]
    pub fn targets<'a>(&self, heap: &'a Heap) -> impl Iterator<Item = TokenId> + use<'a> {
        let listed = if self.targets == NONE { &[] } else { heap.list(self.targets) };
        listed.iter().map(|&word| TokenId(word as u32)).chain(self.target)
    }

    /// Whether its source is concealed. Bystanders then do not notice it, and [few](super::concealed) rules answer it.
    #[inline]
    pub fn is_concealed(&self, store: &Store) -> bool {
        self.source.is_some_and(|source| store.is_concealed(source))
    }
}
