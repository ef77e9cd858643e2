//! The search behind an [`Evaluation`].

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use kempelen_engine::board::{Game, Notation, Position};
use kempelen_engine::nnue::Network;
use kempelen_engine::search::{Analysis, Control, Limits, Line, Searcher, Setup};
use sha2::{Digest, Sha256};
use shakmaty::{Color, Position as _};

use crate::{Build, Evaluation, Score, Task, Variation};

/// Small enough for a phone, and to be cleared in well under a millisecond.
const TABLE_MEGABYTES: usize = 8;
const NETWORK_HASH_BYTES: usize = 8;

static BUILD: LazyLock<Build> = LazyLock::new(|| {
    let hash = Sha256::digest(Network::embedded().to_bytes());
    Build {
        signature: kempelen_engine::bench::SIGNATURE,
        network: hash[..NETWORK_HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect(),
        table_megabytes: TABLE_MEGABYTES,
    }
});

/// Searches one task at a time, on one thread and from a cleared table, so that no result depends on an earlier one.
pub struct Analyst(pub(crate) Searcher);

pub enum Outcome {
    Finished(Evaluation),
    /// Good enough to play, but nobody could repeat it.
    CutShort(Evaluation),
}

impl Default for Analyst {
    fn default() -> Analyst {
        Analyst(Searcher::new(Setup::new(TABLE_MEGABYTES)))
    }
}

impl Analyst {
    pub fn build() -> &'static Build {
        &BUILD
    }

    pub fn evaluate(&mut self, task: &Task) -> Evaluation {
        evaluation(task, &self.search(task, None, Control::untimed()))
    }

    /// Also reports each depth, with the nodes searched so far.
    pub fn evaluate_aloud(&mut self, task: &Task, report: impl Fn(Evaluation, u64)) -> Evaluation {
        let report = |analysis: &Analysis| report(evaluation(task, analysis), analysis.nodes);
        evaluation(task, &self.search(task, None, Control { report: Some(&report), ..Control::untimed() }))
    }

    /// Gives up once `elapsed_ms` reaches `limit_ms`, or `stop` is set.
    pub fn evaluate_within(
        &mut self,
        task: &Task,
        limit_ms: u64,
        elapsed_ms: &dyn Fn() -> u64,
        stop: &AtomicBool,
    ) -> Outcome {
        let analysis = self.search(task, Some(limit_ms), Control { elapsed_ms, stop, ..Control::untimed() });
        let was_stopped = stop.load(Ordering::Relaxed) || elapsed_ms() >= limit_ms;
        let outcome = if was_stopped { Outcome::CutShort } else { Outcome::Finished };
        outcome(evaluation(task, &analysis))
    }

    fn search(&mut self, task: &Task, time_ms: Option<u64>, control: Control<'_>) -> Analysis {
        let position = Position::from_fen(task.position.as_str()).expect("the engine reads every key");
        let (nodes, lines) = (Some(task.effort.nodes.into()), task.effort.lines.into());
        self.0.reset();
        self.0.search(&Game::new(position), &Limits { nodes, lines, time_ms, ..Limits::default() }, control)
    }
}

fn evaluation(task: &Task, analysis: &Analysis) -> Evaluation {
    let mover = task.position.position().turn();
    Evaluation { depth: analysis.depth, lines: analysis.lines.iter().map(|line| variation(line, mover)).collect() }
}

pub(crate) fn variation(line: &Line, mover: Color) -> Variation {
    let score = line.score.mate_in().map_or(Score::Centipawns(line.score.centipawns()), Score::Mate);
    let moves = line.moves.iter().take(Variation::MAX_PLIES).map(|played| played.to_uci(Notation::Chess960));
    Variation {
        score: score.for_side(mover),
        moves: moves.map(|uci| uci.parse().expect("the engine writes UCI")).collect(),
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use shakmaty::Chess;

    use super::*;
    use crate::{Effort, Key};

    fn task(fen: &str, nodes: u32, lines: u8) -> Task {
        Task { position: Key::try_from(fen.to_owned()).unwrap(), effort: Effort { nodes, lines } }
    }

    #[test]
    fn a_result_depends_on_nothing_but_its_task() {
        let task = task("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R b KQkq - 0 1", 30_000, 3);
        let mut analyst = Analyst::default();
        let first = analyst.evaluate(&task);
        assert_eq!(analyst.evaluate_aloud(&task, |_, _| {}), first);
        let within = analyst.evaluate_within(&task, 1_000, &|| 0, &AtomicBool::new(false));
        assert!(matches!(within, Outcome::Finished(again) if again == first));
        assert!(matches!(analyst.evaluate_within(&task, 5, &|| 5, &AtomicBool::new(false)), Outcome::CutShort(_)));
    }

    #[test]
    fn scores_are_whites() {
        let best = Analyst::default().evaluate(&task("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1", 5_000, 1)).lines.remove(0);
        assert_eq!((best.score, best.moves[0].to_string()), (Score::Mate(-1), "a8a1".to_owned()));
    }

    #[test]
    fn every_honest_result_passes_the_checks() {
        let (mut random, mut analyst) = (rand::rngs::StdRng::seed_from_u64(1), Analyst::default());
        for start in [
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
            "rr2k1rr/pppppppp/8/8/8/8/PPPPPPPP/RR2K1RR w GBgb - 0 1",
            "4k3/8/3N1N2/8/8/8/4R3/4K3 b - - 0 1",
            "QQQQQQQQ/QQ6/8/8/8/8/6pp/K5bk b - - 96 80",
        ] {
            let mut position: Chess = task(start, 0, 0).position.position();
            for _ in 0..80 {
                let Some(&next) = position.legal_moves().choose(&mut random) else { break };
                let effort = Effort { nodes: random.random_range(1..3_000), lines: random.random_range(1..=5) };
                let task = Task { position: Key::of(&position).unwrap(), effort };
                assert_eq!(analyst.evaluate(&task).check(&task), Ok(()), "{task:?}");
                position.play_unchecked(next);
            }
        }
    }
}
