//! The planner's drags, cut into the motions that a given robot can make.

use kempelen_game::bridge::Point;
use shakmaty::Piece;

use crate::{
    planner::{self, Drag},
    robot::{Abilities, Motion},
    table,
};

#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub motion: Motion,
    /// `None` for a drag that only steers the head.
    pub errand: Option<Errand>,
}

/// The whole journey of which a motion is one leg.
#[derive(Clone, Copy, Debug)]
pub struct Errand {
    pub piece: Piece,
    pub from: Point,
    pub to: Point,
}

impl Task {
    /// The piece that this task takes from the start of its motion to the end.
    pub fn carried(&self) -> Option<Piece> {
        self.errand.filter(|errand| errand.from != errand.to).map(|errand| errand.piece)
    }

    /// Where the piece stands before this task.
    pub fn piece_at(&self) -> Point {
        let (start, end) = self.motion.ends();
        if self.carried().is_some() { start } else { end }
    }
}

pub fn for_drag(Drag { piece, from, to, path }: Drag, abilities: Abilities) -> Vec<Task> {
    let task = |motion| Task { motion, errand: Some(Errand { piece, from, to }) };
    // The firmware takes the straight way for short distances, whatever is in it; only between neighbours is that safe.
    if abilities.follows_edges && path.len() > 2 && table::is_centre(from) && table::distance(from, to) > 2 {
        return vec![task(Motion::AlongEdges { from, to })];
    }
    path.windows(2).map(|leg| task(Motion::Straight { from: leg[0], to: leg[1] })).collect()
}

pub fn for_centring(piece: Piece, cell: Point, abilities: Abilities) -> Vec<Task> {
    let task = |motion| Task { motion, errand: Some(Errand { piece, from: cell, to: cell }) };
    if abilities.draws_circles {
        return vec![task(Motion::Circles { around: cell })];
    }
    planner::centring_drags(cell).map(|(from, to)| task(Motion::Straight { from, to })).collect()
}
