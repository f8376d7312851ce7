//! `needs` and `costs`: a pool of the reactor's, or a number that an item or an effect keeps.

use turnwright_grammar::ast::{Clause, ClauseKind, Cost, Expr, ExprKind, Name};
use turnwright_runtime::pack::*;

use super::lvalues::Lvalue;
use super::text::Fragment;
use super::triggers::TriggerBuilder;
use super::{Checker, Value};
use crate::diagnostic::Code;
use crate::outline::dotted;
use crate::symbols::ColumnSort;

/// The pool or variable that a cost is paid from, as an expression.
fn payment_source(cost: &Cost) -> Expr {
    let names = &cost.pool.names;
    let first = Expr { span: names[0].span, kind: ExprKind::Name(names[0].clone()) };
    let member = |base: Expr, name: &Name| Expr {
        span: base.span.to(name.span),
        kind: ExprKind::Member(base.into(), name.clone()),
    };
    let path = names[1..].iter().fold(first, member);
    match &cost.index {
        Some(index) => Expr { span: path.span.to(cost.span), kind: ExprKind::Index(path.into(), index.clone().into()) },
        None => path,
    }
}

impl Checker<'_> {
    pub(super) fn costs(&mut self, builder: &mut TriggerBuilder, clauses: &[Clause]) {
        let (mut paid, mut sources) = (Vec::new(), Vec::new());
        for clause in clauses {
            let (keyword, costs) = match &clause.kind {
                ClauseKind::Needs(costs) => ("needs", costs),
                ClauseKind::Costs(costs) => ("costs", costs),
                _ => continue,
            };
            for cost in costs {
                let test = self.trigger_function(builder, cost.span, |it| it.can_pay(cost));
                let values = if builder.trigger.phase == Phase::Act {
                    self.reason(
                        builder,
                        clause,
                        cost.span,
                        format!("Not enough {}.", dotted(&cost.pool).replace('_', " ")),
                    )
                } else {
                    self.trigger_function(builder, cost.span, |it| it.balance_text(cost))
                };
                builder.add(
                    Filter::Cost,
                    Test::Code(test),
                    &format!("{keyword} {}", self.quote(cost.span)),
                    cost.span,
                    Some(values),
                );
                if keyword == "costs" {
                    paid.push(cost);
                    sources.push(Name { text: self.quote(payment_source(cost).span), span: cost.span });
                }
            }
        }
        self.distinct(&sources);
        builder.trigger.pay = paid.first().map(|first| {
            self.trigger_function(builder, first.span, |it| {
                // Every price is worked out before any is paid, as one may read another's pool.
                let rests: Vec<_> = paid.iter().map(|cost| it.after_paying(cost)).collect();
                rests.into_iter().for_each(|(lvalue, rest)| it.store(lvalue, rest));
                it.nothing()
            })
        });
    }

    /// The pool or variable that a cost is paid from, and what it would hold afterwards.
    fn after_paying(&mut self, cost: &Cost) -> (Lvalue, Value) {
        let payment_source = payment_source(cost);
        let lvalue = self.lvalue(&payment_source, None);
        let lvalue = self.column(lvalue);
        let held = match self.writable(&lvalue, payment_source.span) {
            Some(_) => self.load(lvalue.clone()),
            None => self.unknown(),
        };
        let held = self.fit(held, &Type::Int, payment_source.span);
        let price = match &cost.amount {
            Some(amount) if crate::outline::literal(amount).is_some() => self.typed(amount, &Type::Int),
            // A price that works out below zero is free, and gives nothing back.
            Some(amount) => {
                let (asked, price) = (self.typed(amount, &Type::Int), self.int(0));
                let is_due = self.compare(&price, Comparison::Less, &asked);
                self.only_if(&is_due, true, |it| it.copy(&price, &asked));
                price
            }
            None => self.int(1),
        };
        if cost.amount.as_ref().and_then(crate::outline::literal).is_some_and(|amount| amount < 0) {
            self.report(Code::Mismatch, cost.span, "a cost cannot be less than nothing");
        }
        (lvalue, self.arithmetic(&held, Arithmetic::Subtract, &price))
    }

    fn can_pay(&mut self, cost: &Cost) -> Value {
        let (lvalue, rest) = self.after_paying(cost);
        let minimum = match lvalue {
            Lvalue::Column { first, .. } if let ColumnSort::Pool { minimum } = self.symbols.columns[first].sort => {
                minimum
            }
            _ => 0,
        };
        let minimum = self.int(minimum);
        self.compare(&minimum, Comparison::LessOrEqual, &rest)
    }

    fn balance_text(&mut self, cost: &Cost) -> Value {
        let payment_source = payment_source(cost);
        let (name, held) = (self.quote(payment_source.span), self.expression(&payment_source, None));
        self.template(vec![Fragment::Words(format!("`{name}` is ")), Fragment::Hole(name, held)])
    }
}
