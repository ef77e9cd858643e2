//! Where the pieces stand, and whose turn it is.

use std::ops::Not;

use crate::{Direction, Square, Squares};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    Black,
    White,
}

impl Color {
    /// Where its men are crowned.
    #[inline(always)]
    pub fn far_row(self) -> Squares {
        Squares::from_dense(if self == Color::Black { 0xf000_0000 } else { 0xf })
    }

    #[inline(always)]
    pub(crate) fn forwards(self) -> [Direction; 2] {
        [Direction::ALL[2 * self as usize], Direction::ALL[2 * self as usize + 1]]
    }
}

impl Not for Color {
    type Output = Color;

    #[inline(always)]
    fn not(self) -> Color {
        if self == Color::Black { Color::White } else { Color::Black }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub color: Color,
    pub is_king: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(crate) ours: Squares,
    pub(crate) theirs: Squares,
    pub(crate) kings: Squares,
    pub(crate) turn: Color,
}

impl Position {
    pub const START: Position = Position {
        ours: Squares::from_dense(0xfff),
        theirs: Squares::from_dense(0xfff0_0000),
        kings: Squares::NONE,
        turn: Color::Black,
    };

    /// `ours` are those of the side to move, and share no square with `theirs`. Text from outside goes through
    /// [`Position::from_fen`], which checks that and more.
    #[inline(always)]
    pub fn new(turn: Color, ours: Squares, theirs: Squares, kings: Squares) -> Position {
        debug_assert!((ours & theirs).is_empty());
        Position { ours, theirs, kings: kings & (ours | theirs), turn }
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The pieces of the side to move.
    #[inline(always)]
    pub fn ours(&self) -> Squares {
        self.ours
    }

    #[inline(always)]
    pub fn theirs(&self) -> Squares {
        self.theirs
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color) -> Squares {
        if color == self.turn { self.ours } else { self.theirs }
    }

    #[inline(always)]
    pub fn kings(&self) -> Squares {
        self.kings
    }

    #[inline(always)]
    pub fn occupied(&self) -> Squares {
        self.ours | self.theirs
    }

    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = [Color::Black, Color::White].into_iter().find(|&color| self.pieces(color).contains(square))?;
        Some(Piece { color, is_king: self.kings.contains(square) })
    }

    /// The same board with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Position {
        Position { ours: self.theirs, theirs: self.ours, kings: self.kings, turn: !self.turn }
    }

    /// The same on every platform, and in every release, since the archive stores it.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        let mix = |bits: u64, odd: u64| {
            let product = u128::from(bits) * u128::from(odd);
            product as u64 ^ (product >> 64) as u64
        };
        let ours = mix(self.ours.0 | (self.turn as u64 + 1) << 40, 0x9e37_79b9_7f4a_7c15);
        let theirs = mix(self.theirs.0 | 1 << 44, 0xbf58_476d_1ce4_e5b9);
        mix(ours ^ theirs ^ self.kings.0, 0x94d0_49bb_1331_11eb)
    }

    /// The number of ways to play so many plies.
    pub fn perft(&self, depth: u8) -> u64 {
        match depth {
            0 => 1,
            1 => self.legal_moves().len() as u64,
            _ => self.legal_moves().iter().map(|&mv| self.play(mv).perft(depth - 1)).sum(),
        }
    }
}
