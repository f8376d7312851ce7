//! Dice expressions, before they are rolled.

mod notation;
mod options;
mod range;
mod total;

use serde::{Deserialize, Serialize};

pub use options::DieOptions;

use crate::limits;

/// A sum of dice and a number, such as `2d6 - 1d4 + 3`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dice {
    pub terms: Vec<DiceTerm>,
    pub flat: i32,
}

/// Dice of one sort that are rolled together, such as `4d6kh3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiceTerm {
    /// Below zero when the dice are subtracted.
    pub count: i32,
    /// A Fate die has 3.
    pub sides: i32,
    /// Keeps this many of the highest, or below zero of the lowest. 0 keeps all.
    /// Exploding dice may instead say how many are dropped from the other end, as in `4d6xdl1`.
    pub keep: i32,
    #[serde(default)]
    pub options: DieOptions,
}

impl DiceTerm {
    /// Dice that are only added up.
    pub fn plain(count: i32, sides: i32) -> DiceTerm {
        DiceTerm { count, sides, keep: 0, options: DieOptions::default() }
    }

    /// How many dice count, when so many have been rolled.
    fn kept_of(self, rolled: i64) -> i64 {
        let named = i64::from(self.keep).abs();
        match named {
            0 => rolled,
            _ if self.options.drops => (rolled - named).max(0),
            _ => named.min(rolled),
        }
    }

    /// Whether the two can be written as one term, as `2d6 + 1d6` can.
    pub(crate) fn joins(self, other: DiceTerm) -> bool {
        (self.keep, other.keep) == (0, 0)
            && (self.sides, self.options, self.count.signum()) == (other.sides, other.options, other.count.signum())
    }

    /// One of its dice, with the same sign and options.
    pub(crate) fn one_die(self) -> DiceTerm {
        let options = DieOptions { drops: false, ..self.options };
        DiceTerm { count: self.count.signum(), sides: self.sides, keep: 0, options }
    }

    /// Keeps only `count` dice, which must be above zero: the highest if `direction` is 1, the lowest if it is -1.
    pub(crate) fn keeping(self, count: i32, direction: i32) -> Result<DiceTerm, String> {
        if self.options.drops || self.keep.signum() == -direction {
            return Err("these dice already keep or drop some in another way".into());
        }
        let count = if self.keep == 0 { count } else { count.min(self.keep.abs()) };
        let keeps_all = count >= self.count.abs() && self.options.waves() == 0;
        Ok(DiceTerm { keep: if keeps_all { 0 } else { count * direction }, ..self })
    }
}

impl Dice {
    /// Why it cannot be rolled, if so.
    pub fn flaw(&self) -> Option<String> {
        dice_flaw(&self.terms, self.flat)
    }
}

impl From<i32> for Dice {
    fn from(flat: i32) -> Dice {
        Dice { terms: Vec::new(), flat }
    }
}

#[inline]
pub(crate) fn dice_flaw(terms: &[DiceTerm], flat: i32) -> Option<String> {
    let count: i64 = terms.iter().map(|term| i64::from(term.count).abs().max(1)).sum();
    if count > limits::DICE.into() {
        Some(too_many_dice())
    } else if terms.iter().any(|term| term.sides < 1) {
        Some("a die needs at least one side".into())
    } else if flat == i32::MIN || terms.iter().any(|term| term.keep == i32::MIN) {
        Some("a number in the dice is too large".into())
    } else {
        terms.iter().filter(|term| !term.options.is_plain()).find_map(|term| term.check_options().err())
    }
}

fn too_many_dice() -> String {
    format!("one roll can have at most {} dice", limits::DICE)
}
