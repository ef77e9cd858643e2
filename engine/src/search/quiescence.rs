//! Past the horizon, only captures, promotions and answers to check are searched, until the position is quiet.

use super::picker::Picker;
use super::score::{DECISIVE, DRAW, MATE, is_decisive};
use super::table::{Bound, Entry};
use super::worker::Worker;
use crate::board::{Bitboard, Position};
use crate::simd::Simd;

/// Out of check, captures after the best few are almost never better, and many queens would explode the search.
const MAX_CAPTURES: u32 = 3;

impl<S: Simd> Worker<'_, S> {
    #[inline(always)]
    pub fn quiesce(&mut self, position: &Position, principal: bool, alpha: i32, beta: i32) -> i32 {
        self.simd.run(
            #[inline(always)]
            || self.quiesce_node(position, principal, alpha, beta),
        )
    }

    #[inline(always)]
    fn quiesce_node(&mut self, position: &Position, principal: bool, alpha: i32, beta: i32) -> i32 {
        if let Some(score) = self.enter(position, principal) {
            return score;
        }
        let entry = self.table.probe(position.hash(), self.ply);
        if let Some(entry) = entry
            && !principal
            && entry.settles(beta)
        {
            return entry.score;
        }

        let mut result = Entry {
            mv: entry.and_then(|entry| entry.mv),
            score: self.ply as i32 - MATE,
            evaluation: DRAW,
            depth: 0,
            bound: Bound::None,
            was_principal: entry.is_some_and(|entry| entry.was_principal),
        };
        if !position.in_check() {
            result.evaluation = match entry {
                Some(entry) => entry.evaluation,
                None => self.evaluate(position),
            };
            let evaluation = self.corrected(position, result.evaluation);
            result.score = match entry {
                Some(entry) if entry.settles(evaluation) && !is_decisive(entry.score) => entry.score,
                _ => evaluation,
            };
            if result.score >= beta {
                if entry.is_none() {
                    self.table.store(position.hash(), self.ply, result);
                }
                return result.score;
            }
        }

        self.quiesce_moves(position, principal, alpha, beta, &mut result);
        if !self.stopped {
            result.bound = if result.score >= beta { Bound::Lower } else { Bound::Upper };
            self.table.store(position.hash(), self.ply, result);
        }
        result.score
    }

    /// Raises `best` from the score for standing still, or for being mated, to the best move's.
    #[inline(always)]
    fn quiesce_moves(&mut self, position: &Position, principal: bool, mut alpha: i32, beta: i32, best: &mut Entry) {
        let in_check = position.in_check();
        // Far below alpha, an even trade cannot help.
        let must_gain = best.score + self.parameters.quiescence_futility_margin <= alpha;
        let mut picker =
            if in_check { Picker::all(best.mv, None) } else { Picker::noisy(best.mv, i32::from(must_gain)) };
        let context = self.context(Bitboard::EMPTY);
        let mut tried = 0;
        alpha = alpha.max(best.score);
        while let Some(mv) = picker.next(position, self.history, &context) {
            let mut child = position.clone();
            self.play(position, mv, &mut child);
            let score = -self.quiesce(&child, principal, -beta, -alpha);
            self.take_back();
            if self.stopped {
                return;
            }
            best.score = best.score.max(score);
            if score > alpha {
                (alpha, best.mv) = (score, Some(mv));
                if principal {
                    self.extend_line(mv);
                }
            }
            tried += 1;
            if best.score > -DECISIVE {
                picker.skip_quiet_moves();
                if score >= beta || tried >= MAX_CAPTURES {
                    return;
                }
            } else if score >= beta {
                return;
            }
        }
    }
}
