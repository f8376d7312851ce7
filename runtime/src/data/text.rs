//! Text that keeps its references, so that each viewer can be shown their own version.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ids::TokenId;
use super::value::Value;

const SEPARATOR: &str = "separator";

/// A template and the values of its holes.
///
/// `{name}` in the template stands for the value of that name, and `{{` for a brace. A text with no
/// values is taken letter for letter. Values are never read as templates themselves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub template: Arc<str>,
    pub values: Arc<[(Arc<str>, Value)]>,
}

/// A stretch of a text.
pub(super) enum Piece<'t> {
    Words(&'t str),
    Value(&'t Value),
}

impl Text {
    /// The text in words, with each token named by `name`.
    pub fn render(&self, name: &dyn Fn(TokenId) -> String) -> String {
        let mut words = String::with_capacity(2 * self.template.len());
        self.render_onto(&mut words, name);
        words
    }

    pub(super) fn render_onto(&self, words: &mut String, name: &dyn Fn(TokenId) -> String) {
        for piece in self.pieces() {
            match piece {
                Piece::Words(more) => *words += more,
                Piece::Value(value) => value.render_onto(words, name),
            }
        }
    }

    /// Its words and the values of its holes, in the order in which they read.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let holes: BTreeMap<_, _> = self.values.iter().map(|(hole, value)| (&**hole, value)).collect();
        let mut rest = &*self.template;
        std::iter::from_fn(move || {
            let length = rest.find('{').filter(|_| !holes.is_empty()).unwrap_or(rest.len());
            if length > 0 {
                let words = &rest[..length];
                rest = &rest[length..];
                return Some(Piece::Words(words));
            }
            let tail = rest.strip_prefix('{')?;
            let (hole, after) = tail.split_at(tail.find(['{', '}']).unwrap_or(0));
            if let Some((value, after)) = holes.get(hole).zip(after.strip_prefix('}')) {
                rest = after;
                return Some(Piece::Value(value));
            }
            rest = tail.strip_prefix('{').unwrap_or(tail);
            Some(Piece::Words("{"))
        })
    }

    /// The elements in words, with the separator between them. Each stays a value, so that it can still be hidden.
    pub(crate) fn joined(elements: impl IntoIterator<Item = Value>, separator: Value) -> Text {
        let mut holes = Vec::new();
        let mut values = vec![(SEPARATOR.into(), separator)];
        for (element, number) in elements.into_iter().zip(1..) {
            holes.push(format!("{{{number}}}"));
            values.push((format!("{number}").into(), element));
        }
        Text { template: holes.join("{separator}").into(), values: values.into() }
    }

    /// A [`joined`](Text::joined) text less some of its elements. None for any other, or if all stay.
    pub(crate) fn joined_without(&self, is_left_out: impl Fn(&Value) -> bool) -> Option<Text> {
        let hole = |name: &str| self.values.iter().find(|(hole, _)| **hole == *name).map(|(_, value)| value);
        let separator = hole(SEPARATOR)?;
        let mut numbered: Vec<_> =
            self.values.iter().filter_map(|(name, value)| Some((name.parse::<u32>().ok()?, value))).collect();
        numbered.sort_by_key(|&(number, _)| number);
        let elements = || numbered.iter().map(|&(_, value)| value);
        let is_joined = Text::joined(elements().cloned(), separator.clone()).template == self.template;
        let kept = elements().filter(|value| !is_left_out(value)).cloned();
        (is_joined && elements().any(&is_left_out)).then(|| Text::joined(kept, separator.clone()))
    }

    pub(crate) fn size(&self) -> usize {
        self.template.len() + self.values.iter().map(|(_, value)| value.size()).sum::<usize>()
    }

    /// How many texts, lists and records lie inside one another here.
    pub(crate) fn depth(&self) -> usize {
        1 + self.values.iter().map(|(_, value)| value.depth()).max().unwrap_or(0)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text { template: text.into(), values: Arc::default() }
    }
}

impl From<Arc<str>> for Text {
    fn from(template: Arc<str>) -> Text {
        Text { template, values: Arc::default() }
    }
}
