//! Texts, which keep their holes as values so that each viewer can have their own rendering.

use std::sync::Arc;

use turnwright_grammar::ast::Piece;
use turnwright_runtime::limits;
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::{Subject, Template, Type};

use super::code::TracedRead;
use super::{Checker, Value};
use crate::diagnostic::Code;

pub(super) enum Fragment {
    Words(String),
    /// The source of a `{...}`, and its value.
    Hole(String, Value),
}

impl Checker<'_> {
    pub(super) fn text(&mut self, pieces: &[Piece]) -> Value {
        let fragment = |piece: &Piece| match piece {
            Piece::Literal(words) => Fragment::Words(words.clone()),
            Piece::Hole(expr) => Fragment::Hole(self.quote(expr.span), self.value(expr, None)),
        };
        let fragments: Vec<_> = pieces.iter().map(fragment).collect();
        if pieces.iter().any(|piece| matches!(piece, Piece::Literal(words) if words.contains(char::is_alphabetic))) {
            self.unit.phrases.push((template_of(&fragments).0, self.body.span));
        }
        self.template(fragments)
    }

    pub(super) fn literal_text(&mut self, words: &str) -> Value {
        self.template(vec![Fragment::Words(words.into())])
    }

    pub(super) fn template(&mut self, fragments: Vec<Fragment>) -> Value {
        let (text, names) = template_of(&fragments);
        let values: Vec<_> = fragments
            .into_iter()
            .filter_map(|it| if let Fragment::Hole(_, value) = it { Some(value) } else { None })
            .collect();
        let holes = names.into_iter().zip(&values).map(|(name, value)| (name.into(), value.ty.clone())).collect();
        if text.len() > limits::WRITTEN_TEXT_LENGTH {
            let message = format!("a text can have at most {} bytes", limits::WRITTEN_TEXT_LENGTH);
            self.report(Code::Limit, self.body.span, message);
        }
        let subject = Subject::Template(Arc::new(Template { text: text.into(), holes }));
        self.intrinsic(Intrinsic::Text, subject, &values.iter().collect::<Vec<_>>(), Type::Text)
    }
}

/// The template, and the name of each hole.
pub(super) fn template_of(fragments: &[Fragment]) -> (String, Vec<String>) {
    let has_holes = fragments.iter().any(|fragment| matches!(fragment, Fragment::Hole(..)));
    let (mut text, mut names, mut seen) = (String::new(), Vec::new(), rustc_hash::FxHashSet::default());
    for fragment in fragments {
        match fragment {
            Fragment::Words(words) if has_holes => text += &words.replace('{', "{{"),
            Fragment::Words(words) => text += words,
            Fragment::Hole(source, _) => {
                let is_fit = !source.contains(['{', '}']) && seen.insert(source);
                let name = if is_fit { source.clone() } else { format!("#{}", names.len() + 1) };
                text += &format!("{{{name}}}");
                names.push(name);
            }
        }
    }
    (text, names)
}

/// A text that lists the values that a condition read, such as "`distance` is 7, `self.sensors` is 5".
pub(super) fn operands(traced_reads: &[TracedRead]) -> Vec<Fragment> {
    let mut fragments = Vec::new();
    for read in traced_reads {
        if let TracedRead::Operand(source, value) = read {
            let comma = if fragments.is_empty() { "" } else { ", " };
            fragments.extend([
                Fragment::Words(format!("{comma}`{source}` is ")),
                Fragment::Hole(source.clone(), value.clone()),
            ]);
        }
    }
    fragments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hole(source: &str) -> Fragment {
        Fragment::Hole(source.into(), Value { register: 0, ty: Type::Int })
    }

    #[test]
    fn a_hole_is_named_by_its_source_unless_that_is_taken_or_has_braces() {
        let (text, names) = template_of(&[hole("a.b"), hole("a.b"), hole("if c { 1 }")]);
        assert_eq!(text, "{a.b}{#2}{#3}");
        assert_eq!(names, ["a.b", "#2", "#3"]);
    }

    #[test]
    fn a_brace_is_doubled_only_in_a_text_with_holes() {
        assert_eq!(template_of(&[Fragment::Words("{".into())]).0, "{");
        assert_eq!(template_of(&[Fragment::Words("{ ".into()), hole("a")]).0, "{{ {a}");
    }
}
