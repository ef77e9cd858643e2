//! Whether a side could still mate by any series of legal moves, which decides a flag or a resignation
//! (FIDE's laws 6.9 and 5.1.2).

use std::collections::HashSet;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Bitboard, Board, Chess, Color, EnPassantMode, Piece, Position, Role, Square, attacks};

/// Enough for two kings to wander behind a wall that has a few pawn moves left in it.
const MAX_POSITIONS: usize = 6_000;

/// False only with a proof. Where the search runs out, a mate is taken to be possible, as it nearly always is.
pub fn can_mate(position: &Chess, winner: Color) -> bool {
    let hash = |position: &Chess| position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal);
    let (mut seen, mut open) = (HashSet::from([hash(position)]), vec![(position.clone(), true)]);
    while let Some((position, has_new_structure)) = open.pop() {
        let moves = position.legal_moves();
        if seen.len() > MAX_POSITIONS || (moves.is_empty() && position.is_check() && position.turn() != winner) {
            return true;
        }
        if has_new_structure && (position.has_insufficient_material(winner) || is_walled_off(&position, winner)) {
            continue;
        }
        for legal in moves {
            let mut next = position.clone();
            next.play_unchecked(legal);
            if seen.insert(hash(&next)) {
                open.push((next, legal.is_zeroing()));
            }
        }
    }
    false
}

/// Whether no pawn can ever move or be taken, and no piece of the winner's can ever give check.
fn is_walled_off(position: &Chess, winner: Color) -> bool {
    let board = position.board();
    let is_locked = |color: Color| {
        let pawns = board.by_piece(color.pawn());
        board.pawns().is_superset(pawns.shift(color.fold_wb(8, -8)))
            && !pawn_attacks(board, color).intersects(board.by_piece((!color).pawn()))
    };
    if !Color::ALL.into_iter().all(is_locked) || position.ep_square(EnPassantMode::Legal).is_some() {
        return false;
    }
    let Some(king) = board.king_of(!winner) else { return false };
    let kings_range = range(board, king, (!winner).king()).stands;
    board.iter().filter(|(_, piece)| piece.role != Role::Pawn).all(|(square, piece)| {
        let Range { stands, attacks } = range(board, square, piece);
        let (pawns, covered) = (board.by_piece((!piece.color).pawn()), pawn_attacks(board, !piece.color));
        if piece.role == Role::King {
            return !attacks.intersects(pawns & !covered);
        }
        let gives_check = piece.color == winner && attacks.intersects(kings_range);
        !(gives_check || attacks.intersects(pawns) || stands.intersects(covered))
    })
}

/// Every square that a piece could ever stand on or attack, if only the pawns were in its way.
struct Range {
    stands: Bitboard,
    attacks: Bitboard,
}

fn range(board: &Board, from: Square, piece: Piece) -> Range {
    let unsafe_squares = if piece.role == Role::King { pawn_attacks(board, !piece.color) } else { Bitboard::EMPTY };
    let (mut range, mut open) = (Range { stands: from.into(), attacks: Bitboard::EMPTY }, Bitboard::from(from));
    while let Some(square) = open.pop_front() {
        range.attacks |= attacks::attacks(square, piece, board.pawns());
        let new = range.attacks & !(board.pawns() | unsafe_squares | range.stands);
        range.stands |= new;
        open |= new;
    }
    range
}

fn pawn_attacks(board: &Board, color: Color) -> Bitboard {
    let pawns = board.by_piece(color.pawn()).into_iter();
    pawns.fold(Bitboard::EMPTY, |all, pawn| all | attacks::pawn_attacks(color, pawn))
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use shakmaty::fen::Fen;
    use shakmaty::{CastlingMode, Setup};

    use super::*;

    fn who_can_mate(fen: &str) -> [bool; 2] {
        let position: Chess = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        [Color::White, Color::Black].map(|color| can_mate(&position, color))
    }

    #[test]
    fn nobody_mates_through_a_wall() {
        for fen in [
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1",
            // Each bishop is on the colour of its own pawns.
            "3bk3/8/8/p1p1p1p1/P1P1P1P1/8/8/3BK3 w - - 0 1",
            // The last pawn move only closes the wall.
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/P7/4K3 w - - 0 1",
        ] {
            assert_eq!(who_can_mate(fen), [false; 2], "{fen}");
        }
    }

    #[test]
    fn a_wall_that_can_be_broken_is_none() {
        for fen in [
            "4k3/8/8/p1p1p3/P1P1P3/8/8/4K3 w - - 0 1",
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/2B1K3 w - - 0 1",
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/1N2K3 w - - 0 1",
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/R3K3 w - - 0 1",
            "4k3/8/8/p1p1p1p1/P1P1P1P1/8/7P/4K3 w - - 0 1",
        ] {
            assert_eq!(who_can_mate(fen), [true; 2], "{fen}");
        }
    }

    #[test]
    fn behind_a_wall_no_play_gives_check_or_changes_the_pawns() {
        let mut random = StdRng::seed_from_u64(1);
        let mut walls = 0;
        for _ in 0..3_000 {
            let mut board: Board = "8/8/8/p1p1p1p1/P1P1P1P1/8/8/8".parse().unwrap();
            let others = [Role::Bishop, Role::Bishop, Role::Bishop, Role::Knight, Role::Rook, Role::Pawn];
            for color in Color::ALL {
                for role in [*others.choose(&mut random).unwrap(), Role::King] {
                    let square = Square::new(random.random_range(0..24));
                    board.set_piece_at(color.fold_wb(square, square.flip_vertical()), role.of(color));
                }
            }
            let setup = Setup { board, ..Setup::empty() };
            let Ok(mut position) = setup.position::<Chess>(CastlingMode::Standard) else { continue };
            if !is_walled_off(&position, Color::White) {
                continue;
            }
            walls += 1;
            let pawns = position.board().pawns();
            for _ in 0..100 {
                let Some(&legal) = position.legal_moves().choose(&mut random) else { break };
                position.play_unchecked(legal);
                assert_eq!(position.board().pawns(), pawns);
                assert!(position.turn() == Color::White || !position.is_check());
            }
        }
        assert!(walls > 50, "{walls}");
    }

    #[test]
    fn forced_moves_are_followed() {
        // White has to take the queen.
        assert_eq!(who_can_mate("7k/8/8/8/8/8/P5q1/7K w - - 0 1"), [true, false]);
        // Or may step aside from the rook.
        assert_eq!(who_can_mate("7k/8/8/8/8/8/P7/6rK w - - 0 1"), [true, true]);
        assert_eq!(who_can_mate(&Fen::default().to_string()), [true; 2]);
    }
}
