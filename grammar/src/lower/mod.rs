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

use unicode_normalization::UnicodeNormalization;

use crate::ast::{Mark, Name, Path, Visibility};
use crate::node::{Element, Node};
use crate::tree::Rule;

// What is past these is reported and left out, as a name is copied for each member of its family, and a default for each call.
/// Characters in a name, dots included.
pub const LONGEST_NAME: usize = 200;
pub const MOST_PARAMETERS: usize = 100;

/// An accented letter is the same letter, whether it is stored as one character or as two.
fn name(node: Node) -> Name {
    Name { text: node.text().nfc().take(LONGEST_NAME).collect(), span: node.span() }
}

/// The names directly inside a node.
fn names(node: &Node) -> Vec<Name> {
    let is_name = |part: &Node| matches!(part.rule(), Rule::name | Rule::word | Rule::missing_name);
    node.parts().filter(is_name).map(name).collect()
}

fn path(node: Node) -> Path {
    let names = names(&node).into_iter().take(LONGEST_NAME / 2).collect();
    Path { names, wildcard: node.has("*"), span: node.span() }
}

fn mark(node: &Node) -> Option<Mark> {
    let word = node.find(Rule::keyword)?;
    let visibility = match word.text().as_str() {
        "secret" => Visibility::Secret,
        "private" => Visibility::Private,
        "public" => Visibility::Public,
        _ => return None,
    };
    Some(Mark { visibility, span: word.span() })
}

/// The `///` lines above a node, up to the nearest blank line or line of code.
fn docs(node: &Node) -> String {
    let mut lines = Vec::new();
    let mut comment = None;
    let mut is_own_line = true;
    for element in std::iter::successors(node.element.prev_sibling_or_token(), Element::prev_sibling_or_token) {
        match element.kind() {
            Rule::space | Rule::odd_space => {}
            Rule::comment | Rule::doc_comment => comment = Some(element),
            Rule::newline if is_own_line => is_own_line = false,
            Rule::newline if comment.is_some() => lines.extend(comment.take()),
            _ => {
                comment = None;
                break;
            }
        }
    }
    // A comment is left over when it is the first line of the file.
    let docs = lines.into_iter().chain(comment).rev().filter(|line| line.kind() == Rule::doc_comment);
    docs.map(|line| without_slashes(&line.to_string()).to_owned()).collect::<Vec<_>>().join("\n")
}

fn without_slashes(line: &str) -> &str {
    line.strip_prefix("/// ").unwrap_or(&line["///".len()..]).trim_end()
}
