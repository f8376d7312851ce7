//! Inlay hints: the types of locals, and the parameters that bare literals are given to.

use std::ops::Range;

use serde::Serialize;

use super::{Document, Site};
use crate::check::notes::Target;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Hint {
    pub offset: usize,
    pub label: String,
    pub is_type: bool,
}

impl Document<'_> {
    pub fn hints(self, bytes: Range<usize>) -> Vec<Hint> {
        let mut hints: Vec<_> = self.sites_in(bytes).flat_map(Site::hints).collect();
        hints.sort();
        hints.dedup_by_key(|hint| hint.offset);
        hints
    }
}

impl Site<'_> {
    fn hints(self) -> Vec<Hint> {
        let (notes, mut hints) = (self.notes(), Vec::new());
        for (span, _) in notes.mentions.iter().filter(|(span, target)| *target == Target::Local(*span)) {
            let is_written = self.syntax.text[span.end as usize..].trim_start().starts_with(':');
            if let Some(ty) = notes.types.get(span).filter(|_| !is_written) {
                let label = format!(": {}", self.document.symbols().type_name(ty));
                hints.push(Hint { offset: self.in_file(*span).end, label, is_type: true });
            }
        }
        // With one parameter, or a named value, it is already plain what goes where.
        for call in notes.calls.iter().filter(|call| call.signature.parameters.len() > call.skipped + 1) {
            for (span, parameter) in &call.positional {
                let argument = self.source(*span);
                if matches!(argument, "true" | "false" | "none") || argument.parse::<i64>().is_ok() {
                    hints.push(Hint {
                        offset: self.in_file(*span).start,
                        label: format!("{parameter}:"),
                        is_type: false,
                    });
                }
            }
        }
        hints
    }
}
