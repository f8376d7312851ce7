//! Converts the lossless tree to the AST. Mistakes are reported elsewhere, so nothing here fails.

mod activations;
mod declarations;
mod expressions;
mod lifetimes;
mod literals;
mod members;
mod operators;
mod statements;

pub use declarations::declaration;
pub use operators::{Precedence, precedence};

use crate::ast::{Name, Path};
use crate::node::Node;
use crate::tree::Rule;

fn name(node: Node) -> Name {
    Name { text: node.text(), span: node.span() }
}

/// The names directly inside a node.
fn names(node: &Node) -> Vec<Name> {
    let is_name = |part: &Node| matches!(part.rule(), Rule::name | Rule::word | Rule::missing_name);
    node.parts().filter(is_name).map(name).collect()
}

fn path(node: Node) -> Path {
    Path { names: names(&node), wildcard: node.has("*"), span: node.span() }
}

/// The `///` lines above a node, up to the nearest blank line.
fn docs(node: &Node) -> String {
    let mut lines = Vec::new();
    let mut line_is_blank = false;
    let previous = |element: &crate::node::Element| element.prev_sibling_or_token();
    for element in std::iter::successors(previous(&node.element), previous) {
        match element.kind() {
            Rule::newline if !line_is_blank => line_is_blank = true,
            Rule::space | Rule::odd_space => {}
            Rule::comment => line_is_blank = false,
            Rule::doc_comment => {
                line_is_blank = false;
                let line = &element.to_string()["///".len()..];
                lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned());
            }
            _ => break,
        }
    }
    lines.reverse();
    lines.join("\n")
}
