//! Text that keeps its references, so that each viewer can be shown their own version.

use std::sync::Arc;

use super::Value;
use crate::TokenId;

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
