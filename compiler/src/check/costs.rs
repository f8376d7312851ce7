//! `needs` and `costs`: a pool of the reactor's, or a number that an item or an effect keeps.

use turnwright_grammar::ast::{Clause, ClauseKind, Cost, Expr, ExprKind, Name};
use turnwright_runtime::pack::*;

use super::places::Place;
use super::text::Fragment;
use super::triggers::Reacting;
use super::{Checker, Value};
use crate::diagnostic::Code;
use crate::outline::dotted;
use crate::symbols::ColumnSort;

/// What is paid from, as an author would write it elsewhere.
fn purse(cost: &Cost) -> Expr {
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
    pub(super) fn costs(&mut self, site: &mut Reacting, clauses: &[Clause]) {
        let (mut paid, mut purses) = (Vec::new(), Vec::new());
        for clause in clauses {
            let (keyword, costs) = match &clause.kind {
                ClauseKind::Needs(costs) => ("needs", costs),
                ClauseKind::Costs(costs) => ("costs", costs),
                _ => continue,
            };
            for cost in costs {
                let test = self.reaction(site, cost.span, |it| it.can_pay(cost));
                let values = if site.trigger.phase == Phase::Act {
                    self.reason(
                        site,
                        clause,
                        cost.span,
                        format!("Not enough {}.", dotted(&cost.pool).replace('_', " ")),
                    )
                } else {
                    self.reaction(site, cost.span, |it| it.funds(cost))
                };
                site.add(
                    Filter::Cost,
                    Test::Code(test),
                    &format!("{keyword} {}", self.quote(cost.span)),
                    cost.span,
                    Some(values),
                );
                if keyword == "costs" {
                    paid.push(cost);
                    purses.push(Name { text: self.quote(purse(cost).span), span: cost.span });
                }
            }
        }
        self.distinct(&purses);
        site.trigger.pay = paid.first().map(|first| {
            self.reaction(site, first.span, |it| {
                // Every price is settled before any is paid, as one may read another's pool.
                let rests: Vec<_> = paid.iter().map(|cost| it.after_paying(cost)).collect();
                rests.into_iter().for_each(|(place, rest)| it.store(place, rest));
                it.nothing()
            })
        });
    }

    /// What is paid from, and what it would then hold.
    fn after_paying(&mut self, cost: &Cost) -> (Place, Value) {
        let purse = purse(cost);
        let place = self.place(&purse, None);
        let place = self.column(place);
        let held = match self.writable(&place, purse.span) {
            Some(_) => self.load(place.clone()),
            None => self.unknown(),
        };
        let held = self.fit(held, &Type::Int, purse.span);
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
        (place, self.arithmetic(&held, Arithmetic::Subtract, &price))
    }

    fn can_pay(&mut self, cost: &Cost) -> Value {
        let (place, rest) = self.after_paying(cost);
        let minimum = match place {
            Place::Column { first, .. } if let ColumnSort::Pool { minimum } = self.symbols.columns[first].sort => {
                minimum
            }
            _ => 0,
        };
        let minimum = self.int(minimum);
        self.compare(&minimum, Comparison::LessOrEqual, &rest)
    }

    fn funds(&mut self, cost: &Cost) -> Value {
        let purse = purse(cost);
        let (name, held) = (self.quote(purse.span), self.expression(&purse, None));
        self.template(vec![Fragment::Words(format!("`{name}` is ")), Fragment::Hole(name, held)])
    }
}
