use super::{Position, Square, attacks};

pub(super) struct Destinations {
    pub king: Square,
    pub rook: Square,
}

#[inline(always)]
pub(super) fn destinations(king: Square, rook: Square) -> Destinations {
    let (king_file, rook_file) = if rook > king { (6, 5) } else { (2, 3) };
    Destinations { king: Square::at(king_file, king.rank()), rook: Square::at(rook_file, king.rank()) }
}

impl Position {
    /// Whether the side to move may castle with `rook` now, by the rules of Chess960, which include the usual ones.
    #[inline(always)]
    pub(super) fn may_castle_with(&self, rook: Square) -> bool {
        let king = self.king(self.turn);
        let to = destinations(king, rook);
        let king_path = attacks::between(king, to.king) | to.king.bit();
        let rook_path = attacks::between(rook, to.rook) | to.rook.bit();
        let others = self.occupied() ^ king.bit() ^ rook.bit();
        (self.castling_rooks & self.side(self.turn)).contains(rook)
            && !self.in_check()
            && ((king_path | rook_path) & others).is_empty()
            && king_path.into_iter().all(|square| !self.is_attacked(square, !self.turn, others))
    }
}
