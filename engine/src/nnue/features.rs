use crate::board::{Color, Piece, Square};

/// One input for each piece on each square.
pub const INPUTS: usize = Piece::COUNT * 64;

pub const HEADS: usize = 8;

/// The head for a position of 2 to 32 pieces.
#[inline(always)]
pub fn head_for(piece_count: u32) -> usize {
    (piece_count as usize - 1) / 4 % HEADS
}

/// How one side numbers the inputs. Changing sides, flipping ranks and mirroring files are each an exclusive or.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View(u16);

impl View {
    #[inline(always)]
    pub fn new(side: Color, king: Square) -> View {
        let mirror = if king.file() >= 4 { 7 } else { 0 };
        View((side as u16 * (64 | 56)) | mirror)
    }

    #[inline(always)]
    pub fn input(self, (piece, square): (Piece, Square)) -> usize {
        self.renumber(piece.index() * 64 + square.index())
    }

    /// This view's number for the input that is `piece index × 64 + square` on the plain board.
    #[inline(always)]
    pub fn renumber(self, plain_input: usize) -> usize {
        plain_input ^ usize::from(self.0)
    }
}
