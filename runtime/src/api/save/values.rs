//! Carries one value over: its variants and fields take the names that they have now.

use std::sync::Arc;

use turnwright_pack::Type;

use super::naming::Naming;
use crate::data::{Outcome, Stop, Value};
use crate::engine::Rules;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The world stored it, so it has exactly the type that it was declared with.
    World,
    /// A host sent it, and may have written a token as a number or a variant as a string.
    Host,
}

/// `dropped` takes the names in it that the rules have removed.
pub(super) fn carried(
    value: &Value,
    ty: &Type,
    origin: Origin,
    rules: &Rules,
    naming: &Naming,
    dropped: &mut Vec<Arc<str>>,
) -> Outcome<Value> {
    let pack = rules.pack();
    Ok(match (value, ty.present()) {
        (Value::Name { name, .. }, &Type::Enum(id)) => {
            let word = naming.find(name, |name| rules.program().variant(id, name))?;
            dropped.extend(word.is_none().then(|| name.clone()));
            word.map_or(Value::None, |word| Value::scalar(pack, word, ty.present()))
        }
        (Value::List(values), Type::List(element)) => {
            let values = values.iter().map(|value| carried(value, element, origin, rules, naming, dropped));
            Value::List(values.collect::<Outcome<_>>()?)
        }
        (Value::Record(saved), ty) if let Some(fields) = pack.fields(ty) => {
            let mut kept = Vec::<(Arc<str>, Value)>::new();
            for (name, value) in saved {
                let is_saved = |name: &str| saved.iter().any(|(other, _)| **other == *name);
                match naming.find_among(name, is_saved, |name| fields.iter().find(|field| *field.name == *name))? {
                    Some(it) => kept.push((it.name.clone(), carried(value, &it.ty, origin, rules, naming, dropped)?)),
                    None => dropped.push(name.clone()),
                }
            }
            // JSON gives an object's keys no order.
            kept.sort_by_key(|(name, _)| fields.iter().position(|field| field.name == *name));
            Value::Record(kept)
        }
        (_, ty) if let Some(meant) = value.coerced_to(ty) => match origin {
            Origin::World => return Err(Stop::invalid("its type has changed")),
            Origin::Host => carried(&meant, ty, origin, rules, naming, dropped)?,
        },
        _ => value.clone(),
    })
}
