//! Takes out of a value whatever a player may not know.

use std::sync::Arc;

use turnwright_pack::{EventId, Type};

use super::viewer::Viewer;
use crate::data::{Duration, Text, TokenId, Value};

/// What masking a text came upon.
#[derive(Default)]
pub(crate) struct Masked {
    /// The tokens that became "someone". None stands for an item or an effect that became "something".
    pub hidden: Vec<Option<TokenId>>,
    /// Whether it still names any token.
    pub names_a_token: bool,
}

impl Viewer<'_> {
    /// The value with no trace of what is hidden, or none if that leaves nothing.
    ///
    /// A list loses its hidden elements, and an optional field becomes `none`. A record cannot do without
    /// any other field. With [`Type::Unknown`], no field is optional.
    pub fn redact(self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty.present()) {
            (Value::Text(text), _) => Some(Value::Text(self.mask(text).0)),
            (Value::List(values), ty) => {
                let element = ty.element().unwrap_or(&Type::Unknown);
                Some(Value::List(values.iter().filter_map(|value| self.redact(value, element)).collect()))
            }
            (Value::Record(fields), &Type::Event(event)) => self.redact_event(event, fields),
            (Value::Record(fields), ty) => {
                let field = |(index, (name, value)): (usize, &(Arc<str>, Value))| {
                    Some((name.clone(), self.redact_field(ty, index, value)?))
                };
                fields.iter().enumerate().map(field).collect::<Option<_>>().map(Value::Record)
            }
            _ => self.can_show(value).then(|| value.clone()),
        }
    }

    fn redact_field(self, record: &Type, index: usize, value: &Value) -> Option<Value> {
        let declared = self.program().pack.fields(record).and_then(|fields| fields.get(index));
        let ty = declared.map_or(&Type::Unknown, |field| &field.ty);
        self.redact(value, ty).or(matches!(ty, Type::Optional(_)).then_some(Value::None))
    }

    /// A field that is marked secret, or private to another's token, is `none`.
    fn redact_event(self, event: EventId, fields: &[(Arc<str>, Value)]) -> Option<Value> {
        let [source, target] = self.parties(event, fields);
        if !source.iter().chain(&target).all(|&party| self.sees(party)) {
            return None;
        }
        let field = |(index, (name, value)): (usize, &(Arc<str>, Value))| {
            let shown = match self.admits(self.program().marks.field(event, index), source.or(target)) {
                true => self.redact_field(&Type::Event(event), index, value)?,
                false => Value::None,
            };
            Some((name.clone(), shown))
        };
        fields.iter().enumerate().map(field).collect::<Option<_>>().map(Value::Record)
    }

    /// An event's source and target.
    pub fn parties(self, event: EventId, fields: &[(Arc<str>, Value)]) -> [Option<TokenId>; 2] {
        let roles = &self.program().role_fields[event];
        [roles.source, roles.target].map(|index| match fields.get(index? as usize)? {
            (_, Value::Token(token)) => Some(*token),
            _ => None,
        })
    }

    /// False for a reference to something hidden. It does not look inside lists, records or texts.
    fn can_show(self, value: &Value) -> bool {
        match *value {
            Value::Token(token) | Value::Duration(Duration::Turn { token, .. }) => self.sees(token),
            Value::Instance { id, .. } => self.may_name(id),
            _ => true,
        }
    }

    /// The text with what is hidden left out of its lists, and unnamed elsewhere.
    pub fn mask(self, text: &Text) -> (Text, Masked) {
        let mut text = text.clone();
        let mut masked = Masked::default();
        self.mask_text(&mut text, &mut masked);
        (text, masked)
    }

    /// Whether the player can be shown all of a value.
    pub fn can_show_whole(self, value: &Value) -> bool {
        let mut masked = value.clone();
        self.mask_value(&mut masked, &mut Masked::default());
        masked == *value
    }

    fn mask_text(self, text: &mut Text, masked: &mut Masked) {
        if let Some(shorter) = text.joined_without(|element| !self.can_show(element)) {
            *text = shorter;
        }
        for (_, value) in Arc::make_mut(&mut text.values) {
            self.mask_value(value, masked);
        }
    }

    fn mask_value(self, value: &mut Value, masked: &mut Masked) {
        match value {
            Value::Text(text) => self.mask_text(text, masked),
            Value::List(values) => {
                values.retain(|value| self.can_show(value));
                values.iter_mut().for_each(|value| self.mask_value(value, masked));
            }
            Value::Record(fields) => fields.iter_mut().for_each(|(_, value)| self.mask_value(value, masked)),
            &mut Value::Token(token) if self.sees(token) => masked.names_a_token = true,
            &mut Value::Token(token) => {
                masked.hidden.push(Some(token));
                *value = "someone".into();
            }
            _ if self.can_show(value) => {}
            _ => {
                masked.hidden.push(None);
                *value = "something".into();
            }
        }
    }
}
