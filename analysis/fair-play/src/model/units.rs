//! Centipawns and facts as numbers for a regression.

/// One blunder must not hide a game of perfect moves, so an error counts at most this much.
pub const MAX_ERROR: f64 = 0.5;

/// Regan's scale, in pawns, on which the same loss matters less the further a side is ahead or behind.
pub fn scale(centipawns: i32) -> f64 {
    squash(centipawns, 100.0)
}

/// Linear up to about `knee` centipawns, and logarithmic beyond.
pub fn squash(centipawns: i32, knee: f64) -> f64 {
    (f64::from(centipawns.abs()) / knee).ln_1p() * f64::from(centipawns.signum())
}

pub fn flag(is_so: bool) -> f64 {
    f64::from(u8::from(is_so))
}
