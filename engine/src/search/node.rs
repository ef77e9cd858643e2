//! A node of the main search, up to the point where its moves have to be tried.

use std::cmp::Ordering;

use super::history::Arrival;
use super::picker::Picker;
use super::score::{DECISIVE, DRAW, MATE, MAX_PLY, TABLEBASE_WIN, is_decisive};
use super::table::{Bound, Entry};
use super::worker::Worker;
use crate::board::{Move, Position};
use crate::eval::MAX_ESTIMATE;
use crate::simd::Simd;

/// Near the fifty-move limit a stored score may hide a draw.
const MAX_CLOCK_FOR_TABLE_CUTOFF: u8 = 90;
/// From this depth, a node with no stored move is searched one ply less deep: it is unlikely to matter.
const UNHINTED_REDUCTION_DEPTH: i32 = 4;
/// Each such lead over beta takes another ply from a null-move search, up to three.
const NULL_MOVE_LEAD_PER_PLY: i32 = 220;
const PROBCUT_REDUCTION: i32 = 4;
/// A move that was reduced by this much gets a ply back if it turns out to improve the evaluation.
const DEEP_REDUCTION: i32 = 3;

const MAX_DOUBT: i32 = 128;

/// What a node is expected to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// To find an exact score.
    Principal,
    /// To fail high.
    Cut,
    /// To fail low.
    All,
}

impl Kind {
    /// The kind of a child searched with a null window.
    #[inline(always)]
    pub fn opposite(self) -> Kind {
        if self == Kind::Cut { Kind::All } else { Kind::Cut }
    }
}

/// The question that a node answers.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub kind: Kind,
    pub depth: i32,
    pub alpha: i32,
    pub beta: i32,
    /// A move to leave out, while testing whether it is the only good one.
    pub excluded: Option<Move>,
}

impl Query {
    #[inline(always)]
    pub fn principal(depth: i32, alpha: i32, beta: i32) -> Query {
        Query { kind: Kind::Principal, depth, alpha, beta, excluded: None }
    }

    /// Whether the score reaches `beta`.
    #[inline(always)]
    pub fn reaches(beta: i32, depth: i32, kind: Kind) -> Query {
        Query { kind, depth, alpha: beta - 1, beta, excluded: None }
    }
}

/// What is known about a node before its moves are tried.
pub(super) struct Node<'p> {
    pub position: &'p Position,
    pub query: Query,
    pub entry: Option<Entry>,
    /// Whether it is, or once was, on a principal line.
    pub was_principal: bool,
    pub raw_evaluation: i32,
    /// Corrected; none in check.
    pub evaluation: Option<i32>,
    /// Whether the evaluation is higher than on our last move.
    pub improving: bool,
}

impl Node<'_> {
    #[inline(always)]
    pub fn hint(&self) -> Option<Move> {
        self.entry.and_then(|entry| entry.mv)
    }

    /// How far the history corrects the evaluation. Where that is far, the evaluation is not to be trusted.
    #[inline(always)]
    pub fn doubt(&self) -> i32 {
        self.evaluation.map_or(0, |evaluation| (evaluation - self.raw_evaluation).abs().min(MAX_DOUBT))
    }

    #[inline(always)]
    pub fn result(&self, mv: Option<Move>, score: i32, depth: i32, bound: Bound) -> Entry {
        Entry { mv, score, evaluation: self.raw_evaluation, depth, bound, was_principal: self.was_principal }
    }
}

