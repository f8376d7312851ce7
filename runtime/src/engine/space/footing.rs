//! The ways in which a moving token can follow the terrain.

use serde::{Deserialize, Serialize};

/// How a moving token follows the terrain. In the order of the prelude's `Footing`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Footing {
    /// It stands on a surface: it climbs what it must, and comes down off ledges.
    Ground,
    /// Its starting elevation is a floor. It rises only where terrain fills its space.
    Hold,
    /// It ignores heights.
    Ignore,
}

impl Footing {
    pub const ALL: [Footing; 3] = [Footing::Ground, Footing::Hold, Footing::Ignore];
}
