use serde::{Deserialize, Serialize};
use shakmaty::Position;

use crate::{Line, Side};

/// Plies with no capture or pawn move that draw a game.
const FIFTY_MOVES: u32 = 100;
/// Each move costs the server in step with the game's length. This is over twice the longest tournament game.
pub const MOST_MOVES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GameResult {
    WhiteWins,
    BlackWins,
    Draw,
    /// The game was called off and counts for nothing.
    Void,
}

impl GameResult {
    pub fn win_for(side: Side) -> GameResult {
        match side {
            Side::White => GameResult::WhiteWins,
            Side::Black => GameResult::BlackWins,
        }
    }

    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| GameResult::win_for(side) == self)
    }

    /// 1, ½ or 0, unless the game is void.
    pub fn score(self, side: Side) -> Option<f64> {
        match self {
            GameResult::Void => None,
            GameResult::Draw => Some(0.5),
            _ => Some(f64::from(self.winner() == Some(side))),
        }
    }

    /// The first number is the score of the side that moves first.
    pub fn label(self, [first, _]: [Side; 2]) -> &'static str {
        match self {
            _ if self.winner() == Some(first) => "1–0",
            GameResult::WhiteWins | GameResult::BlackWins => "0–1",
            GameResult::Draw => "½–½",
            GameResult::Void => "–",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Checkmate,
    /// In checkers, the loser has no piece left, or none that can move.
    NoMove,
    Resignation,
    OutOfTime,
    /// A flag fell, but the other side could not mate by any legal moves.
    OutOfTimeAgainstInsufficientMaterial,
    /// A flag fell while the other side's draw offer stood.
    OutOfTimeWithDrawOffered,
    Stalemate,
    Repetition,
    FiftyMoves,
    FortyMoves,
    /// Each side has made [`MOST_MOVES`].
    MoveLimit,
    InsufficientMaterial,
    Agreement,
    /// A player stayed away for too long.
    Abandoned,
    Aborted,
    /// A player did not make their first move in time.
    NoStart,
    /// An admin struck the result out.
    Voided,
}

/// How a game ended. The reason is kept apart from the result, since neither follows from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub result: GameResult,
    pub reason: Reason,
}

impl Ending {
    pub(crate) fn win(winner: Side, reason: Reason) -> Ending {
        Ending { result: GameResult::win_for(winner), reason }
    }

    pub(crate) fn draw(reason: Reason) -> Ending {
        Ending { result: GameResult::Draw, reason }
    }

    pub(crate) fn void(reason: Reason) -> Ending {
        Ending { result: GameResult::Void, reason }
    }

    /// The ending that the moves alone bring about. Mate outranks the draws that the same move may complete.
    pub fn on_the_board(line: &Line) -> Option<Ending> {
        let position = line.position();
        if position.is_checkmate() {
            Some(Ending::win(!line.turn(), Reason::Checkmate))
        } else if position.is_stalemate() {
            Some(Ending::draw(Reason::Stalemate))
        } else if position.is_insufficient_material() {
            Some(Ending::draw(Reason::InsufficientMaterial))
        } else if line.occurrences() >= 3 {
            Some(Ending::draw(Reason::Repetition))
        } else if position.halfmoves() >= FIFTY_MOVES {
            Some(Ending::draw(Reason::FiftyMoves))
        } else {
            (line.ply().0 >= 2 * MOST_MOVES).then_some(Ending::draw(Reason::MoveLimit))
        }
    }

    /// One sentence for players, such as "White wins by checkmate".
    pub fn describe(self) -> String {
        let winner = self.result.winner();
        match (self.reason, winner) {
            (Reason::Checkmate, Some(side)) => format!("{side} wins by checkmate"),
            (Reason::NoMove, Some(side)) => format!("{side} wins: {} has no move left", !side),
            (Reason::Resignation, Some(side)) => format!("{side} wins by resignation"),
            (Reason::OutOfTime, Some(side)) => format!("{side} wins on time"),
            (Reason::Abandoned, Some(side)) => format!("{side} wins: {} left the game", !side),
            (_, Some(side)) => format!("{side} wins"),
            (Reason::MoveLimit, None) => format!("Draw: the game reached the limit of {MOST_MOVES} moves"),
            (reason, None) => match reason {
                Reason::OutOfTimeAgainstInsufficientMaterial => "Draw: time ran out, but the opponent could not mate",
                Reason::Resignation => "Draw: a player resigned, but the opponent could not mate",
                Reason::OutOfTimeWithDrawOffered => "Draw: time ran out while a draw was on offer",
                Reason::Stalemate => "Draw by stalemate",
                Reason::Repetition => "Draw by threefold repetition",
                Reason::FiftyMoves => "Draw by the fifty-move rule",
                Reason::FortyMoves => "Draw by the forty-move rule",
                Reason::InsufficientMaterial => "Draw by insufficient material",
                Reason::Agreement => "Draw by agreement",
                Reason::Abandoned => "Draw: a player left the game",
                Reason::Voided => "Game voided by an admin",
                Reason::NoStart => "Game aborted: no first move was made in time",
                _ => "Game aborted",
            }
            .to_owned(),
        }
    }
}
