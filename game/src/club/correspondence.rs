use serde::{Deserialize, Serialize};

use crate::view::GameView;
use crate::{MoveCode, Ply, Side, Timestamp};

/// A player's conditional moves in a slow game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub game: GameView,
    pub side: Side,
    /// Each goes on from the game's position, and ends with the player's own move.
    pub lines: Vec<Vec<MoveCode>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanChange {
    /// Where the game stood when the player chose the moves.
    pub from: Ply,
    pub moves: Vec<MoveCode>,
    /// Or else the line is removed.
    pub is_wanted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holiday {
    pub until: Option<Timestamp>,
    pub days_left: i64,
}
