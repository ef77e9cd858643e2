//! What a person's own move does to the table.

use kempelen_game::bridge::Point;
use shakmaty::{CastlingSide, Color, Move, Square};

use super::Placement;
use crate::table::{self, Table};

#[derive(Debug)]
pub(crate) struct HandMove {
    pub placement: Placement,
    /// The cells on which the person put a piece down, perhaps off centre.
    pub touched: Vec<Point>,
}

/// The table after `mover` made a legal move by hand. `None` if a capture square they needed was not free.
pub(crate) fn move_by_hand(table: &Table, before: &Placement, mover: Color, played: Move) -> Option<HandMove> {
    let mut placement = before.clone();
    let mut lift = |square| placement.take(table.centre(square));
    let mut put_down = Vec::new();
    match played {
        Move::Normal { from, to, promotion, .. } => {
            put_down.extend(lift(to).map(|victim| (table::capture_cell(victim.color), victim)));
            let piece = lift(from)?;
            match promotion.map(|role| role.of(mover)) {
                None => put_down.push((table.centre(to), piece)),
                Some(promoted) => {
                    // With storage empty, the person found a piece elsewhere and the table gains one.
                    if let Some(slot) = table::slots(promoted).find(|&slot| placement.at(slot) == Some(promoted)) {
                        placement.take(slot);
                    }
                    put_down.extend([(table::capture_cell(mover), piece), (table.centre(to), promoted)]);
                }
            }
        }
        Move::EnPassant { from, to } => {
            put_down.push((table::capture_cell(!mover), lift(Square::from_coords(to.file(), from.rank()))?));
            put_down.push((table.centre(to), lift(from)?));
        }
        Move::Castle { king, rook } => {
            let side = CastlingSide::from_king_side(king < rook);
            put_down.push((table.centre(side.king_to(mover)), lift(king)?));
            put_down.push((table.centre(side.rook_to(mover)), lift(rook)?));
        }
        Move::Put { .. } => return None,
    }
    for &(cell, piece) in &put_down {
        if placement.at(cell).is_some() {
            return None;
        }
        placement.put(cell, piece);
    }
    Some(HandMove { placement, touched: put_down.into_iter().map(|(cell, _)| cell).collect() })
}
