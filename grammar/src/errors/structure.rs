//! Mistakes that the grammar had to recover from: parts missing, left open or out of place.

use super::messages::{closer, expectation, line_starts};
use super::{ErrorKind, SyntaxError, habits, quoted, too_deep};
use crate::ast::Span;
use crate::lower::{LONGEST_NAME, MOST_PARAMETERS, Precedence, precedence};
use crate::node::{MAX_DEPTH, Node};
use crate::tree::Rule;

pub fn check(node: &Node, parent: &Node, file: &str) -> Option<SyntaxError> {
    let rule = node.rule();
    let at = node.file_span().start;
    if let Some((expected, help)) = expectation(rule) {
        return Some(habits::explain(missing(expected, help, at, file), file));
    }
    if let Some(closer) = closer(rule) {
        return Some(unclosed(node, parent, closer, file));
    }
    if let Some((place, keywords)) = line_starts(rule) {
        return Some(unknown_line(place, keywords, at, file));
    }
    match rule {
        Rule::too_deep => Some(too_deep(Span { start: at - 1, end: at })),
        Rule::junk | Rule::list_junk | Rule::hole_junk => Some(habits::explain(unexpected(node, parent, file), file)),
        _ if node.is_too_deep() => Some(too_long(node)),
        Rule::name | Rule::word | Rule::path if node.text().chars().nth(LONGEST_NAME).is_some() => {
            let message = format!("a name can have at most {LONGEST_NAME} characters");
            Some(SyntaxError::new(ErrorKind::Limit, node.file_span(), message))
        }
        Rule::parameters if let Some(extra) = node.parts().nth(MOST_PARAMETERS) => {
            let message = format!("there can be at most {MOST_PARAMETERS} parameters or fields");
            Some(SyntaxError::new(ErrorKind::Limit, extra.file_span(), message).help("gather some into a record"))
        }
        Rule::members if let Some(extra) = node.all(Rule::variable).nth(MOST_PARAMETERS) => {
            let message = format!("there can be at most {MOST_PARAMETERS} `var`s here");
            Some(SyntaxError::new(ErrorKind::Limit, extra.file_span(), message).help("gather some into a record"))
        }
        Rule::lifetime if parent.rule() == Rule::lasts && node.keyword().as_str() == "for" => {
            let span = Span { start: at, end: node.part(0).file_span().start };
            Some(SyntaxError::new(ErrorKind::Unexpected, span, "`lasts` takes a duration with no `for`").fix(""))
        }
        Rule::expr | Rule::subject | Rule::amount => chained_comparison(node),
        _ => None,
    }
}

/// The word or the character that comes next on the line, which is empty at the end of it.
fn next_word(at: u32, file: &str) -> (Span, &str) {
    let rest = file[at as usize..].trim_start_matches([' ', '\t']);
    let length = match rest.chars().next() {
        Some(first) if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
        Some(first) if !matches!(first, '\n' | '\r') && !rest.starts_with("//") => first.len_utf8(),
        _ => return (Span { start: at, end: at }, ""),
    };
    let start = (file.len() - rest.len()) as u32;
    (Span { start, end: start + length as u32 }, &rest[..length])
}

