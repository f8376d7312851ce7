//! An activation's trigger and filters, in words.

use turnwright_grammar::ast::{Activation, ClauseKind, DeclarationKind, MemberKind, Phase, Role, Span, Trigger};

use super::{Hover, Site, touches};

impl Site<'_> {
    /// Describes the activation whose keyword or name is at an offset.
    pub(super) fn sentence_at(self, offset: u32) -> Option<Hover> {
        let activations = match &self.syntax.kind {
            DeclarationKind::Activation { activation, .. } => vec![activation],
            DeclarationKind::Class(class) => Vec::from_iter(class.members.iter().filter_map(|member| {
                if let MemberKind::Activation(activation) = &member.kind { Some(activation) } else { None }
            })),
            _ => return None,
        };
        let head = |it: &Activation| it.name.as_ref().map_or(it.keyword, |name| it.keyword.to(name.span));
        let activation = activations.into_iter().find(|it| touches(head(it), offset))?;
        let (bytes, code) = (self.in_file(head(activation)), self.quote(head(activation)));
        Some(Hover { bytes, code, prose: vec![self.sentence(activation)] })
    }

    fn sentence(self, activation: &Activation) -> String {
        let (mut triggers, mut conditions, mut terms, mut verb) = (Vec::new(), Vec::new(), Vec::new(), "Runs");
        for clause in &activation.clauses {
            let pools = |costs: &[_]| {
                let each = costs.iter().map(|cost: &turnwright_grammar::ast::Cost| self.code(cost.span));
                each.collect::<Vec<_>>().join(" and ")
            };
            match &clause.kind {
                ClauseKind::Trigger(phase, trigger) => triggers.push(self.trigger(*phase, trigger)),
                ClauseKind::When(condition) => conditions.push(self.code(condition.span)),
                ClauseKind::Needs(costs) => terms.push(format!(" It needs {}.", pools(costs))),
                ClauseKind::Costs(costs) => terms.push(format!(" It costs {}.", pools(costs))),
                ClauseKind::Limit { .. } => terms.push(format!(" It is limited to {}.", self.code(clause.span))),
                ClauseKind::Offer(..) => verb = "Is offered",
                _ => {}
            }
        }
        if triggers.is_empty() {
            return "Never runs, as it has no trigger.".into();
        }
        let condition =
            if conditions.is_empty() { String::new() } else { format!(", if {}", conditions.join(" and ")) };
        format!("{verb} {}{condition}.{}", triggers.join(", or "), terms.concat())
    }

    fn trigger(self, phase: Phase, trigger: &Trigger) -> String {
        let phase = ["before", "on", "after"][phase as usize];
        let change = if trigger.changes { "a change of " } else { "" };
        let mut words = vec![format!("{phase} {change}{}", self.code(trigger.event.span))];
        words.extend(trigger.stage.iter().map(|stage| format!("at its `{}` stage", stage.text)));
        let roles: Vec<_> = trigger.roles.iter().map(role).collect();
        words.extend((!roles.is_empty()).then(|| roles.join(" or ")));
        words.extend(trigger.using.iter().map(|item| match item.text.as_str() {
            "this" => "using this very item".into(),
            name => format!("using `{name}`"),
        }));
        words.extend(trigger.in_combat.map(|_| "in combat".into()));
        let filters: Vec<_> = trigger.filters.iter().map(|filter| self.code(filter.span)).collect();
        words.extend((!filters.is_empty()).then(|| format!("that passes {}", filters.join(" and "))));
        words.join(" ")
    }

    /// The source as a code span that it cannot break out of.
    fn code(self, span: Span) -> String {
        format!("`{}`", self.quote(span).replace('`', "'"))
    }
}

fn role(role: &Role) -> String {
    let who = |word: &str| match word {
        "self" => "this token".into(),
        "other" => "another token".into(),
        "ally" => "an ally".into(),
        "anyone" => "anyone".into(),
        word => format!("a {word} token"),
    };
    let against = role.against.as_ref().map(|target| format!(" against {}", who(&target.text)));
    format!("by {}{}", who(role.by.as_ref().map_or("anyone", |by| &by.text)), against.unwrap_or_default())
}
