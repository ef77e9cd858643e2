//! The deeper search that every mark of a review rests on.

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, Position, Role};

use crate::material::value;
use crate::review::{Fault, loss};
use crate::{MainLine, Score, Situation, Variation};

/// In points of win percentage. A loss has to pass a mark's threshold by this much, since even a check errs.
const MARGIN: f64 = 2.0;
/// In an ending the engine sees leads that are not there. So while both scores stay within so many centipawns, a loss
/// has to reach so many points.
const LEVEL_ENDING: (i32, f64) = (120, 20.0);
/// Both sides' pieces, without kings and pawns, are worth at most so many pawns in an ending.
const ENDING_MATERIAL: i32 = 30;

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

    /// `position` is the one before the move.
    pub fn fault(&self, position: &Chess) -> Option<Fault> {
        let (loss, (bound, least_loss)) = (self.loss(position.turn()), LEVEL_ENDING);
        let pieces = position
            .board()
            .iter()
            .map(|(_, piece)| piece.role)
            .filter(|role| ![Role::King, Role::Pawn].contains(role));
        let is_ending = pieces.map(value).sum::<i32>() <= ENDING_MATERIAL;
        let is_level = [&self.best, &self.played].iter().all(|line| line.score.capped_centipawns().abs() <= bound);
        Fault::of_loss(loss - MARGIN).filter(|_| !(is_ending && is_level && loss < least_loss))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_swing_is_a_fault_in_the_middlegame_and_none_in_a_level_ending() {
        let fault = |fen: &str, best, played| {
            let line = |lead| Variation { score: Score::Centipawns(lead), moves: Vec::new() };
            Check { best: line(best), played: line(played) }.fault(&MainLine::read(fen, "").positions[0])
        };
        let ending = "r5k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 30";
        assert_eq!([fault("", 40, -105), fault("", 30, -30)], [Some(Fault::Mistake), None]);
        assert_eq!([fault(ending, 40, -105), fault(ending, 0, -145)], [None, Some(Fault::Mistake)]);
        assert_eq!(fault(ending, 110, -110), Some(Fault::Blunder));
    }
}
