//! Describes the parts of a declaration that have no name, so that a save can find them again after an edit.

use turnwright_grammar::ast::{self, Apply, Clause, ClauseKind, ExprKind, Member, Span};
use turnwright_runtime::pack::{ClassId, Form};

use super::Checker;

/// A [`turnwright_runtime::pack::Identity`] that linking has yet to give an owner and a title.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    pub part: Described,
    pub span: Span,
    pub form: Form,
    pub heading: String,
    pub context: String,
    pub body: String,
}

/// A position among the unit's own classes, or among its activations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Described {
    Class(usize),
    Activation(usize),
}

/// Many parts may repeat one heading or context, so each is cut to this many characters.
const LONGEST_HEADING: usize = 200;

impl Checker<'_> {
    pub(super) fn describe_class(&mut self, class: ClassId, form: Form, span: Span, heading: &str, body: String) {
        let part = Described::Class(self.own_index(class));
        self.unit.descriptions.push(Description {
            part,
            span,
            form,
            heading: cut(heading),
            context: String::new(),
            body,
        });
    }

    /// Describes an effect that is written inside `apply`.
    pub(super) fn describe_effect(&mut self, class: ClassId, apply: &Apply) {
        let lifetimes = apply.lifetimes.iter().map(|lifetime| match lifetime {
            ast::Lifetime::For(expr) | ast::Lifetime::While(expr) => self.plain_source(expr.span),
            ast::Lifetime::UntilEvent(occasion) => self.plain_source(occasion.trigger.span),
            ast::Lifetime::Indefinitely(span) => self.plain_source(*span),
        });
        // An effect stays the same one when its label changes, but not when its buff or condition does.
        let base = (!matches!(apply.what.kind, ExprKind::Text(_))).then(|| self.plain_source(apply.what.span));
        let parts = base.into_iter().chain([self.plain_source(apply.bearer.span)]).chain(lifetimes);
        let members = self.plain_members(apply.members.as_deref().unwrap_or_default());
        let body = Vec::from_iter(parts.chain([members])).join("; ");
        self.describe_class(class, Form::Effect, apply.what.span, &self.applied_name(apply), body);
    }

    /// The label, the buff or the condition that is applied, without any arguments.
    pub(super) fn applied_name(&self, apply: &Apply) -> String {
        match &apply.what.kind {
            ExprKind::Call(callee, _) => self.plain_source(callee.span),
            _ => self.plain_source(apply.what.span),
        }
    }

    /// Describes the activation that was added last.
    pub(super) fn describe_activation(&mut self, written: &ast::Activation) {
        let is_trigger = |clause: &&Clause| matches!(clause.kind, ClauseKind::Trigger(..));
        let triggers = self.plain_clauses(written.clauses.iter().filter(is_trigger));
        let body = self.plain_clauses(written.clauses.iter().filter(|clause| !is_trigger(clause)));
        let name = written.name.as_ref().map(|name| name.text.clone());
        let heading = name.or(written.label.as_ref().map(|label| format!("\"{label}\"")));
        self.describe_last_rule(written.keyword, heading.as_ref().unwrap_or(&triggers), &triggers, body);
    }

    /// Describes the override of an action that was added last.
    pub(super) fn describe_override(&mut self, name: &ast::Name, clauses: &[Clause]) {
        let body = format!("{}; {}", name.text, self.plain_clauses(clauses.iter()));
        self.describe_last_rule(name.span, &format!("override {}", name.text), "", body);
    }

    fn describe_last_rule(&mut self, span: Span, heading: &str, context: &str, body: String) {
        let part = Described::Activation(self.unit.activations.len() - 1);
        let description =
            Description { part, span, form: Form::Activation, heading: cut(heading), context: cut(context), body };
        self.unit.descriptions.push(description);
    }

    /// Checks a trigger or a member, and makes its first words the context of the classes that are written in it.
    pub(super) fn in_context<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.unit.descriptions.len();
        let result = check(self);
        if self.unit.descriptions.len() > earlier {
            let opening = self.source(span).split(['{', '(', '"', '\n']).next().unwrap_or_default();
            let context = cut(&without_layout(opening));
            let lacks_one = |it: &&mut Description| it.context.is_empty() && matches!(it.part, Described::Class(_));
            self.unit.descriptions[earlier..].iter_mut().filter(lacks_one).for_each(|it| it.context = context.clone());
        }
        result
    }

    pub(super) fn plain_members(&self, members: &[Member]) -> String {
        Vec::from_iter(members.iter().map(|member| self.plain_source(member.span))).join("; ")
    }

    fn plain_clauses<'c>(&self, clauses: impl Iterator<Item = &'c Clause>) -> String {
        Vec::from_iter(clauses.map(|clause| self.plain_source(clause.span))).join("; ")
    }

    pub(super) fn plain_source(&self, span: Span) -> String {
        without_layout(self.source(span))
    }
}

fn cut(text: &str) -> String {
    text.chars().take(LONGEST_HEADING).collect()
}

/// Source on one line, with single spaces and no `//` comments.
fn without_layout(source: &str) -> String {
    let code = source.lines().map(|line| {
        let mut in_quotes = false;
        let starts_comment = |&(index, letter): &(usize, char)| {
            in_quotes ^= letter == '"' && !line[..index].ends_with('\\');
            !in_quotes && line[index..].starts_with("//")
        };
        line.char_indices().find(starts_comment).map_or(line, |(index, _)| &line[..index])
    });
    Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_are_dropped() {
        assert_eq!(without_layout("add  2 // why\n\tto ac\r\n"), "add 2 to ac");
    }

    #[test]
    fn slashes_in_a_text_start_no_comment() {
        assert_eq!(without_layout(r#"link "a://b" // why"#), r#"link "a://b""#);
        assert_eq!(without_layout(r#"say "a \" // b" // why"#), r#"say "a \" // b""#);
    }
}
