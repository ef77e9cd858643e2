//! Hands out a position's legal moves, the most promising first, generating each kind only when it is reached.

use arrayvec::ArrayVec;

use super::history::{Context, History};
use crate::board::{MAX_MOVES, Move, MoveList, Position};

/// A victim's centipawn counts as this much history.
const VICTIM_WEIGHT: i32 = 24;
/// A capture may lose a centipawn for each of these points of its rank, and still be tried early.
const RANK_PER_CENTIPAWN: i32 = 96;
const KILLER_BONUS: i32 = 1 << 16;
/// Room for losing captures; any more than this are tried with the winning ones.
const MAX_DEFERRED: usize = 32;
/// Keys are padded to a multiple of this, so that finding the largest is a few vector instructions.
const KEY_GROUP: usize = 8;
const INDEX_BITS: u32 = MAX_MOVES.ilog2();
const TAKEN: i32 = i32::MIN;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Hint,
    GenerateNoisy,
    WinningNoisy,
    Quiet,
    LosingNoisy,
}

pub(super) struct Picker {
    stage: Stage,
    /// The table's move, which may belong to another position.
    hint: Option<Move>,
    killer: Option<Move>,
    /// Set when only noisy moves whose exchange reaches it are wanted.
    threshold: Option<i32>,
    wants_quiet: bool,
    /// Of the quiet moves, only checks are still wanted.
    only_checks: bool,
    moves: MoveList,
    /// For each move, its rank above its index.
    keys: ArrayVec<i32, MAX_MOVES>,
    remaining: usize,
    deferred: ArrayVec<Move, MAX_DEFERRED>,
    next_deferred: usize,
}

impl Picker {
    #[inline(always)]
    pub fn all(hint: Option<Move>, killer: Option<Move>) -> Picker {
        Picker::new(hint, killer, None)
    }

    /// Captures and queen promotions whose exchange gains at least `threshold`.
    #[inline(always)]
    pub fn noisy(hint: Option<Move>, threshold: i32) -> Picker {
        Picker::new(hint, None, Some(threshold))
    }

    #[inline(always)]
    fn new(hint: Option<Move>, killer: Option<Move>, threshold: Option<i32>) -> Picker {
        Picker {
            stage: Stage::Hint,
            hint,
            killer,
            threshold,
            wants_quiet: threshold.is_none(),
            only_checks: false,
            moves: ArrayVec::new(),
            keys: ArrayVec::new(),
            remaining: 0,
            deferred: ArrayVec::new(),
            next_deferred: 0,
        }
    }

    #[inline(always)]
    pub fn skip_quiet_moves(&mut self) {
        self.wants_quiet = false;
    }

    #[inline(always)]
    pub fn skip_quiet_moves_but_checks(&mut self, position: &Position, context: &Context) {
        if !std::mem::replace(&mut self.only_checks, true) && self.stage == Stage::Quiet {
            for (key, &mv) in self.keys.iter_mut().zip(&self.moves) {
                if *key != TAKEN && !context.checks.include(position, mv) {
                    *key = TAKEN;
                    self.remaining -= 1;
                }
            }
        }
    }

    #[inline(always)]
    pub fn next(&mut self, position: &Position, history: &History, context: &Context) -> Option<Move> {
        if self.stage == Stage::Hint {
            self.stage = Stage::GenerateNoisy;
            if let Some(mv) = self.hint
                && (self.wants_quiet || position.is_noisy(mv))
                && position.is_legal(mv)
            {
                return Some(mv);
            }
        }
        if self.stage == Stage::GenerateNoisy {
            self.stage = Stage::WinningNoisy;
            position.generate_noisy(
                #[inline(always)]
                |mv| self.moves.push(mv),
            );
            self.rank(
                #[inline(always)]
                |mv| position.immediate_gain(mv) * VICTIM_WEIGHT + history.noisy(position, mv),
            );
        }
        if self.stage == Stage::WinningNoisy {
            while let Some((mv, rank)) = self.take_best(position) {
                if position.exchange_reaches(mv, self.threshold.unwrap_or(-rank / RANK_PER_CENTIPAWN))
                    || (self.threshold.is_none() && self.deferred.try_push(mv).is_err())
                {
                    return Some(mv);
                }
            }
            self.stage = Stage::Quiet;
            if self.wants_quiet {
                self.generate_quiet(position, history, context);
            }
        }
        if self.stage == Stage::Quiet {
            if self.wants_quiet
                && let Some((mv, _)) = self.take_best(position)
            {
                return Some(mv);
            }
            self.stage = Stage::LosingNoisy;
        }
        self.next_deferred += 1;
        self.deferred.get(self.next_deferred - 1).copied()
    }

    #[inline(always)]
    fn generate_quiet(&mut self, position: &Position, history: &History, context: &Context) {
        self.moves.clear();
        position.generate_quiet(
            #[inline(always)]
            |mv| self.moves.push(mv),
        );
        if self.only_checks {
            self.moves.retain(|&mut mv| context.checks.include(position, mv));
        }
        let killer = self.killer;
        self.rank(
            #[inline(always)]
            |mv| {
                let is_safe_check = context.checks.include(position, mv) & !context.threats.all.contains(mv.to());
                history.quiet(position, context, mv)
                    + context.check_bonus * i32::from(is_safe_check)
                    + context.escape_bonus * context.threats.relief(position.mover(mv).role(), mv)
                    + KILLER_BONUS * i32::from(Some(mv) == killer)
            },
        );
    }

    #[inline(always)]
    fn rank(&mut self, rank_of: impl Fn(Move) -> i32) {
        self.keys.clear();
        self.remaining = self.moves.len();
        for (index, &mv) in self.moves.iter().enumerate() {
            self.keys.push(rank_of(mv) << INDEX_BITS | index as i32);
        }
        // A whole group and a cut, since a loop of varying length would be mispredicted.
        let padded = self.remaining.next_multiple_of(KEY_GROUP);
        self.keys.try_extend_from_slice(&[TAKEN; KEY_GROUP]).expect("no position comes within a group of the limit");
        self.keys.truncate(padded);
    }

    /// The best remaining legal move other than the hint, and its rank.
    #[inline(always)]
    fn take_best(&mut self, position: &Position) -> Option<(Move, i32)> {
        while self.remaining > 0 {
            self.remaining -= 1;
            let mut best = [TAKEN; KEY_GROUP];
            for group in self.keys.as_chunks::<KEY_GROUP>().0 {
                for lane in 0..KEY_GROUP {
                    best[lane] = best[lane].max(group[lane]);
                }
            }
            let mut key = TAKEN;
            for &lane in &best {
                key = key.max(lane);
            }
            let index = key as usize % MAX_MOVES;
            self.keys[index] = TAKEN;
            let mv = self.moves[index];
            if Some(mv) != self.hint && position.keeps_king_safe(mv) {
                return Some((mv, key >> INDEX_BITS));
            }
        }
        None
    }
}
