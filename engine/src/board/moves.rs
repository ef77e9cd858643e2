use std::num::NonZeroU16;

use super::{Role, Square, castling};

/// How castling is written in UCI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// As the king's two steps: `e1g1`.
    Standard,
    /// As the king taking its own rook: `e1h1`.
    Chess960,
}

/// A move in sixteen bits: origin, target and kind. Castling has the rook's square as its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(NonZeroU16);

const CASTLING: u16 = 1;
const EN_PASSANT: u16 = 2;
/// The first of four kinds, knight to queen.
const PROMOTION: u16 = 4;

impl Move {
    #[inline(always)]
    fn with_kind(from: Square, to: Square, kind: u16) -> Move {
        let bits = from.index() as u16 | (to.index() as u16) << 6 | kind << 12;
        // The top bit is always set, which proves to the compiler that the number is not zero.
        Move(const { NonZeroU16::new(1 << 15).expect("the top bit is not zero") } | bits)
    }

    #[inline(always)]
    pub(crate) fn plain(from: Square, to: Square) -> Move {
        Move::with_kind(from, to, 0)
    }

    #[inline(always)]
    pub(crate) fn castling(king: Square, rook: Square) -> Move {
        Move::with_kind(king, rook, CASTLING)
    }

    #[inline(always)]
    pub(crate) fn en_passant(from: Square, to: Square) -> Move {
        Move::with_kind(from, to, EN_PASSANT)
    }

    #[inline(always)]
    pub(crate) fn promoting(from: Square, to: Square, role: Role) -> Move {
        Move::with_kind(from, to, PROMOTION + role.index() as u16 - 1)
    }

    /// Any bits but zero give a move; check it with [`Position::is_legal`](super::Position::is_legal).
    #[inline(always)]
    pub fn from_bits(bits: u16) -> Option<Move> {
        NonZeroU16::new(bits).map(Move)
    }

    #[inline(always)]
    pub fn bits(self) -> u16 {
        self.0.get()
    }

    #[inline(always)]
    pub fn from(self) -> Square {
        Square::new(self.bits() as u8)
    }

    #[inline(always)]
    pub fn to(self) -> Square {
        Square::new((self.bits() >> 6) as u8)
    }

    #[inline(always)]
    fn kind(self) -> u16 {
        self.bits() >> 12 & 7
    }

    #[inline(always)]
    pub(crate) fn is_plain(self) -> bool {
        self.kind() == 0
    }

    #[inline(always)]
    pub fn is_castling(self) -> bool {
        self.kind() == CASTLING
    }

    #[inline(always)]
    pub fn is_en_passant(self) -> bool {
        self.kind() == EN_PASSANT
    }

    #[inline(always)]
    pub fn promotion(self) -> Option<Role> {
        (self.kind() >= PROMOTION).then(|| Role::ALL[usize::from(self.kind() & 3) + 1])
    }

    pub fn to_uci(self, notation: Notation) -> String {
        let to = if self.is_castling() && notation == Notation::Standard {
            castling::destinations(self.from(), self.to()).king
        } else {
            self.to()
        };
        let mut text = format!("{}{to}", self.from());
        text.extend(self.promotion().map(Role::letter));
        text
    }
}
