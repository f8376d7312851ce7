//! The colours of effects on the timeline.

use std::fmt;
use std::str::FromStr;

/// Red, green and blue, written `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// Each is about a golden angle from the last, so that neighbours differ plainly.
    pub(crate) fn nth(hue: u32) -> Colour {
        let degrees = (hue % 360 * 137 + 210) % 360;
        Colour([5, 3, 1].map(|offset| {
            let position = (offset * 60 + degrees) % 360;
            (220 - 140 * position.min(240_u32.saturating_sub(position)).min(60) / 60) as u8
        }))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Colour, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, channels @ ..] =
            number.ok_or_else(|| format!("`{text}` is not a colour such as `#3c78dc`"))?.to_be_bytes();
        Ok(Colour(channels))
    }
}
