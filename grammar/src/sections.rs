//! Cuts a file where no construct can reach across, so that an edit parses only its own section.

use std::ops::Range;

use crate::{MAX_FILE_BYTES, tree};

/// Ranges that cover the text. Parsing each gives the declarations and errors that the whole has.
pub fn sections(text: &str) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    // A block comment is always a mistake, and the only thing that can hide a declaration.
    if text.len() <= MAX_FILE_BYTES && !text.contains("/*") {
        // The comments above a declaration go with it.
        let (mut offset, mut after_code) = (0, 0);
        for line in text.split_inclusive(['\n', '\r']) {
            if after_code > 0 && always_opens_declaration(line) {
                starts.push(after_code);
            }
            offset += line.len();
            let content = line.trim_matches([' ', '\t', '\n', '\r']);
            if !content.is_empty() && !content.starts_with("//") {
                after_code = offset + usize::from(line.ends_with('\r') && text[offset..].starts_with('\n'));
            }
        }
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

/// Some declarations are also members, which may be written without indentation.
fn always_opens_declaration(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_lowercase())
        && tree::starts_with(tree::Rule::declaration_start, line)
        && !tree::starts_with(tree::Rule::member, line)
}
