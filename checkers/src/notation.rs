//! Moves as text: `11-15`, `15x22`, `26x17x10x1`.

use std::fmt;

use crate::{Move, Position, Square};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    #[error("{0:?} is not a move, such as 11-15 or 15x22")]
    Unreadable(String),
    #[error("{0} is not a legal move")]
    Illegal(String),
    #[error("{0} is not legal, since a capture must be made")]
    CaptureDue(String),
    #[error("{written} could be {first} or {second}")]
    Ambiguous { written: String, first: Move, second: Move },
}

/// With every square that it lands on, which needs no position to be understood.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let squares: Vec<String> = self.path().iter().map(Square::to_string).collect();
        f.write_str(&squares.join(if self.is_capture() { "x" } else { "-" }))
    }
}

impl Position {
    /// As PDN writes a move: a capture has only its ends, unless another shares them.
    pub fn notation(&self, mv: Move) -> String {
        let has_same_ends = |other: &&Move| (other.from(), other.to()) == (mv.from(), mv.to());
        if mv.is_capture() && self.legal_moves().iter().filter(has_same_ends).count() == 1 {
            format!("{}x{}", mv.from(), mv.to())
        } else {
            mv.to_string()
        }
    }

    /// For the ear: "15 to 22, taking 18".
    pub fn describe(&self, mv: Move) -> String {
        let taken: Vec<String> = mv.captured().map(|square| square.to_string()).collect();
        let capture = if taken.is_empty() { String::new() } else { format!(", taking {}", taken.join(" and ")) };
        let is_crowned = !self.kings().contains(mv.from()) && self.turn().far_row().contains(mv.to());
        format!("{} to {}{capture}{}", mv.from(), mv.to(), if is_crowned { ", crowned" } else { "" })
    }

    /// The notation of moves that are played one after another from here.
    pub fn line_notation(&self, moves: &[Move]) -> Vec<String> {
        let write =
            |position: &mut Position, &mv: &Move| Some(std::mem::replace(position, position.play(mv)).notation(mv));
        moves.iter().scan(*self, write).collect()
    }

    /// Goes by the squares alone, since files put `x` on steps and `-` on captures. Any landing squares between the
    /// ends may be left out.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let written = || text.chars().take(40).collect::<String>();
        let numbers = text.split(['-', '–', 'x', 'X', '×', ':', ' ']).filter(|number| !number.is_empty());
        let squares: Option<Vec<Square>> = numbers.map(|number| Square::from_number(number.parse().ok()?)).collect();
        let Some([from, between @ .., to]) = squares.as_deref() else { return Err(MoveError::Unreadable(written())) };
        let fits = |mv: &Move| {
            let mut landings = mv.path().into_iter().skip(1);
            between.iter().all(|square| landings.any(|landing| landing == *square))
        };
        let mut matches = self.legal_moves().into_iter().filter(|mv| (mv.from(), mv.to()) == (*from, *to)).filter(fits);
        let Some(first) = matches.next() else {
            let is_capture_due = !self.jumpers().is_empty() && from.row().abs_diff(to.row()) == 1;
            return Err(if is_capture_due { MoveError::CaptureDue(written()) } else { MoveError::Illegal(written()) });
        };
        let others: Vec<Move> = matches.collect();
        let whole = others.iter().chain([&first]).find(|mv| Some(mv.path()) == squares);
        // A king's loop takes the same pieces either way round.
        match (whole, others.iter().find(|other| other.captured() != first.captured())) {
            (Some(&whole), _) => Ok(whole),
            (None, Some(&second)) => Err(MoveError::Ambiguous { written: written(), first, second }),
            (None, None) => Ok(first),
        }
    }
}
