//! Mistakes and warnings, as plain data that any front end can render.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    /// One lower-case line, with the author's own words in backticks.
    pub message: String,
    /// The mistake itself comes first.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// What to put in place of the first label's text, when that is certain or nearly so.
    pub fix: Option<String>,
    /// Whether it is a warning that the pack has made an error.
    pub is_denied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub file: Arc<str>,
    pub bytes: Range<usize>,
    /// May be empty for the first label.
    pub message: String,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.is_denied || self.code.is_error()
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $title:literal,)*) => {
        /// A kind of diagnostic. Its name never changes, and is never reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $title] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// Such as `E0203`; a warning's starts with `W`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn title(self) -> &'static str {
                [$($title),*][self as usize]
            }
        }
    };
}

codes! {
    Missing "E0101" "something is missing",
    Unexpected "E0102" "something is out of place",
    Unclosed "E0103" "a bracket or a text is not closed",
    Lookalike "E0104" "a character only looks right",
    BadLiteral "E0105" "a number, dice or a text cannot be read",
    Limit "E0106" "past a limit of size or nesting",

    UnknownPack "E0201" "there is no such pack",
    Duplicate "E0202" "a name or a clause is given twice",
    UnknownName "E0203" "there is no such name",
    Ambiguous "E0204" "a name could mean two things",
    WrongSort "E0205" "a name is of the wrong sort",
    Cycle "E0206" "something depends on itself",
    Clash "E0207" "two packs override the same thing",

    Mismatch "E0301" "a value is of the wrong type",
    MaybeNone "E0302" "a value may be `none`",
    Arguments "E0303" "the arguments do not fit",
    NeedsType "E0304" "a type must be written",
    NotExhaustive "E0305" "a `match` misses some cases",
    ReadOnly "E0306" "something cannot be changed",
    Impure "E0307" "a condition rolls, asks or changes something",

    Misplaced "E0401" "a statement or a clause is not allowed there",
    Incomplete "E0402" "a declaration lacks a part",
    ModifiedPool "E0403" "a modifier names a pool",
    EmptyWildcard "E0404" "a wildcard matches nothing",
    WhoseTurn "E0405" "a duration does not say whose turn",

    Unused "W0001" "a name is never used",
    NeverFires "W0002" "an activation can never fire",
    NoEffect "W0003" "a value is worked out and dropped",
    Unreachable "W0004" "code can never run",
    Untranslated "W0005" "a text is not translated",
    UnusedTranslation "W0006" "a translation matches no text",
    NeverCounts "W0007" "a modifier can never count",
    NeverChanges "W0008" "a `while` can never change",
    Shadows "W0009" "a stat takes the name of another pack's",
}

impl Code {
    /// Whether it is an error and not a warning. The first letter of its name is the only record of that.
    pub(crate) fn is_error(self) -> bool {
        self.name().starts_with('E')
    }

    /// What it means, with a mistake and its fix, in Markdown.
    pub fn explanation(self) -> &'static str {
        let heading = format!("{}: {}", self.name(), self.title());
        let mut sections = include_str!("../diagnostics.md").split("\n## ");
        sections.find_map(|section| section.strip_prefix(&heading)).unwrap_or_default().trim()
    }
}

/// How many mistakes of a sort are searched for [`nearest`]. To search for all would take quadratic time.
pub(crate) const SEARCHES: usize = 100;

/// The candidate that is nearest to a misspelt word, if any is near enough.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, length) = (word.to_lowercase(), word.chars().count());
    let allowed = (length / 3).clamp(1, 3);
    let near =
        candidates.into_iter().filter(|it| *it != word && it.len().abs_diff(word.len()) <= allowed * 2 && length < 100);
    let scored = near
        .filter(|it| !adds_prefix(word, it) && !adds_prefix(it, word))
        .map(|it| (strsim::osa_distance(&lower, &it.to_lowercase()), it));
    scored.filter(|&(distance, _)| distance <= allowed && distance < length).min().map(|(_, it)| it)
}

/// A prefix makes another word, and no slip of the hand: `reroll` is not `roll`, nor `unarmed` `armed`.
fn adds_prefix(longer: &str, shorter: &str) -> bool {
    longer.strip_suffix(shorter).is_some_and(|prefix| prefix.len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_word_may_differ_by_case_or_a_swap() {
        assert_eq!(nearest("helath", ["wealth", "health"]), Some("health"));
        assert_eq!(nearest("token", ["taken", "Token"]), Some("Token"));
    }

    #[test]
    fn a_word_that_is_equal_or_wholly_different_is_not_near() {
        assert_eq!(nearest("hp", ["hp", "ac"]), None);
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("reroll", ["roll"]), None);
        assert_eq!(nearest("locked", ["unlocked"]), None);
    }
}
