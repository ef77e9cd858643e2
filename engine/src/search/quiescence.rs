//! Past the horizon, only captures, promotions and answers to check are searched, until the position is quiet.

use std::ops::Range;

use super::move_loop::soften;
use super::picker::Picker;
use super::score::{DECISIVE, DRAW, MATE, is_decisive};
use super::table::{Bound, Entry};
use super::worker::Worker;
use crate::board::Position;
use crate::simd::Simd;

/// Captures after the best few are almost never better.
const MAX_CAPTURES: u32 = 3;
/// This far past the horizon only the best capture is tried, or a board full of queens would never come to rest.
const NARROWING_PLIES: u32 = 8;

impl<S: Simd> Worker<'_, S> {
    /// `beyond` counts the plies past the horizon.
    #[inline(always)]
    pub fn quiesce(&mut self, position: &Position, principal: bool, alpha: i32, beta: i32, beyond: u32) -> i32 {
        self.simd.run(
            #[inline(always)]
            || self.quiesce_node(position, principal, alpha, beta, beyond),
        )
    }

    #[inline(always)]
    fn quiesce_node(&mut self, position: &Position, principal: bool, alpha: i32, beta: i32, beyond: u32) -> i32 {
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
                return soften(result.score, beta, 1);
            }
        }

        self.quiesce_moves(position, principal, alpha..beta, beyond, &mut result);
        if result.score >= beta {
            result.score = soften(result.score, beta, 1);
        }
        if !self.stopped {
            result.bound = if result.score >= beta { Bound::Lower } else { Bound::Upper };
            self.table.store(position.hash(), self.ply, result);
        }
        result.score
    }

    /// Raises `best` from the score for standing still, or for being mated, to the best move's.
    #[inline(always)]
    fn quiesce_moves(
        &mut self,
        position: &Position,
        principal: bool,
        window: Range<i32>,
        beyond: u32,
        best: &mut Entry,
    ) {
        let (in_check, Range { start: mut alpha, end: beta }) = (position.in_check(), window);
        let max_tried = if beyond < NARROWING_PLIES { MAX_CAPTURES } else { 1 };
        // Far below alpha, an even trade cannot help.
        let must_gain = best.score + self.parameters.quiescence_futility_margin <= alpha;
        let mut picker =
            if in_check { Picker::all(best.mv, None) } else { Picker::noisy(best.mv, i32::from(must_gain)) };
        let context = self.noisy_context();
        let mut tried = 0;
        alpha = alpha.max(best.score);
        while let Some(mv) = picker.next(position, self.history, &context) {
            self.table.prefetch(position.likely_hash_after(mv));
            let mut child = position.clone();
            self.play(position, mv, &mut child);
            let score = -self.quiesce(&child, principal, -beta, -alpha, beyond + 1);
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
            let escapes_mate = best.score > -DECISIVE;
            if score >= beta || (escapes_mate && tried >= max_tried) {
                return;
            }
            if escapes_mate {
                picker.skip_quiet_moves();
            }
        }
    }
}
