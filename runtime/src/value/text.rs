//! Text that keeps its references, so that each viewer can be shown their own version.

use std::sync::Arc;

use super::Value;
use crate::TokenId;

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

impl Text {
    /// The text in words, with each token named by `name`.
    pub fn render(&self, name: &dyn Fn(TokenId) -> String) -> String {
        if self.values.is_empty() {
            return self.template.to_string();
        }
        let mut rendered = String::new();
        let mut rest = &*self.template;
        while let Some((literal, tail)) = rest.split_once('{') {
            rendered.push_str(literal);
            let hole = self
                .values
                .iter()
                .find_map(|(hole, value)| Some((value, tail.strip_prefix(&**hole)?.strip_prefix('}')?)));
            rest = match hole {
                Some((value, after)) => {
                    rendered.push_str(&value.render(name));
                    after
                }
                None => {
                    rendered.push('{');
                    tail.strip_prefix('{').unwrap_or(tail)
                }
            };
        }
        rendered + rest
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

    /// How many texts lie inside one another here.
    pub(crate) fn depth(&self) -> usize {
        fn of(value: &Value) -> usize {
            match value {
                Value::Text(text) => text.depth(),
                Value::List(values) => values.iter().map(of).max().unwrap_or(0),
                Value::Record(fields) => fields.iter().map(|(_, value)| of(value)).max().unwrap_or(0),
                _ => 0,
            }
        }
        1 + self.values.iter().map(|(_, value)| of(value)).max().unwrap_or(0)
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
