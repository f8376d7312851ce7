//! Things that can be read, and sometimes written: `a`, `a.b` and `a[b]`.

use turnwright_grammar::ast::{Expr, ExprKind, Name, Span};
use turnwright_runtime::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;

use super::code::Witness;
use super::lists::METHODS;
use super::{Checker, Value, hints, narrowing};
use crate::diagnostic::Code;
use crate::symbols::{ColumnSort, Parameter, Space, Symbol};

#[derive(Clone)]
pub(super) enum Place {
    Value(Value),
    /// A local `var`.
    Mutable(Value),
    /// A dotted name on a token, which may not be whole yet.
    Path {
        token: Value,
        path: String,
        span: Span,
    },
    Column {
        token: Value,
        first: ColumnId,
        count: u32,
        member: Option<Value>,
    },
    Variable {
        variable: Variable,
        owner: Value,
        mutable: bool,
    },
    Field {
        record: Value,
        index: usize,
    },
    Enum(EnumId),
    /// From the reactor to the event's source.
    Distance,
    /// Who caused this effect.
    SourceOf(Value),
    /// A name from outside an effect's block, which becomes a field when it is used.
    Captured {
        class: ClassId,
        owner: Value,
        ty: Type,
    },
}

impl<'a> Checker<'a> {
    /// The fields of a record or an event.
    pub(super) fn fields(&self, ty: &Type) -> &'a [Parameter] {
        match *ty {
            Type::Record(id) => &self.symbols.records[id].parameters,
            Type::Event(id) => &self.symbols.events[id].signature.parameters,
            _ => &[],
        }
    }

    pub(super) fn place(&mut self, expr: &Expr, wanted: Option<&Type>) -> Place {
        match &expr.kind {
            ExprKind::Name(name) => self.name(name, wanted),
            ExprKind::Member(base, name) => self.member(base, name),
            ExprKind::Index(base, index) => self.index(base, index),
            _ => Place::Value(self.expression(expr, wanted)),
        }
    }

    /// Loads the place that an expression names, at the narrowest type that it is known to have.
    pub(super) fn read(&mut self, place: Place, expr: &Expr) -> Value {
        let value = self.at(expr.span, |it| it.load(place));
        let value = match narrowing::path(expr).filter(|_| matches!(value.ty, Type::Optional(_) | Type::Instance(_))) {
            Some(path) => self.at(expr.span, |it| it.narrow(&path, value)),
            None => value,
        };
        self.note_type(expr.span, &value);
        value
    }

    pub(super) fn read_name(&mut self, text: &str, span: Span) -> Value {
        let types = self.notes.as_mut().map(|notes| std::mem::take(&mut notes.types));
        let value = self.expression(&Expr { span, kind: ExprKind::Name(Name { text: text.into(), span }) }, None);
        // The span holds other words, whose type this is not.
        self.notes.iter_mut().zip(types).for_each(|(notes, types)| notes.types = types);
        value
    }

    fn member(&mut self, base: &Expr, name: &Name) -> Place {
        let place = self.place(base, None);
        match &place {
            _ if name.text.is_empty() => return Place::Value(self.unknown()),
            &Place::Enum(family) if let Some(index) = self.symbols.variant(family, &name.text) => {
                self.refer(name.span, Symbol::Variant(family, index));
                return Place::Value(self.constant(Type::Enum(family), index as Word));
            }
            &Place::Enum(family)
                if !self.is_callable(&name.text)
                    && !METHODS.contains(&&*name.text)
                    && hints::for_member(&Type::Never.list(), &name.text).is_none() =>
            {
                let Enum { name: owner, variants } = &self.symbols.enums[family];
                self.report(Code::UnknownName, name.span, format!("`{owner}` has no variant called `{}`", name.text))
                    .suggest(&name.text, variants.iter().map(|variant| &*variant.name).chain(METHODS));
                return Place::Value(self.unknown());
            }
            Place::Path { token, path, span } => {
                let (longer, span) = (format!("{path}.{}", name.text), span.to(name.span));
                let is_value = matches!(self.member_symbol(path), Some(Symbol::Column(_)));
                if self.is_path(&longer) || !is_value {
                    return Place::Path { token: token.clone(), path: longer, span };
                }
            }
            _ => {}
        }
        let value = self.read(place, base);
        let value = self.needed(value, base.span);
        let stored = self.stored_member(&value, name).inspect(|place| self.note_member(name, place));
        stored.unwrap_or_else(|| Place::Value(self.method(value, base.span, name, None)))
    }

    fn member_symbol(&self, path: &str) -> Option<Symbol> {
        self.symbols.find(path, Space::Member, self.layer)
    }

    fn is_path(&self, path: &str) -> bool {
        self.symbols.prefixes.contains_key(path) || self.member_symbol(path).is_some()
    }

    /// A member that is a place, rather than something to call.
    pub(super) fn stored_member(&mut self, value: &Value, name: &Name) -> Option<Place> {
        match value.ty {
            Type::Token => match self.member_symbol(&name.text) {
                Some(symbol @ Symbol::Variable(variable)) => {
                    self.refer(name.span, symbol);
                    Some(Place::Variable { variable, owner: value.clone(), mutable: true })
                }
                _ => self.is_path(&name.text).then(|| Place::Path {
                    token: value.clone(),
                    path: name.text.clone(),
                    span: name.span,
                }),
            },
            Type::Instance(class) => self
                .class_fields(class)
                .into_iter()
                .rev()
                .find(|(_, field)| field.name == name.text)
                .map(|(variable, field)| Place::Variable { variable, owner: value.clone(), mutable: field.mutable }),
            _ => {
                let index = self.fields(&value.ty).iter().position(|field| field.name == name.text)?;
                Some(Place::Field { record: value.clone(), index })
            }
        }
    }

    /// A class's fields, after those of its ancestors.
    pub(super) fn class_fields(&self, class: ClassId) -> Vec<(Variable, Parameter)> {
        let own = |class| {
            self.class(class).fields().zip(0..).map(move |(it, index)| (Variable::Instance(class, index), it.clone()))
        };
        self.lineage(class).collect::<Vec<_>>().into_iter().rev().flat_map(own).collect()
    }

    fn index(&mut self, base: &Expr, index: &Expr) -> Place {
        let place = self.place(base, None);
        if let Place::Path { token, path, span } = &place
            && let Some(symbol @ Symbol::Family(family)) = self.member_symbol(path)
            && let Some((first, count)) = self.symbols.columns_of(symbol)
        {
            self.refer(*span, symbol);
            let member = self.typed(index, &Type::Enum(self.symbols.families[family].index));
            let member = Some(member).filter(|member| member.ty != Type::Never);
            return Place::Column { token: token.clone(), first, count, member };
        }
        let list = self.read(place, base);
        let element = self.element_type(&list, base.span);
        let index = if element == Type::Unknown {
            self.expression(index, Some(&element))
        } else {
            self.typed(index, &Type::Int)
        };
        Place::Value(self.compute(element, |to| Instruction::Element {
            to,
            list: list.register,
            index: index.register,
        }))
    }

    /// Takes a dotted name to be whole.
    pub(super) fn column(&mut self, place: Place) -> Place {
        let Place::Path { token, path, span } = place else { return place };
        let first = match self.member_symbol(&path) {
            Some(symbol @ Symbol::Column(column)) => {
                self.refer(span, symbol);
                column
            }
            Some(symbol @ Symbol::Class(class)) if let Some((_, index)) = self.class(class).variant => {
                self.refer(span, symbol);
                ColumnId(builtin::FIRST_CONDITION.0 + index)
            }
            _ => {
                self.unknown_column(&path, span);
                return Place::Value(self.unknown());
            }
        };
        Place::Column { token, first, count: 1, member: None }
    }

    pub(super) fn unknown_column(&mut self, path: &str, span: Span) {
        let names: Vec<_> = self.names_where(|it| matches!(it.symbol, Symbol::Column(_))).collect();
        let start = format!("{path}.");
        match self.symbols.columns.iter().find(|column| column.name.starts_with(&start)) {
            Some(example) => {
                let help = format!("name one of them, such as `{}`", example.name);
                self.report(Code::WrongSort, span, format!("`{path}` is a group of stats or pools")).help(help)
            }
            None => {
                self.report(Code::UnknownName, span, format!("there is no stat called `{path}`")).suggest(path, names)
            }
        };
    }

    pub(super) fn variable_type(&self, variable: Variable) -> Type {
        let field = match variable {
            Variable::Scene(index) => self.symbols.scene_variables.get(index as usize),
            Variable::Token(index) => self.symbols.token_variables.get(index as usize),
            Variable::Instance(class, index) => self.class(class).fields().nth(index as usize),
        };
        field.map_or(Type::Unknown, |field| field.ty.clone())
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        match self.column(place) {
            Place::Value(value) => value,
            Place::Mutable(variable) => self.variable(variable.ty.clone(), &variable),
            column @ (Place::Column { .. } | Place::Path { .. }) => self.load_column(column, None),
            Place::Variable { variable, owner, .. } => self.intrinsic(
                Intrinsic::Variable,
                Subject::Variable(variable),
                &[&owner],
                self.variable_type(variable),
            ),
            Place::Field { record, index } => self.field(&record, index, self.fields(&record.ty)[index].ty.clone()),
            Place::Enum(family) => {
                let indexes = 0..self.symbols.enums[family].variants.len() as Word;
                let variants: Vec<_> = indexes.map(|index| self.constant(Type::Enum(family), index)).collect();
                self.list_of(Type::Enum(family), &variants)
            }
            Place::Distance => {
                let span = self.body.span;
                let (reactor, source) = (self.read_name("self", span), self.read_name("source", span));
                if matches!(source.ty, Type::Optional(_)) && !self.has_lost_a_name() {
                    let help = "test `source != none` first, or trigger only `by self`, `by ally` or `by hostile`";
                    self.report(Code::MaybeNone, span, "`distance` is to the source, and this event may have none")
                        .help(help);
                }
                self.plain(Intrinsic::Distance, &[&reactor, &source])
            }
            Place::Captured { .. } => self.unknown(),
            Place::SourceOf(effect) => self.plain(Intrinsic::Source, &[&effect]),
        }
    }

    /// The subject and the arguments of an intrinsic that reads a column.
    pub(super) fn column_site(&mut self, place: Place, other: Option<Value>) -> Option<(Subject, [Value; 3])> {
        let Place::Column { token, first, count, member } = self.column(place) else { return None };
        Some((
            Subject::Columns { first, count },
            [token, member.unwrap_or_else(|| self.int(0)), other.unwrap_or_else(|| self.none())],
        ))
    }

    pub(super) fn load_column(&mut self, place: Place, other: Option<Value>) -> Value {
        let Place::Column { token, first, member, .. } = &place else { return self.unknown() };
        let info = &self.symbols.columns[*first];
        if self.body.witnesses.is_some() && matches!(info.sort, ColumnSort::Stat { .. } | ColumnSort::Condition(_)) {
            let site = self.column_site(place.clone(), other.clone());
            self.body
                .witnesses
                .iter_mut()
                .zip(site)
                .for_each(|(all, (subject, values))| all.push(Witness::Stat(subject, values)));
        }
        let (intrinsic, ty) = match (info.sort, &other) {
            (ColumnSort::Stat { rolled: true }, _) => (Intrinsic::Rolled, Type::Dice),
            (_, Some(_)) => (Intrinsic::Against, info.ty.clone()),
            (_, None) => {
                let member = member.as_ref().map(|member| member.register);
                return self.compute(info.ty.clone(), |to| Instruction::Column {
                    to,
                    token: token.register,
                    column: *first,
                    member,
                });
            }
        };
        let Some((subject, values)) = self.column_site(place, other) else { return self.unknown() };
        self.intrinsic(intrinsic, subject, &values.each_ref(), ty)
    }

    /// The type that a place takes, or none, having said why it cannot be assigned to.
    pub(super) fn writable(&mut self, place: &Place, span: Span) -> Option<Type> {
        let text = self.quote(span);
        let (message, help) = match place {
            Place::Value(Value { ty: Type::Unknown, .. }) => return None,
            Place::Mutable(variable) => return Some(variable.ty.clone()),
            Place::Variable { variable, mutable: true, .. } => return Some(self.variable_type(*variable)),
            Place::Column { first, .. } => match &self.symbols.columns[*first] {
                info if matches!(info.sort, ColumnSort::Pool { .. }) || *first < builtin::PRESENT => {
                    return Some(info.ty.clone());
                }
                info if info.sort == ColumnSort::Property => (format!("only the engine sets `{}`", info.name), None),
                info if matches!(info.sort, ColumnSort::Condition(_)) => (
                    format!("`{}` is a condition, which holds while something grants it", info.name),
                    Some("use `apply`, or `cure`"),
                ),
                info => (
                    format!("`{}` is a stat, which is worked out and never written", info.name),
                    Some("apply a buff that modifies it, or declare it as a `pool`"),
                ),
            },
            Place::Field { record, index } if matches!(record.ty, Type::Event(_)) => {
                let (field, event) = (&self.fields(&record.ty)[*index], self.body.setting.event.as_ref());
                let is_late =
                    |(event, phase): &(Value, _)| event.register == record.register && *phase > Some(Phase::Before);
                match field.mutable {
                    _ if *index == 0 => (format!("`{text}` cannot be set"), Some("use `cancel`")),
                    false => (
                        format!("`{}` of this event cannot change", field.name),
                        Some("the event must declare it with `var`"),
                    ),
                    true if event.is_some_and(is_late) => {
                        ("it is too late to change this event".into(), Some("trigger `before` it"))
                    }
                    true => return Some(field.ty.clone()),
                }
            }
            Place::Field { .. } => {
                (format!("`{text}` is part of a record, which cannot change"), Some("make a new record"))
            }
            _ => (format!("`{text}` cannot change"), Some("only what is declared with `var`, and pools, can")),
        };
        self.report(Code::ReadOnly, span, message).help = help.map(str::to_owned);
        None
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let (intrinsic, subject, arguments) = match place {
            Place::Mutable(variable) => return self.copy(&variable, &value),
            Place::Variable { variable, owner, .. } => {
                (Intrinsic::SetVariable, Subject::Variable(variable), vec![owner])
            }
            Place::Field { record, index } => {
                (Intrinsic::SetField, Subject::Field(record.ty.clone(), index as u32), vec![record])
            }
            Place::Column { token, first, count, member } => (
                Intrinsic::SetColumn,
                Subject::Columns { first, count },
                vec![token, member.unwrap_or_else(|| self.int(0))],
            ),
            _ => return,
        };
        self.intrinsic(intrinsic, subject, &arguments.iter().chain([&value]).collect::<Vec<_>>(), Type::Unit);
    }
}
