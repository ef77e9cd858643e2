//! Trying a node's moves: which to skip, how deep to search each, and what to learn from the result.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;

use super::history::{Context, QuietSlot};
use super::node::{Kind, Node, Query};
use super::picker::Picker;
use super::score::{DECISIVE, DRAW, INFINITE, MATE, is_decisive};
use super::table::Bound;
use super::worker::Worker;
use crate::board::Move;
use crate::eval::MAX_ESTIMATE;
use crate::simd::Simd;

/// Moves tried after this many are not punished in the history; they were ranked low already.
const MAX_REMEMBERED: usize = 32;
/// Keeps a line of forced moves from growing without end.
const MAX_DOUBLE_EXTENSIONS: i32 = 8;
/// A stored result this much shallower than the node can still mark its move as singular.
const SINGULAR_DEPTH_SLACK: i32 = 3;
/// Where this many sibling replies have failed high, the next move is likely to be refuted too.
const MANY_CUTOFFS: i32 = 3;
const PLY: i32 = 1024;

/// 16 × log2, on straight lines between the powers of two.
const LOG2: [u8; 256] = {
    let mut table = [0; 256];
    let mut n: usize = 1;
    while n < table.len() {
        table[n] = (16 * n.ilog2() as usize + ((16 * n) >> n.ilog2()) - 16) as u8;
        n += 1;
    }
    table
};

/// A shallow search's lead over beta is seldom all real, so only part of it is passed on.
#[inline(always)]
pub(super) fn soften(score: i32, beta: i32, depth: i32) -> i32 {
    if score.abs().max(beta.abs()) > MAX_ESTIMATE { score } else { score - (score - beta) / (depth + 1) }
}

/// A move about to be searched.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    mv: Move,
    /// From one, in the order tried.
    number: i32,
    noisy: bool,
    quiet_slot: QuietSlot,
    history: i32,
    /// By lateness and history alone, in 1024ths of a ply.
    reduction: i32,
}

