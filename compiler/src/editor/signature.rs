//! The parameters of the call that the cursor is in.

use serde::Serialize;
use turnwright_grammar::ast::Span;
use turnwright_grammar::{TokenKind, tokens};

use super::Document;
use crate::check::notes::Call;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SignatureHelp {
    pub name: String,
    /// Each as `name: Type`, without the one that the value before a dot fills.
    pub parameters: Vec<String>,
    pub active: Option<usize>,
    /// Markdown.
    pub docs: String,
}

/// A bracket that is still open.
struct OpenBracket {
    callee: Span,
    commas: usize,
    /// The name of the argument that is being written.
    label: Option<Span>,
}

impl Document<'_> {
    pub fn signature_help(self, offset: usize) -> Option<SignatureHelp> {
        let site = self.sites().rfind(|site| site.offset as usize <= offset)?;
        let (text, notes) = (self.text().get(site.offset as usize..offset)?, site.notes());
        let (mut open, mut previous) = (Vec::<OpenBracket>::new(), Span::default());
        for token in tokens(text) {
            match (token.kind, &text[token.span.range()], open.last_mut()) {
                (TokenKind::Symbol, "(" | "[" | "{", _) => {
                    open.push(OpenBracket { callee: previous, commas: 0, label: None })
                }
                (TokenKind::Symbol, ")" | "]" | "}", _) => _ = open.pop(),
                (TokenKind::Symbol, ",", Some(it)) => (it.commas, it.label) = (it.commas + 1, None),
                (TokenKind::Symbol, ":", Some(it)) => it.label = Some(previous),
                _ => {}
            }
            previous = token.span;
        }
        let call = |opening: &OpenBracket| notes.calls.iter().find(|call| call.callee == opening.callee);
        let (opening, Call { callee, signature, skipped, .. }) =
            open.iter().rev().find_map(|it| Some((it, call(it)?)))?;
        let parameters = signature.parameters.get(*skipped..)?;
        let active = match opening.label {
            Some(label) => parameters.iter().position(|it| it.name == text[label.range()]),
            None => Some(opening.commas).filter(|&position| position < parameters.len()),
        };
        let written = parameters.iter().map(|it| format!("{}: {}", it.name, self.symbols().type_name(&it.ty)));
        let docs = self.hover(site.in_file(*callee).start).map(|hover| hover.prose.join("\n\n")).unwrap_or_default();
        Some(SignatureHelp { name: signature.name.clone(), parameters: written.collect(), active, docs })
    }
}
