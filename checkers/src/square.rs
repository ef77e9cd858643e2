//! The 32 dark squares, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// It holds its bit in [`Squares`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(pub(crate) u8);

impl Square {
    /// From 1 to 32.
    pub fn from_number(number: u32) -> Option<Square> {
        (1..=32).contains(&number).then(|| Square::from_index(number as usize - 1))
    }

    #[inline(always)]
    pub fn from_index(index: usize) -> Square {
        Square((index + index / 8) as u8)
    }

    /// Both count from the top left corner with White below. None for a light square.
    pub fn at(row: u8, column: u8) -> Option<Square> {
        (row < 8 && column < 8 && (row + column) % 2 == 1)
            .then(|| Square::from_index(usize::from(row * 4 + column / 2)))
    }

    /// From 0 to 31.
    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 - self.0 / 9)
    }

    pub fn number(self) -> u8 {
        self.index() as u8 + 1
    }

    #[inline(always)]
    pub fn row(self) -> u8 {
        self.index() as u8 / 4
    }

    pub fn column(self) -> u8 {
        self.index() as u8 % 4 * 2 + (self.row() + 1) % 2
    }

    #[inline(always)]
    pub fn alone(self) -> Squares {
        Squares(1 << self.0)
    }

    /// The caller knows that the board goes on there.
    #[inline(always)]
    pub(crate) fn towards(self, direction: Direction) -> Square {
        Square((self.0 + direction.0) % 64)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

/// A diagonal step, as the number of bits by which it rotates a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction(u8);

impl Direction {
    /// Black's two ways forward, then White's.
    pub const ALL: [Direction; 4] = [Direction(4), Direction(5), Direction(60), Direction(59)];

    #[inline(always)]
    pub(crate) fn opposite(self) -> Direction {
        Direction(64 - self.0)
    }
}

/// A bitboard. An unused bit after every second row makes each direction one shift, wherever the piece stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Squares(pub(crate) u64);

impl Squares {
    pub const NONE: Squares = Squares(0);
    pub const ALL: Squares = Squares::from_dense(u32::MAX);

    /// From one bit for each square's index.
    #[inline(always)]
    pub const fn from_dense(bits: u32) -> Squares {
        let bits = bits as u64;
        Squares(bits & 0xff | (bits & 0xff00) << 1 | (bits & 0xff_0000) << 2 | (bits & 0xff00_0000) << 3)
    }

    #[inline(always)]
    pub const fn dense(self) -> u32 {
        (self.0 & 0xff | self.0 >> 1 & 0xff00 | self.0 >> 2 & 0xff_0000 | self.0 >> 3 & 0xff00_0000) as u32
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn contains(self, square: Square) -> bool {
        self.0 >> square.0 & 1 != 0
    }

    /// What steps off the board lands on unused bits, so the result is for intersecting with a real set.
    #[inline(always)]
    pub fn shifted(self, direction: Direction) -> Squares {
        Squares(self.0.rotate_left(direction.0.into()))
    }
}

impl Iterator for Squares {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        let lowest = (self.0 != 0).then(|| Square(self.0.trailing_zeros() as u8));
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

impl FromIterator<Square> for Squares {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Squares {
        squares.into_iter().fold(Squares::NONE, |set, square| set | square.alone())
    }
}

macro_rules! set_operation {
    ($operation:ident, $method:ident) => {
        impl $operation for Squares {
            type Output = Squares;

            #[inline(always)]
            fn $method(self, other: Squares) -> Squares {
                Squares(self.0.$method(other.0))
            }
        }
    };
}

set_operation!(BitAnd, bitand);
set_operation!(BitOr, bitor);
set_operation!(BitXor, bitxor);

impl Not for Squares {
    type Output = Squares;

    #[inline(always)]
    fn not(self) -> Squares {
        Squares(!self.0 & Squares::ALL.0)
    }
}
