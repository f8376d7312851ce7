//! Movement types, arithmetic on cells, and the members that make an aura or a zone.

use std::rc::Rc;

use turnwright_grammar::ast::{self, Expr, Member, MemberKind, Name, Operator, Span};
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;

use super::class_scope::{ClassScope, Enclosing};
use super::lvalues::Lvalue;
use super::triggers::RELATIONS;
use super::{Checker, PackItem, Value};
use crate::diagnostic::Code;

impl Checker<'_> {
    /// Works on each coordinate in turn. A number stands for itself in both.
    pub(super) fn calculate_cell(&mut self, left: Value, operator: Operator, right: Value, span: Span) -> Value {
        let operation = match (&left.ty, operator, &right.ty) {
            (Type::Cell, Operator::Add, Type::Cell) => Arithmetic::Add,
            (Type::Cell, Operator::Subtract, Type::Cell) => Arithmetic::Subtract,
            (Type::Cell, Operator::Multiply, Type::Int) | (Type::Int, Operator::Multiply, _) => Arithmetic::Multiply,
            (Type::Cell, Operator::Divide, Type::Int) => Arithmetic::Divide,
            _ => {
                self.report(Code::Mismatch, span, format!("`{}` cannot be worked out for a cell", self.quote(span)))
                    .help("add or subtract another cell, as in `cell + (1, 0)`, or multiply or divide by a number");
                return self.unknown();
            }
        };
        let [x, y] = [Intrinsic::X, Intrinsic::Y].map(|coordinate| {
            let [first, second] =
                [&left, &right].map(|it| if it.ty == Type::Cell { self.plain(coordinate, &[it]) } else { it.clone() });
            self.arithmetic(&first, operation, &second)
        });
        self.plain(Intrinsic::Cell, &[&x, &y])
    }

    pub(super) fn movement(&mut self, written: &ast::Movement, index: u32) {
        let parent = written.parent.as_ref().and_then(|it| self.lookup_variant(it, "movement", builtin::MOVEMENTS));
        let mut movement = Movement { name: written.name.text.as_str().into(), ..Movement::default() };
        let keys = written.lines.iter().filter(|line| line.keyword.text != "requires").map(|line| match &line.name {
            Some(name) => Name { text: format!("{} {}", line.keyword.text, name.text), span: name.span },
            None => line.keyword.clone(),
        });
        self.distinct(&Vec::from_iter(keys));
        written.lines.iter().for_each(|line| self.movement_line(line, &mut movement));
        self.unit.items.push(PackItem::Movement { index, parent, movement });
    }

    fn movement_line(&mut self, line: &ast::MovementLine, movement: &mut Movement) {
        let (keyword, value) = (line.keyword.text.as_str(), &line.value);
        let setting = Setting::ALL.into_iter().find(|it| it.signature().0 == keyword);
        match (keyword, setting, &line.name, &line.reason) {
            ("requires", _, None, Some(reason)) => movement.requires.push((
                self.movement_function(About::Mover, value, &Type::Bool),
                self.movement_function(About::Mover, reason, &Type::Text),
            )),
            ("price", _, Some(name), None) => {
                if name.text == "distance" {
                    self.report(Code::Duplicate, name.span, "every step already costs its `distance`")
                        .help("give this another name, and price only what is extra");
                }
                movement
                    .prices
                    .push((name.text.as_str().into(), self.movement_function(About::Step, value, &Type::Int)));
            }
            ("tier", _, Some(name), None) => {
                movement
                    .tiers
                    .push((name.text.as_str().into(), self.movement_function(About::Mover, value, &Type::Int)));
            }
            (_, Some(setting), None, None) => {
                let (_, about, gives) = setting.signature();
                movement.settings.push((setting, self.movement_function(about, value, &gives)));
            }
            ("requires" | "price" | "tier", ..) | (_, Some(_), ..) => {
                let rest = match keyword {
                    "requires" => "CONDITION else \"REASON\"",
                    "price" | "tier" => "NAME: VALUE",
                    _ => "VALUE",
                };
                self.report(Code::Incomplete, line.keyword.span, format!("write this line as `{keyword} {rest}`"));
            }
            _ => {
                let settings = Setting::ALL.map(|it| it.signature().0);
                let keywords = [&["requires", "price", "tier"][..], &settings].concat();
                self.report(Code::UnknownName, line.keyword.span, format!("a movement has no line called `{keyword}`"))
                    .help(format!("it can have {}", keywords.join(", ")))
                    .suggest(keyword, keywords);
            }
        }
    }

    fn movement_function(&mut self, about: About, expr: &Expr, gives: &Type) -> FunctionId {
        self.own_function(&about.types(), expr.span, |it, values| {
            for ((name, _), value) in about.parameters().into_iter().zip(values) {
                it.provide(name, Lvalue::Value(value.clone()));
            }
            it.body.context.subject = Some(values[0].register);
            it.typed(expr, gives)
        })
    }

    pub(super) fn terrain(&mut self, scope: &ClassScope, value: &Expr, when: Option<&Expr>) -> TerrainRule {
        let mut function = |expr: &Expr, gives: Type| {
            self.member_function(scope, Type::Token, expr.span, |it, values| {
                it.provide("mover", Lvalue::Value(values[2].clone()));
                it.typed(expr, &gives)
            })
        };
        TerrainRule {
            value: function(value, Type::Record(builtin::TERRAIN)),
            when: when.map(|it| function(it, Type::Bool)),
        }
    }

    /// Compiles an `inside` block to a class of its own. Its code sees the fields of the area's owner, which is `this`.
    pub(super) fn inside(&mut self, owner: &ClassScope, who: &[Name], members: &[Member], span: Span) -> Inside {
        let relations = who.iter().filter_map(|word| self.one_of(word, "inside", &RELATIONS)).flatten();
        let roles = relations.fold(Roles::default(), |roles, &relation| roles.with(relation, false));
        let label = self.class(owner.class).label.clone();
        let class = self.own_class(Sort::Effect, builtin::EFFECT, label);
        let scope = ClassScope { class, enclosing: Enclosing::Owner(Rc::new(owner.clone())) };
        self.capture(class, "this", Type::Instance(owner.class));
        let heading = format!("inside {}", Vec::from_iter(who.iter().map(|word| word.text.as_str())).join(" or "));
        self.describe_class(class, Form::Inside, span, &heading, self.plain_members(members));

        let mut kept = Vec::new();
        for member in members {
            use MemberKind::*;
            match &member.kind {
                Var(_)
                | Lasts(_)
                | Charges(_)
                | Spent(_)
                | At { .. }
                | EndsIf(_)
                | Area(_)
                | Terrain { .. }
                | Inside { .. } => self.misplaced_inside(member.span),
                Stacks { policy: ast::Stacking::Refresh | ast::Stacking::UpTo(_), .. } => {
                    self.misplaced_inside(member.span)
                }
                _ => kept.push(member.clone()),
            }
        }
        self.define(&scope, |it, class| {
            class.stacking = Some(Stacking { policy: Policy::Strongest(None), per_source: false });
            it.members(&scope, &kept, class);
        });
        Inside { class, roles }
    }

    fn misplaced_inside(&mut self, span: Span) {
        self.report(
            Code::Misplaced,
            span,
            "`inside` holds for just as long as a token is there, so it cannot have this",
        )
        .help("move it out to the effect that has the `area`");
    }
}
