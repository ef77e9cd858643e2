//! Iterative deepening, aspiration windows and the choice among the root's moves.

use std::cmp::Reverse;

use super::limits::Confidence;
use super::node::Query;
use super::picker::Picker;
use super::score::{INFINITE, MAX_PLY, is_decisive};
use super::worker::Worker;
use super::{Analysis, Limits, Line, Score};
use crate::board::{Move, Position};
use crate::simd::Simd;

/// Shallower scores swing too much to aim a window at.
const ASPIRATION_DEPTH: i32 = 4;
/// Each fail-high is retried one ply shallower, up to this many.
const MAX_FAIL_HIGH_REDUCTION: i32 = 3;
/// On the clock, a forced move is searched only this deep, for a score and a reply to ponder on.
const FORCED_MOVE_DEPTH: i32 = 4;

struct RootMove {
    mv: Move,
    /// From the last search in which the move beat alpha; at first, the position's evaluation.
    line: Line,
    nodes: u64,
}

impl<S: Simd> Worker<'_, S> {
    pub fn deepen(mut self, position: &Position, limits: &Limits) -> Analysis {
        let mut moves = self.root_moves(position, limits);
        if moves.is_empty() {
            return Analysis::default();
        }
        let wanted = limits.lines.clamp(1, moves.len());
        let max_depth = limits.depth.or(limits.proof_depth()).unwrap_or(u32::MAX).clamp(1, MAX_PLY as u32 - 1) as i32;
        let mut analysis = self.analysis(&moves[..wanted], 0);
        let mut stable_iterations = 0;

        for depth in 1..=max_depth {
            self.root_depth = depth;
            for first in 0..wanted {
                self.aspire(position, &mut moves[first..], depth);
            }
            if self.stopped {
                // With one line, a move that has already overtaken the last best is the better guess.
                if wanted == 1 {
                    analysis.lines[0] = moves[0].line.clone();
                }
                break;
            }
            moves[..wanted].sort_by_key(|root| Reverse(root.line.score));
            let (best, before) = (&moves[0], &analysis.lines[0]);
            stable_iterations = if before.moves[0] == best.mv { stable_iterations + 1 } else { 0 };
            let confidence = Confidence {
                stable_iterations,
                best_move_percent: best.nodes * 100 / self.nodes,
                score_drop: before.score.0 - best.line.score.0,
            };
            analysis = self.analysis(&moves[..wanted], depth);
            self.check_limits();
            if let Some(report) = self.control.report {
                report(&analysis);
            }
            let forced = moves.len() == 1 && limits.clock.is_some() && depth >= FORCED_MOVE_DEPTH;
            if self.stopped || forced || self.has_done_enough(limits, best.line.score, confidence) {
                break;
            }
        }
        self.check_limits();
        Analysis { nodes: self.nodes, tablebase_hits: self.tablebase_hits, ..analysis }
    }

    fn root_moves(&mut self, position: &Position, limits: &Limits) -> Vec<RootMove> {
        let hint = self.table.probe(position.hash(), 0).and_then(|entry| entry.mv);
        let (mut picker, context) = (Picker::all(hint, None), self.context(position));
        let restricted = limits.root_moves.iter().any(|&mv| position.is_legal(mv));
        let score = Score(self.simd.run(
            #[inline(always)]
            || self.evaluate(position),
        ));
        std::iter::from_fn(|| picker.next(position, self.history, &context))
            .filter(|mv| !restricted || limits.root_moves.contains(mv))
            .map(|mv| RootMove { mv, line: Line { score, moves: vec![mv] }, nodes: 0 })
            .collect()
    }

    fn analysis(&self, best: &[RootMove], depth: i32) -> Analysis {
        Analysis {
            lines: best.iter().map(|root| root.line.clone()).collect(),
            depth: depth as u32,
            deepest_ply: self.deepest_ply,
            nodes: self.nodes,
            tablebase_hits: self.tablebase_hits,
        }
    }

    fn has_done_enough(&self, limits: &Limits, score: Score, confidence: Confidence) -> bool {
        let mate_in = score.mate_in().and_then(|moves| u32::try_from(moves).ok());
        limits.soft_nodes.is_some_and(|nodes| self.nodes >= nodes)
            || limits.mate.zip(mate_in).is_some_and(|(wanted, found)| found <= wanted)
            || limits.clock.is_some_and(|clock| {
                self.control.has_reached(clock.soft_limit_ms(confidence, self.parameters.pacing()))
            })
    }

    /// Brings the best of `moves` to the front with an exact score, widening a narrow window until it holds.
    fn aspire(&mut self, position: &Position, moves: &mut [RootMove], depth: i32) {
        let expected = moves[0].line.score.0;
        let mut width = match depth {
            ..ASPIRATION_DEPTH => 2 * INFINITE,
            _ => self.parameters.aspiration_window + expected.abs() / 32,
        };
        let (mut alpha, mut beta) = ((expected - width).max(-INFINITE), (expected + width).min(INFINITE));
        let mut fail_highs = 0;
        while !self.stopped {
            let query = Query::principal((depth - fail_highs.min(MAX_FAIL_HIGH_REDUCTION)).max(1), alpha, beta);
            let score = self.simd.run(
                #[inline(always)]
                || self.search_root(position, moves, query),
            );
            if score <= alpha {
                (alpha, beta, fail_highs) = ((score - width).max(-INFINITE), (alpha + beta) / 2 + 1, 0);
            } else if score >= beta {
                beta = (score + width).min(INFINITE);
                fail_highs += i32::from(!is_decisive(score) && !self.exhaustive);
            } else {
                return;
            }
            width = (width + width / 2).min(2 * INFINITE);
        }
    }

    /// Each move that beats alpha goes to the front, so earlier favourites stay near it.
    #[inline(always)]
    fn search_root(&mut self, position: &Position, moves: &mut [RootMove], query: Query) -> i32 {
        let node = self.assess(position, query, None);
        let context = self.context(position);
        let (mut alpha, mut best_score) = (query.alpha, -INFINITE);
        for index in 0..moves.len() {
            let (root, nodes_before) = (&mut moves[index], self.nodes);
            let candidate = self.candidate(&node, &context, root.mv, index as i32 + 1);
            let score = self.search_move(&node, candidate, 0, alpha);
            root.nodes += self.nodes - nodes_before;
            if self.stopped {
                break;
            }
            best_score = best_score.max(score);
            if score > alpha {
                alpha = score;
                self.extend_line(root.mv);
                root.line = Line { score: Score(score), moves: self.lines[0].clone() };
                moves[..=index].rotate_right(1);
                if score >= query.beta {
                    break;
                }
            }
        }
        best_score
    }
}
