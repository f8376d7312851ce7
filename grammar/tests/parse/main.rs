//! The parser, through its public interface.

mod editors;
mod errors;
mod format;
mod robustness;
mod syntax;

use turnwright_grammar::{Parse, SyntaxNode, parse};

const EVERYTHING: &str = include_str!("everything.rules");

/// Parses, and checks what must hold for any text at all.
fn checked(text: &str) -> Parse {
    let parsed = parse(text);
    assert!(SyntaxNode::new_root(parsed.tree.clone()).text() == text, "the tree lost part of {text:?}");
    for (offset, declaration) in &parsed.declarations {
        assert!(text[*offset as usize..].starts_with(&declaration.text));
    }
    for error in &parsed.errors {
        assert!(text.get(error.span.range()).is_some(), "{error:?} is outside {text:?}");
        assert!(!error.message.starts_with(char::is_uppercase));
    }
    parsed
}

/// The meaning of the declarations on one line, without spans or the wrappers that only hold them.
fn outline(text: &str) -> String {
    let kinds: Vec<_> = checked(text).declarations.into_iter().map(|(_, found)| found.kind).collect();
    let mut outline = format!("{kinds:?}");
    while let Some(start) = outline.find("Span {") {
        let length = outline[start..].find('}').unwrap();
        outline.replace_range(start..=start + length, "_");
    }
    outline = outline.replace("span: _, ", "").replace(", span: _", "");
    for wrapper in ["Name { text: ", "Expr { kind: ", "Statement { kind: ", "Block { statements: "] {
        while let Some(start) = outline.rfind(wrapper) {
            let mut depth = 0;
            let length = outline[start..].find(|character| {
                depth += i32::from(character == '{') - i32::from(character == '}');
                character == '}' && depth == 0
            });
            let end = start + length.unwrap();
            outline.replace_range(end - 1..=end, "");
            outline.replace_range(start..start + wrapper.len(), "");
        }
    }
    outline.replace('"', "")
}
