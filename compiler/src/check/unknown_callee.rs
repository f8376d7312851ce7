//! The message for a function, a method or a field that does not exist.

use turnwright_runtime::pack::Type;
use turnwright_runtime::pack::intrinsics::Intrinsic;

use super::calls::CallArguments;
use super::lists::METHODS;
use super::notes::CURSOR;
use super::{Checker, Value, hints};
use crate::diagnostic::Code;
use crate::symbols::{Namespace, Symbol};

const MOST_FIELDS_LISTED: usize = 40;

impl Checker<'_> {
    pub(super) fn unknown_callee(&mut self, CallArguments { name, receiver, .. }: CallArguments) -> Value {
        let text = &name.text;
        let ty = receiver.as_ref().map(|(value, _)| &value.ty);
        let message = match ty {
            Some(ty) if self.may_lack_fields(ty) => return self.unknown(),
            None if let Some(other) = self.meanings(name).next() => {
                let message = format!("`{text}` is {}, which cannot be called", self.describe(other.symbol));
                return self.fail(Code::WrongSort, name.span, message);
            }
            _ if text.is_empty() => return self.unknown(),
            None => format!("there is no function or event called `{text}`"),
            Some(Type::Token) => format!("a token has no stat or function called `{text}`"),
            Some(ty) => format!("`{}` has nothing called `{text}`", self.type_name(ty)),
        };
        let is_this = receiver.as_ref().is_some_and(|(_, span)| self.source(*span) == "this");
        let hint = match ty {
            Some(&Type::Instance(class))
                if is_this && self.symbols.classes.get(class).is_none() && !text.ends_with(CURSOR) =>
            {
                Some("here `this` is the new effect or duration; for a field of what applies it, leave out `this.`")
            }
            Some(ty) => hints::for_member(ty, text),
            None => hints::for_unknown("function", text),
        };
        let fields = ty.map(|ty| self.field_names(ty)).unwrap_or_default();
        let candidates = self.callable_names(ty, text.ends_with(CURSOR));
        let finding = self.report(Code::UnknownName, name.span, message);
        match hint {
            Some(hint) => finding.help(hint),
            None => finding.suggest(text, candidates.iter().chain(&fields).map(String::as_str)),
        };
        if !fields.is_empty() {
            let more = if fields.len() > MOST_FIELDS_LISTED { " and more" } else { "" };
            let listed = format!("`{}`{more}", fields[..fields.len().min(MOST_FIELDS_LISTED)].join("`, `"));
            finding.help = Some(match &finding.help {
                Some(help) => format!("{help} (its fields are {listed})"),
                None => format!("its fields are {listed}"),
            });
        }
        self.unknown()
    }

    /// The fields of a type that an author can name.
    fn field_names(&self, ty: &Type) -> Vec<String> {
        let mut names: Vec<String> = match *ty {
            Type::Instance(class) => self.class_fields(class).into_iter().map(|(_, field)| field.name).collect(),
            _ => self.fields(ty).iter().map(|field| field.name.clone()).collect(),
        };
        names.retain(|name| name.starts_with(|first: char| first.is_alphabetic() || first == '_'));
        names
    }

    /// What can be called on the receiver, or with none, alone. An editor sorts out its completions itself.
    fn callable_names(&self, receiver: Option<&Type>, is_completion: bool) -> Vec<String> {
        let required = receiver.filter(|_| !is_completion);
        let fits = |symbol| required.is_none_or(|ty| !self.function_rejects(symbol, ty));
        let mut names = Vec::from_iter(self.names_where(|it| it.namespace == Some(Namespace::Call) && fits(it.symbol)));
        let intrinsics = Intrinsic::ALL.iter().filter(|&&it| required.is_none_or(|ty| self.intrinsic_takes(it, ty)));
        let intrinsics =
            intrinsics.map(|it| it.signature().name).filter(|it| receiver.is_some() || !it.starts_with('.'));
        names.extend(intrinsics.map(|it| it.trim_start_matches('.')));
        match receiver {
            Some(Type::Token) => {
                let is_attached = |symbol| matches!(symbol, Symbol::Class(_));
                names.extend(self.names_where(|it| it.namespace == Some(Namespace::Member) || is_attached(it.symbol)));
                names.extend(["items", "effects"]);
            }
            Some(Type::List(_)) => names.extend(METHODS),
            _ => {}
        }
        names.into_iter().map(String::from).collect()
    }
}
