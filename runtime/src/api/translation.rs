//! A pack's words in its readers' languages.

use std::sync::Arc;

use crate::data::{Text, Value};
use crate::engine::Rules;

impl Rules {
    /// The languages that the pack has translations for.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.pack().translations.keys().map(|language| &**language)
    }

    /// A label or a template in a language such as `fr-CA`, else in `fr`, else as it was written.
    pub fn translate_label(&self, language: &str, words: &Arc<str>) -> Arc<str> {
        let mut broader = std::iter::successors(Some(language), |tag| tag.rsplit_once('-').map(|(start, _)| start));
        broader.find_map(|tag| self.pack().translations.get(tag)?.get(words)).unwrap_or(words).clone()
    }

    /// A text in a language, with the labels and texts inside it.
    pub fn translate(&self, language: &str, text: &Text) -> Text {
        let values = text.values.iter().map(|(name, value)| (name.clone(), self.translate_value(language, value)));
        Text { template: self.translate_label(language, &text.template), values: values.collect() }
    }

    pub(crate) fn translate_value(&self, language: &str, value: &Value) -> Value {
        let mut value = value.clone();
        match &mut value {
            Value::Text(text) => *text = self.translate(language, text),
            Value::Instance { label, .. } | Value::Name { label, .. } => *label = self.translate_label(language, label),
            Value::List(values) => values.iter_mut().for_each(|it| *it = self.translate_value(language, it)),
            Value::Record(fields) => fields.iter_mut().for_each(|(_, it)| *it = self.translate_value(language, it)),
            _ => {}
        }
        value
    }
}