fn previous_word(at: u32, file: &str) -> &str {
    let before = file[..at as usize].trim_end();
    let rest = match before.chars().next_back() {
        Some(last) if is_in_word(last) => before.trim_end_matches(|c| is_in_word(c) || c == '\''),
        Some(last) if is_in_operator(last) => before.trim_end_matches(is_in_operator),
        _ => before.strip_suffix(|_| true).unwrap_or_default(),
    };
    &before[rest.len()..]
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_in_operator(character: char) -> bool {
    "=<>!+-*/&|".contains(character)
}

fn missing(expected: &str, help: Option<&str>, at: u32, file: &str) -> SyntaxError {
    let (span, found) = next_word(at, file);
    let mut message = format!("expected {expected} after {}", quoted(previous_word(at, file)));
    if !found.is_empty() {
        message += &format!(", but found {}", quoted(found));
    }
    let help = match help {
        None if expected == "a name" && found.starts_with(char::is_alphabetic) => {
            Some(format!("{} has its own meaning in rules, so it cannot be a name", quoted(found)))
        }
        help => help.map(str::to_owned),
    };
    SyntaxError { help, ..SyntaxError::new(ErrorKind::Missing, span, message) }
}

fn unclosed(marker: &Node, parent: &Node, closer: char, file: &str) -> SyntaxError {
    if let Some(quote) = parent.parts().last().filter(|last| last.rule() == Rule::curly_quote)
        && parent.rule() == Rule::text
    {
        let message = "text must end with a straight quote, not a curly one";
        return SyntaxError::new(ErrorKind::Lookalike, quote.file_span(), message).fix("\"");
    }
    let culprit = match marker.rule() {
        Rule::unclosed_brace => misaligned_block(parent, file).unwrap_or_else(|| parent.clone()),
        _ => parent.clone(),
    };
    let (span, opener) = next_word(culprit.file_span().start, file);
    let error = SyntaxError::new(ErrorKind::Unclosed, span, format!("this `{opener}` is never closed"));
    match marker.rule() {
        Rule::unclosed_text => error.help("end the text with `\"` on the same line"),
        Rule::unclosed_hole => error.help(r"add `}` after the value, or write `\{` for a plain brace"),
        _ => error.help(format!("add the matching `{closer}`")),
    }
}

/// An inner block that lacks its `}` takes that of the block around it, which shows in the indentation.
fn misaligned_block(node: &Node, file: &str) -> Option<Node> {
    node.children().find_map(|child| {
        let Span { start, end } = child.file_span();
        let text = &file[start as usize..end as usize];
        let spans_lines = text.contains(['\n', '\r']);
        let is_misaligned =
            || text.starts_with('{') && child.has("}") && indentation(end, file) < indentation(start, file);
        spans_lines.then(|| misaligned_block(&child, file).or(is_misaligned().then_some(child.clone())))?
    })
}

fn indentation(at: u32, file: &str) -> usize {
    let line = file[..at as usize].rsplit(['\n', '\r']).next().unwrap_or_default();
    line.len() - line.trim_start().len()
}

fn unknown_line(place: &str, keywords: &str, at: u32, file: &str) -> SyntaxError {
    let (span, word) = next_word(at, file);
    if word == "}" {
        return SyntaxError::new(ErrorKind::Unexpected, span, "this `}` has nothing to close");
    }
    let error = SyntaxError::new(ErrorKind::Unexpected, span, format!("{} cannot start {place}", quoted(word)));
    match closest(word, keywords) {
        Some(keyword) => error.help(format!("did you mean `{keyword}`?")).fix(keyword),
        None => error.help(format!("start with one of `{}`", keywords.replace(' ', "`, `"))),
    }
}

/// The one keyword that is nearest to a word, if it is near enough to be a slip.
fn closest<'a>(word: &str, keywords: &'a str) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = if word.len() < 6 { 1 } else { 2 };
    let candidates = keywords.split(' ').filter(|keyword| keyword.len().abs_diff(word.len()) <= tolerance);
    let mut ranked: Vec<_> = candidates.map(|keyword| (strsim::osa_distance(&word, keyword), keyword)).collect();
    ranked.sort();
    match ranked[..] {
        [(first, _), (second, _), ..] if first == second => None,
        [(distance, keyword), ..] if distance <= tolerance => Some(keyword),
        _ => None,
    }
}

fn unexpected(junk: &Node, parent: &Node, file: &str) -> SyntaxError {
    let (span, word) = next_word(junk.file_span().start, file);
    let error = SyntaxError::new(ErrorKind::Unexpected, span, format!("did not expect {} here", quoted(word)));
    match parent.rule() {
        _ if matches!(word, ")" | "]") => error.help("it has nothing to close"),
        _ if !word.starts_with(|first| is_in_word(first) || first == '"') => error,
        Rule::arguments | Rule::parameters | Rule::list | Rule::variants => error.help("is a comma missing before it?"),
        Rule::declaration | Rule::members | Rule::clauses | Rule::block | Rule::arms => {
            error.help("check the words before it, or move it to a line of its own")
        }
        _ => error,
    }
}

fn too_long(node: &Node) -> SyntaxError {
    let message = format!("this calculation has more than {MAX_DEPTH} steps");
    SyntaxError::new(ErrorKind::Limit, node.file_span(), message).help("split it up with `let`")
}

fn chained_comparison(node: &Node) -> Option<SyntaxError> {
    let mut has_compared = false;
    for link in node.children().filter(|child| matches!(child.rule(), Rule::infix | Rule::is_test)) {
        match precedence(&link) {
            Precedence::Comparison if has_compared => {
                let message = "one comparison cannot follow another";
                let error = SyntaxError::new(ErrorKind::Unexpected, link.file_span(), message);
                return Some(error.help("join them with `and`, as in `1 < x and x < 5`"));
            }
            Precedence::Comparison => has_compared = true,
            Precedence::And | Precedence::Or => has_compared = false,
            _ => {}
        }
    }
    None
}
