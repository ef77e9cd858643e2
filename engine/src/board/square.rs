use std::fmt;

use super::Color;

static DISTANCES: [[u8; 64]; 64] = {
    let mut distances = [[0; 64]; 64];
    let mut pair: usize = 0;
    while pair < 64 * 64 {
        let (from, to) = (pair / 64, pair % 64);
        let (files, ranks) = ((from % 8).abs_diff(to % 8), (from / 8).abs_diff(to / 8));
        distances[from][to] = if files > ranks { files } else { ranks } as u8;
        pair += 1;
    }
    distances
};

/// A square, numbered from a1 = 0 along the ranks to h8 = 63.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square(u8);

impl Square {
    /// Takes the low six bits of `number`.
    #[inline(always)]
    pub const fn new(number: u8) -> Square {
        Square(number & 63)
    }

    #[inline(always)]
    pub const fn at(file: u8, rank: u8) -> Square {
        Square::new(rank * 8 + file)
    }

    /// The mask tells the compiler that a table of 64 needs no bounds check.
    #[inline(always)]
    pub const fn index(self) -> usize {
        (self.0 & 63) as usize
    }

    #[inline(always)]
    pub const fn file(self) -> u8 {
        self.0 & 7
    }

    #[inline(always)]
    pub const fn rank(self) -> u8 {
        (self.0 >> 3) & 7
    }

    /// This square as `color` sees it, with its own back rank first.
    #[inline(always)]
    pub const fn relative_to(self, color: Color) -> Square {
        Square(self.0 ^ (color as u8 * 56))
    }

    #[inline(always)]
    pub const fn mirrored(self) -> Square {
        Square(self.0 ^ 7)
    }

    #[inline(always)]
    pub const fn offset(self, steps: i8) -> Square {
        Square::new(self.0.wrapping_add_signed(steps))
    }

    /// The next square in the direction that `color`'s pawns move.
    #[inline(always)]
    pub const fn ahead(self, color: Color) -> Square {
        self.offset(8 - 16 * color as i8)
    }

    /// The number of king moves between the two squares.
    #[inline(always)]
    pub fn distance(self, other: Square) -> u8 {
        DISTANCES[self.index()][other.index()]
    }

    pub fn parse(name: &str) -> Option<Square> {
        match *name.as_bytes() {
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => Some(Square::at(file - b'a', rank - b'1')),
            _ => None,
        }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.file()), self.rank() + 1)
    }
}
