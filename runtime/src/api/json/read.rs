//! A serde adapter that reads names as a pack's ids, and passes all else through.

use std::fmt;

use serde::Deserialize;
use serde::Deserializer;
use serde::de::{DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::de::{Error, IntoDeserializer};

use super::ids::IdKind;
use crate::api::save::Naming;

/// Wraps a deserializer, a visitor, or one of their helpers, so that the names reach every part of a value.
pub(crate) struct ByName<'n, T> {
    pub inner: T,
    pub naming: &'n Naming,
}

fn wrap<T>(naming: &Naming, inner: T) -> ByName<'_, T> {
    ByName { inner, naming }
}

type Name = &'static str;

/// Methods for what may have ids among its parts.
macro_rules! compounds {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($argument,)* wrap(self.naming, visitor))
        }
    )*};
}

/// Methods for what has none. That includes `deserialize_any`, which only values use.
macro_rules! leaves {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method(visitor)
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for ByName<'_, D> {
    type Error = D::Error;

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, newtype: Name, visitor: V) -> Result<V::Value, D::Error> {
        let Some(kind) = IdKind::of(newtype) else {
            return self.inner.deserialize_newtype_struct(newtype, wrap(self.naming, visitor));
        };
        let id = self.naming.id(&kind, &String::deserialize(self.inner)?).map_err(D::Error::custom)?;
        visitor.visit_newtype_struct(id.into_deserializer())
    }

    compounds! {
        deserialize_option();
        deserialize_unit_struct(name: Name);
        deserialize_seq();
        deserialize_tuple(length: usize);
        deserialize_tuple_struct(name: Name, length: usize);
        deserialize_map();
        deserialize_struct(name: Name, fields: &'static [Name]);
        deserialize_enum(name: Name, variants: &'static [Name]);
    }

    leaves! {
        deserialize_any deserialize_bool deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_u8
        deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32 deserialize_f64 deserialize_char deserialize_str
        deserialize_string deserialize_bytes deserialize_byte_buf deserialize_unit deserialize_identifier
        deserialize_ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for ByName<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(wrap(self.naming, from))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(wrap(self.naming, from))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, from: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(wrap(self.naming, from))
    }

    fn visit_map<A: MapAccess<'de>>(self, from: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(wrap(self.naming, from))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(wrap(self.naming, from))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for ByName<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(wrap(self.naming, from))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for ByName<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(wrap(self.naming, seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for ByName<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(wrap(self.naming, seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(wrap(self.naming, seed))
    }
}

impl<'de, 'n, A: EnumAccess<'de>> EnumAccess<'de> for ByName<'n, A> {
    type Error = A::Error;
    type Variant = ByName<'n, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        self.inner.variant_seed(seed).map(|(name, contents)| (name, wrap(self.naming, contents)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for ByName<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(wrap(self.naming, seed))
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, A::Error> {
        self.inner.tuple_variant(length, wrap(self.naming, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [Name], visitor: V) -> Result<V::Value, A::Error> {
        self.inner.struct_variant(fields, wrap(self.naming, visitor))
    }
}
