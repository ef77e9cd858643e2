//! What one player did in one round.

use std::ops::Not;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Color {
    White,
    Black,
}

impl Not for Color {
    type Output = Color;

    fn not(self) -> Color {
        if self == Color::White { Color::Black } else { Color::White }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Score {
    Loss,
    Draw,
    Win,
}

impl Score {
    pub fn share(self) -> f64 {
        f64::from(self as u8) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// With no score while it is being played or is adjourned.
    Game { opponent: usize, color: Color, score: Option<Score>, is_rated: bool },
    /// Both may lose one.
    Forfeit { opponent: usize, color: Option<Color>, is_won: bool },
    /// For the one who is left over.
    PairingBye,
    /// A requested bye, or a round before joining or after leaving.
    Absent(Score),
}

impl Entry {
    pub fn opponent(self) -> Option<usize> {
        match self {
            Entry::Game { opponent, .. } | Entry::Forfeit { opponent, .. } => Some(opponent),
            Entry::PairingBye | Entry::Absent(_) => None,
        }
    }

    /// The opponent and one's own colour, if the game was played at the board.
    pub fn played(self) -> Option<(usize, Color)> {
        if let Entry::Game { opponent, color, .. } = self { Some((opponent, color)) } else { None }
    }

    pub fn score(self) -> Option<Score> {
        match self {
            Entry::Game { score, .. } => score,
            Entry::Forfeit { is_won: true, .. } | Entry::PairingBye => Some(Score::Win),
            Entry::Forfeit { is_won: false, .. } => Some(Score::Loss),
            Entry::Absent(score) => Some(score),
        }
    }

    pub fn is_pending(self) -> bool {
        self.score().is_none()
    }

    pub fn is_absence(self) -> bool {
        matches!(self, Entry::Absent(_))
    }
}
