//! What the code inside a class can name: its bearer, its instance, and what it has captured.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use turnwright_grammar::ast::{Expr, Span};
use turnwright_runtime::pack::*;

use super::lvalues::Lvalue;
use super::{Checker, Value, place};
use crate::symbols::{ClassInfo, Parameter, ParameterDefault};

/// The class that code is written in, and how it reaches the names around it.
#[derive(Clone)]
pub(super) struct ClassScope {
    pub class: ClassId,
    pub enclosing: Enclosing,
}

/// How a class that is written inside other code reaches that code's names.
#[derive(Clone)]
pub(super) enum Enclosing {
    /// The outer names that it may capture. Each that it uses becomes a field, copied when the effect is applied.
    Captured(Rc<[(String, Type)]>),
    /// It shares the scope of the class whose `lasts` or `inside` it is written in. Its first field is that instance.
    Owner(Rc<ClassScope>),
}

impl ClassScope {
    pub fn of(class: ClassId) -> ClassScope {
        ClassScope { class, enclosing: Enclosing::Captured(Rc::new([])) }
    }
}

/// The prefix of a captured name's field. No name that an author can write starts with it.
const HIDDEN: char = '^';

impl Checker<'_> {
    /// Reserves an id for a class that is written inline.
    pub(super) fn own_class(&mut self, sort: Sort, parent: ClassId, label: String) -> ClassId {
        self.own_classes.push(ClassInfo { label, sort, parent: Some(parent), ..ClassInfo::default() });
        self.unit.own_classes.push(Class::default());
        ClassId((self.symbols.classes.len() + self.own_classes.len() - 1) as u32)
    }

    pub(super) fn own_index(&self, class: ClassId) -> usize {
        class.index() - self.symbols.classes.len()
    }

    /// The names in scope that a part of an `apply` mentions, with their types.
    pub(super) fn capturable(&mut self, span: Span) -> Enclosing {
        let all = &self.declaration.names_in_applies;
        let from_start = &all[all.partition_point(|name| name.span.start < span.start)..];
        let written = from_start.iter().take_while(|name| name.span.end <= span.end);
        let written: FxHashSet<_> = written.map(|name| &name.text).collect();
        let in_scope = self.body.scope.iter().map(|local| &local.name);
        let names: BTreeSet<_> = in_scope.filter(|name| written.contains(name)).cloned().collect();
        let typed = |name: String| {
            let ty = self.dry_run(|it| it.read_name(&name, span).ty);
            (name, ty)
        };
        Enclosing::Captured(names.into_iter().map(typed).collect())
    }

    /// The field that holds a captured name, which is added on its first use.
    pub(super) fn capture(&mut self, class: ClassId, name: &str, ty: Type) -> Variable {
        let (own, name) = (self.own_index(class), format!("{HIDDEN}{name}"));
        let fields = &mut self.own_classes[own].variables;
        let index = fields.iter().position(|field| field.name == name).unwrap_or_else(|| {
            fields.push(Parameter { name, ty, mutable: false, default: ParameterDefault::Later });
            fields.len() - 1
        });
        Variable::Instance(class, index as u32)
    }

    /// Copies the captured values into an effect that is about to start.
    pub(super) fn fill_captures(&mut self, class: ClassId, draft: &Value) {
        for (field, index) in self.class(class).variables.clone().iter().zip(0..) {
            if let Some(name) = field.name.strip_prefix(HIDDEN) {
                let value = self.read_name(name, self.body.span);
                self.store(
                    Lvalue::Variable {
                        variable: Variable::Instance(class, index),
                        owner: draft.clone(),
                        mutable: true,
                    },
                    value,
                );
            }
        }
    }

    pub(super) fn instance_type(&self, scope: &ClassScope) -> Type {
        if self.class(scope.class).sort == Sort::Condition { Type::Unit } else { Type::Instance(scope.class) }
    }

    /// Puts a class's names in scope: `bearer`, `this`, `source`, its fields, and what it may capture.
    pub(super) fn enter(&mut self, scope: &ClassScope, bearer: &Value, this: &Value) {
        let sort = self.class(scope.class).sort;
        if matches!(sort, Sort::Effect | Sort::Duration) {
            self.provide("source", Lvalue::SourceOf(this.clone()));
        }
        match &scope.enclosing {
            Enclosing::Owner(owner) => {
                let variable = self.capture(scope.class, "this", Type::Instance(owner.class));
                let instance = self.load(Lvalue::Variable { variable, owner: this.clone(), mutable: false });
                return self.enter(owner, bearer, &instance);
            }
            Enclosing::Captured(names) => {
                for (name, ty) in names.iter() {
                    self.provide(name, Lvalue::Captured { class: scope.class, owner: this.clone(), ty: ty.clone() });
                }
            }
        }
        self.provide("bearer", Lvalue::Value(bearer.clone()));
        if sort != Sort::Condition {
            self.provide("this", Lvalue::Value(this.clone()));
        }
        for (variable, field) in self.class_fields(scope.class) {
            self.provide(&field.name, Lvalue::Variable { variable, owner: this.clone(), mutable: field.mutable });
        }
        let context = &mut self.body.context;
        (context.subject, context.actor, context.is_rule) = (Some(bearer.register), Some(bearer.register), true);
        context.owner = (sort == Sort::Effect).then(|| (this.clone(), false));
    }

    /// Builds one of a class's functions. `build` takes the bearer, the instance, and an argument of the type `third`.
    pub(super) fn member_function(
        &mut self,
        scope: &ClassScope,
        third: Type,
        span: Span,
        build: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> FunctionId {
        self.own_function(&[Type::Token, self.instance_type(scope), third], span, |it, values| {
            it.enter(scope, &values[0], &values[1]);
            build(it, values)
        })
    }

    pub(super) fn member_value(&mut self, scope: &ClassScope, expr: &Expr, ty: &Type) -> FunctionId {
        self.member_function(scope, Type::Unit, expr.span, |it, _| it.typed(expr, ty))
    }

    pub(super) fn guard(&mut self, scope: &ClassScope, condition: &Expr) -> Guard {
        let function = self.member_value(scope, condition, &Type::Bool);
        self.as_guard(function, condition)
    }

    pub(super) fn as_guard(&self, function: FunctionId, condition: &Expr) -> Guard {
        Guard { function, reason: None, text: self.quote(condition.span).into(), place: place(condition.span) }
    }
}
