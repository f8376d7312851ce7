//! The editor queries' answers as JavaScript sees them, with every offset an index into a string.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use turnwright_compiler::{self as compiler, Compiler, editor};

use crate::offsets::Offsets;

/// Converts the positions in one answer, measuring each file once.
pub struct Places<'a> {
    compiler: &'a Compiler,
    measured: RefCell<BTreeMap<Arc<str>, Offsets>>,
}

impl<'a> Places<'a> {
    pub fn new(compiler: &'a Compiler) -> Places<'a> {
        Places { compiler, measured: RefCell::default() }
    }

    fn with<T>(&self, file: &Arc<str>, read: impl FnOnce(&Offsets) -> T) -> T {
        let measure = || Offsets::new(self.compiler.document(file).map_or("", |document| document.text()));
        read(self.measured.borrow_mut().entry(file.clone()).or_insert_with(measure))
    }

    pub fn bytes(&self, document: editor::Document, offset: usize) -> usize {
        self.with(document.path(), |offsets| offsets.bytes(document.text(), offset))
    }

    pub fn span(&self, file: &Arc<str>, bytes: Range<usize>) -> Span {
        self.with(file, |offsets| offsets.span(bytes))
    }

    pub fn location(&self, editor::Location { file, bytes }: editor::Location) -> Location {
        Location { span: self.span(&file, bytes), file }
    }
}

/// Declares each answer with how it is made from the compiler's own: `field: Type = value`.
macro_rules! answers {
    (
        |$it:ident, $places:ident, $file:ident|
        $($(#[$about:meta])* $name:ident from $source:ty { $($(#[$attribute:meta])* $field:ident: $ty:ty = $value:expr,)* })*
    ) => {$(
        $(#[$about])*
        #[derive(Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $name {
            $($(#[$attribute])* $field: $ty,)*
        }

        #[allow(unused_variables, reason = "not every answer has a position")]
        impl Answer<$source> for $name {
            fn of($it: $source, $places: &Places, $file: &Arc<str>) -> $name {
                $name { $($field: $value,)* }
            }
        }
    )*};
}

pub trait Answer<Source> {
    fn of(source: Source, places: &Places, file: &Arc<str>) -> Self;
}

impl<Source, A: Answer<Source>> Answer<Vec<Source>> for Vec<A> {
    fn of(all: Vec<Source>, places: &Places, file: &Arc<str>) -> Vec<A> {
        all.into_iter().map(|one| A::of(one, places, file)).collect()
    }
}

impl<Source, A: Answer<Source>> Answer<Option<Source>> for Option<A> {
    fn of(one: Option<Source>, places: &Places, file: &Arc<str>) -> Option<A> {
        one.map(|one| A::of(one, places, file))
    }
}

impl Answer<editor::Location> for Location {
    fn of(location: editor::Location, places: &Places, _: &Arc<str>) -> Location {
        places.location(location)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Span {
    pub from: usize,
    pub to: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Location {
    file: Arc<str>,
    #[serde(flatten)]
    span: Span,
}

answers! {
    |it, places, file|

    /// A mistake in the rules, or a warning.
    Diagnostic from compiler::Diagnostic {
        code: &'static str = it.code.name(),
        is_error: bool = it.is_error(),
        message: String = it.message,
        /// The mistake itself comes first.
        labels: Vec<Label> = Answer::of(it.labels, places, file),
        help: Option<String> = it.help,
        /// What to put in place of the first label's text.
        fix: Option<String> = it.fix,
    }
    Label from compiler::Label {
        #[serde(flatten)]
        location: Location = places.location(editor::Location { file: it.file, bytes: it.bytes }),
        message: String = it.message,
    }
    Completions from editor::Completions {
        #[serde(flatten)]
        replaced: Span = places.span(file, it.bytes),
        /// Best first.
        items: Vec<Completion> = Answer::of(it.items, places, file),
        /// Whether more would follow, so that typing on should ask again.
        is_cut: bool = it.is_cut,
    }
    Completion from editor::Completion {
        label: String = it.label,
        #[cfg_attr(test, schemars(with = "String"))]
        kind: editor::Kind = it.kind,
        detail: String = it.detail,
        /// Markdown.
        docs: String = it.docs,
    }
    Hover from editor::Hover {
        #[serde(flatten)]
        span: Span = places.span(file, it.bytes),
        /// In the rules language.
        code: String = it.code,
        /// Paragraphs of Markdown.
        prose: Vec<String> = it.prose,
    }
    SignatureHelp from editor::SignatureHelp {
        name: String = it.name,
        parameters: Vec<String> = it.parameters,
        active: Option<usize> = it.active,
        /// Markdown.
        docs: String = it.docs,
    }
    /// A token to colour. It never spans lines.
    Styled from editor::Styled {
        #[serde(flatten)]
        span: Span = places.span(file, it.bytes),
        /// `keyword`, `number`, `text`, `comment`, or for a name, `stat`, `event`, `class`, `local` and so on.
        #[cfg_attr(test, schemars(with = "String"))]
        kind: editor::Kind = it.kind,
        is_declaration: bool = it.is_declaration,
        /// The engine or the standard library provides it.
        is_standard: bool = it.is_standard,
    }
    /// A type or a parameter's name, to show between the words.
    Hint from editor::Hint {
        offset: usize = places.with(file, |offsets| offsets.units(it.offset)),
        label: String = it.label,
        is_type: bool = it.is_type,
    }
    Test from editor::Test {
        label: String = it.label,
        #[serde(flatten)]
        span: Span = places.span(file, it.bytes),
    }
    TestRun from editor::TestRun {
        test: Test = Answer::of(it.test, places, file),
        /// Null if it passed.
        failure: Option<Failure> = Answer::of(it.failure, places, file),
        /// What happened, in words.
        log: Vec<String> = it.log,
    }
    Failure from editor::Failure {
        message: String = it.message,
        location: Option<Location> = Answer::of(it.location, places, file),
    }
}
