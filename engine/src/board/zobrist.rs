use super::{Piece, Square};
use crate::random::Random;

const fn keys(seed: u64) -> [u64; 64] {
    let mut random = Random::new(seed);
    let mut keys = [0; 64];
    let mut index = 0;
    while index < keys.len() {
        keys[index] = random.next();
        index += 1;
    }
    keys
}

static PIECES: [[u64; 64]; Piece::COUNT] =
    [keys(1), keys(2), keys(3), keys(4), keys(5), keys(6), keys(7), keys(8), keys(9), keys(10), keys(11), keys(12)];

/// Castling rooks stand on the back ranks and en passant squares never do, so one table serves both.
static RIGHTS: [u64; 64] = keys(13);

pub const BLACK_TO_MOVE: u64 = keys(14)[0];

#[inline(always)]
pub fn piece(piece: Piece, square: Square) -> u64 {
    PIECES[piece.index()][square.index()]
}

/// The key of a castling rook or an en passant square.
#[inline(always)]
pub fn right(square: Square) -> u64 {
    RIGHTS[square.index()]
}
