//! Activations, with their clauses, triggers and costs.

use super::expressions::expr;
use super::statements::block;
use super::{literals::label, name, path};
use crate::ast::*;
use crate::node::Node;
use crate::tree::Rule;

pub fn activation(node: &Node) -> Activation {
    Activation {
        keyword: node.find(Rule::keyword).map(|keyword| keyword.span()).unwrap_or_default(),
        name: node.find(Rule::name).map(name),
        label: node.find(Rule::label).map(label),
        clauses: node.last_part().parts().map(clause).collect(),
    }
}

fn clause(node: Node) -> Clause {
    use ClauseKind as Kind;
    let kind = match node.rule() {
        Rule::trigger_clause => Kind::Trigger(phase(&node), trigger(node.part(0))),
        Rule::when_clause => Kind::When(expr(node.part(0))),
        Rule::needs => Kind::Needs(node.parts().map(cost).collect()),
        Rule::costs => Kind::Costs(node.parts().map(cost).collect()),
        Rule::limit => Kind::Limit {
            times: node.after("at").map(expr),
            period: name(node.part(usize::from(node.has("at")))),
            each: node.after("for").map(expr),
        },
        Rule::offer => Kind::Offer(expr(node.part(0))),
        Rule::ignores_usage => Kind::IgnoresUsage,
        Rule::reenters => Kind::Reenters(expr(node.part(0))),
        Rule::do_clause => Kind::Do(block(node.part(0))),
        rule => unreachable!("{rule:?} is not a clause"),
    };
    Clause { span: node.span(), kind }
}

fn phase(node: &Node) -> Phase {
    match node.keyword().as_str() {
        "before" => Phase::Before,
        "on" => Phase::On,
        _ => Phase::After,
    }
}

pub fn occasion(node: Node) -> Occasion {
    Occasion { trigger: trigger(node.part(0)), when: node.after("when").map(expr) }
}

fn trigger(node: Node) -> Trigger {
    Trigger {
        span: node.span(),
        event: path(node.part(0)),
        changes: node.has("changes"),
        stage: node.after("at").map(name),
        roles: node.all(Rule::role).map(role).collect(),
        using: node.after("using").map(name),
        in_combat: node.find(Rule::in_combat).map(|phrase| phrase.span()),
        filters: node.all(Rule::filter).map(name).collect(),
    }
}

fn role(node: Node) -> Role {
    Role { by: name(node.part(0)), against: node.after("against").map(name) }
}

fn cost(node: Node) -> Cost {
    let amount = node.parts().next().filter(|first| first.rule() != Rule::path);
    Cost {
        span: node.span(),
        pool: path(node.part(usize::from(amount.is_some()))),
        amount: amount.map(expr),
        index: node.find(Rule::index).map(|index| expr(index.part(0))),
    }
}
