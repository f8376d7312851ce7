//! The dice of the waiting command, which a save keeps so that no update rolls them again.
//!
//! Under the same rules the seed would give them again. Under others a roll may come at another
//! place in the stream, so each `2d6` takes the faces of the next `2d6` that the save holds.

use std::collections::BTreeMap;

use crate::value::DiceTerm;

/// How many dice of how many sides were rolled together, and the face of one of them.
pub(super) type Die = (i32, i32, i32);

#[derive(Default)]
pub(crate) struct KeptDice {
    /// By this run of the command.
    rolled: Vec<Die>,
    /// Time has passed untold, and the rest of this run's dice are too many to keep.
    is_closed: bool,
    /// From a save, by count and sides.
    kept: BTreeMap<(i32, i32), Faces>,
}

#[derive(Default)]
struct Faces {
    all: Vec<i32>,
    /// How many this run has taken.
    taken: usize,
}

impl KeptDice {
    /// The face that one die of a term shows: the one that it showed before the save, or else `drawn`.
    #[inline]
    pub fn face(&mut self, term: &DiceTerm, drawn: i32) -> i32 {
        let kept = self.kept.get_mut(&(term.count, term.sides)).and_then(|faces| {
            faces.taken += 1;
            faces.all.get(faces.taken - 1).copied()
        });
        let face = kept.unwrap_or(drawn);
        if !self.is_closed {
            self.rolled.push((term.count, term.sides, face));
        }
        face
    }

    /// Keeps no more of this run's dice. The seed still gives them again under the same rules.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    #[inline]
    pub(super) fn rewind(&mut self) {
        self.is_closed = false;
        if !self.rolled.is_empty() {
            self.rolled.clear();
            self.kept.values_mut().for_each(|faces| faces.taken = 0);
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if !self.kept.is_empty() {
            self.kept.clear();
        }
    }

    /// The dice from a save that this run has not rolled.
    pub(super) fn unused(&self) -> impl Iterator<Item = Die> {
        self.kept.iter().flat_map(|(&(count, sides), faces)| {
            faces.all.iter().skip(faces.taken).map(move |&face| (count, sides, face))
        })
    }

    pub(super) fn save(&self) -> Vec<Die> {
        self.rolled.iter().copied().chain(self.unused()).collect()
    }

    pub(super) fn restore(&mut self, dice: Vec<Die>) -> Result<(), String> {
        for (count, sides, face) in dice {
            if !(1..=sides).contains(&face) {
                return Err(format!("a d{sides} cannot show {face}"));
            }
            self.kept.entry((count, sides)).or_default().all.push(face);
        }
        Ok(())
    }
}
