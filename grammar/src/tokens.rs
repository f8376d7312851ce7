//! A text as a flat list of tokens, each of the kind that the grammar took it for.

use crate::SyntaxNode;
use crate::ast::Span;
use crate::tree::{self, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Name,
    Number,
    Dice,
    /// A part of a text, or one of its quotes.
    Text,
    Comment,
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// Leaves out spaces and line breaks.
pub fn tokens(text: &str) -> Vec<Token> {
    let Some(root) = tree::build(text).map(SyntaxNode::new_root) else { return Vec::new() };
    let token = |token: rowan::SyntaxToken<tree::Rules>| {
        let span = Span { start: token.text_range().start().into(), end: token.text_range().end().into() };
        Some(Token { kind: kind(token.kind(), token.text())?, span })
    };
    root.descendants_with_tokens().filter_map(|element| token(element.into_token()?)).collect()
}

pub(crate) fn kind(rule: Rule, written: &str) -> Option<TokenKind> {
    use Rule::*;
    Some(match rule {
        space | odd_space | newline => return None,
        comment | doc_comment | block_comment => TokenKind::Comment,
        word | name | reserved_name => TokenKind::Name,
        number | decimal | bad_number => TokenKind::Number,
        dice => TokenKind::Dice,
        characters | curly_quote | escape | bad_escape | single_quoted | junk_text => TokenKind::Text,
        _ if written == "\"" => TokenKind::Text,
        keyword | literal_word | ordinal | possessive => TokenKind::Keyword,
        prefix | infix if written.starts_with(char::is_alphabetic) => TokenKind::Keyword,
        _ => TokenKind::Symbol,
    })
}

/// Whether an author may give something this name.
pub fn is_name(text: &str) -> bool {
    tree::starts_with(Rule::name, text)
        && matches!(tokens(text)[..], [Token { span, .. }] if span.range().len() == text.len())
}
