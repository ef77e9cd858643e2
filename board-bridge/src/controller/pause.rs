//! What the operator is told when the board cannot go on by itself.

use std::fmt::Display;

use kempelen_game::bridge::BoardState;
use shakmaty::{Bitboard, Piece, Square};

use super::task::{Errand, Task};
use crate::{
    robot::Damage,
    table::{Table, piece_name},
};

const SET_UP: &str = "set up all pieces as shown and confirm that";

fn needs_help(reason: String, squares: Bitboard) -> BoardState {
    BoardState::NeedsHelp { reason, squares: squares.into_iter().collect() }
}

fn sentence(clause: impl Display) -> String {
    let clause = clause.to_string();
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub fn stopped() -> BoardState {
    needs_help(
        format!("The robot has been stopped. If no piece was touched, resume; otherwise {SET_UP}."),
        Bitboard::EMPTY,
    )
}

/// No piece is in doubt, but something needs mending.
pub fn stuck(cause: impl Display) -> BoardState {
    needs_help(format!("{} Put that right, then resume.", sentence(cause)), Bitboard::EMPTY)
}

/// The bridge does not know where the pieces are, or cannot get them to where they belong.
pub fn set_up_by_hand(cause: impl Display, squares: Bitboard) -> BoardState {
    needs_help(format!("{} Please {SET_UP}.", sentence(cause)), squares)
}

pub fn misplaced(squares: Bitboard) -> BoardState {
    let reason = "The camera does not see the pieces where they belong. Put them right and resume";
    needs_help(format!("{reason}. If the camera is wrong, confirm that they stand as shown."), squares)
}

pub fn missing(pieces: &[(Square, Piece)]) -> BoardState {
    let wanted: Vec<_> = pieces.iter().map(|&(square, piece)| format!("a {} on {square}", piece_name(piece))).collect();
    let reason = format!(
        "The spare pieces have run out. Put {}, then resume. What you add stays on the table from then on.",
        wanted.join(" and ")
    );
    needs_help(reason, pieces.iter().map(|&(square, _)| square).collect())
}

/// A motion was begun, and nobody knows how it ended.
pub fn doubt(table: &Table, task: &Task, damage: Damage, cause: impl Display) -> BoardState {
    let (start, end) = task.motion.ends();
    let journey = task.errand.into_iter().flat_map(|errand| [errand.from, errand.to]);
    let squares = journey.chain([start, end]).flat_map(|point| table.squares_touching(point)).collect();
    let cause = sentence(cause);
    let advice = match task.errand {
        Some(Errand { piece, from, to }) if from == to => {
            format!("The {} was being centred on {}. Put it there and resume", piece_name(piece), table.name(to))
        }
        Some(Errand { piece, from, to }) => {
            let (piece, from, to) = (piece_name(piece), table.name(from), table.name(to));
            format!("The {piece} was on its way from {from} to {to}. Put it on {to} and resume")
        }
        None => "No piece should have moved. If none has, resume".into(),
    };
    let otherwise = if damage == Damage::Unknown { "If any other piece has moved," } else { "Or" };
    needs_help(format!("{cause} {advice}. {otherwise} {SET_UP}."), squares)
}
