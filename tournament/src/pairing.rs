//! A round's pairing, by any system or by hand.

use serde::{Deserialize, Serialize};

use crate::Color;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// White and Black, in the order of the boards.
    pub games: Vec<[usize; 2]>,
    /// Who is left over. Only a knockout has several.
    pub byes: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum NoPairing {
    #[error(
        "There is no legal pairing: someone would meet an opponent again, get a second bye, or get one colour too often."
    )]
    NoneIsLegal,
    #[error("A round needs at least two players.")]
    TooFewPlayers,
    #[error("All the rounds have been paired.")]
    NoMoreRounds,
    #[error("A game of the last round still needs its result.")]
    ResultMissing,
    #[error("Round {0} has not been paired yet.")]
    RoundMissing(usize),
}

/// A rule that a pairing by hand breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    Rematch([usize; 2]),
    SecondBye(usize),
    ThirdInARow(usize, Color),
    ColorDifference(usize, Color),
}
