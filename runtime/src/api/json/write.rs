//! A serde adapter that writes a pack's ids as their names, and passes all else through.

use serde::{Serialize, Serializer};
use turnwright_pack::Pack;

use super::ids::IdKind;

/// Wraps a value, a serializer, or one of a serializer's helpers, so that the pack reaches every part of the value.
pub(super) struct WithNames<'p, T> {
    pub inner: T,
    pub pack: &'p Pack,
}

fn wrap<T>(pack: &Pack, inner: T) -> WithNames<'_, T> {
    WithNames { inner, pack }
}

impl<T: Serialize + ?Sized> Serialize for WithNames<'_, &T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(wrap(self.pack, to))
    }
}

/// Methods that write something with no parts.
macro_rules! leaves {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

/// Methods that begin something with parts, and the helper that each gives.
macro_rules! compounds {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $helper:ident;)*) => {$(
        type $helper = WithNames<'p, S::$helper>;

        fn $method(self, $($argument: $ty),*) -> Result<Self::$helper, S::Error> {
            Ok(wrap(self.pack, self.inner.$method($($argument),*)?))
        }
    )*};
}

type Name = &'static str;

impl<'p, S: Serializer> Serializer for WithNames<'p, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, newtype: Name, value: &T) -> Result<S::Ok, S::Error> {
        let Some(kind) = IdKind::of(newtype) else {
            return self.inner.serialize_newtype_struct(newtype, &wrap(self.pack, value));
        };
        let id = serde_json::to_value(value).ok().and_then(|id| id.as_u64());
        self.inner.serialize_str(id.and_then(|id| (kind.name)(self.pack, id as u32)).map_or("", |name| name))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.inner.serialize_some(&wrap(self.pack, value))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.inner.serialize_newtype_variant(name, index, variant, &wrap(self.pack, value))
    }

    leaves! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    compounds! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeTupleVariant;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeStructVariant;
    }
}

/// Each helper wraps the parts that it is given.
macro_rules! helpers {
    ($($helper:ident: $($method:ident($($key:ident)?)),*;)*) => {$(
        impl<S: serde::ser::$helper> serde::ser::$helper for WithNames<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.inner.$method($($key,)? &wrap(self.pack, value))
            })*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

helpers! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
