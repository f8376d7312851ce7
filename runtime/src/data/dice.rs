//! Dice expressions, before they are rolled.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::limits;

/// A sum of dice and a number, such as `2d6 - 1d4 + 3`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dice {
    pub terms: Vec<DiceTerm>,
    pub flat: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiceTerm {
    /// Below zero when the dice are subtracted.
    pub count: i32,
    pub sides: i32,
    /// Keeps this many of the highest, or below zero of the lowest. 0 keeps all.
    pub keep: i32,
}

impl DiceTerm {
    /// How many of its dice count.
    pub(crate) fn kept(self) -> i32 {
        if self.keep == 0 { self.count.abs() } else { self.keep.abs().min(self.count.abs()) }
    }
}

impl Dice {
    /// The lowest and the highest total.
    pub fn range(&self) -> (i64, i64) {
        self.terms.iter().fold((self.flat.into(), self.flat.into()), |(low, high), term| {
            let (least, most) = (i64::from(term.kept()), i64::from(term.kept()) * i64::from(term.sides));
            if term.count < 0 { (low - most, high - least) } else { (low + least, high + most) }
        })
    }

    /// Why it cannot be rolled, if so.
    pub fn flaw(&self) -> Option<String> {
        dice_flaw(&self.terms, self.flat)
    }
}

pub(crate) fn dice_flaw(terms: &[DiceTerm], flat: i32) -> Option<String> {
    let count: i64 = terms.iter().map(|term| i64::from(term.count).abs().max(1)).sum();
    if count > limits::DICE.into() {
        Some(format!("one roll can have at most {} dice", limits::DICE))
    } else if terms.iter().any(|term| term.sides < 1) {
        Some("a die needs at least one side".into())
    } else if flat == i32::MIN || terms.iter().any(|term| term.keep == i32::MIN) {
        Some("a number in the dice is too large".into())
    } else {
        None
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = |first: bool, value: i32| match (first, value < 0) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        for (index, term) in self.terms.iter().enumerate() {
            write!(f, "{}{}d{}", sign(index == 0, term.count), term.count.unsigned_abs(), term.sides)?;
            if term.keep != 0 {
                write!(f, "k{}{}", if term.keep > 0 { 'h' } else { 'l' }, term.keep.unsigned_abs())?;
            }
        }
        if self.flat != 0 || self.terms.is_empty() {
            write!(f, "{}{}", sign(self.terms.is_empty(), self.flat), self.flat.unsigned_abs())?;
        }
        Ok(())
    }
}

impl From<i32> for Dice {
    fn from(flat: i32) -> Dice {
        Dice { terms: Vec::new(), flat }
    }
}

/// Reads dice as they display: `4d6kh3 - d4 + 2`.
impl FromStr for Dice {
    type Err = String;

    fn from_str(text: &str) -> Result<Dice, String> {
        parse_dice(text).ok_or_else(|| format!("`{text}` is not dice such as `2d6 + 3`"))
    }
}

fn parse_dice(text: &str) -> Option<Dice> {
    let number = |digits: &str| digits.parse::<i32>().ok().filter(|_| digits.bytes().all(|it| it.is_ascii_digit()));
    let signed = text.trim().replace('-', "+-");
    let mut dice = Dice::default();
    for part in signed.strip_prefix('+').unwrap_or(&signed).split('+').map(str::trim) {
        let (sign, part) = part.strip_prefix('-').map_or((1, part), |rest| (-1, rest.trim_start()));
        let Some((count, rest)) = part.split_once('d') else {
            dice.flat = dice.flat.checked_add(sign * number(part)?)?;
            continue;
        };
        let (sides, keep) = match (rest.split_once("kh"), rest.split_once("kl")) {
            (Some((sides, highest)), _) => (sides, number(highest)?),
            (_, Some((sides, lowest))) => (sides, -number(lowest)?),
            _ => (rest, 0),
        };
        let count = if count.is_empty() { 1 } else { number(count)? };
        dice.terms.push(DiceTerm { count: sign * count, sides: number(sides)?, keep });
    }
    Some(dice)
}
