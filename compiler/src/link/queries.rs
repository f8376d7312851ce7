//! The two ways in: [`compile`] always links, and [`check`] links only when that could find something new.

use rustc_hash::FxHashSet;
use salsa::Database as Db;

use super::link_summary::LinkSummary;
use super::{Linked, Linker, report, untranslated};
use crate::Compilation;
use crate::database::{self, File, Project};
use crate::diagnostic::Diagnostic;
use crate::symbols::Layer;

pub fn compile(db: &dyn Db, project: Project) -> Compilation {
    let files = || database::layers(db, project).each_file();
    let in_file = |((file, layer), index)| Linked::in_file(db, project, file, layer, index);
    let declarations: Vec<_> = files().zip(0..).flat_map(in_file).collect();
    let line_starts: Vec<_> = files().map(|(file, _)| line_starts(file.text(db))).collect();
    let linker = Linker::run(db, project, &declarations, &line_starts, report::local_diagnostics(db, project));
    let diagnostics = complete(db, project, linker.diagnostics);
    let pack = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(linker.pack);
    let texts = files().map(|(file, _)| (file.path(db).clone(), file.text(db).clone())).collect();
    let paths = files().map(|(file, _)| file.path(db).clone()).collect();
    Compilation { diagnostics, pack, texts, paths }
}

/// The diagnostics that [`compile`] gives.
pub fn check(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    if *links_cleanly(db, project) {
        complete(db, project, report::local_diagnostics(db, project))
    } else {
        compile(db, project).diagnostics
    }
}

/// A declaration that is equal to any other with the same summary, as the linker faults both or neither.
///
/// Salsa therefore keeps the result of [`links_cleanly`] through an edit that changes no summary.
struct Summarised {
    summary: LinkSummary,
    declaration: Linked,
}

impl PartialEq for Summarised {
    fn eq(&self, other: &Summarised) -> bool {
        self.summary == other.summary
    }
}

#[salsa::tracked]
fn summaries(db: &dyn Db, project: Project, file: File, layer: Layer, index: u32) -> Vec<Summarised> {
    let symbols = database::symbols(db, project);
    let summarise = |it: Linked| Summarised { summary: LinkSummary::of(symbols, &it.unit), declaration: it };
    Linked::in_file(db, project, file, layer, index).map(summarise).collect()
}

/// Whether linking finds nothing. It must not read a file's text, or each edit would run it again.
#[salsa::tracked]
fn links_cleanly(db: &dyn Db, project: Project) -> bool {
    let files = || database::layers(db, project).each_file();
    let summaries = files().zip(0..).flat_map(|((file, layer), index)| summaries(db, project, file, layer, index));
    let declarations: Vec<_> = summaries.map(|it| it.declaration.clone()).collect();
    let no_lines = vec![Vec::new(); files().count()];
    let linker = Linker::run(db, project, &declarations, &no_lines, Vec::new());
    linker.diagnostics.is_empty() && !linker.has_suppressed
}

/// The offset of each line after the first.
fn line_starts(text: &str) -> Vec<u32> {
    text.match_indices('\n').map(|(index, _)| index as u32 + 1).collect()
}

/// Adds the warnings that are reliable only without errors, applies the lint levels, sorts, and drops repeats.
fn complete(db: &dyn Db, project: Project, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(report::unused_diagnostics(db, project));
        let untranslated = untranslated::untranslated(db, project);
        diagnostics.extend(untranslated.iter().map(|(origin, finding)| report::locate(db, *origin, finding)));
    }
    crate::lints::apply(db, project, &mut diagnostics);
    diagnostics.sort_by_key(|it| (it.labels[0].file.clone(), it.labels[0].bytes.start, it.code));
    let mut seen = FxHashSet::default();
    diagnostics.retain(|it| seen.insert((it.code, it.labels[0].file.clone(), it.labels[0].bytes.clone())));
    diagnostics
}
