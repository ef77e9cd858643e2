//! The bitbase for king and pawn against king, generated on first use by working back from promotion.
//!
//! Everything here is seen with White as the strong side and the pawn on the queen's wing.

use std::sync::LazyLock;

use crate::board::{Bitboard, Color, Position, Role, Square, attacks};

/// By the pawn's square, then White's king: the squares of Black's king on which Black loses.
type Losses = Vec<[Bitboard; 64]>;

/// With White to move, and with Black.
static BITBASE: LazyLock<[Losses; 2]> = LazyLock::new(generate);

pub fn prepare() {
    LazyLock::force(&BITBASE);
}

pub fn wins(position: &Position, strong: Color) -> bool {
    let pawn = position.role(Role::Pawn).lowest();
    let normal = |square: Square| if pawn.file() >= 4 { square.mirrored() } else { square }.relative_to(strong);
    let losses = &BITBASE[usize::from(position.turn() != strong)];
    losses[normal(pawn).index()][normal(position.king(strong)).index()].contains(normal(position.king(!strong)))
}

fn generate() -> [Losses; 2] {
    let mut white_to_move = vec![[Bitboard::EMPTY; 64]; 64];
    let mut black_to_move = white_to_move.clone();
    for pawn in (1..7).rev().flat_map(|rank| (0..4).map(move |file| Square::at(file, rank))) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for king in !pawn.bit() {
                let wins = white_wins(&black_to_move, pawn, king);
                changed |= std::mem::replace(&mut white_to_move[pawn.index()][king.index()], wins) != wins;
                let guarded = attacks::king(king) | attacks::pawn(Color::White, pawn);
                black_to_move[pawn.index()][king.index()] = black_loses(wins, guarded) & allowed(pawn, king);
            }
        }
    }
    [white_to_move, black_to_move]
}

/// Where Black's king may stand.
fn allowed(pawn: Square, king: Square) -> Bitboard {
    !(attacks::king(king) | king.bit() | pawn.bit())
}

/// The squares next to any of `squares`.
fn around(squares: Bitboard) -> Bitboard {
    let beside = squares.west() | squares.east();
    beside | (beside | squares).ahead(Color::White) | (beside | squares).ahead(Color::Black)
}

/// Black loses where it has a move, and every move lands on one of `lost`.
fn black_loses(lost: Bitboard, guarded: Bitboard) -> Bitboard {
    around(!guarded) & !around(!guarded & !lost)
}

fn white_wins(black_to_move: &Losses, pawn: Square, king: Square) -> Bitboard {
    let mut wins = Bitboard::EMPTY;
    for to in attacks::king(king) & !pawn.bit() {
        wins |= black_to_move[pawn.index()][to.index()];
    }
    let step = pawn.ahead(Color::White);
    if step != king && step.rank() == 7 {
        wins |= promotion_wins(step, king);
    } else if step != king {
        wins |= black_to_move[step.index()][king.index()];
        if pawn.rank() == 1 {
            wins |= black_to_move[step.ahead(Color::White).index()][king.index()] & !step.bit();
        }
    }
    wins & allowed(pawn, king) & !attacks::pawn(Color::White, pawn)
}

/// A queen or a rook wins unless it is taken at once or gives stalemate.
fn promotion_wins(square: Square, king: Square) -> Bitboard {
    let mut wins = Bitboard::EMPTY;
    for role in [Role::Queen, Role::Rook] {
        let checks = attacks::of(Color::White, role, square, king.bit());
        let guarded = checks | attacks::king(king);
        let takes = if guarded.contains(square) { Bitboard::EMPTY } else { attacks::king(square) };
        wins |= (around(!guarded) | checks) & !takes & !square.bit();
    }
    wins
}