impl<S: Simd> Worker<'_, S> {
    #[inline(always)]
    pub fn search(&mut self, position: &Position, query: Query) -> i32 {
        if query.depth <= 0 {
            return self.quiesce(position, query.kind == Kind::Principal, query.alpha, query.beta, 0);
        }
        self.simd.run(
            #[inline(always)]
            || self.search_node(position, query),
        )
    }

    #[inline(always)]
    fn search_node(&mut self, position: &Position, mut query: Query) -> i32 {
        let principal = query.kind == Kind::Principal;
        if let Some(score) = self.enter(position, principal) {
            return score;
        }
        // No line from here can beat a mate already found nearer the root.
        query.alpha = query.alpha.max(self.ply as i32 - MATE);
        query.beta = query.beta.min(MATE - self.ply as i32 - 1);
        if query.alpha >= query.beta {
            return query.alpha;
        }
        query.depth = query.depth.min(MAX_PLY as i32 - 1);

        let entry: Option<Entry> =
            if query.excluded.is_none() { self.table.probe(position.hash(), self.ply) } else { None };
        if let Some(entry) = entry
            && !principal
            && entry.depth >= query.depth
            && entry.settles(query.beta)
            && position.halfmove_clock() < MAX_CLOCK_FOR_TABLE_CUTOFF
        {
            return entry.score;
        }
        if let Some(score) = self.probe_tablebase(position) {
            return score;
        }

        if let Some(hint) = entry.and_then(|entry| entry.mv).filter(|hint| position.piece_at(hint.from()).is_some()) {
            self.table.prefetch(position.likely_hash_after(hint));
        }

        let mut node = self.assess(position, query, entry);
        let may_prune = query.excluded.is_none() && !self.exhaustive;
        if may_prune {
            self.look_back(&mut node);
        }
        if let Some(evaluation) = node.evaluation
            && !principal
            && may_prune
            && let Some(score) = self.prune_node(&node, evaluation)
        {
            return score;
        }
        if query.depth >= UNHINTED_REDUCTION_DEPTH && query.kind != Kind::All && may_prune && node.hint().is_none() {
            node.query.depth -= 1;
        }
        self.search_moves(&node)
    }

    /// Learns from what the opponent's last move did to the evaluation, and makes up for a reduction that it belies.
    #[inline(always)]
    fn look_back(&mut self, node: &mut Node<'_>) {
        let last = *self.frame(-1);
        let Some((ours, theirs)) = node.evaluation.zip(last.evaluation) else { return };
        let (their_gain, parameters) = (-ours - theirs, &self.parameters);
        if last.was_quiet && node.entry.is_none() {
            let bonus = their_gain * parameters.gain_bonus / 16;
            self.history.reward_slot(last.quiet_slot, bonus.clamp(-parameters.gain_limit, parameters.gain_limit));
        }
        if last.reduction >= DEEP_REDUCTION && their_gain > parameters.hindsight_gain {
            node.query.depth += 1;
        } else if last.reduction > 0 && node.query.depth >= 2 && -their_gain > parameters.hindsight_loss {
            node.query.depth -= 1;
        }
    }

    /// Begins any node below the root, and gives its score if it needs no search.
    #[inline(always)]
    pub fn enter(&mut self, position: &Position, principal: bool) -> Option<i32> {
        if principal {
            self.lines[self.ply].clear();
            self.deepest_ply = self.deepest_ply.max(self.ply);
        }
        (self.stopped || self.ply >= MAX_PLY - 1 || self.is_draw(position)).then_some(DRAW)
    }

    #[inline(always)]
    fn probe_tablebase(&mut self, position: &Position) -> Option<i32> {
        let tablebase = self.tablebase?;
        if position.halfmove_clock() != 0
            || position.castling_rooks().any()
            || position.occupied().count() > tablebase.max_pieces()
        {
            return None;
        }
        let result = tablebase.probe(position)?;
        self.tablebase_hits += 1;
        Some(match result {
            Ordering::Greater => TABLEBASE_WIN - self.ply as i32,
            Ordering::Equal => DRAW,
            Ordering::Less => self.ply as i32 - TABLEBASE_WIN,
        })
    }

    #[inline(always)]
    pub fn assess<'p>(&mut self, position: &'p Position, query: Query, entry: Option<Entry>) -> Node<'p> {
        let was_principal = query.kind == Kind::Principal || entry.is_some_and(|entry| entry.was_principal);
        let mut node =
            Node { position, query, entry, was_principal, raw_evaluation: DRAW, evaluation: None, improving: false };
        if query.excluded.is_some() {
            node.evaluation = self.frame(0).evaluation;
            node.raw_evaluation = node.evaluation.unwrap_or(DRAW);
        } else if !position.in_check() {
            node.raw_evaluation = match entry {
                Some(entry) => entry.evaluation,
                None => self.evaluate(position),
            };
            node.evaluation = Some(self.corrected(position, node.raw_evaluation));
            if entry.is_none() {
                self.table.store(position.hash(), self.ply, node.result(None, DRAW, 0, Bound::None));
            }
        }
        let before = self.frame(-2).evaluation.or(self.frame(-4).evaluation);
        node.improving = node.evaluation.is_some() && node.evaluation > before;
        self.frame(0).evaluation = node.evaluation;
        if query.excluded.is_none() {
            self.frame(0).double_extensions = self.frame(-1).double_extensions;
        }
        self.frame(1).killer = None;
        self.frame(2).cutoffs = 0;
        node
    }

    /// A score, if the node is so far outside its window that a full search is not worth its cost.
    #[inline(always)]
    fn prune_node(&mut self, node: &Node<'_>, evaluation: i32) -> Option<i32> {
        let Query { depth, beta, .. } = node.query;
        // Margins mean nothing against a known result; there the search must find the shortest way.
        if beta.abs() > MAX_ESTIMATE {
            return None;
        }
        let estimate = match node.entry {
            Some(entry) if entry.settles(evaluation) && !is_decisive(entry.score) => entry.score,
            _ => evaluation,
        };
        let margin = self.parameters.reverse_futility_margin * depth
            + self.parameters.reverse_futility_growth * depth * depth
            - self.parameters.reverse_futility_relief * i32::from(node.improving)
            + self.parameters.reverse_futility_doubt * node.doubt() / 64;
        if depth <= self.parameters.reverse_futility_depth && estimate - margin.max(0) >= beta {
            return Some((estimate + beta) / 2);
        }
        // A somewhat shallower search has beaten beta by far.
        let far = beta + self.parameters.stored_probcut_margin;
        if node.entry.is_some_and(|entry| entry.depth >= depth - 2 && entry.score >= far && entry.settles(far)) {
            return Some(far);
        }
        if estimate >= beta
            && evaluation + self.parameters.null_move_relief * depth >= beta + self.parameters.null_move_margin
            && let Some(score) = self.try_null_move(node, estimate - beta)
        {
            return Some(score);
        }
        self.try_probcut(node, evaluation)
    }

    /// If even passing holds beta, a real move surely does; with only pawns left, passing may be the best "move".
    #[inline(always)]
    fn try_null_move(&mut self, node: &Node<'_>, lead: i32) -> Option<i32> {
        let Query { depth, beta, kind, .. } = node.query;
        if depth < self.parameters.null_move_depth
            || self.frame(-1).arrival == Arrival::NONE
            || !node.position.has_officers(node.position.turn())
        {
            return None;
        }
        let reduction = (self.parameters.null_move_reduction + self.parameters.null_move_reduction_per_ply * depth)
            / 1024
            + (lead / NULL_MOVE_LEAD_PER_PLY).min(3);
        let mut child = node.position.clone();
        self.pass(node.position, &mut child);
        let score = -self.search(&child, Query::reaches(1 - beta, depth - reduction, kind.opposite()));
        self.ascend();
        (score >= beta).then_some(if score >= DECISIVE { beta } else { score })
    }

    /// A capture that beats beta by a wide margin in a shallow search would almost surely beat it in a deep one.
    #[inline(always)]
    fn try_probcut(&mut self, node: &Node<'_>, evaluation: i32) -> Option<i32> {
        let (position, Query { depth, beta, kind, .. }) = (node.position, node.query);
        let (target, shallow) = (beta + self.parameters.probcut_margin, depth - PROBCUT_REDUCTION);
        if depth < self.parameters.probcut_depth
            || node.entry.is_some_and(|entry| entry.depth > shallow && entry.score < target)
        {
            return None;
        }
        // A centipawn of material is worth about two score units.
        let mut picker = Picker::noisy(node.hint(), ((target - evaluation) / 2).max(0));
        let context = self.noisy_context();
        while let Some(mv) = picker.next(position, self.history, &context) {
            let mut child = position.clone();
            self.play(position, mv, &mut child);
            let mut score = -self.quiesce(&child, false, -target, 1 - target, 0);
            if score >= target {
                score = -self.search(&child, Query::reaches(1 - target, shallow, kind.opposite()));
            }
            self.take_back();
            if self.stopped {
                return Some(DRAW);
            }
            if score >= target {
                self.table.store(position.hash(), self.ply, node.result(Some(mv), score, shallow + 1, Bound::Lower));
                return Some(score);
            }
        }
        None
    }
}
