//! Runs the pest grammar and records its match as a lossless rowan tree.

use pest::{Parser, Token};
use rowan::{GreenNode, GreenNodeBuilder, SyntaxKind};

#[derive(pest_derive::Parser)]
#[grammar = "rules.pest"]
struct Grammar;

/// Tells rowan that the kinds of the tree are the rules of the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rules {}

impl rowan::Language for Rules {
    type Kind = Rule;

    fn kind_from_raw(raw: SyntaxKind) -> Rule {
        Rule::all_rules()[usize::from(raw.0)]
    }

    fn kind_to_raw(rule: Rule) -> SyntaxKind {
        rule.raw()
    }
}

impl Rule {
    fn raw(self) -> SyntaxKind {
        SyntaxKind(self as u16)
    }

    pub fn is_trivia(self) -> bool {
        use Rule::*;
        matches!(self, space | odd_space | newline | comment | doc_comment | block_comment)
    }

    fn is_token(self) -> bool {
        use Rule::*;
        self.is_trivia()
            || matches!(self, word | name | literal_word | ordinal | possessive)
            || matches!(self, number | dice | decimal | bad_number)
            || matches!(self, characters | curly_quote | escape | bad_escape | single_quoted)
            || matches!(self, prefix | infix | assign | percent | semicolon)
            || matches!(self, stray | reserved_name | junk_text | hole_junk | too_deep)
    }
}

/// Fails only when pest runs out of stack, or reaches a call limit that the host has set.
pub fn build(text: &str) -> Option<GreenNode> {
    let mut builder = GreenNodeBuilder::new();
    let mut done = 0;
    for token in Grammar::parse(Rule::file, text).ok()?.tokens() {
        let (Token::Start { pos, .. } | Token::End { pos, .. }) = &token;
        let passed = &text[done..pos.pos()];
        done = pos.pos();
        match token {
            Token::End { rule, .. } if rule.is_token() => builder.token(rule.raw(), passed),
            Token::End { .. } => {
                add_literals(&mut builder, passed);
                builder.finish_node();
            }
            Token::Start { rule, .. } => {
                add_literals(&mut builder, passed);
                if !rule.is_token() {
                    builder.start_node(rule.raw());
                }
            }
        }
    }
    Some(builder.finish())
}

pub fn starts_with(rule: Rule, text: &str) -> bool {
    Grammar::parse(rule, text).is_ok()
}

/// A tree that keeps the text without looking at it.
pub fn unparsed(text: &str) -> GreenNode {
    GreenNode::new(Rule::file.raw(), [rowan::GreenToken::new(Rule::stray.raw(), text).into()])
}

/// Adds what the grammar matched with literal strings, which leave no trace in pest's output.
fn add_literals(builder: &mut GreenNodeBuilder, mut text: &str) {
    while let Some(first) = text.chars().next() {
        let (rule, length) = match text.bytes().take_while(u8::is_ascii_alphabetic).count() {
            0 if text.starts_with("->") || text.starts_with("=>") => (Rule::punctuation, 2),
            0 => (Rule::punctuation, first.len_utf8()),
            letters => (Rule::keyword, letters),
        };
        builder.token(rule.raw(), &text[..length]);
        text = &text[length..];
    }
}
