//! How much a move looks like an engine's.
//!
//! The evidence is how much likelier it is that an engine chose the move than a person, had both been equally likely
//! to. It is high for a good move that people seldom think of. A natural move gives none, and nor does a blunder: a
//! player who errs less than their rating suggests is more often underrated than helped.

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;

use super::intuition::Intuition;
use super::units::{MAX_ERROR, flag, scale, squash};
use super::{JudgedGame, regression};
use crate::referee::TIE;
use crate::{Judgement, Turn};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    /// The shares of move match, equal-top match, accuracy and evidence in the combined measure.
    blend: [f64; 4],
    /// From a move's clues to the probability that an engine chose it.
    weights: Vec<f64>,
}

impl Scoring {
    /// What baselines of the first format were fitted with.
    pub(super) fn without_evidence() -> Scoring {
        Scoring { blend: [0.2, 0.15, 0.65, 0.0], weights: Vec::new() }
    }

    /// Learns the evidence from people's games, and the same positions with an engine's moves.
    pub fn fit(own: &[JudgedGame], helped: &[JudgedGame]) -> Scoring {
        let rows = |games: &[JudgedGame], value: f64| -> Vec<(Vec<f64>, f64)> {
            let moves = games.iter().flat_map(JudgedGame::with_intuition);
            moves.map(|(turn, judgement, intuition)| (clues(turn, judgement, &intuition), value)).collect()
        };
        Scoring { blend: [0.0, 0.0, 0.0, 1.0], weights: regression::fit(&[rows(own, 0.0), rows(helped, 1.0)].concat()) }
    }

    /// Move match, equal-top match, accuracy and the combined measure.
    pub(super) fn score(&self, turn: &Turn, judgement: &Judgement, intuition: &Intuition) -> [f64; 4] {
        let is_match = UciMove::from_chess960(turn.played) == judgement.best.0;
        let is_equal = judgement.best.1 - judgement.played <= TIE;
        let by_engine = regression::predict(&self.weights, &clues(turn, judgement, intuition));
        let evidence = (by_engine - (1.0 - by_engine)).max(0.0);
        let parts = [flag(is_match), flag(is_equal), 1.0 - error(judgement) / MAX_ERROR, evidence];
        [parts[0], parts[1], parts[2], parts.iter().zip(self.blend).map(|(part, share)| part * share).sum()]
    }
}

fn error(judgement: &Judgement) -> f64 {
    (scale(judgement.best.1) - scale(judgement.played)).clamp(0.0, MAX_ERROR)
}

/// A match and a miss each have clues of their own, and zeros for the other's.
fn clues(turn: &Turn, judgement: &Judgement, intuition: &Intuition) -> Vec<f64> {
    let played = UciMove::from_chess960(turn.played);
    let (chance, best_chance) = (intuition.chance(played), intuition.chance(judgement.best.0));
    let gap = squash(judgement.gaps().next().unwrap_or(0).clamp(-100, 300), 10.0);
    let shared =
        [1.0, chance.ln(), chance, gap, judgement.agreement(), intuition.entropy(), scale(judgement.best.1).abs()];
    let rank = judgement.survey.iter().position(|candidate| candidate.0 == played);
    let of_miss = [
        best_chance.ln(),
        best_chance,
        error(judgement),
        error(judgement).sqrt(),
        error(judgement) * chance.ln(),
        squash((judgement.played - judgement.best.1).clamp(0, 100), 10.0),
        flag(rank == Some(0)),
        flag(rank == Some(1)),
        flag(rank.is_none()),
        flag(judgement.earlier.iter().any(|candidate| candidate.0 == played)),
    ];
    let matched = flag(played == judgement.best.0);
    let missed = shared.into_iter().chain(of_miss).map(|clue| clue * (1.0 - matched));
    shared.into_iter().map(|clue| clue * matched).chain(missed).collect()
}
