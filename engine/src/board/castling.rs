use super::Square;

pub(super) struct Destinations {
    pub king: Square,
    pub rook: Square,
}

#[inline(always)]
pub(super) fn destinations(king: Square, rook: Square) -> Destinations {
    let (king_file, rook_file) = if rook > king { (6, 5) } else { (2, 3) };
    Destinations { king: Square::at(king_file, king.rank()), rook: Square::at(rook_file, king.rank()) }
}
