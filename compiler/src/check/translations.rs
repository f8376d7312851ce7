//! A `translation`: for each text as the rules write it, the same in another language.

use turnwright_grammar::ast::{Expr, ExprKind, Name, Piece, Span};
use turnwright_runtime::pack::Type;

use super::text::{Fragment, template_of};
use super::{Checker, Value};
use crate::diagnostic::Code;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Translation {
    pub language: String,
    /// Each template, where it is written, and what it becomes.
    pub phrases: Vec<(Name, String)>,
}

impl Checker<'_> {
    pub(super) fn translation(&mut self, language: &str, span: Span, written: &[(Expr, Expr)]) {
        if language.split('-').any(|part| part.is_empty() || !part.chars().all(|it| it.is_ascii_alphanumeric())) {
            self.report(Code::BadLiteral, span, "name the language by its tag, such as `\"fr\"` or `\"pt-BR\"`");
        }
        let mut phrases = Vec::new();
        for (from, to) in written {
            let (ExprKind::Text(original), ExprKind::Text(translated)) = (&from.kind, &to.kind) else { continue };
            let fragment = |piece: &Piece| match piece {
                Piece::Literal(words) => Fragment::Words(words.clone()),
                Piece::Hole(hole) => Fragment::Hole(self.quote(hole.span), Value { register: 0, ty: Type::Unknown }),
            };
            let (key, holes) = template_of(&original.iter().map(fragment).collect::<Vec<_>>());
            let template = translated.iter().map(|piece| self.translated(piece, &holes)).collect();
            phrases.push((Name { text: key, span: from.span }, template));
        }
        self.distinct(phrases.iter().map(|(key, _)| key));
        self.unit.translation = Some(Translation { language: language.into(), phrases });
    }

    fn translated(&mut self, piece: &Piece, holes: &[String]) -> String {
        match piece {
            Piece::Literal(words) if holes.is_empty() => words.clone(),
            Piece::Literal(words) => words.replace('{', "{{"),
            Piece::Hole(hole) => {
                let name = self.quote(hole.span);
                if !holes.contains(&name) {
                    self.report(Code::UnknownName, hole.span, format!("the original text has no `{{{name}}}`"))
                        .suggest(&name, holes.iter().map(String::as_str));
                }
                format!("{{{name}}}")
            }
        }
    }
}
