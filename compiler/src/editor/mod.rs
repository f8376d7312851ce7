//! What an editor shows, as plain data. Positions are bytes of UTF-8, and nothing here does I/O.
//!
//! [`Compiler::update`] takes in a pack, and [`Compiler::document`] opens one of its files for
//! questions. Each answer checks again only the declarations that it concerns, taking notes.

mod completion;
mod dice;
mod folding;
mod hints;
mod hover;
mod mentions;
mod navigation;
mod rename;
mod sentence;
mod signature;
mod structure;
mod styles;
mod testing;

use std::ops::Range;
use std::sync::Arc;

use salsa::Database as Db;
use serde::Serialize;
use turnwright_grammar::ast::{self, Span};
use turnwright_grammar::{Token, tokens};

pub use completion::{Completion, Completions};
pub use folding::Fold;
pub use hints::Hint;
pub use hover::Hover;
pub use navigation::Reference;
pub use signature::SignatureHelp;
pub use structure::{Entry, Kind};
pub use styles::Styled;
pub use testing::{Failure, Test, TestRun};

use crate::Compiler;
use crate::check::notes::{self, Notes};
use crate::database::{self, Declaration, File, Project};
use crate::symbols::{Layer, Symbols};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Location {
    pub file: Arc<str>,
    pub bytes: Range<usize>,
}

/// One file of a pack, or of a pack that it uses. Any offset is safe to ask about.
#[derive(Clone, Copy)]
pub struct Document<'db> {
    db: &'db dyn Db,
    project: Project,
    file: File,
    layer: Layer,
}

impl Compiler {
    /// Every file in use since the last update, the standard library's included.
    pub fn documents(&self) -> impl Iterator<Item = Document<'_>> {
        documents(&self.db, self.project)
    }

    pub fn document(&self, path: &str) -> Option<Document<'_>> {
        self.documents().find(|document| **document.path() == *path)
    }
}

fn documents(db: &dyn Db, project: Project) -> impl Iterator<Item = Document<'_>> {
    database::layers(db, project).each_file().map(move |(file, layer)| Document { db, project, file, layer })
}

impl<'db> Document<'db> {
    pub fn path(self) -> &'db Arc<str> {
        self.file.path(self.db)
    }

    pub fn text(self) -> &'db Arc<str> {
        self.file.text(self.db)
    }

    /// Its text as the formatter lays it out. None while it has a syntax error.
    pub fn formatted(self) -> Option<String> {
        turnwright_grammar::format(self.text()).ok()
    }

    /// Whether it comes with the compiler, and so cannot be edited.
    pub fn is_embedded(self) -> bool {
        crate::is_built_in(self.path())
    }

    fn symbols(self) -> &'db Symbols {
        database::symbols(self.db, self.project)
    }

    fn sites(self) -> impl DoubleEndedIterator<Item = Site<'db>> {
        database::parse(self.db, self.file).declarations.iter().map(move |&it| self.site(it))
    }

    fn site(self, declaration: Declaration<'db>) -> Site<'db> {
        let (syntax, offset) = (declaration.syntax(self.db), declaration.offset(self.db));
        Site { document: self, declaration, syntax, offset }
    }

    fn sites_in(self, bytes: Range<usize>) -> impl Iterator<Item = Site<'db>> {
        self.sites().filter(move |site| site.bytes().start <= bytes.end && bytes.start <= site.bytes().end)
    }

    /// The declaration at an offset, and the offset within it.
    fn site_at(self, offset: usize) -> Option<(Site<'db>, u32)> {
        self.sites_in(offset..offset).last().map(|site| (site, offset as u32 - site.offset))
    }

    /// The declarations, in any file, that have a word somewhere in them.
    fn sites_with(self, word: &str) -> impl Iterator<Item = Site<'db>> {
        let files = documents(self.db, self.project).filter(move |document| document.text().contains(word));
        files.flat_map(Document::sites).filter(move |site| site.syntax.text.contains(word))
    }

    /// The section around an offset: a range of the file that parses alone.
    fn section_at(self, offset: usize) -> Range<usize> {
        let sections = turnwright_grammar::sections(self.text());
        sections.into_iter().rfind(|section| section.start <= offset).unwrap_or_default()
    }

    /// Notes on the declaration at an offset as it would be after an edit, and where it starts.
    fn probe(self, replaced: Range<usize>, with: &str) -> Option<(Notes, ast::Declaration, usize)> {
        let (text, section) = (self.text(), self.section_at(replaced.start));
        let edited = [&text[section.start..replaced.start], with, text.get(replaced.end..section.end)?].concat();
        let parsed = turnwright_grammar::parse(&edited).declarations.into_iter();
        let placed = parsed.map(|(start, syntax)| (section.start + start as usize, syntax));
        let (start, syntax) = placed.take_while(|(start, _)| *start <= replaced.start).last()?;
        let origin = self.sites().find(|site| site.offset as usize == start)?.declaration.origin();
        Some((notes::annotate(self.symbols(), &syntax, origin, self.layer), syntax, start))
    }
}

/// A declaration, with its file and its offset in that file.
#[derive(Clone, Copy)]
struct Site<'db> {
    document: Document<'db>,
    declaration: Declaration<'db>,
    syntax: &'db ast::Declaration,
    offset: u32,
}

impl<'db> Site<'db> {
    fn notes(self) -> Notes {
        notes::annotate(self.document.symbols(), self.syntax, self.declaration.origin(), self.document.layer)
    }

    fn tokens(self) -> Vec<Token> {
        tokens(&self.syntax.text)
    }

    fn source(self, span: Span) -> &'db str {
        self.syntax.text.get(span.range()).unwrap_or_default()
    }

    /// The source on one line.
    fn quote(self, span: Span) -> String {
        self.source(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn whole(self) -> Span {
        Span { start: 0, end: self.syntax.text.len() as u32 }
    }

    fn bytes(self) -> Range<usize> {
        self.in_file(self.whole())
    }

    fn in_file(self, span: Span) -> Range<usize> {
        span.shifted(self.offset).range()
    }

    fn location(self, span: Span) -> Location {
        Location { file: self.document.path().clone(), bytes: self.in_file(span) }
    }
}

/// Whether an offset is in a span or at its end, as a cursor just after a word is still on it.
fn touches(span: Span, offset: u32) -> bool {
    (span.start..=span.end).contains(&offset)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
