//! Help for the words that authors bring from other languages, or put in the wrong place.

use turnwright_runtime::pack::{Sort, Type, builtin};

use super::Checker;
use crate::symbols::Symbol;

/// For `value.word`, when there is no such thing.
pub(super) fn for_member(ty: &Type, word: &str) -> Option<&'static str> {
    Some(match (ty, word) {
        (Type::List(_), "length" | "len" | "size") => "write `count`",
        (Type::List(_), "filter" | "select") => "write `where`",
        (Type::List(_), "some" | "exists") => "write `any`",
        (Type::List(_), "every") => "write `all`",
        (Type::List(_), "sort" | "sorted") => "write `sort_by(it => ...)`",
        (Type::List(_), "index_of" | "indexOf" | "index") => "write `position_of`",
        (Type::List(_), "contains" | "includes" | "has") => "write `list has value`",
        (Type::List(_), "push" | "append" | "add") => "write `list += [value]`",
        (Type::List(_), "without" | "delete") => "write `list - [value]`",
        (Type::List(_), "each" | "for_each" | "forEach") => "write `for it in list { ... }`",
        (Type::Token | Type::Instance(_) | Type::Enum(_), "name" | "label") => {
            "put the thing itself in a text, as in \"{self}\""
        }
        (Type::Token, "position" | "cell") => "write `at`",
        _ => return None,
    })
}

/// For a name that is not declared, where a `what` is needed.
pub(super) fn for_unknown(what: &str, word: &str) -> Option<&'static str> {
    Some(match (what, word) {
        ("condition or template", "ally" | "hostile") => "write `is_ally(self, other)` or `is_hostile(self, other)`",
        ("filter", "self" | "ally" | "hostile" | "neutral" | "other") => "join roles with `or`",
        ("period or event", _) => {
            "the periods are `turn`, `round`, `combat` and `scene`; declare any other as an event"
        }
        _ => return None,
    })
}

impl Checker<'_> {
    /// For a name that is declared as something other than the `what` that is needed.
    pub(super) fn hint_for_sort(&self, what: &str, symbol: Symbol, word: &str) -> Option<String> {
        let sort = if let Symbol::Class(class) = symbol { Some(self.class(class).sort) } else { None };
        Some(match (what, symbol, sort) {
            ("condition or template", _, Some(Sort::Item | Sort::Effect)) => format!("write `has {word}`"),
            ("condition or template", Symbol::Variant(builtin::SIDES, _), _) => format!("write `.side == {word}`"),
            ("condition or template", Symbol::Column(_) | Symbol::Variable(_) | Symbol::Function(_), _) => {
                format!("write `.{word}`")
            }
            ("item or buff", _, Some(Sort::Condition | Sort::Template)) => format!("write `is {word}`"),
            ("buff or condition", _, Some(Sort::Item)) => format!("write `give(token, {word})`"),
            ("condition", _, Some(Sort::Effect)) => format!("write `on start {{ apply {word} to bearer }}`"),
            ("event", _, Some(Sort::Condition)) => {
                format!("trigger on `condition_gained`, with `when event.condition == {word}`")
            }
            ("event", Symbol::Column(_), _) => format!("write `{word} changes`"),
            ("filter", Symbol::Function(_), _) => "declare it with `filter`, or call it in a `when`".into(),
            _ => return None,
        })
    }
}
