//! What compiling gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use turnwright_runtime::Pack;

use crate::{Diagnostic, Label};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compilation {
    /// By file, then by position.
    pub diagnostics: Vec<Diagnostic>,
    /// None if any diagnostic is an error. It has the root's tests and scenes, and no others.
    pub pack: Option<Pack>,
    /// The text of each file in use, by its path.
    pub texts: BTreeMap<Arc<str>, Arc<str>>,
}

/// Each error in the rules, as `FILE:LINE:COLUMN: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct CompileError(Vec<String>);

impl Compilation {
    /// For a host that does not show [`diagnostics`](Compilation::diagnostics) itself.
    pub fn into_pack(mut self) -> Result<Pack, CompileError> {
        let pack = self.pack.take();
        let describe = |Diagnostic { labels, message, help, .. }: &Diagnostic| {
            let (line, column) = self.start_of(&labels[0]);
            let help = help.as_ref().map_or(String::new(), |help| format!("; {help}"));
            format!("{}:{line}:{column}: {message}{help}", labels[0].file)
        };
        pack.ok_or_else(|| CompileError(self.diagnostics.iter().filter(|it| it.is_error()).map(describe).collect()))
    }

    /// The line and the column, in characters, both counted from 1.
    pub(crate) fn start_of(&self, label: &Label) -> (u32, u32) {
        let before = self.texts[&label.file].get(..label.bytes.start).unwrap_or_default();
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        (before.split('\n').count() as u32, column as u32)
    }
}
