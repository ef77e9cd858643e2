//! What the camera is to look for, and what it has seen.

use shakmaty::{Bitboard, Board, Chess, Move};

/// What the board should show.
#[derive(Clone, Debug, PartialEq)]
pub struct Expected {
    pub position: Chess,
    /// The board before the latest move, while a person may still have to make that move by hand (the opponent's move
    /// on a board with no robot).
    pub before: Option<Board>,
    /// Whether the side to move in `position` may move now. If not, any change is a mismatch.
    pub may_move: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sighting {
    /// The corners have not been found yet.
    NoBoard,
    /// Waits for a still picture of the expected position to learn from.
    Unlearnt,
    /// The camera sees next to nothing.
    Covered,
    /// The board is no longer where it was.
    Moved,
    /// A hand, motion, or not yet settled.
    Busy,
    /// Still shows `before`.
    Behind,
    /// Shows `position`.
    Matches,
    /// Sure, and settled.
    Move(Move),
    /// Likeliest first, at most four; the four promotions for a promotion.
    Unsure(Vec<Move>),
    /// No legal move fits. `white` and `black` are the squares seen to hold such pieces, and `wrong` those that differ
    /// from the expected position. No move is read from then until the board matches.
    Mismatch { white: Bitboard, black: Bitboard, wrong: Bitboard },
    /// The result gesture; never a move.
    KingsInCentre,
}
