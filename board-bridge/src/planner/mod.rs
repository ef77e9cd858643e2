//! The motion planner: from where the pieces stand and where they belong, to drags.
//!
//! It knows nothing of chess moves or of any robot. A capture, a castling, a takeback and a reset are all just a
//! difference between two placements.

mod hand;
mod placement;
mod route;
#[cfg(test)]
mod tests;

use kempelen_game::bridge::{PlacedPiece, Point};
use shakmaty::{Color, Piece};

pub(crate) use self::{
    hand::move_by_hand,
    placement::{Arrangement, Placement},
    route::{centring_drags, steering_drag},
};
use crate::table::{self, Table, piece_name};

/// One piece's journey to a cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Drag {
    pub piece: Piece,
    pub from: Point,
    pub to: Point,
    /// From `from` to `to`. Each leg between two of these points is plain and touches no other piece.
    pub path: Vec<Point>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PlanError {
    #[error("there is no room to put away a {}", piece_name(.0.piece))]
    NoRoom(PlacedPiece),
    #[error("a {} is hemmed in", piece_name(.0.piece))]
    NoWay(PlacedPiece),
}

/// The drags that turn `current` into `target`, which must need no piece that `current` lacks.
pub(crate) fn plan(
    table: &Table,
    current: &Placement,
    target: &Placement,
    head: Point,
) -> Result<Vec<Drag>, PlanError> {
    let mut placement = current.clone();
    let mut misplaced: Vec<_> = current.pieces().filter(|placed| target.at(placed.at) != Some(placed.piece)).collect();
    let mut unfilled: Vec<_> = target.pieces().filter(|placed| current.at(placed.at) != Some(placed.piece)).collect();
    let mut drags: Vec<Drag> = Vec::new();

    while !misplaced.is_empty() {
        let head = drags.last().map_or(head, |drag| drag.to);
        let (mover, to) = choose(&placement, target, &misplaced, &unfilled, head)?;
        placement.take(mover.at);
        let path = route::drag_path(table, &placement, mover.at, to).ok_or(PlanError::NoWay(mover))?;
        placement.put(to, mover.piece);
        drags.push(Drag { piece: mover.piece, from: mover.at, to, path });

        misplaced.retain(|&placed| placed != mover);
        unfilled.retain(|wanted| wanted.at != to);
        if target.at(to).is_none() {
            misplaced.push(PlacedPiece { at: to, ..mover });
        }
    }
    Ok(drags)
}

/// The piece to move next and its destination: the shortest errand that fills a cell, or else a piece to park.
fn choose(
    placement: &Placement,
    target: &Placement,
    misplaced: &[PlacedPiece],
    unfilled: &[PlacedPiece],
    head: Point,
) -> Result<(PlacedPiece, Point), PlanError> {
    // A piece left on a border blocks the lines that the others need.
    let stray = misplaced.iter().find(|placed| !table::is_centre(placed.at));
    let movers = stray.map_or(misplaced, std::slice::from_ref);

    let free_cells = unfilled.iter().filter(|wanted| placement.at(wanted.at).is_none());
    let errands = free_cells.flat_map(|wanted| {
        movers.iter().filter(move |mover| mover.piece == wanted.piece).map(move |&mover| (mover, wanted.at))
    });
    let length = |&(mover, to): &(PlacedPiece, Point)| table::distance(head, mover.at) + table::distance(mover.at, to);
    if let Some(errand) = errands.min_by_key(length) {
        return Ok(errand);
    }

    let blockers = misplaced.iter().filter(|placed| target.at(placed.at).is_some());
    let parked = *stray
        .or_else(|| blockers.min_by_key(|placed| table::distance(head, placed.at)))
        .ok_or(PlanError::NoRoom(misplaced[0]))?;
    let cell = table::cells()
        .filter(|&cell| placement.at(cell).is_none() && target.at(cell).is_none())
        .filter(|&cell| !Color::ALL.map(table::capture_cell).contains(&cell))
        .min_by_key(|&cell| table::distance(parked.at, cell))
        .ok_or(PlanError::NoRoom(parked))?;
    Ok((parked, cell))
}
