//! Any text as a host's dice or colour.

use turnwright_runtime::{Colour, Dice};

pub fn seeds() -> Vec<Vec<u8>> {
    ["4d6kh3 - 1d4 + 2", "2d6rr<3xo>=5min2kl1cs>=4", "4d6xdl1", "4dFkh2", "d%", "#5096dc"].map(Vec::from).into()
}

/// What is read is written in a form that reads the same, and dice that can be rolled have a range.
pub fn run(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    if let Ok(colour) = text.parse::<Colour>() {
        assert_eq!(colour.to_string().parse().ok(), Some(colour));
    }
    let Ok(dice) = text.parse::<Dice>() else { return false };
    let (lowest, highest) = dice.range();
    assert!(lowest <= highest || dice.flaw().is_some(), "{dice}");
    assert_eq!(dice.to_string().parse().ok(), Some(dice));
    true
}
