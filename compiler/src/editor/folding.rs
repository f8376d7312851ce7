//! Brackets and runs of comments that span several lines.

use std::ops::Range;

use serde::Serialize;
use turnwright_grammar::{TokenKind, tokens};

use super::Document;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fold {
    /// Includes both brackets.
    pub bytes: Range<usize>,
    pub is_comment: bool,
}

impl Document<'_> {
    pub fn folds(self) -> Vec<Fold> {
        let (text, mut folds, mut open) = (self.text(), Vec::<Fold>::new(), Vec::new());
        for token in tokens(text) {
            let bytes = token.span.range();
            let is_next_line = |fold: &Fold| {
                let gap = text[fold.bytes.end..bytes.start].trim_matches([' ', '\t']);
                fold.is_comment && matches!(gap, "\n" | "\r\n" | "\r")
            };
            match (token.kind, &text[bytes.clone()]) {
                (TokenKind::Symbol, "{" | "(" | "[") => open.push(bytes.start),
                (TokenKind::Symbol, "}" | ")" | "]") => {
                    folds.extend(open.pop().map(|start| Fold { bytes: start..bytes.end, is_comment: false }));
                }
                (TokenKind::Comment, _) => match folds.last_mut().filter(|fold| is_next_line(fold)) {
                    Some(run) => run.bytes.end = bytes.end,
                    None => folds.push(Fold { bytes, is_comment: true }),
                },
                _ => {}
            }
        }
        folds.retain(|fold| text[fold.bytes.clone()].contains(['\n', '\r']));
        folds.sort_by_key(|fold| fold.bytes.start);
        folds
    }
}
