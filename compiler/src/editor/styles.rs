//! What each token is, for colouring by meaning.

use std::ops::Range;

use serde::Serialize;
use turnwright_grammar::{TokenKind, tokens};

use super::mentions::Definition;
use super::{Document, Kind, Site};
use crate::symbols::PRIMITIVES;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Styled {
    /// Never spans lines.
    pub bytes: Range<usize>,
    pub kind: Kind,
    pub is_declaration: bool,
    /// The engine or the standard library provides it.
    pub is_standard: bool,
}

impl Document<'_> {
    /// The tokens in a range, in order. Punctuation and unknown names have no style.
    pub fn styles(self, bytes: Range<usize>) -> Vec<Styled> {
        let around = self.section_at(bytes.start).start..self.section_at(bytes.end).end;
        let Some(text) = self.text().get(around.clone()) else { return Vec::new() };
        let mut names = self.sites_in(bytes.clone()).flat_map(Site::styled_names).peekable();
        let mut styles = Vec::new();
        for token in tokens(text) {
            let (word, bytes) = (&text[token.span.range()], token.span.shifted(around.start as u32).range());
            while names.next_if(|name| name.bytes.end <= bytes.start).is_some() {}
            let kind = match (token.kind, names.peek().filter(|name| name.bytes.start <= bytes.start)) {
                (TokenKind::Name, Some(name)) => {
                    styles.push(Styled { bytes, ..name.clone() });
                    continue;
                }
                (TokenKind::Name, None) if PRIMITIVES.iter().any(|(name, _)| *name == word) => Kind::Type,
                (TokenKind::Keyword, _) => Kind::Keyword,
                (TokenKind::Number | TokenKind::Dice, _) => Kind::Number,
                (TokenKind::Text, _) => Kind::Text,
                (TokenKind::Comment, _) if !word.contains(['\n', '\r']) => Kind::Comment,
                _ => continue,
            };
            styles.push(Styled { bytes, kind, is_declaration: false, is_standard: kind == Kind::Type });
        }
        styles.retain(|style| style.bytes.end > bytes.start && style.bytes.start < bytes.end);
        styles
    }
}

impl Site<'_> {
    fn styled_names(self) -> impl Iterator<Item = Styled> {
        self.mentions(&self.notes()).into_iter().map(move |mention| Styled {
            bytes: self.in_file(mention.span),
            kind: mention.kind,
            is_declaration: mention.definition
                == Some(Definition { site: self, span: mention.span, kind: mention.kind }),
            is_standard: mention.definition.is_none_or(|it| it.site.document.is_embedded()),
        })
    }
}
