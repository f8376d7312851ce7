//! What compiling gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use turnwright_runtime::Pack;

use crate::Diagnostic;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compilation {
    /// By file, then by position.
    pub diagnostics: Vec<Diagnostic>,
    /// None if any diagnostic is an error. It has the root's tests and scenes, and no others.
    pub pack: Option<Pack>,
    /// The text of each file in use, by its path.
    pub texts: BTreeMap<Arc<str>, Arc<str>>,
    /// The path of each file in use, in the order that the pack names them.
    pub paths: Vec<Arc<str>>,
}

/// Each error in the rules, as `FILE:LINE:COLUMN: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct CompileError(Vec<String>);

impl Compilation {
    /// The pack with its files named as diagnostics name them, so that a fault leads to a file on this machine.
    pub fn local_pack(&self) -> Option<Pack> {
        self.pack.clone().map(|pack| Pack { files: self.paths.clone(), ..pack })
    }

    /// For a host that does not show [`diagnostics`](Compilation::diagnostics) itself.
    pub fn into_pack(mut self) -> Result<Pack, CompileError> {
        let pack = self.pack.take();
        let describe = |(Diagnostic { labels, message, help, .. }, (line, column)): (&Diagnostic, (u32, u32))| {
            let help = help.as_ref().map_or(String::new(), |help| format!("; {help}"));
            format!("{}:{line}:{column}: {message}{help}", labels[0].file)
        };
        pack.ok_or_else(|| CompileError(self.placed().filter(|(it, _)| it.is_error()).map(describe).collect()))
    }

    /// Each diagnostic with its line and its column, in characters, both counted from 1.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (&Diagnostic, (u32, u32))> {
        let by_file = self.diagnostics.chunk_by(|a, b| a.labels[0].file == b.labels[0].file);
        by_file.flat_map(|diagnostics| {
            let text = &self.texts[&diagnostics[0].labels[0].file];
            // They are in order, so each counts on from the last.
            let (mut characters, mut place) = (text.char_indices().peekable(), (1, 1));
            diagnostics.iter().map(move |diagnostic| {
                while let Some((_, passed)) = characters.next_if(|&(at, _)| at < diagnostic.labels[0].bytes.start) {
                    place = if passed == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
                }
                (diagnostic, place)
            })
        })
    }
}
