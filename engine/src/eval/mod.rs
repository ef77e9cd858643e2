//! What the network cannot know: endings whose result is certain, and leads that cannot win.

mod king_and_pawn;

use crate::board::{Bitboard, Color, Position, Role, Square, attacks};

/// The network's scores are kept within this, below every known win.
pub(crate) const MAX_ESTIMATE: i32 = 8_000;
const KNOWN_WIN: i32 = 10_000;
/// What is left of a score, in sixteenths, when its side has no pawn and leads by a minor piece at most.
const PAWNLESS_SHARE: i32 = 3;

/// Builds the tables now, so that no search spends its clock on them.
pub(crate) fn prepare() {
    king_and_pawn::prepare();
}

/// The side to move's score, if one king is bare and the result is certain.
#[inline(always)]
pub(crate) fn known_ending(position: &Position) -> Option<i32> {
    let weak = Color::ALL.into_iter().find(|&color| !position.side(color).more_than_one())?;
    against_bare_king(position, !weak).map(|score| if position.turn() == weak { -score } else { score })
}

#[inline(never)]
fn against_bare_king(position: &Position, strong: Color) -> Option<i32> {
    let (hunter, prey) = (position.king(strong), position.king(!strong));
    let (pawns, bishops) = (position.role(Role::Pawn), position.role(Role::Bishop));
    if position.occupied().count() == 3 && pawns.any() {
        let rank = i32::from(pawns.lowest().relative_to(strong).rank());
        return Some(if king_and_pawn::wins(position, strong) { KNOWN_WIN + 20 * rank } else { 0 });
    }
    let without_prey = position.occupied() ^ prey.bit();
    if position.turn() != strong
        && attacks::king(prey).into_iter().all(|to| position.is_attacked(to, strong, without_prey))
    {
        return Some(0);
    }

    let light_bishop = (bishops & Bitboard::LIGHT_SQUARES).any();
    let dark_bishop = (bishops & !Bitboard::LIGHT_SQUARES).any();
    let cornering = if (position.role(Role::Queen) | position.role(Role::Rook)).any() || (light_bishop && dark_bishop) {
        20 * distance_from_centre(prey)
    } else if bishops.any() && position.role(Role::Knight).any() {
        // Mate is possible only in a corner of the bishop's colour.
        let prey = if light_bishop { prey.mirrored() } else { prey };
        60 * (7 - i32::from(prey.file() + prey.rank())).abs()
    } else {
        return None;
    };
    let apart = i32::from(hunter.file().abs_diff(prey.file()) + hunter.rank().abs_diff(prey.rank()));
    Some(KNOWN_WIN + position.material(strong).min(KNOWN_WIN) + cornering - 10 * apart)
}

fn distance_from_centre(square: Square) -> i32 {
    let from_middle = |line: u8| (2 * i32::from(line) - 7).abs() / 2;
    from_middle(square.file()) + from_middle(square.rank())
}

/// Bounds the network's `score`, and shrinks it where the leader has too little left to win with.
#[inline(always)]
pub(crate) fn temper(position: &Position, score: i32) -> i32 {
    let score = score.clamp(-MAX_ESTIMATE, MAX_ESTIMATE);
    let leader = if score >= 0 { position.turn() } else { !position.turn() };
    if position.pieces(leader, Role::Pawn).any() {
        return score;
    }
    let officers =
        |color| position.material(color) - Role::Pawn.value() * position.pieces(color, Role::Pawn).count() as i32;
    let only_knights = position.side(leader).count() == 3 && position.pieces(leader, Role::Knight).count() == 2;
    if only_knights || officers(leader) - officers(!leader) <= Role::Bishop.value() {
        score * PAWNLESS_SHARE / 16
    } else {
        score
    }
}
