//! What pages are told about tournaments, and what they can ask of them. Rounds are counted from 0.

mod command;
mod settings;
mod view;

use serde::{Deserialize, Serialize};

pub use self::command::{Command, Details, Warning};
pub use self::settings::{Format, Mode, Repeat, Section, Settings};
pub use self::view::*;
pub use crate::ids::TournamentId;
pub use crate::play::TournamentGame;
use crate::{BySide, GameResult, Side};

/// Someone who enters the club's tournaments, with an account or without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PersonId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Scheduled,
    Running,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attendance {
    /// Entered for a tournament over the board, but not checked in.
    Expected,
    /// Only these are paired.
    Present,
    Withdrawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    WhiteWins,
    Draw,
    BlackWins,
    WhiteWinsByForfeit,
    BlackWinsByForfeit,
    DoubleForfeit,
    /// An arena's game that does not count.
    Void,
    /// For the one who is left over.
    PairingBye,
    FullBye,
    HalfBye,
    ZeroBye,
}

impl Outcome {
    pub fn of(result: GameResult) -> Outcome {
        match result {
            GameResult::WhiteWins => Outcome::WhiteWins,
            GameResult::Draw => Outcome::Draw,
            GameResult::BlackWins => Outcome::BlackWins,
            GameResult::Void => Outcome::Void,
        }
    }

    /// By who has come to play.
    pub fn forfeit(has_come: BySide<bool>) -> Outcome {
        match (has_come.white, has_come.black) {
            (true, false) => Outcome::WhiteWinsByForfeit,
            (false, true) => Outcome::BlackWinsByForfeit,
            _ => Outcome::DoubleForfeit,
        }
    }

    /// Of a game that was played.
    pub fn played(self) -> Option<GameResult> {
        [GameResult::WhiteWins, GameResult::Draw, GameResult::BlackWins].into_iter().find(|&it| Outcome::of(it) == self)
    }

    pub fn winner(self) -> Option<Side> {
        match self {
            Outcome::WhiteWins | Outcome::WhiteWinsByForfeit => Some(Side::White),
            Outcome::BlackWins | Outcome::BlackWinsByForfeit => Some(Side::Black),
            _ => None,
        }
    }

    pub fn is_forfeit(self) -> bool {
        matches!(self, Outcome::WhiteWinsByForfeit | Outcome::BlackWinsByForfeit | Outcome::DoubleForfeit)
    }

    pub fn is_requested_bye(self) -> bool {
        matches!(self, Outcome::FullBye | Outcome::HalfBye | Outcome::ZeroBye)
    }

    pub fn label(self) -> &'static str {
        match self {
            Outcome::WhiteWins => "1–0",
            Outcome::Draw => "½–½",
            Outcome::BlackWins => "0–1",
            Outcome::WhiteWinsByForfeit => "+ : −",
            Outcome::BlackWinsByForfeit => "− : +",
            Outcome::DoubleForfeit => "− : −",
            Outcome::Void => "void",
            Outcome::PairingBye => "bye",
            Outcome::FullBye => "full-point bye",
            Outcome::HalfBye => "half-point bye",
            Outcome::ZeroBye => "absent",
        }
    }
}
