//! The deeper search that every mark of a review rests on.

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Color, Position};

use crate::review::{Fault, loss};
use crate::{MainLine, Score, Situation, Variation};

/// A move to be checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suspect {
    pub situation: Situation,
    pub played: UciMove,
}

/// Both lines begin in the position before the move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub best: Variation,
    pub played: Variation,
}

impl Check {
    /// In points of win percentage.
    pub fn loss(&self, mover: Color) -> f64 {
        loss(self.best.score.for_side(mover), self.played.score.for_side(mover))
    }

    pub fn fault(&self, mover: Color) -> Option<Fault> {
        Fault::of_loss(self.loss(mover))
    }
}

impl MainLine {
    pub fn suspect(&self, ply: usize) -> Option<Suspect> {
        let played = (*self.moves.get(ply)?)?.to_uci(CastlingMode::Chess960);
        Some(Suspect { situation: self.situation(ply), played })
    }

    /// Whether a move needs a check, by the `scores` that a quick search gave each position.
    pub fn is_suspect(&self, ply: usize, scores: &[Score], least_loss: f64) -> bool {
        let mover = self.positions[ply].turn();
        let has_lost = loss(scores[ply].for_side(mover), scores[ply + 1].for_side(mover)) >= least_loss;
        self.moves[ply].is_some() && (has_lost || self.is_near_repetition(ply))
    }

    /// A search with no history misjudges these moves.
    pub fn is_near_repetition(&self, ply: usize) -> bool {
        self.can_repeat(ply) || self.can_repeat(ply + 1)
    }
}
