//! A view of the lossless tree that skips spacing and punctuation.

use crate::ast::Span;
use crate::tree::{Rule, Rules};

pub type Element = rowan::SyntaxElement<Rules>;

/// Keeps the recursive passes over the AST within their stack.
pub const MAX_DEPTH: usize = 200;

/// A node or a token.
#[derive(Clone)]
pub struct Node {
    pub element: Element,
    /// Where its declaration starts.
    origin: u32,
    /// At most how many expressions of the AST enclose its parts.
    depth: usize,
}

impl Node {
    pub fn top_level(element: Element) -> Node {
        Node { origin: element.text_range().start().into(), element, depth: 0 }
    }

    pub fn rule(&self) -> Rule {
        self.element.kind()
    }

    pub fn text(&self) -> String {
        self.element.as_token().map_or_else(|| self.element.to_string(), |token| token.text().into())
    }

    pub fn file_span(&self) -> Span {
        let range = self.element.text_range();
        Span { start: range.start().into(), end: range.end().into() }
    }

    /// Counted from the start of its declaration.
    pub fn span(&self) -> Span {
        let Span { start, end } = self.file_span();
        Span { start: start - self.origin, end: end - self.origin }
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > MAX_DEPTH
    }

    pub fn children(&self) -> impl Iterator<Item = Node> + use<> {
        let Node { origin, depth, .. } = *self;
        elements(&self.element).map(move |element| Node { origin, depth: depth + levels(&element), element })
    }

    /// Every node and token inside it, in the order of the text. Their depth is not counted.
    pub fn descendants(&self) -> impl Iterator<Item = Node> + use<> {
        let Node { origin, depth, .. } = *self;
        let elements = self.element.as_node().map(|node| node.descendants_with_tokens());
        elements.into_iter().flatten().map(move |element| Node { origin, depth, element })
    }

    /// The children that carry meaning, including the stand-ins for those that are missing.
    pub fn parts(&self) -> impl Iterator<Item = Node> + use<> {
        self.children().filter(|child| is_part(child.rule()))
    }

    /// A part that the grammar always supplies.
    pub fn part(&self, index: usize) -> Node {
        self.parts().nth(index).expect("the grammar has a stand-in for each required part")
    }

    pub fn last_part(&self) -> Node {
        self.parts().last().expect("the grammar has a stand-in for each required part")
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Node> + use<> {
        self.children().filter(move |child| child.rule() == rule)
    }

    pub fn find(&self, rule: Rule) -> Option<Node> {
        self.all(rule).next()
    }

    /// Whether this keyword or punctuation is a direct child.
    pub fn has(&self, literal: &str) -> bool {
        self.children().any(|child| child.is(literal))
    }

    /// The first part after this keyword or punctuation.
    pub fn after(&self, literal: &str) -> Option<Node> {
        self.children().skip_while(|child| !child.is(literal)).find(|child| is_part(child.rule()))
    }

    /// The text of its first keyword.
    pub fn keyword(&self) -> String {
        self.find(Rule::keyword).map(|keyword| keyword.text()).unwrap_or_default()
    }

    fn is(&self, literal: &str) -> bool {
        matches!(self.rule(), Rule::keyword | Rule::punctuation)
            && self.element.as_token().is_some_and(|token| token.text() == literal)
    }
}

fn elements(parent: &Element) -> impl Iterator<Item = Element> + use<> {
    parent.as_node().map(|node| node.children_with_tokens()).into_iter().flatten()
}

/// Chains are flat in the tree, but each of their links is a level of the AST.
fn levels(element: &Element) -> usize {
    use Rule::*;
    let is_link = |rule| matches!(rule, prefix | infix | is_test | field | arguments | index | percent);
    let links = || elements(element).filter(|child| is_link(child.kind())).count();
    match element.kind() {
        expr | subject | amount => links(),
        term => links() + 1,
        _ => 0,
    }
}

fn is_part(rule: Rule) -> bool {
    use Rule::*;
    match rule {
        missing_name | missing_value | missing_type | missing_block | missing_text => true,
        keyword | punctuation | semicolon | reserved_name | too_deep => false,
        junk | list_junk | hole_junk | unknown_member | unknown_clause => false,
        _ => !rule.is_trivia() && !crate::errors::marks_absence(rule),
    }
}
