//! The range and the mean of a sum of dice and numbers.

use turnwright_grammar::TokenKind;
use turnwright_grammar::ast::Span;
use turnwright_runtime::pack::Type;

use super::{Hover, Site, touches};
use crate::check::notes::Notes;

#[derive(Clone, Copy, Default)]
struct DiceStats {
    lowest: f64,
    highest: f64,
    mean: f64,
}

impl Site<'_> {
    /// Describes the longest sum around an offset that has only literals in it.
    pub(super) fn dice_at(self, offset: u32, notes: &Notes) -> Option<Hover> {
        let around = notes.types.iter().filter(|(span, ty)| touches(**span, offset) && **ty == Type::Dice);
        let sums = around.filter_map(|(&span, _)| Some((span, self.sum(span)?)));
        let (span, DiceStats { lowest, highest, mean }) = sums.max_by_key(|(span, _)| (span.range().len(), *span))?;
        let prose = format!("From {lowest} to {highest}, and {} on average.", (mean * 100.0).round() / 100.0);
        Some(Hover { bytes: self.in_file(span), code: format!("{}: Dice", self.quote(span)), prose: vec![prose] })
    }

    fn sum(self, span: Span) -> Option<DiceStats> {
        let (mut sum, mut is_subtracted) = (DiceStats::default(), false);
        for token in self.tokens().into_iter().filter(|it| it.span.start >= span.start && it.span.end <= span.end) {
            let term = match (token.kind, self.source(token.span)) {
                (TokenKind::Dice, text) => dice(text)?,
                (TokenKind::Number, text) => {
                    text.parse().map(|it| DiceStats { lowest: it, highest: it, mean: it }).ok()?
                }
                (TokenKind::Symbol, sign @ ("+" | "-")) => {
                    is_subtracted ^= sign == "-";
                    continue;
                }
                _ => return None,
            };
            let DiceStats { lowest, highest, mean } = match std::mem::take(&mut is_subtracted) {
                true => DiceStats { lowest: -term.highest, highest: -term.lowest, mean: -term.mean },
                false => term,
            };
            sum = DiceStats { lowest: sum.lowest + lowest, highest: sum.highest + highest, mean: sum.mean + mean };
        }
        Some(sum)
    }
}

/// The range and the mean of a dice literal. None if working them out would take too long.
fn dice(text: &str) -> Option<DiceStats> {
    let (count, rest) = text.split_once('d')?;
    let (sides, keep) = rest.split_once('k').unwrap_or((rest, ""));
    let (count, sides): (u32, u32) = (if count.is_empty() { 1 } else { count.parse().ok()? }, sides.parse().ok()?);
    let kept = if keep.is_empty() { count } else { keep[1..].parse().ok()? };
    let both_ends = f64::from(kept) * (f64::from(sides) + 1.0);
    let mean = match keep.chars().next() {
        None => both_ends / 2.0,
        Some(_) if count > 1000 || count.saturating_mul(sides) > 1_000_000 => return None,
        Some('h') => mean_of_highest(count, sides, kept),
        Some(_) => both_ends - mean_of_highest(count, sides, kept),
    };
    Some(DiceStats { lowest: kept.into(), highest: f64::from(kept) * f64::from(sides), mean })
}

/// The mean total of the `kept` highest dice. It is the sum, over each face, of how many kept dice show at least that.
fn mean_of_highest(count: u32, sides: u32, kept: u32) -> f64 {
    let reaching = |face: u32| {
        let (chance, mut ways) = (f64::from(sides - face + 1) / f64::from(sides), 1.0);
        let exactly = |hits: u32| {
            ways = ways / f64::from(hits) * f64::from(count - hits + 1);
            ways * chance.powi(hits as i32) * (1.0 - chance).powi((count - hits) as i32) * f64::from(hits.min(kept))
        };
        (1..=count).map(exactly).sum::<f64>()
    };
    (1..=sides).map(reaching).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_mean(text: &str, expected: f64) {
        let mean = dice(text).unwrap().mean;
        assert!((mean - expected).abs() < 1e-9, "{text} has the mean {mean}");
    }

    #[test]
    fn means_are_exact() {
        assert_mean("d20", 10.5);
        assert_mean("2d20kh1", 13.825);
        assert_mean("2d20kl1", 7.175);
        assert_mean("4d6kh3", 15869.0 / 1296.0);
    }

    #[test]
    fn a_huge_roll_has_a_mean_only_if_it_keeps_every_die() {
        assert_mean("2000d6", 7000.0);
        assert!(dice("2000d6kh1").is_none());
    }
}
