//! What a board notices by itself. Each sense takes the last position and an observation, and chooses among the legal
//! moves or says that none fits.

mod keys;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position, Square};

pub use self::keys::KeyReader;
use crate::square_names;

/// What a board is fitted with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Equipment {
    pub robot: bool,
    /// Its camera reads moves.
    pub sight: bool,
    /// It has a sensor board.
    pub keys: bool,
}

impl Default for Equipment {
    fn default() -> Equipment {
        Equipment { robot: true, sight: false, keys: false }
    }
}

/// The outer corners of a1, h1, h8 and a8 in the camera's picture, from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid(pub [[i16; 2]; 4]);

impl Grid {
    /// The picture's whole width, and its whole height.
    pub const SCALE: f32 = 10_000.0;

    pub fn from_shares(corners: [[f32; 2]; 4]) -> Grid {
        Grid(corners.map(|corner| corner.map(|share| (share * Grid::SCALE).round() as i16)))
    }

    pub fn shares(self) -> [[f32; 2]; 4] {
        self.0.map(|corner| corner.map(|place| f32::from(place) / Grid::SCALE))
    }

    /// The same outline, with a1 at the next corner.
    pub fn turned(mut self) -> Grid {
        self.0.rotate_left(1);
        self
    }

    /// Whether the corners go round a four-sided shape with no dent or twist.
    pub fn is_convex(self) -> bool {
        let bends = [0, 1, 2, 3].map(|first| {
            let [[ax, ay], [bx, by], [cx, cy]] = [0, 1, 2].map(|step| self.0[(first + step) % 4].map(i64::from));
            ((bx - ax) * (cy - by) - (by - ay) * (cx - bx)).signum()
        });
        bends == [1; 4] || bends == [-1; 4]
    }
}

/// How a board's pieces compare with the position that it was last asked to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sensed {
    /// Nothing to report: a hand may be at work.
    #[default]
    Nothing,
    Matches,
    /// The pieces still stand as they did before the last move or takeback.
    Behind,
    Move {
        uci: UciMove,
    },
    /// The person has to say which. The likeliest is first.
    Unsure {
        moves: Vec<UciMove>,
    },
    /// A sensor board reported a move that is not legal.
    Illegal {
        uci: UciMove,
    },
    /// No legal move fits what the camera sees. It reads none until the pieces match again.
    Mismatch {
        #[serde(with = "square_names")]
        white: Vec<Square>,
        #[serde(with = "square_names")]
        black: Vec<Square>,
        #[serde(with = "square_names")]
        wrong: Vec<Square>,
    },
    /// The usual sign that a game is over.
    KingsInCentre,
    NoPicture,
    NoBoard,
    Unlearnt,
    Covered,
    CameraMoved,
}

impl Sensed {
    /// A move if there is just one, and otherwise a question.
    pub fn among(position: &Chess, moves: &[Move]) -> Sensed {
        let uci = |legal: &Move| legal.to_uci(position.castles().mode());
        match moves {
            [only] => Sensed::Move { uci: uci(only) },
            _ => Sensed::Unsure { moves: moves.iter().map(uci).collect() },
        }
    }

    /// What is wrong and what to do about it, for the person at the board.
    pub fn trouble(&self) -> Option<String> {
        Some(match self {
            Sensed::Nothing | Sensed::Matches | Sensed::Behind | Sensed::Move { .. } | Sensed::Unsure { .. } => {
                return None;
            }
            Sensed::Illegal { uci } => format!("{uci} is not a legal move. Put the piece back."),
            Sensed::Mismatch { wrong, .. } => {
                let names: Vec<String> = wrong.iter().map(Square::to_string).collect();
                format!("The pieces do not match the game. Check {}.", names.join(", "))
            }
            Sensed::KingsInCentre => "The kings stand in the centre. End the game, or put them back.".to_owned(),
            Sensed::NoPicture => "The camera gives no picture, so it reads no moves.".to_owned(),
            Sensed::NoBoard => "The camera cannot find the board. An admin can mark its corners.".to_owned(),
            Sensed::Unlearnt => "The camera is learning the pieces. Set them up, and keep hands clear.".to_owned(),
            Sensed::Covered => "The camera is covered, or it is too dark.".to_owned(),
            Sensed::CameraMoved => {
                "The camera or the board has moved. Put it back, or mark the corners again.".to_owned()
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_may_be_turned_or_mirrored_but_not_twisted() {
        let [a1, h1, h8, a8] = [[1000, 9000], [9000, 9000], [8000, 1000], [2000, 1000]];
        let grids =
            [[a1, h1, h8, a8], [a8, h8, h1, a1], [a1, h8, h1, a8], [a1, a1, h8, a8], [a1, h1, [2000, 8000], a8]];
        assert_eq!(grids.map(|corners| Grid(corners).turned().is_convex()), [true, true, false, false, false]);
    }
}
