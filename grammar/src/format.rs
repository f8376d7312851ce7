//! The one layout. A line end has meaning, so the author's line breaks stay; all other spacing is ours.

use rowan::{NodeOrToken, WalkEvent};

use crate::node::Element;
use crate::tree::Rule;
use crate::{SyntaxError, SyntaxNode, parse};

const INDENT: &str = "  ";

/// The text laid out, with its own line ends and byte order mark. A text with mistakes gives the first.
pub fn format(text: &str) -> Result<String, SyntaxError> {
    let parsed = parse(text);
    if let Some(error) = parsed.errors.into_iter().next() {
        return Err(error);
    }
    let root = SyntaxNode::new_root(parsed.tree);
    let mut atoms = atoms(&root);
    break_lines(&mut atoms);
    let newline = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let formatted = mark.to_owned() + &write(&atoms, newline);
    // A layout that read differently would be a fault of ours, and must not reach the author's file.
    let is_same = shape(&root).eq(shape(&SyntaxNode::new_root(parse(&formatted).tree)));
    Ok(if is_same { formatted } else { text.to_owned() })
}

/// The tree without its spacing and comments.
fn shape(root: &SyntaxNode) -> impl Iterator<Item = (Rule, String)> + use<> {
    root.preorder_with_tokens().filter_map(|step| match step {
        WalkEvent::Enter(NodeOrToken::Token(token)) => {
            (!token.kind().is_trivia()).then(|| (token.kind(), token.text().into()))
        }
        WalkEvent::Enter(NodeOrToken::Node(node)) | WalkEvent::Leave(NodeOrToken::Node(node)) => {
            Some((node.kind(), String::new()))
        }
        WalkEvent::Leave(_) => None,
    })
}

/// A token, a comment, or a whole text, whose holes are left as written because translations quote them.
struct Atom {
    element: Element,
    text: String,
    /// The line ends before it.
    breaks: usize,
}

impl Atom {
    fn is(&self, symbols: &[&str]) -> bool {
        self.element.kind() == Rule::punctuation && symbols.contains(&self.text.as_str())
    }

    fn is_in(&self, rules: &[Rule]) -> bool {
        self.element.parent().is_some_and(|parent| rules.contains(&parent.kind()))
    }

    fn is_comment(&self) -> bool {
        self.element.kind().is_trivia()
    }

    fn is_closer(&self) -> bool {
        self.is(&[")", "]", "}"])
    }

    fn start(&self) -> rowan::TextSize {
        self.element.text_range().start()
    }

    /// Whether it is the first word of one of the things that lie directly inside a bracket.
    fn starts_entry_of(&self, bracketed: &SyntaxNode) -> bool {
        let entry = self.element.ancestors().take_while(|ancestor| ancestor != bracketed).last();
        entry.is_none_or(|entry| entry.text_range().start() == self.start())
    }
}

fn atoms(root: &SyntaxNode) -> Vec<Atom> {
    let (mut atoms, mut breaks, mut walk) = (Vec::new(), 0, root.preorder_with_tokens());
    while let Some(step) = walk.next() {
        let WalkEvent::Enter(element) = step else { continue };
        match element.kind() {
            Rule::newline => breaks += 1,
            Rule::space => {}
            kind if kind == Rule::text || element.as_token().is_some() => {
                if kind == Rule::text {
                    walk.skip_subtree();
                }
                let text = element.to_string().trim_end().to_owned();
                atoms.push(Atom { element, text, breaks: std::mem::take(&mut breaks) });
            }
            _ => {}
        }
    }
    atoms
}

/// A block is on one line or has its braces apart, and at most one blank line comes anywhere.
fn break_lines(atoms: &mut [Atom]) {
    let (mut open, mut last_break) = (Vec::new(), 0);
    for index in 1..atoms.len() {
        let [.., before, atom] = &mut atoms[..=index] else { continue };
        let ends_branch = before.is(&["}"]) && before.breaks > 0 && atom.is_in(&[Rule::if_chain]);
        let joins = atom.is(&["{"]) || ends_branch || before.is(&["{"]) && atom.is(&["}"]);
        let most = match () {
            () if joins && !before.is_comment() => 0,
            () if before.is(&["(", "[", "{"]) || atom.is_closer() => 1,
            () => 2,
        };
        atom.breaks = atom.breaks.min(most);
        if atom.breaks > 0 {
            last_break = index;
        }
        if atom.is(&["{"]) {
            open.push(index);
        } else if let Some(opener) = open.pop_if(|_| atom.is(&["}"])).filter(|&opener| last_break > opener) {
            atom.breaks = 1;
            let first = &mut atoms[opener + 1];
            first.breaks = first.breaks.max(usize::from(!first.is_comment()));
        }
    }
}

fn write(atoms: &[Atom], newline: &str) -> String {
    // For each open bracket, its node and the depth of its closer; and where each line starts, with its depth.
    let (mut open, mut lines) = (Vec::<(SyntaxNode, usize)>::new(), Vec::<(rowan::TextSize, usize)>::new());
    let (mut output, mut code) = (String::new(), 0);
    for (index, atom) in atoms.iter().enumerate() {
        let depth_of = |lines: &[(rowan::TextSize, usize)], node: Option<SyntaxNode>| {
            let line =
                node.and_then(|node| lines[..lines.partition_point(|line| line.0 <= node.text_range().start())].last());
            line.map_or(0, |&(_, depth)| depth)
        };
        if index == 0 || atom.breaks > 0 {
            // A comment lines up with the code below it.
            code = (code.max(index)..atoms.len()).find(|&later| !atoms[later].is_comment()).unwrap_or(atoms.len());
            let (inside, within) = open.last().map_or((0, None), |(node, depth)| (depth + 1, Some(node.clone())));
            let depth = match atoms.get(code) {
                _ if atom.is_closer() => inside.saturating_sub(1),
                Some(next) if next.is_in(&[Rule::if_chain]) => depth_of(&lines, next.element.parent()),
                Some(next) => {
                    let within = within.or(next.element.ancestors().last());
                    inside + usize::from(!within.is_some_and(|node| next.starts_entry_of(&node)))
                }
                None => inside,
            };
            output += &(newline.repeat(if index == 0 { 0 } else { atom.breaks }) + &INDENT.repeat(depth));
            lines.push((atom.start(), depth));
        } else if is_spaced(&atoms[index - 1], atom) {
            output.push(' ');
        }
        output += &atom.text;
        match atom.element.parent() {
            Some(node) if atom.is(&["{"]) => open.push((node.clone(), depth_of(&lines, node.parent()))),
            Some(node) if atom.is(&["(", "["]) => open.push((node.clone(), depth_of(&lines, Some(node)))),
            _ => _ = open.pop_if(|_| atom.is_closer()),
        }
    }
    if output.is_empty() { output } else { output + newline }
}

fn is_spaced(before: &Atom, atom: &Atom) -> bool {
    let is_suffix = atom.is(&["(", "["]) && atom.is_in(&[Rule::arguments, Rule::parameters, Rule::index, Rule::family]);
    let is_tight = before.is(&["(", "[", "."])
        || before.element.kind() == Rule::prefix && before.text == "-"
        || before.is(&["{"]) && atom.is(&["}"])
        || atom.is(&[")", "]", ",", ".", ":", "?"])
        || matches!(atom.element.kind(), Rule::percent | Rule::possessive)
        || is_suffix;
    atom.is_comment() || !is_tight
}
