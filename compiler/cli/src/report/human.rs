//! Diagnostics and faults with their source lines, drawn by ariadne.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use ariadne::{Cache, Color, Config, Report, ReportKind, Source};
use line_index::LineIndex;
use turnwright_compiler::{Diagnostic, Label};
use turnwright_runtime::Fault;

use super::located::{Position, severity};
use crate::terminal::{BAD, LONG_LINE, STRONG, has_colour, is_unsafe, paint, plain, shortened};

/// How many of a fault's causes are shown.
const CAUSES: usize = 8;

pub struct Renderer<'a> {
    texts: &'a BTreeMap<Arc<str>, Arc<str>>,
    sources: HashMap<Arc<str>, Source>,
    indexes: HashMap<Arc<str>, LineIndex>,
}

impl<'a> Renderer<'a> {
    pub fn new(texts: &'a BTreeMap<Arc<str>, Arc<str>>) -> Renderer<'a> {
        Renderer { texts, sources: HashMap::new(), indexes: HashMap::new() }
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Result<String> {
        let colour = if diagnostic.is_error() { Color::Red } else { Color::Yellow };
        let heading = format!("{}[{}]", severity(diagnostic), diagnostic.code.name());
        let mut labels = diagnostic.labels.clone();
        if labels[0].message.is_empty() {
            labels[0].message = "here".into();
        }
        self.draw((&heading, colour), &diagnostic.message, &labels, diagnostic.help.as_deref(), None)
    }

    pub fn fault(&mut self, fault: &Fault) -> Result<String> {
        let mut causes: Vec<_> = fault.causes.iter().take(CAUSES).map(|cause| format!("in {cause}")).collect();
        causes.extend((fault.causes.len() > CAUSES).then(|| format!("and {} more", fault.causes.len() - CAUSES)));
        let note = Some(causes.join(", ")).filter(|note| !note.is_empty());
        let Some(location) = fault.location.as_ref().filter(|location| self.texts.contains_key(&location.file)) else {
            return Ok(format!("{}: {}\n", paint(BAD, "error"), plain(fault)));
        };
        let label = Label { file: location.file.clone(), bytes: location.bytes.clone(), message: "here".into() };
        self.draw(("error", Color::Red), &fault.kind.to_string(), &[label], None, note.as_deref())
    }

    fn draw(
        &mut self,
        (heading, colour): (&str, Color),
        message: &str,
        labels: &[Label],
        help: Option<&str>,
        note: Option<&str>,
    ) -> Result<String> {
        let message = &shortened(message);
        if labels.iter().any(|label| self.is_on_long_line(label)) {
            let (heading, excerpt) = (paint(STRONG, heading), self.excerpt(&labels[0]));
            let rest = help.into_iter().chain(note).map(|line| format!("  {}\n", plain(shortened(line))));
            return Ok(format!("{heading}: {}\n  {excerpt}\n{}", plain(message), String::from_iter(rest)));
        }
        let config = Config::new().with_color(has_colour());
        let mut report = Report::build(ReportKind::Custom(heading, colour), self.span(&labels[0]))
            .with_config(config)
            .with_message(plain(message));
        // A label that ends on an earlier line than the one before it would open a block of its own.
        let mut ordered: Vec<_> =
            labels.iter().zip([colour].into_iter().chain(std::iter::repeat(Color::Blue))).collect();
        ordered.sort_by_key(|(label, _)| (label.file != labels[0].file, &label.file, label.bytes.end));
        for (label, colour) in ordered {
            let message = plain(&label.message);
            report.add_label(ariadne::Label::new(self.span(label)).with_message(message).with_color(colour));
        }
        report.with_helps(help.map(plain));
        report.with_notes(note.map(plain));
        let mut drawn = Vec::new();
        report.finish().write_for_stdout(self, &mut drawn)?;
        Ok(String::from_utf8(drawn)?.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
    }

    /// In characters. Given bytes, ariadne 0.6 misplaces a label in a second file, and can panic there.
    fn span(&mut self, Label { file, bytes, .. }: &Label) -> (Arc<str>, Range<usize>) {
        let source = self.source(file);
        let in_characters = |byte: usize| {
            let (line, _, column) = source.get_byte_line(byte).expect("a label lies within its file");
            line.offset() + source.text()[byte - column..byte].chars().count()
        };
        (file.clone(), in_characters(bytes.start)..in_characters(bytes.end))
    }

    fn source(&mut self, file: &Arc<str>) -> &Source {
        self.sources.entry(file.clone()).or_insert_with(|| Source::from(masked(&self.texts[file])))
    }

    /// Ariadne draws the whole of each line that a label starts or ends on.
    fn is_on_long_line(&self, Label { file, bytes, .. }: &Label) -> bool {
        let length = |at| {
            let (before, after) = self.texts[file].split_at(at);
            before.chars().rev().take(LONG_LINE).take_while(|&it| it != '\n').count()
                + after.chars().take(LONG_LINE).take_while(|&it| it != '\n').count()
        };
        length(bytes.start).max(length(bytes.end)) >= LONG_LINE
    }

    /// A label's place, and the first words from there.
    fn excerpt(&mut self, Label { file, bytes, .. }: &Label) -> String {
        let text = &self.texts[file];
        let index = self.indexes.entry(file.clone()).or_insert_with(|| LineIndex::new(text));
        let Position { line, column } = Position::of(bytes.start, index);
        let words: String = text[bytes.start..].chars().take(60).take_while(|&it| it != '\n').collect();
        plain(format_args!("at {file}:{line}:{column}: {words}"))
    }
}

impl Cache<Arc<str>> for Renderer<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &Arc<str>) -> Result<&Source, impl fmt::Debug> {
        Ok::<_, Infallible>(self.source(file))
    }

    fn display<'b>(&self, file: &'b Arc<str>) -> Option<impl fmt::Display + 'b> {
        Some(plain(file))
    }
}

/// Swaps each unsafe character for a visible one of as many bytes, so that spans still fit.
fn masked(text: &str) -> String {
    let mask = |character: char| match character {
        '\n' | '\t' => character,
        _ if is_unsafe(character) => ['?', '¿', '\u{fffd}'][character.len_utf8() - 1],
        _ => character,
    };
    text.chars().map(mask).collect()
}
