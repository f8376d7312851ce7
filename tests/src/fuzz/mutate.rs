//! Slips that keep most of an input's structure, so that it gets past the parser.

use std::ops::Range;

use super::Chance;

const RULES: &str = "none [] return break self this event d6 0 1 2147483647 -2147483647 4000 \"é{1}\" (1,1) 50% \
    [none] tokens() token() true source bearer other ? ( ) { } [ ] , . \" // /// /* \\ “ − \u{a0} e\u{301} \r \n";
const JSON: &str = "null true false [] {} \"\" 0 1 2 3 7 -1 20 255 4000 -4000 65536 2147483647 -2147483647 \
    -2147483648 4294967295 9007199254740991 [0,0] [4000,-4000] {\"$token\":9}";

pub fn rules(input: &[u8], chance: &mut Chance) -> Vec<u8> {
    text(&String::from_utf8_lossy(input), RULES, chance).into_bytes()
}

pub fn json(input: &[u8], chance: &mut Chance) -> Vec<u8> {
    text(&String::from_utf8_lossy(input), JSON, chance).into_bytes()
}

/// Changes a byte, most often to a value close by.
pub fn bytes(input: &[u8], chance: &mut Chance) -> Vec<u8> {
    let mut bytes = input.to_vec();
    if let Some(byte) = bytes.get_mut(chance.below(input.len().max(1))) {
        *byte = [byte.wrapping_add(1), byte.wrapping_sub(1), chance.below(16) as u8, chance.below(256) as u8]
            [chance.below(4)];
    }
    bytes
}

/// Drops, repeats or replaces a line, a bracketed group or a word.
fn text(text: &str, strangers: &str, chance: &mut Chance) -> String {
    let parts = [lines, groups, words, words][chance.below(4)](text);
    let Some(here) = chance.one_of(&parts) else { return text.into() };
    // A number for a number, or a list for a list.
    let sort = |part: &Range<usize>| match text.as_bytes()[part.start] {
        b'0'..=b'9' => b'0',
        b'a'..=b'z' => b'a',
        b'A'..=b'Z' => b'A',
        other => other,
    };
    let alike: Vec<_> = parts.iter().filter(|part| sort(part) == sort(&here)).map(|part| &text[part.clone()]).collect();
    let (own, other) = (&text[here.clone()], chance.one_of(&alike).unwrap_or_default());
    let comma = if own.ends_with('\n') { "" } else { "," };
    let new = match chance.below(8) {
        0 => String::new(),
        1 => format!("{other}{comma}{own}"),
        2 | 3 => chance.one_of(&Vec::from_iter(strangers.split(' '))).unwrap_or_default().into(),
        _ => other.into(),
    };
    [&text[..here.start], &new, &text[here.end..]].concat()
}

fn lines(text: &str) -> Vec<Range<usize>> {
    let ends = text.match_indices('\n').map(|(at, _)| at + 1);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

fn groups(text: &str) -> Vec<Range<usize>> {
    let (mut open, mut groups) = (Vec::new(), Vec::new());
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at),
            b')' | b']' | b'}' => groups.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    groups
}

/// But for JSON's keys, as a wrong one is only ever refused.
fn words(text: &str) -> Vec<Range<usize>> {
    let breaks = text.match_indices(|character: char| !character.is_alphanumeric() && character != '_');
    let words = breaks.scan(0, |start, (at, gap)| Some(std::mem::replace(start, at + gap.len())..at));
    words.filter(|word| !word.is_empty() && !text[word.end..].starts_with("\":")).collect()
}
