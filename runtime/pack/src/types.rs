//! The types of the language, shared by the checker and the verifier.

use std::sync::Arc;

use crate::{ClassId, EnumId, EventId, RecordId};

/// Every value is one word while rules run: a number, an id, or a position in the heap.
pub type Word = i32;

/// The word of an absent optional. No number takes this value, so negation cannot overflow.
pub const NONE: Word = Word::MIN;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of code with a reported mistake. It fits everywhere, and never reaches a pack.
    Unknown,
    /// Has no values: the type of `return`, and of the elements of `[]`.
    Never,
    /// No result. A parameter of this type ignores its argument.
    Unit,
    Bool,
    Int,
    Text,
    Dice,
    Duration,
    Cell,
    Token,
    Enum(EnumId),
    Record(RecordId),
    Event(EventId),
    /// An item or an effect of this class, or of one descended from it.
    Instance(ClassId),
    List(Arc<Type>),
    /// Never nests: the word is the value's own, or [`NONE`].
    Optional(Arc<Type>),
}

impl Type {
    pub fn list(self) -> Type {
        Type::List(Arc::new(self))
    }

    pub fn optional(self) -> Type {
        match self {
            Type::Optional(_) | Type::Unknown => self,
            _ => Type::Optional(Arc::new(self)),
        }
    }

    /// The type without its `?`.
    pub fn present(&self) -> &Type {
        match self {
            Type::Optional(inner) => inner,
            _ => self,
        }
    }

    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) => Some(element),
            _ => None,
        }
    }

    /// As an author writes it, with `declared` naming the enums, records, events and classes.
    pub fn name(&self, declared: &dyn Fn(&Type) -> String) -> String {
        match self {
            Type::Enum(_) | Type::Record(_) | Type::Event(_) | Type::Instance(_) => declared(self),
            Type::Optional(inner) if **inner == Type::Never => "none".into(),
            Type::Optional(inner) => format!("{}?", inner.name(declared)),
            Type::List(element) => format!("[{}]", element.name(declared)),
            Type::Unknown | Type::Never => String::new(),
            Type::Unit => "nothing".into(),
            _ => format!("{self:?}"),
        }
    }

    /// Whether the word is the whole value, so that equal words mean equal values.
    pub fn is_scalar(&self) -> bool {
        !matches!(
            self.present(),
            Type::Text | Type::Dice | Type::Duration | Type::Record(_) | Type::Event(_) | Type::List(_)
        )
    }
}

/// Knows which class descends from which, and which action is in which group.
pub trait Lineage {
    fn parent(&self, class: ClassId) -> Option<ClassId>;

    /// The event of an action's group.
    fn group(&self, event: EventId) -> Option<EventId>;

    /// The class, then its ancestors.
    fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.parent(class))
    }

    fn descends(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.lineage(class).any(|class| class == ancestor)
    }

    /// Whether a word of type `from` is also a word of type `to`.
    fn fits(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown | Type::Never, _) | (_, Type::Unknown) => true,
            (Type::Optional(from), Type::Optional(to)) | (Type::List(from), Type::List(to)) => self.fits(from, to),
            (_, Type::Optional(to)) => self.fits(from, to),
            (Type::Instance(from), Type::Instance(to)) => self.descends(*from, *to),
            (Type::Event(from), Type::Event(to)) => {
                std::iter::successors(Some(*from), |&it| self.group(it)).any(|it| it == *to)
            }
            _ => from == to,
        }
    }
}
