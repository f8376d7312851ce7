//! Finds the mistakes in a tree, and reports each of them once.

mod habits;
mod messages;
mod spelling;
mod structure;

pub use spelling::{intended, unquoted};

use crate::ast::Span;
use crate::node::Node;
use crate::tree::Rule;

/// A mistake in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    /// In the file, unlike the spans of the AST. Empty when something is missing at the end of a line.
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// What to replace the span with, when that is certain.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Missing,
    Unexpected,
    Unclosed,
    /// A character that resembles the right one, such as a curly quote.
    Lookalike,
    BadLiteral,
    /// The file is too large, or too deeply nested.
    Limit,
}

impl SyntaxError {
    fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        SyntaxError { kind, span, message: message.into(), help: None, fix: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        SyntaxError { help: Some(help.into()), ..self }
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        SyntaxError { fix: Some(fix.into()), ..self }
    }
}

pub fn file_too_large() -> SyntaxError {
    let message = format!("this file is larger than {} MB", crate::MAX_FILE_BYTES >> 20);
    SyntaxError::new(ErrorKind::Limit, Span::default(), message).help("split it into several files")
}

pub fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::new(ErrorKind::Limit, span, "this is nested too deeply")
        .help("at most 64 brackets may be open at once; move a part into a function")
}

/// Whether a rule matches no text, and only marks where something should have been.
pub fn marks_absence(rule: Rule) -> bool {
    messages::expectation(rule).is_some() || messages::closer(rule).is_some()
}

/// The errors in one top-level node.
pub fn find(node: &Node, file: &str) -> Vec<SyntaxError> {
    let end = node.file_span().end as usize;
    let mut finder = Finder { file, end, errors: Vec::new(), confused_until: None, has_unclosed_brace: false };
    finder.visit(node, node);
    finder.errors.sort_by_key(|error| error.span.start);
    finder.errors
}

struct Finder<'a> {
    file: &'a str,
    /// Where the top-level node ends.
    end: usize,
    errors: Vec<SyntaxError>,
    /// The end of the last line with a mistake. More recovery on that line is only its echo.
    confused_until: Option<usize>,
    /// All the braces still open give way at the same place, for the same reason.
    has_unclosed_brace: bool,
}

impl Finder<'_> {
    fn visit(&mut self, node: &Node, parent: &Node) {
        self.errors.extend(spelling::check(node, self.file));
        if self.is_news(node)
            && let Some(error) = structure::check(node, parent, self.file)
        {
            self.report(error, node);
        }
        let was_skipped = matches!(node.rule(), Rule::junk | Rule::list_junk | Rule::unknown_declaration);
        if !was_skipped && !node.is_too_deep() {
            node.children().for_each(|child| self.visit(&child, node));
        }
    }

    fn is_news(&self, node: &Node) -> bool {
        match node.rule() {
            Rule::unclosed_brace => !self.has_unclosed_brace,
            _ => self.confused_until.is_none_or(|end| node.file_span().start as usize > end),
        }
    }

    fn report(&mut self, error: SyntaxError, node: &Node) {
        let gave_up = error.kind == ErrorKind::Limit;
        let from = if gave_up { self.end } else { node.file_span().start as usize };
        let rest = &self.file[from..self.end];
        self.confused_until = Some(from + rest.find(['\n', '\r']).unwrap_or(rest.len()));
        self.has_unclosed_brace |= gave_up || node.rule() == Rule::unclosed_brace;
        self.errors.push(error);
    }
}

/// The user's text in backticks, shortened if it is long and spelt out if it is invisible.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let show = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let shown: String = text.chars().take(LONGEST).map(show).collect();
    let ellipsis = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{ellipsis}`")
}
