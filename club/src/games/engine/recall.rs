//! When the engine's top level can use the evaluation cache, whose results know nothing of a game's history.

use std::sync::{Arc, Weak};

use futures_util::future::BoxFuture;
use kempelen_analysis::{Effort, Evaluation, Key, Task};
use kempelen_game::{Line, Ply};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use super::Games;
use crate::Error;

/// Until here the engine varies its openings, which a stored move would not.
const FIRST_PLY: Ply = Ply(8);
/// After this many plies with no capture or pawn move, the engine needs to feel the fifty-move rule coming.
const MAX_QUIET_PLIES: u32 = 20;

/// The cache belongs to a higher service, which lends it to the engine through this.
pub trait EvaluationCache: Send + Sync {
    /// A result that the engine may play.
    fn recall<'a>(&'a self, task: &'a Task, rated: bool) -> BoxFuture<'a, Result<Option<Evaluation>, Error>>;
    /// Must not hold up the engine's move.
    fn remember(self: Arc<Self>, task: Task, evaluation: Evaluation);
}

impl Games {
    pub(crate) fn use_cache(&self, cache: Weak<dyn EvaluationCache>) {
        self.evaluations.get_or_init(|| cache);
    }
}

pub struct Recall {
    pub task: Task,
    line: Line,
}

impl Recall {
    /// None where the history matters.
    pub fn new(line: &Line) -> Option<Recall> {
        let position = line.position();
        let is_plain = line.ply() >= FIRST_PLY && position.halfmoves() < MAX_QUIET_PLIES && !has_been(line, position);
        let task = Task { position: Key::of(position).ok()?, effort: Effort::PLAY };
        is_plain.then(|| Recall { task, line: line.clone() })
    }

    /// The evaluation's best move, unless that goes back to an earlier position.
    pub fn choice(&self, evaluation: &Evaluation) -> Option<UciMove> {
        let best = evaluation.lines.first()?.moves.first()?.to_move(self.line.position()).ok()?;
        let after = self.line.position().clone().play(best).ok()?;
        (!has_been(&self.line, &after)).then(|| self.line.uci(best))
    }
}

fn has_been(line: &Line, position: &Chess) -> bool {
    (0..line.ply().0).any(|ply| line.position_at(Ply(ply)) == position)
}

#[cfg(test)]
mod tests {
    use kempelen_analysis::{Score, Variation};
    use kempelen_game::Start;

    use super::*;

    const OPENING: &str = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 d2d3 d7d6";

    fn recall(moves: &str) -> Option<Recall> {
        Recall::new(&Line::new(&Start::default(), moves.split(' ').map(|uci| uci.parse().unwrap())).unwrap())
    }

    fn choice(moves: &str, best: &str) -> Option<String> {
        let line = Variation { score: Score::Centipawns(0), moves: vec![best.parse().unwrap()] };
        recall(moves).unwrap().choice(&Evaluation { depth: 1, lines: vec![line] }).map(|uci| uci.to_string())
    }

    #[test]
    fn the_cache_is_left_alone_in_the_opening_and_near_a_repetition() {
        assert!(recall("e2e4 e7e5").is_none());
        assert!(recall(&format!("{OPENING} f3g1 c6b8 g1f3 b8c6")).is_none());
        assert_eq!(choice(&format!("{OPENING} f3g1 c6b8 g1f3"), "b8c6"), None);
        assert_eq!(choice(OPENING, "e1h1").as_deref(), Some("e1g1"));
    }
}
