//! What the code inside a class can name: its bearer, its instance, and what it has captured.

use std::rc::Rc;

use turnwright_grammar::ast::{Expr, Span};
use turnwright_runtime::pack::*;

use super::captures::OuterName;
use super::lvalues::Lvalue;
use super::{Checker, Value, place};
use crate::symbols::ClassInfo;

/// The class that code is written in, and how it reaches the names around it.
#[derive(Clone)]
pub(super) struct ClassScope {
    pub class: ClassId,
    pub enclosing: Enclosing,
}

/// How a class that is written inside other code reaches that code's names.
#[derive(Clone)]
pub(super) enum Enclosing {
    /// The outer names that it may capture. Each that it uses becomes a field.
    Captured(Rc<[OuterName]>),
    /// It shares the scope of the class whose `lasts` or `inside` it is written in. Its first field is that instance.
    Owner(Rc<ClassScope>),
}

impl ClassScope {
    pub fn of(class: ClassId) -> ClassScope {
        ClassScope { class, enclosing: Enclosing::Captured(Rc::new([])) }
    }
}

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
                for outer in names.iter() {
                    let captured = Lvalue::Captured { class: scope.class, owner: this.clone(), outer: outer.clone() };
                    self.provide(&outer.name, captured);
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
