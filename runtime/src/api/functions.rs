//! Host functions as Rust closures, checked against the pack's declarations before any game starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use turnwright_pack::{Cell, HostFunction, Type};

use crate::data::{Dice, InstanceId, TokenId, Value};
use crate::engine::Rules;
use crate::engine::host::{Host, HostError};

impl Rules {
    /// Checks the names of the functions that a host provides.
    pub(crate) fn check_host(&self, provided: &[&str]) -> Result<(), HostError> {
        let declared = &self.pack().host_functions;
        if let Some(name) = provided.iter().find(|name| declared.iter().all(|it| *it.name != ***name)) {
            return Err(HostError::Undeclared(name.to_string()));
        }
        let missing = declared.iter().find(|it| it.fallback.is_none() && !provided.contains(&&*it.name));
        missing.map_or(Ok(()), |it| Err(HostError::Missing(it.name.to_string())))
    }
}

/// A Rust type that a host function can take or return. [`Value`] stands for any type.
pub trait HostType: Into<Value> {
    fn fits(ty: &Type) -> bool;
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! host_types {
    ($($rust:ty: $ty:pat, $value:pat => $result:expr;)*) => {$(
        impl HostType for $rust {
            fn fits(ty: &Type) -> bool {
                matches!(ty, $ty)
            }

            #[allow(irrefutable_let_patterns, reason = "`Value` takes anything")]
            fn from_value(value: &Value) -> Option<Self> {
                if let $value = value { Some($result) } else { None }
            }
        }
    )*};
}

host_types! {
    (): Type::Unit, Value::None => ();
    bool: Type::Bool, Value::Bool(value) => *value;
    i32: Type::Int, Value::Int(value) => *value;
    Cell: Type::Cell, Value::Cell(cell) => *cell;
    Dice: Type::Dice, Value::Dice(dice) => dice.clone();
    TokenId: Type::Token, Value::Token(token) => *token;
    InstanceId: Type::Instance(_), Value::Instance { id, .. } => *id;
    String: Type::Text, Value::Text(text) => text.template.to_string();
    Value: _, value => value.clone();
}

impl<T: HostType> HostType for Option<T> {
    fn fits(ty: &Type) -> bool {
        matches!(ty, Type::Optional(inner) if T::fits(inner))
    }

    fn from_value(value: &Value) -> Option<Self> {
        if *value == Value::None { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: HostType> HostType for Vec<T> {
    fn fits(ty: &Type) -> bool {
        ty.element().is_some_and(T::fits)
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::List(values) = value { values.iter().map(T::from_value).collect() } else { None }
    }
}

/// A closure of up to six [`HostType`]s.
pub trait HostClosure<Parameters>: Send + Sync + 'static {
    fn fits(parameters: &[Type], returns: &Type) -> bool;
    fn call(&self, arguments: &[Value]) -> Option<Value>;
}

macro_rules! closures {
    ($($($ty:ident $name:ident)*;)*) => {$(
        impl<Closure, Returns: HostType, $($ty: HostType),*> HostClosure<($($ty,)*)> for Closure
        where
            Closure: Fn($($ty),*) -> Returns + Send + Sync + 'static,
        {
            fn fits(parameters: &[Type], returns: &Type) -> bool {
                matches!(parameters, [$($name),*] if $($ty::fits($name) &&)* Returns::fits(returns))
            }

            fn call(&self, arguments: &[Value]) -> Option<Value> {
                let [$($name),*] = arguments else { return None };
                Some(self($($ty::from_value($name)?),*).into())
            }
        }
    )*};
}

closures! { ; A a; A a B b; A a B b C c; A a B b C c D d; A a B b C c D d E e; A a B b C c D d E e F f; }

type Untyped = dyn Fn(&[Value]) -> Option<Value> + Send + Sync;

#[derive(Clone)]
struct Provided {
    fits: fn(&[Type], &Type) -> bool,
    call: Arc<Untyped>,
}

/// A [`Host`] made of closures. It is cheap to clone, for any number of worlds.
#[derive(Clone, Default)]
pub struct HostFunctions(BTreeMap<String, Provided>);

impl HostFunctions {
    pub fn with<Parameters, F: HostClosure<Parameters>>(mut self, name: &str, function: F) -> HostFunctions {
        self.0.insert(name.into(), Provided { fits: F::fits, call: Arc::new(move |values| function.call(values)) });
        self
    }
}

impl Host for HostFunctions {
    fn check(&self, rules: &Rules) -> Result<(), HostError> {
        rules.check_host(&Vec::from_iter(self.0.keys().map(String::as_str)))?;
        let pack = rules.pack();
        let differs = |it: &&HostFunction| {
            self.0.get(&*it.name).is_some_and(|provided| !(provided.fits)(&it.parameters, &it.returns))
        };
        pack.host_functions.iter().find(differs).map_or(Ok(()), |it| {
            let parameters = Vec::from_iter(it.parameters.iter().map(|ty| pack.type_name(ty))).join(", ");
            let declared = format!("({parameters}) -> {}", pack.type_name(&it.returns));
            Err(HostError::Signature { name: it.name.to_string(), declared })
        })
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
        Some((self.0.get(name)?.call)(arguments).ok_or_else(|| "it was given values of other types".into()))
    }
}
