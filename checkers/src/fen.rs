//! Positions as text: `B:W18,24,K10:B12,16,K22`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Color, Position, Square, Squares};

const MAX_PIECES: u32 = 12;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FenError {
    #[error("a position is the side to move and each side's squares, as in B:W18,K10:B12,16")]
    Shape,
    #[error("{0:?} is not a square from 1 to 32")]
    Square(String),
    #[error("square {0} has two pieces")]
    Crowded(Square),
    #[error("{0:?} has only men on its far row: mark them as kings, or swap the colours")]
    Uncrowned(Color),
    #[error("{0:?} has more than {MAX_PIECES} pieces")]
    TooMany(Color),
    #[error("there are no pieces")]
    Empty,
}

fn color(letter: &str) -> Option<Color> {
    match letter {
        // Official sets are red and white.
        "B" | "R" => Some(Color::Black),
        "W" => Some(Color::White),
        _ => None,
    }
}

fn square(text: &str) -> Result<Square, FenError> {
    let number = text.parse().ok().and_then(Square::from_number);
    number.ok_or_else(|| FenError::Square(text.chars().take(12).collect()))
}

impl Position {
    /// Takes ranges, spaces, small letters, squares in any order and a full stop at the end.
    pub fn from_fen(text: &str) -> Result<Position, FenError> {
        let text = text.split_whitespace().collect::<String>().to_ascii_uppercase();
        let mut fields = text.trim_matches('"').trim_end_matches('.').split(':');
        let turn = fields.next().and_then(color).ok_or(FenError::Shape)?;
        let (mut pieces, mut kings) = ([Squares::NONE; 2], Squares::NONE);
        // Some programs add the move counters, as H0:F1.
        for field in fields.filter(|field| !field.is_empty() && !field.starts_with(['H', 'F'])) {
            let (letter, list) = field.split_at_checked(1).ok_or(FenError::Shape)?;
            let color = color(letter).ok_or(FenError::Shape)?;
            for item in list.split(',').filter(|item| !item.is_empty()) {
                let (is_king, range) = item.strip_prefix('K').map_or((false, item), |range| (true, range));
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                let (first, last) = (square(first)?.index(), square(last)?.index());
                for square in (first.min(last)..=first.max(last)).map(Square::from_index) {
                    if (pieces[0] | pieces[1]).contains(square) {
                        return Err(FenError::Crowded(square));
                    }
                    if is_king {
                        kings = kings | square.alone();
                    }
                    pieces[color as usize] = pieces[color as usize] | square.alone();
                }
            }
            // Files leave the K off a king on the far row. A whole row of them means that the colours are swapped.
            let arrived = pieces[color as usize] & color.far_row() & !kings;
            if arrived == color.far_row() {
                return Err(FenError::Uncrowned(color));
            }
            kings = kings | arrived;
            if pieces[color as usize].size() > MAX_PIECES {
                return Err(FenError::TooMany(color));
            }
        }
        let position = Position::new(turn, pieces[turn as usize], pieces[!turn as usize], kings);
        if position.occupied().is_empty() { Err(FenError::Empty) } else { Ok(position) }
    }
}

/// Its FEN.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |color| {
            let piece = |square| format!("{}{square}", if self.kings().contains(square) { "K" } else { "" });
            self.pieces(color).map(piece).collect::<Vec<_>>().join(",")
        };
        let turn = if self.turn() == Color::Black { 'B' } else { 'W' };
        write!(f, "{turn}:W{}:B{}", list(Color::White), list(Color::Black))
    }
}

impl FromStr for Position {
    type Err = FenError;

    fn from_str(fen: &str) -> Result<Position, FenError> {
        Position::from_fen(fen)
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Position, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
