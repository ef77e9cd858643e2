//! Iterative deepening, and the choice among the root's moves.

use std::cmp::{Ordering, Reverse};

use kempelen_checkers::{Game, Move};
use kempelen_engine::search::{
    Analysis, Confidence, DECISIVE, INFINITE, Limits, Line, MATE, MAX_PLY, Pacing, Score, TABLEBASE_WIN, is_decisive,
};
use kempelen_engine::simd::Simd;

use super::node::{Place, Worker};

const MAX_DEPTH: u32 = 100;
const FIRST_NARROW_DEPTH: u32 = 5;
const FIRST_WINDOW: i32 = 25;
/// Once the tables have said that it is a draw, a search only looks for the move that gives the opponent most rope.
const DRAWN_DEPTH: u32 = 10;
const SHOWN_TABLE_PLIES: usize = 6;
const PACING: Pacing = Pacing { unsettled: 170, settled: 78, contested: 190, uncontested: 55, falling: 50 };

#[derive(Clone, Copy)]
struct RootMove {
    mv: Move,
    score: i32,
    nodes: u64,
}

impl<S: Simd> Worker<'_, S> {
    pub fn deepen(mut self, game: &Game, limits: &Limits<Move>) -> Analysis<Move> {
        let mut moves = game.position().legal_moves().to_vec();
        let is_forced = moves.len() == 1 && limits.clock.is_some();
        if moves.iter().any(|mv| limits.root_moves.contains(mv)) {
            moves.retain(|mv| limits.root_moves.contains(mv));
        }
        let mut max_depth = if is_forced { 1 } else { limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH) };
        let mut known = self.known_lines(game, &moves);
        if let Some(best) = known.first().map(|line| line.score) {
            if best != Score::DRAW || limits.lines > 1 {
                known.truncate(limits.lines.max(1));
                let analysis =
                    Analysis { lines: known, depth: 1, tablebase_hits: moves.len() as u64, ..Analysis::default() };
                self.control.report.inspect(|report| report(&analysis));
                return analysis;
            }
            moves = known.iter().filter(|line| line.score == best).map(|line| line.moves[0]).collect();
            (max_depth, self.endgames) = (max_depth.min(DRAWN_DEPTH), None);
        }

        let mut moves: Vec<RootMove> = moves.into_iter().map(|mv| RootMove { mv, score: 0, nodes: 0 }).collect();
        let count = limits.lines.max(1).min(moves.len());
        let (mut analysis, mut stable_iterations) = (Analysis::<Move>::default(), 0);
        for depth in (1..=max_depth).take_while(|_| count > 0) {
            let last = moves[0];
            (0..count).for_each(|line| self.search_line(game, &mut moves[line..], depth));
            if !self.is_stopped {
                moves[..count].sort_by_key(|root| Reverse(root.score));
                analysis.depth = depth;
            }
            let line = |root: &RootMove| Line {
                score: if known.is_empty() { Score::new(root.score) } else { Score::DRAW },
                moves: self.expected_line(game.position(), root.mv, depth as usize),
            };
            analysis.lines = moves[..count].iter().map(line).collect();
            (analysis.nodes, analysis.deepest_ply, analysis.tablebase_hits) =
                (self.nodes, self.deepest_ply, self.table_hits);
            if self.is_stopped {
                break;
            }
            self.share_nodes();
            self.control.report.inspect(|report| report(&analysis));
            stable_iterations = if moves[0].mv == last.mv { stable_iterations + 1 } else { 0 };
            let confidence = Confidence {
                stable_iterations,
                best_move_percent: 100 * moves[0].nodes / self.nodes.max(1),
                score_drop: last.score - moves[0].score,
            };
            let is_late =
                limits.clock.is_some_and(|clock| self.control.has_reached(clock.soft_limit_ms(confidence, PACING)));
            let is_settled =
                count == 1 && is_decisive(moves[0].score) && depth > 2 * plies_to_proof(moves[0].score) + 4;
            if is_late || is_settled || limits.soft_nodes.is_some_and(|nodes| self.nodes >= nodes) {
                break;
            }
            self.may_stop = true;
        }
        self.share_nodes();
        analysis
    }

    /// Brings the best of `moves` to the front, with its exact score, in a window that widens until it holds it.
    fn search_line(&mut self, game: &Game, moves: &mut [RootMove], depth: u32) {
        let mut margin = if depth < FIRST_NARROW_DEPTH || is_decisive(moves[0].score) {
            2 * INFINITE
        } else {
            FIRST_WINDOW + moves[0].score.abs() / 16
        };
        let (mut alpha, mut beta) = (moves[0].score - margin, moves[0].score + margin);
        while !self.is_stopped {
            (alpha, beta) = (alpha.max(-INFINITE), beta.min(INFINITE));
            let score = self.search_root(game, moves, depth as i32, alpha, beta);
            margin *= 2;
            match score {
                _ if score <= alpha => alpha = score - margin,
                _ if score >= beta => beta = score + margin,
                _ => break,
            }
        }
    }

    fn search_root(&mut self, game: &Game, moves: &mut [RootMove], depth: i32, mut alpha: i32, beta: i32) -> i32 {
        let (root, mut best) = (Place::root(game), -INFINITE);
        for index in 0..moves.len() {
            let (next, nodes_before) = (root.after(moves[index].mv, false), self.nodes);
            let mut score = alpha + 1;
            if index > 0 {
                score = -self.search::<false>(&next, depth - 1, -alpha - 1, -alpha);
            }
            if score > alpha {
                score = -self.search::<true>(&next, depth - 1, -beta, -alpha);
            }
            moves[index].nodes += self.nodes - nodes_before;
            if self.is_stopped {
                break;
            }
            best = best.max(score);
            if score > alpha {
                (moves[index].score, alpha) = (score, score);
                moves[..=index].rotate_right(1);
                if score >= beta {
                    break;
                }
            }
        }
        best
    }

    /// The moves as the endgame tables rank them, or none if the tables do not hold the position.
    fn known_lines(&self, game: &Game, moves: &[Move]) -> Vec<Line<Move>> {
        let Some(endgames) = self.endgames else { return Vec::new() };
        let mut ranked = endgames.rank_moves(game);
        ranked.retain(|ranked| moves.contains(&ranked.mv));
        let lines = ranked.into_iter().map(|ranked| {
            let win = TABLEBASE_WIN - i32::from(ranked.plies_to_progress);
            let score = match ranked.result {
                _ if game.position().play(ranked.mv).legal_moves().is_empty() => MATE - 1,
                Ordering::Greater => win,
                Ordering::Equal => 0,
                Ordering::Less => -win,
            };
            let (mut game, mut moves) = (game.clone(), vec![ranked.mv]);
            // Past a capture or a man's move, the distances would have to be worked out anew.
            while moves.len() < SHOWN_TABLE_PLIES && !game.position().is_progress(moves[moves.len() - 1]) {
                game.play(moves[moves.len() - 1]);
                let Some(best) = endgames.rank_moves(&game).first().map(|best| best.mv) else { break };
                moves.push(best);
            }
            Line { score: Score::new(score), moves }
        });
        lines.collect()
    }
}

/// How far away the end of the game or the tables is, for a proved score.
fn plies_to_proof(score: i32) -> u32 {
    debug_assert!(score.abs() >= DECISIVE);
    let proof = if score.abs() > TABLEBASE_WIN { MATE } else { TABLEBASE_WIN };
    (proof - score.abs()).min(MAX_PLY as i32) as u32
}
