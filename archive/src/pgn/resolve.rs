//! Finds the one legal move that a written move names, working back from its target square.

use shakmaty::{Bitboard, CastlingSide, Chess, Color, File, Move, Position, Rank, Role, Square, attacks};

use super::{Cause, notation::Normal};

/// What each role attacks from each square of an empty board. Checking the few pieces that this leaves for obstacles is
/// quicker than the large tables of exact attacks, which do not stay in the processor's cache.
static REACH: [[Bitboard; 64]; 7] = {
    let mut reach = [[Bitboard::EMPTY; 64]; 7];
    let mut at = 0;
    while at < 6 * 64 {
        let (role, square) = (Role::ALL[at / 64], Square::ALL[at % 64]);
        reach[role as usize][at % 64] = attacks::attacks(square, role.of(Color::White), Bitboard::EMPTY);
        at += 1;
    }
    reach
};

fn reach(role: Role, square: Square) -> Bitboard {
    REACH[role as usize][square as usize]
}

#[inline(always)]
fn is_clear(from: Square, to: Square, occupied: Bitboard) -> bool {
    (attacks::between(from, to) & occupied).is_empty()
}

pub(crate) fn castle(position: &Chess, side: CastlingSide) -> Result<Move, Cause> {
    position.castling_moves(side).first().copied().ok_or(Cause::IllegalMove)
}

pub(super) fn by_files(position: &Chess, from: File, to: File) -> Result<Move, Cause> {
    let mut moves = position.legal_moves();
    moves.retain(|legal| {
        legal.role() == Role::Pawn
            && legal.from().is_some_and(|square| square.file() == from)
            && legal.to().file() == to
    });
    match moves[..] {
        [] => Err(Cause::IllegalMove),
        [only] => Ok(only),
        _ if moves.iter().all(|legal| legal.is_promotion()) => Err(Cause::MissingPromotion),
        _ => Err(Cause::AmbiguousMove),
    }
}

/// Capture and check marks are not consulted: people leave them out, and they never tell two moves apart.
#[inline(always)]
pub(crate) fn normal(position: &Chess, written: Normal) -> Result<Move, Cause> {
    let Normal { to, promotion, .. } = written;
    let (board, us) = (position.board(), position.turn());
    let role = match (written.role, written.file, written.rank) {
        (Some(role), ..) => role,
        (None, Some(file), Some(rank)) => board.role_at(Square::from_coords(file, rank)).ok_or(Cause::IllegalMove)?,
        _ => Role::Pawn,
    };
    if role == Role::King
        && let Some(side) = castling_by_squares(position, written)
    {
        return castle(position, side);
    }
    // `Pxd4` names no file. A plain `d4` there is more likely a slip than a capture.
    let is_named_capture = || position.them().contains(to) || position.legal_ep_square() == Some(to);
    let is_diagonal = match written.file {
        Some(file) => file != to.file(),
        None => written.role == Some(Role::Pawn) && is_named_capture(),
    };
    let mut origins = position.our(role)
        & match role {
            Role::Pawn if is_diagonal => attacks::pawn_attacks(!us, to),
            Role::Pawn => push_origin(position, to),
            _ => reach(role, to),
        };
    if let Some(file) = written.file {
        origins &= Bitboard::from_file(file);
    }
    if let Some(rank) = written.rank {
        origins &= Bitboard::from_rank(rank);
    }
    let capture = board.role_at(to);
    if position.us().contains(to) || capture == Some(Role::King) {
        return Err(Cause::IllegalMove);
    }
    if role == Role::Pawn && is_diagonal && capture.is_none() {
        if origins.more_than_one() {
            return Err(Cause::AmbiguousMove);
        }
        let en_passant = origins.first().map(|from| Move::EnPassant { from, to });
        return en_passant.filter(|&found| promotion.is_none() && position.is_legal(found)).ok_or(Cause::IllegalMove);
    }
    let mut legal = None;
    for from in origins {
        let can_go = is_clear(from, to, board.occupied()) && leaves_king_safe(position, role, from, to);
        if can_go && legal.replace(from).is_some() {
            return Err(Cause::AmbiguousMove);
        }
    }
    let from = legal.ok_or(Cause::IllegalMove)?;
    match (role == Role::Pawn && to.rank() == us.fold_wb(Rank::Eighth, Rank::First), promotion) {
        (true, None) => Err(Cause::MissingPromotion),
        (true, Some(Role::King | Role::Pawn)) | (false, Some(_)) => Err(Cause::IllegalMove),
        _ => Ok(Move::Normal { role, from, capture, to, promotion }),
    }
}

/// Coordinate notation castles by moving the king two files, or onto its own rook.
fn castling_by_squares(position: &Chess, written: Normal) -> Option<CastlingSide> {
    let (from, to) = (Square::from_coords(written.file?, written.rank?), written.to);
    let side = CastlingSide::from_queen_side(to < from);
    let is_castling = position.castles().rook(position.turn(), side) == Some(to)
        || (from.file() == File::E && from.rank() == to.rank() && to == side.king_to(position.turn()));
    (is_castling && written.promotion.is_none() && position.our(Role::King).contains(from)).then_some(side)
}

/// The square that a pawn would have to stand on to advance to `to`.
#[inline(always)]
fn push_origin(position: &Chess, to: Square) -> Bitboard {
    let (occupied, us) = (position.board().occupied(), position.turn());
    let back = |squares: Bitboard| Bitboard(us.fold_wb(squares.0 >> 8, squares.0 << 8));
    let one_back = back(Bitboard::from_square(to) & !occupied);
    let is_double_step = to.rank() == us.fold_wb(Rank::Fourth, Rank::Fifth) && (one_back & occupied).is_empty();
    if is_double_step { back(one_back) } else { one_back }
}

#[inline(always)]
fn leaves_king_safe(position: &Chess, role: Role, from: Square, to: Square) -> bool {
    let board = position.board();
    let king = if role == Role::King { Some(to) } else { board.king_of(position.turn()) };
    let occupied = board.occupied().without(from).with(to);
    king.is_none_or(|king| {
        let in_reach = reach(Role::Rook, king) & board.rooks_and_queens()
            | reach(Role::Bishop, king) & board.bishops_and_queens()
            | reach(Role::Knight, king) & board.knights()
            | reach(Role::King, king) & board.kings()
            | attacks::pawn_attacks(position.turn(), king) & board.pawns();
        !(in_reach & position.them().without(to)).into_iter().any(|enemy| is_clear(enemy, king, occupied))
    })
}
