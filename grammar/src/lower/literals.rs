//! Numbers, dice and text.

use super::expressions::expr;
use crate::ast::{ExprKind, Keep, Piece};
use crate::errors::unquoted;
use crate::node::Node;
use crate::tree::Rule;

/// The value of the digits that the text starts with.
pub fn number(text: &str) -> u64 {
    let digits = text.bytes().take_while(u8::is_ascii_digit);
    digits.fold(0, |total, digit| total.saturating_mul(10).saturating_add(u64::from(digit - b'0')))
}

pub fn dice(text: &str) -> ExprKind {
    let after = |marker| text.split_once(marker).map(|(_, digits)| number(digits));
    ExprKind::Dice {
        count: if text.starts_with('d') { 1 } else { number(text) },
        sides: after("d").unwrap_or_default(),
        keep: after("kh").map(Keep::Highest).or(after("kl").map(Keep::Lowest)),
    }
}

pub fn word(text: &str) -> ExprKind {
    match text {
        "none" => ExprKind::None,
        "break" => ExprKind::Break,
        "continue" => ExprKind::Continue,
        _ => ExprKind::Bool(text == "true"),
    }
}

pub fn pieces(node: &Node) -> Vec<Piece> {
    if node.rule() == Rule::single_quoted {
        return vec![Piece::Literal(unquoted(&node.text()).to_owned())];
    }
    let mut pieces = Vec::new();
    for part in node.parts() {
        let literal = match part.rule() {
            Rule::hole => {
                pieces.push(Piece::Hole(expr(part.part(0))));
                continue;
            }
            Rule::curly_quote if node.rule() == Rule::curly_text => continue,
            Rule::escape => part.text()[1..].replace('n', "\n"),
            _ => part.text(),
        };
        match pieces.last_mut() {
            Some(Piece::Literal(text)) => text.push_str(&literal),
            _ => pieces.push(Piece::Literal(literal)),
        }
    }
    pieces
}

/// Text that may have no holes.
pub fn label(node: Node) -> String {
    let literal = |piece| if let Piece::Literal(text) = piece { Some(text) } else { None };
    node.parts().flat_map(|text| pieces(&text)).filter_map(literal).collect()
}
