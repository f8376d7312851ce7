//! Parses `.rules` files. Any text at all gives a lossless tree, its declarations and its errors.
//!
//! `rules.pest` matches the text, `tree` turns the match into a rowan tree, `errors` finds the
//! mistakes in that tree and `lower` converts it to the [`ast`].

pub mod ast;
mod errors;
mod format;
mod keywords;
mod lower;
mod node;
mod sections;
mod tokens;
mod tree;

pub use errors::{ErrorKind, SyntaxError};
pub use format::format;
pub use keywords::keywords_after;
pub use sections::sections;
pub use tokens::{Token, TokenKind, is_name, tokens};
pub use tree::Rule;

use node::Node;

/// A node of the lossless tree. Its kind is the rule of `rules.pest` that matched it.
pub type SyntaxNode = rowan::SyntaxNode<tree::Rules>;

/// A parsed file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    /// Holds every byte of the text, comments and spaces included.
    pub tree: rowan::GreenNode,
    /// Each with the offset in the file that its spans count from.
    pub declarations: Vec<(u32, ast::Declaration)>,
    /// In the order of the file.
    pub errors: Vec<SyntaxError>,
}

pub const MAX_FILE_BYTES: usize = 16 << 20;

pub fn parse(text: &str) -> Parse {
    if text.len() > MAX_FILE_BYTES {
        return unparsed(text, errors::file_too_large());
    }
    let Some(tree) = tree::build(text) else {
        return unparsed(text, errors::too_deep(ast::Span::default()));
    };
    let mut declarations = Vec::new();
    let mut errors = Vec::new();
    for element in SyntaxNode::new_root(tree.clone()).children_with_tokens() {
        let node = Node::top_level(element);
        let found = errors::find(&node, text);
        if node.rule() == Rule::declaration {
            declarations.push((node.file_span().start, lower::declaration(&node, text, !found.is_empty())));
        }
        errors.extend(found);
    }
    Parse { tree, declarations, errors }
}

fn unparsed(text: &str, error: SyntaxError) -> Parse {
    Parse { tree: tree::unparsed(text), declarations: Vec::new(), errors: vec![error] }
}
