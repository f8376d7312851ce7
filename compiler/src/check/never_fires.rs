//! Warns of `when` clauses that contradict one another, judged by their syntax alone.

use std::collections::BTreeMap;

use turnwright_grammar::ast::{Clause, ClauseKind, Expr, ExprKind, Operator};

use super::Checker;
use super::operators::conjuncts;
use crate::diagnostic::Code;
use crate::outline::literal;

/// The lowest and highest values that an expression can have. True is 1 and false is 0.
type Range = (i64, i64);

const ANY: Range = (i64::MIN, i64::MAX);

impl Checker<'_> {
    pub(super) fn warn_if_never(&mut self, clauses: &[Clause]) {
        let mut ranges =
            BTreeMap::from([("distance".to_owned(), (0, i64::MAX)), ("true".into(), (1, 1)), ("false".into(), (0, 0))]);
        for clause in clauses {
            match &clause.kind {
                ClauseKind::Limit { times: Some(times), .. } if literal(times).is_some_and(|times| times < 1) => {
                    self.report(Code::NeverFires, clause.span, "this can never fire, as its limit is less than once");
                }
                ClauseKind::When(condition) => {
                    for conjunct in conjuncts(condition) {
                        let (subject, (low, high)) = self.constraint(conjunct, true);
                        let range = ranges.entry(subject).or_insert(ANY);
                        *range = (range.0.max(low), range.1.min(high));
                        if range.0 > range.1 {
                            self.report(Code::NeverFires, conjunct.span, "this activation can never fire")
                                .label("this cannot be true along with the rest");
                            return;
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn constraint(&self, expr: &Expr, truth: bool) -> (String, Range) {
        let flag = |truth: bool| (i64::from(truth), i64::from(truth));
        match &expr.kind {
            ExprKind::Not(inner) => self.constraint(inner, !truth),
            ExprKind::Is { value, negated, what } => {
                (format!("{} is {}", self.quote(value.span), what.text), flag(truth != *negated))
            }
            ExprKind::Binary(left, operator, right)
                if truth && let Some(bound) = self.bound(left, *operator, right) =>
            {
                bound
            }
            _ => (self.quote(expr.span), flag(truth)),
        }
    }

    fn bound(&self, left: &Expr, operator: Operator, right: &Expr) -> Option<(String, Range)> {
        let (subject, number, is_flipped) = match (self.ordinal(left), self.ordinal(right)) {
            (_, Some(number)) => (left, number, false),
            (number, None) => (right, number?, true),
        };
        let range = match (operator, is_flipped) {
            (Operator::Equal, _) => (number, number),
            (Operator::Less, false) | (Operator::Greater, true) => (ANY.0, number - 1),
            (Operator::LessOrEqual, false) | (Operator::GreaterOrEqual, true) => (ANY.0, number),
            (Operator::Greater, false) | (Operator::Less, true) => (number + 1, ANY.1),
            (Operator::GreaterOrEqual, false) | (Operator::LessOrEqual, true) => (number, ANY.1),
            _ => return None,
        };
        Some((self.quote(subject.span), range))
    }

    /// A plain number, or the position of a name that can only be one variant.
    fn ordinal(&self, expr: &Expr) -> Option<i64> {
        let ExprKind::Name(name) = &expr.kind else { return literal(expr).map(i64::from) };
        let [only] = self.meanings(name).collect::<Vec<_>>()[..] else { return None };
        self.symbols.as_variant(only.symbol).map(|(_, index)| index.into())
    }
}