impl<S: Simd> Worker<'_, S> {
    #[inline(always)]
    pub fn search_moves(&mut self, node: &Node<'_>) -> i32 {
        let (position, Query { mut alpha, beta, .. }) = (node.position, node.query);
        let context = self.context(position);
        let mut picker = Picker::all(node.hint(), self.frame(0).killer);
        let mut failed = ArrayVec::<Move, MAX_REMEMBERED>::new();
        let (mut best_score, mut best_move, mut count) = (-INFINITE, None, 0);

        while let Some(mv) = picker.next(position, self.history, &context) {
            if Some(mv) == node.query.excluded {
                continue;
            }
            count += 1;
            self.table.prefetch(position.likely_hash_after(mv));
            let candidate = self.candidate(node, &context, mv, count);
            if best_score > -DECISIVE && self.is_hopeless(node, &context, candidate, alpha, &mut picker) {
                continue;
            }
            let extension = match self.extension(node, mv) {
                ControlFlow::Continue(extension) => extension,
                ControlFlow::Break(score) => return score,
            };
            let score = self.search_move(node, candidate, extension, alpha);
            if self.stopped {
                return DRAW;
            }
            best_score = best_score.max(score);
            if score > alpha {
                (alpha, best_move) = (score, Some(mv));
                if node.query.kind == Kind::Principal {
                    self.extend_line(mv);
                }
                if score >= beta {
                    self.learn_from_cutoff(node, &context, mv, &failed);
                    best_score = soften(score, beta, node.query.depth);
                    break;
                }
            } else if !failed.is_full() {
                failed.push(mv);
            }
        }

        match (count, node.query.excluded) {
            (0, Some(_)) => alpha,
            (0, None) if position.in_check() => self.ply as i32 - MATE,
            (0, None) => DRAW,
            (_, Some(_)) => best_score,
            (_, None) => self.record(node, best_move, best_score),
        }
    }

    #[inline(always)]
    pub fn candidate(&self, node: &Node<'_>, context: &Context, mv: Move, number: i32) -> Candidate {
        let noisy = node.position.is_noisy(mv);
        let history =
            if noisy { self.history.noisy(node.position, mv) } else { self.history.quiet(node.position, context, mv) };
        let lateness = i32::from(LOG2[node.query.depth as usize & 255]) * i32::from(LOG2[number.min(255) as usize]);
        let reduction = self.parameters.reduction_base + lateness * self.parameters.reduction_slope / 256
            - history * self.parameters.history_relief / 1024;
        Candidate { mv, number, noisy, quiet_slot: QuietSlot::of(node.position, context, mv), history, reduction }
    }

    /// Whether a move can be skipped unsearched. It may also tell `picker` that the remaining quiet moves can.
    #[inline(always)]
    fn is_hopeless(
        &self,
        node: &Node<'_>,
        context: &Context,
        late: Candidate,
        alpha: i32,
        picker: &mut Picker,
    ) -> bool {
        let (position, depth, parameters) = (node.position, node.query.depth, &self.parameters);
        if self.exhaustive || !position.has_officers(position.turn()) {
            return false;
        }
        // A side that has sacrificed stands badly until it mates, so its checks must outlast the margins.
        let spares_checks = depth >= parameters.check_sparing_depth;
        let mut skip_quiet_moves = || match spares_checks {
            true => picker.skip_quiet_moves_but_checks(position, context),
            false => picker.skip_quiet_moves(),
        };
        let enough = parameters.late_move_base + parameters.late_move_growth * depth * depth;
        if 16 * late.number >= enough >> u32::from(!node.improving) {
            skip_quiet_moves();
        }
        if spares_checks && context.checks.include(position, late.mv) {
            return !position.exchange_reaches(late.mv, -parameters.check_exchange_margin * depth);
        }
        let reduced = (depth - late.reduction / PLY).max(0);
        if late.noisy {
            // A centipawn of material is worth about two score units.
            let hope = 2 * position.immediate_gain(late.mv) + parameters.noisy_futility_margin * (reduced + 1);
            if reduced < parameters.futility_depth
                && alpha <= MAX_ESTIMATE
                && node.evaluation.is_some_and(|evaluation| evaluation + hope <= alpha)
            {
                return true;
            }
            let margin =
                parameters.noisy_exchange_margin * depth + late.history * parameters.noisy_history_relief / 1024;
            return !position.exchange_reaches(late.mv, -margin.max(0));
        }
        if let Some(evaluation) = node.evaluation
            && reduced < parameters.futility_depth
            && alpha <= MAX_ESTIMATE
            && evaluation
                + parameters.futility_base
                + parameters.futility_margin * reduced
                + late.history * parameters.futility_history_relief / 1024
                <= alpha
        {
            skip_quiet_moves();
            return true;
        }
        if depth <= parameters.history_pruning_depth && late.history < -parameters.history_pruning_margin * depth {
            return true;
        }
        context.threats.all.contains(late.mv.to())
            && !position.exchange_reaches(late.mv, -parameters.quiet_exchange_margin * reduced * reduced)
    }

    /// Extends the stored move if all others are clearly worse. If another beats beta too, the node is settled.
    #[inline(always)]
    fn extension(&mut self, node: &Node<'_>, mv: Move) -> ControlFlow<i32, i32> {
        let Query { depth, beta, kind, .. } = node.query;
        let Some(entry) = node.entry.filter(|entry| entry.mv == Some(mv)) else { return ControlFlow::Continue(0) };
        if !matches!(entry.bound, Bound::Lower | Bound::Exact)
            || is_decisive(entry.score)
            || self.exhaustive
            || self.ply as i32 >= 2 * self.root_depth
        {
            return ControlFlow::Continue(0);
        }
        if depth < self.parameters.singular_depth || entry.depth < depth - SINGULAR_DEPTH_SLACK {
            // Too shallow for a test, but a move that holds a position which looks lost is probably the only one.
            let looks_lost = node.evaluation.is_some_and(|own| own + self.parameters.shallow_singular_margin < beta);
            let is_alone = kind == Kind::Cut && depth < self.parameters.singular_depth && looks_lost;
            return ControlFlow::Continue(i32::from(is_alone && entry.score >= beta));
        }
        let target = entry.score - depth * self.parameters.singular_margin / 16;
        let test_kind = if kind == Kind::Cut { Kind::Cut } else { Kind::All };
        let test = Query { excluded: Some(mv), ..Query::reaches(target, (depth - 1) / 2, test_kind) };
        let others = self.search(node.position, test);
        if others < target {
            let double = kind != Kind::Principal
                && others < target - self.parameters.double_extension_margin
                && self.frame(0).double_extensions < MAX_DOUBLE_EXTENSIONS;
            self.frame(0).double_extensions += i32::from(double);
            let triple =
                double && others < target - self.parameters.triple_extension_margin && !node.position.is_noisy(mv);
            ControlFlow::Continue(1 + i32::from(double) + i32::from(triple))
        } else if others >= beta && !is_decisive(others) {
            ControlFlow::Break(others)
        } else if entry.score >= beta || kind == Kind::Cut {
            ControlFlow::Continue(-2)
        } else {
            ControlFlow::Continue(0)
        }
    }

    /// Principal variation search: a late move must pass a reduced test, then a full one, before it gets a window.
    #[inline(always)]
    pub fn search_move(&mut self, node: &Node<'_>, candidate: Candidate, extension: i32, alpha: i32) -> i32 {
        let Query { kind, beta, .. } = node.query;
        let (principal, first) = (kind == Kind::Principal, candidate.number == 1);
        let mut depth = node.query.depth - 1 + extension;
        let mut child = node.position.clone();
        self.frame(0).quiet_slot = candidate.quiet_slot;
        self.play(node.position, candidate.mv, &mut child);

        let mut score = INFINITE;
        if node.query.depth >= 2 && candidate.number > 1 + i32::from(self.ply == 1) && !self.exhaustive {
            let reduced = (depth - self.reduction(node, candidate, alpha, child.in_check()) / PLY).min(depth).max(1);
            self.frame(-1).reduction = depth - reduced;
            score = -self.search(&child, Query::reaches(-alpha, reduced, Kind::Cut));
            self.frame(-1).reduction = 0;
            if score > alpha && reduced < depth {
                depth += i32::from(score > alpha + self.parameters.deeper_margin + 2 * depth);
                depth -= i32::from(score < alpha + self.parameters.shallower_margin && self.ply > 1);
                if reduced < depth {
                    score = -self.search(&child, Query::reaches(-alpha, depth, kind.opposite()));
                }
                if score > alpha && !candidate.noisy {
                    let (earlier, arrival) = (self.earlier_moves(-1), self.frame(-1).arrival);
                    self.history.reward_continuation(
                        earlier,
                        arrival,
                        self.history_step(self.parameters.retry_bonus, depth),
                    );
                }
            }
        } else if !(principal && first) {
            score = -self.search(&child, Query::reaches(-alpha, depth, kind.opposite()));
        }
        if principal && score > alpha {
            score = -self.search(&child, Query::principal(depth, -beta, -alpha));
        }
        self.take_back();
        score
    }

    /// Called with the move already played.
    #[inline(always)]
    fn reduction(&mut self, node: &Node<'_>, candidate: Candidate, alpha: i32, gives_check: bool) -> i32 {
        let often_refuted = self.frame(0).cutoffs >= MANY_CUTOFFS;
        let failed_before = node.entry.is_some_and(|entry| entry.bound != Bound::None && entry.score < alpha);
        let noisy_hint = node.hint().is_some_and(|hint| node.position.is_noisy(hint));
        let parameters = &self.parameters;
        candidate.reduction - parameters.noisy_relief * i32::from(candidate.noisy)
            + parameters.cut_node_reduction * i32::from(node.query.kind == Kind::Cut)
            + parameters.worsening_reduction * i32::from(!node.improving)
            + parameters.refuted_reduction * i32::from(often_refuted)
            - parameters.doubt_relief * node.doubt()
            + parameters.noisy_hint_reduction * i32::from(noisy_hint && !candidate.noisy)
            - parameters.principal_relief * i32::from(node.was_principal)
            - parameters.window_relief * i32::from(node.query.kind == Kind::Principal)
            - parameters.depth_relief * i32::from(node.entry.is_some_and(|entry| entry.depth >= node.query.depth))
            + parameters.failed_before_reduction * i32::from(failed_before)
            + parameters.raised_alpha_reduction * i32::from(alpha > node.query.alpha)
            - parameters.check_relief * i32::from(gives_check)
    }

    #[inline(always)]
    fn history_step(&self, per_ply: i32, depth: i32) -> i32 {
        (per_ply * depth - per_ply / 2).min(self.parameters.history_step_limit)
    }

    #[inline(always)]
    fn learn_from_cutoff(&mut self, node: &Node<'_>, context: &Context, best: Move, failed: &[Move]) {
        let position = node.position;
        let bonus = self.history_step(self.parameters.history_bonus, node.query.depth);
        let penalty = -self.history_step(self.parameters.history_penalty, node.query.depth);
        let quiet = !position.is_noisy(best);
        self.frame(0).cutoffs += 1;
        if quiet {
            self.frame(0).killer = Some(best);
            self.history.reward_quiet(position, context, best, bonus);
        } else {
            self.history.reward_noisy(position, best, bonus);
        }
        for &mv in failed {
            if position.is_noisy(mv) {
                self.history.reward_noisy(position, mv, penalty);
            } else if quiet {
                self.history.reward_quiet(position, context, mv, penalty);
            }
        }
    }

    /// Stores a finished node's result, learns from it, and returns its score.
    #[inline(always)]
    fn record(&mut self, node: &Node<'_>, best_move: Option<Move>, score: i32) -> i32 {
        let (position, Query { depth, beta, kind, .. }) = (node.position, node.query);
        let bound = match best_move {
            None => Bound::Upper,
            Some(_) if score >= beta => Bound::Lower,
            Some(_) => Bound::Exact,
        };
        let result = node.result(best_move, score, depth, bound);
        self.table.store(position.hash(), self.ply, result);

        // Failing low against expectation shows that the opponent's last move was better than its rank.
        if best_move.is_none() && kind != Kind::All && self.frame(-1).was_quiet {
            let (theirs, earlier) = (*self.frame(-1), self.earlier_moves(-1));
            self.history.reward_slot(theirs.quiet_slot, self.history_step(self.parameters.surprise_bonus, depth));
            let bonus = self.history_step(self.parameters.surprise_continuation_bonus, depth);
            self.history.reward_continuation(earlier, theirs.arrival, bonus);
        }
        if let Some(evaluation) = node.evaluation
            && result.settles(evaluation)
            && score.abs().max(evaluation.abs()) <= MAX_ESTIMATE
            && best_move.is_none_or(|mv| !position.is_noisy(mv))
        {
            let last_moves = self.last_moves();
            self.history.correct(position, last_moves, depth, score - evaluation);
        }
        score
    }
}
