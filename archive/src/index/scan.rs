//! Searches by material and by pieces on squares, which replay each game that may match.

use shakmaty::{Piece, Square};

use super::{
    file::Columns,
    material::Balance,
    positions::replay_of,
    replay::{BLACK, Replay},
};

/// What one position of a game must show.
#[derive(Clone, Default)]
pub struct Pattern {
    pub balance: Option<Balance>,
    /// Each square with its piece.
    pub pieces: Vec<(u8, u8)>,
}

/// Reads pieces as a FEN names them, each with its square: `Nd5 pd6`.
pub fn parse_pieces(text: &str) -> Option<Vec<(u8, u8)>> {
    let placed = |word: &str| {
        let mut letters = word.chars();
        let piece = Piece::from_char(letters.next()?)?;
        let square: Square = letters.as_str().to_ascii_lowercase().parse().ok()?;
        Some((square.into(), u8::from(piece.role) | piece.color.fold_wb(0, BLACK)))
    };
    let pieces: Option<Vec<_>> = text.split([' ', ',', '_']).filter(|word| !word.is_empty()).map(placed).collect();
    pieces.filter(|pieces| !pieces.is_empty())
}

impl Pattern {
    /// The board is turned over too, so that a knight on d5 becomes one on d4.
    pub fn with_colours_swapped(&self) -> Pattern {
        let pieces = self.pieces.iter().map(|&(square, piece)| (square ^ 56, piece ^ BLACK)).collect();
        Pattern { balance: self.balance.map(Balance::with_colours_swapped), pieces }
    }

    fn is_shown_by(&self, replay: &Replay) -> bool {
        self.pieces.iter().all(|&(square, piece)| replay.piece_at(square) == piece)
            && self.balance.as_ref().is_none_or(|balance| balance.fits(replay.material))
    }

    /// Most games never get down to the material of an ending.
    fn may_be_reached(&self, fewest_officers: [u8; 2]) -> bool {
        self.balance.is_none_or(|balance| {
            balance.officers().into_iter().zip(fewest_officers).all(|(wanted, fewest)| fewest <= wanted)
        })
    }
}

/// Whether the main line shows any of the patterns.
pub fn is_shown(patterns: &[Pattern], columns: &Columns<'_>, row: usize) -> bool {
    if !patterns.iter().any(|pattern| pattern.may_be_reached(columns.fewest_officers[row])) {
        return false;
    }
    let Some(mut replay) = replay_of(columns, row) else { return false };
    let is_shown = |replay: &Replay| patterns.iter().any(|pattern| pattern.is_shown_by(replay));
    // One test without branches rules out nearly every position.
    let clues = [patterns.first(), patterns.last()].map(|pattern| pattern.map(Clue::of).unwrap_or_default());
    is_shown(&replay)
        || columns.moves_of(row).any(|code| {
            replay.move_pieces(code);
            (clues[0].is_in(&replay) | clues[1].is_in(&replay)) && is_shown(&replay)
        })
}

/// A part of a pattern: its first and last piece, and its balance.
#[derive(Default)]
struct Clue {
    pieces: Option<[(u8, u8); 2]>,
    balance: Option<Balance>,
}

impl Clue {
    fn of(pattern: &Pattern) -> Clue {
        let pieces = pattern.pieces.first().zip(pattern.pieces.last()).map(|(&first, &last)| [first, last]);
        Clue { pieces, balance: pattern.balance }
    }

    #[inline(always)]
    fn is_in(&self, replay: &Replay) -> bool {
        let stands = |(square, piece): (u8, u8)| replay.piece_at(square) == piece;
        self.pieces.is_none_or(|[first, last]| stands(first) & stands(last))
            & self.balance.as_ref().is_none_or(|balance| balance.fits(replay.material))
    }
}
