//! `if`, `match`, `return`, `break` and `continue`.

use rustc_hash::FxHashSet;
use turnwright_grammar::ast::{Arm, Block, Expr, ExprKind, Operator, Pattern};
use turnwright_runtime::pack::*;

use super::code::Label;
use super::narrowing::{self, Fact};
use super::statements::last_line;
use super::unify::CommonType;
use super::{Checker, Value};
use crate::diagnostic::Code;
use crate::outline::literal;

/// A `match` on a longer enum needs an `else`.
const MOST_CASES: usize = 1_000;
/// How many of the missing cases a message lists.
const LISTED: usize = 10;

/// Where several branches meet, with the type of all their values so far.
struct Merge {
    result: Value,
    common: CommonType,
    end: Label,
}

impl Checker<'_> {
    fn merge(&mut self) -> Merge {
        Merge { result: self.unknown(), common: CommonType::new(), end: self.label() }
    }

    /// Builds one branch, and says whether it can reach the end.
    fn arm(&mut self, merge: &mut Merge, body: &Block, facts: Vec<Fact>, wanted: Option<&Type>) -> bool {
        let value = self.maybe(facts, |it| it.block(body, merge.common.hint(wanted).as_ref()));
        if merge.common.ty == Type::Unit || value.ty == Type::Unit {
            merge.common.ty = Type::Unit;
        } else {
            let value = self.unify(&mut merge.common, value, wanted, last_line(body));
            self.copy(&merge.result, &value);
        }
        let is_reachable = !self.body.unreachable;
        // Every branch has code at its own place, so coverage can tell whether it ran.
        self.at(body.span, |it| it.jump(merge.end));
        is_reachable
    }

    fn finish_merge(&mut self, Merge { result, common, end }: Merge) -> Value {
        self.land(end);
        let result = self.retype(&result, common.ty);
        if result.ty == Type::Unit { self.nothing() } else { result }
    }

    pub(super) fn if_expression(
        &mut self,
        branches: &[(Expr, Block)],
        otherwise: Option<&Block>,
        wanted: Option<&Type>,
    ) -> Value {
        let (mut merge, known) = (self.merge(), self.body.facts.len());
        let traced_reads = self.body.traced_reads.take();
        let wanted_of_arms = if otherwise.is_some() { wanted } else { Some(&Type::Unit) };
        // After `if x == none { return }`, `x` is present: leading branches that all exit leave their facts behind.
        let (mut lasting, mut all_leave) = (known, true);
        for (condition, body) in branches {
            let (holds, next) = (self.condition(condition), self.label());
            self.branch(&holds, false, next);
            all_leave &= !self.arm(&mut merge, body, self.facts(condition, true), wanted_of_arms);
            self.land(next);
            self.body.facts.extend(self.facts(condition, false));
            lasting = if all_leave { self.body.facts.len() } else { lasting };
        }
        match otherwise {
            Some(body) => _ = self.arm(&mut merge, body, Vec::new(), wanted),
            None => merge.common.ty = Type::Unit,
        }
        self.body.facts.truncate(if wanted == Some(&Type::Unit) { lasting } else { known });
        self.body.traced_reads = traced_reads;
        let result = self.finish_merge(merge);
        if otherwise.is_none() && wanted.is_some_and(|ty| !matches!(ty, Type::Unit | Type::Unknown)) {
            self.report(Code::Incomplete, self.body.span, "this `if` must give a value, so it needs an `else`");
            return self.unknown();
        }
        result
    }

    pub(super) fn match_expression(&mut self, subject: &Expr, arms: &[Arm], wanted: Option<&Type>) -> Value {
        let value = self.value(subject, None);
        let (mut merge, traced_reads) = (self.merge(), self.body.traced_reads.take());
        let (mut left, mut is_done) = (self.cases(&value.ty), false);
        let (mut facts, mut seen, mut is_sound) = (Vec::new(), FxHashSet::default(), value.ty != Type::Unknown);
        for arm in arms {
            if is_done {
                self.report(Code::Unreachable, arm.span, "the cases above leave nothing for this one");
            }
            let (taken, next) = (self.label(), self.label());
            for pattern in &arm.patterns {
                let findings = self.unit.findings.len();
                let (matches, span) = match pattern {
                    Pattern::Value(case) => (self.is_case(&value, case), case.span),
                    Pattern::Range(first, last) => (self.is_between(&value, first, last), first.span.to(last.span)),
                };
                self.branch(&matches, true, taken);
                is_sound &= self.unit.findings.len() == findings;
                let Some(covered) = self.covered(pattern, &value.ty) else { continue };
                if covered.is_empty() {
                    self.report(Code::Unreachable, span, format!("nothing lies in `{}`", self.quote(span)))
                        .help("put the lower end first");
                } else if covered.iter().all(|case| seen.contains(case)) && !is_done {
                    self.report(Code::Unreachable, span, format!("`{}` is already covered", self.quote(span)));
                }
                seen.extend(covered);
                left.iter_mut().for_each(|left| left.retain(|it| !seen.contains(it)));
            }
            is_done |= arm.patterns.is_empty() || left.as_ref().is_some_and(Vec::is_empty);
            if !is_done {
                self.jump(next);
            }
            self.land(taken);
            self.arm(&mut merge, &arm.body, facts.clone(), wanted);
            self.land(next);
            if arm.patterns.iter().any(|it| matches!(it, Pattern::Value(Expr { kind: ExprKind::None, .. }))) {
                facts.extend(narrowing::path(subject).map(|path| Fact::present(&path)));
            }
        }
        if !is_done && is_sound {
            let missed = left.map(|left| listed(&left));
            let message = format!("this `match` does not cover {}", missed.as_deref().unwrap_or("every value"));
            let help = if missed.is_some() { "add a line for each, or `else => ...`" } else { "add `else => ...`" };
            self.report(Code::NotExhaustive, subject.span, message).help(help);
        }
        self.body.traced_reads = traced_reads;
        self.finish_merge(merge)
    }

    fn is_case(&mut self, value: &Value, case: &Expr) -> Value {
        // A book's table has `2-5`, which here would quietly mean -3.
        if let ExprKind::Binary(first, Operator::Subtract, last) = &case.kind
            && let (ExprKind::Int(first), ExprKind::Int(last)) = (&first.kind, &last.kind)
            && first < last
        {
            self.report(Code::Mismatch, case.span, format!("`{}` is a subtraction", self.quote(case.span)))
                .help(format!("for a range, write `{first} to {last}`"));
        }
        let wanted = self.value(case, Some(&value.ty));
        self.at(case.span, |it| it.equality(value.clone(), true, wanted, case.span))
    }

    /// Whether a value lies in a range, with both ends included. `none` lies in no range.
    fn is_between(&mut self, value: &Value, first: &Expr, last: &Expr) -> Value {
        let (ty, span) = (value.ty.present(), first.span.to(last.span));
        if !matches!(ty, Type::Int | Type::Enum(_) | Type::Unknown) {
            let message = format!("a range is of numbers or of an enum's variants, not of `{}`", self.type_name(ty));
            return self.fail(Code::Mismatch, span, message);
        }
        let (low, high) = (self.typed(first, ty), self.typed(last, ty));
        self.if_present(value.clone(), |it, value| {
            let reaches = it.compare(&low, Comparison::LessOrEqual, &value);
            let result = it.variable(Type::Bool, &reaches);
            it.only_if(&reaches, true, |it| {
                let stays = it.compare(&value, Comparison::LessOrEqual, &high);
                it.copy(&result, &stays);
            });
            result
        })
    }

    /// The names of the cases that a pattern covers, if its text shows them and they are few.
    fn covered(&self, pattern: &Pattern, ty: &Type) -> Option<Vec<String>> {
        match pattern {
            Pattern::Value(case) => Some(vec![self.case_name(case)?]),
            Pattern::Range(first, last) if *ty.present() == Type::Int => {
                let numbers = literal(first)?..=literal(last)?;
                numbers.clone().nth(MOST_CASES).is_none().then(|| numbers.map(|it| it.to_string()).collect())
            }
            Pattern::Range(first, last) => {
                let cases = self.cases(ty.present())?;
                let position = |end| self.case_name(end).and_then(|name| cases.iter().position(|it| *it == name));
                Some(cases.get(position(first)?..=position(last)?).unwrap_or_default().to_vec())
            }
        }
    }

    /// Every value of a type, if they are few and no other pack can add to them.
    fn cases(&self, ty: &Type) -> Option<Vec<String>> {
        match ty {
            Type::Bool => Some(vec!["true".into(), "false".into()]),
            &Type::Enum(id) if id > builtin::STATS && self.symbols.enums[id].variants.len() <= MOST_CASES => {
                Some(self.symbols.enums[id].variants.iter().map(|variant| variant.name.to_string()).collect())
            }
            Type::Optional(inner) => Some([self.cases(inner)?, vec!["none".into()]].concat()),
            _ => None,
        }
    }

    fn case_name(&self, pattern: &Expr) -> Option<String> {
        match &pattern.kind {
            ExprKind::Bool(value) => Some(value.to_string()),
            ExprKind::Int(value) => Some(value.to_string()),
            ExprKind::None => Some("none".into()),
            ExprKind::Name(name) if !self.is_local(&name.text) => Some(name.text.clone()),
            ExprKind::Member(base, name) => {
                let is_enum = |base: &str| !self.is_local(base) && self.symbols.named_type(base, self.layer).is_some();
                narrowing::path(base).filter(|base| is_enum(base)).map(|_| name.text.clone())
            }
            _ => None,
        }
    }

    pub(super) fn return_expression(&mut self, expr: Option<&Expr>) -> Value {
        let span = self.body.span;
        let value = match (self.body.returns.clone(), expr) {
            (None, _) => return self.fail(Code::Misplaced, span, "there is nothing to return from here"),
            (Some(Type::Unit), Some(expr)) => {
                self.report(Code::Mismatch, expr.span, "nothing takes a value from here")
                    .help("a function that gives one says so, as in `fn name() -> Int`");
                self.unknown()
            }
            (Some(ty), Some(expr)) => self.typed(expr, &ty),
            (Some(ty), None) => {
                let nothing = self.nothing();
                self.fit(nothing, &ty, span)
            }
        };
        self.emit_return(&value);
        self.fresh(Type::Never)
    }

    pub(super) fn leave_loop(&mut self, expr: &Expr) -> Value {
        let Some(&(next, end)) = self.body.loops.last() else {
            return self.fail(Code::Misplaced, expr.span, format!("`{}` belongs in a `for`", self.source(expr.span)));
        };
        self.jump(if expr.kind == ExprKind::Break { end } else { next });
        self.fresh(Type::Never)
    }
}

fn listed(cases: &[String]) -> String {
    let named = Vec::from_iter(cases.iter().take(LISTED).map(|case| format!("`{case}`"))).join(", ");
    if cases.len() > LISTED { format!("{named} and {} more", cases.len() - LISTED) } else { named }
}
