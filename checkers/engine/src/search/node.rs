//! The search of one position. There is no null move, since having to move is what loses most games of checkers.

use std::sync::atomic::Ordering::Relaxed;

use kempelen_checkers::{Game, Move, MoveList, Position, QUIET_PLY_LIMIT};
use kempelen_engine::search::{
    Bound, Control, Entry, INFINITE, Limits, MATE, MAX_PLY, TABLEBASE_WIN, Table, is_decisive,
};
use kempelen_engine::simd::Simd;

use super::Searcher;
use crate::network::{Accumulators, Weights};
use crate::tables::Tables;

const NODES_BETWEEN_CLOCK_READINGS: u64 = 2_048;
/// Keeps the network's scores clear of proved ones.
const MAX_ESTIMATE: i32 = 20_000;
const MAX_HISTORY: i32 = 16_384;

/// With no capture in the air, a position that clears beta by so much, and as much again for each ply, is not searched.
const SAFE_LEAD: i32 = 60;
const MAX_SAFE_LEAD_DEPTH: i32 = 8;
/// A search so much shallower that clears beta by so much is trusted.
const PROBE_REDUCTION: i32 = 4;
const PROBE_MARGIN: i32 = 180;
/// A position that the table has no move for is searched a ply less from this depth.
const MIN_UNKNOWN_DEPTH: i32 = 4;

/// How well each step has done, by side, start and end.
pub struct History(Box<[[[i16; 64]; 64]; 2]>);

impl History {
    pub fn new() -> History {
        History(bytemuck::zeroed_box())
    }

    #[inline(always)]
    fn of(&mut self, position: &Position, mv: Move) -> &mut i16 {
        let is_king = usize::from(position.kings().contains(mv.from()));
        &mut self.0[position.turn() as usize][(mv.from().index() + 32 * is_king) % 64][mv.to().index() % 64]
    }

    #[inline(always)]
    fn reward(&mut self, position: &Position, mv: Move, bonus: i32) {
        let score = self.of(position, mv);
        *score += (bonus - i32::from(*score) * bonus.abs() / MAX_HISTORY) as i16;
    }
}

/// The plies by which a step is searched less, for coming late in a deep search and for its poor `history`.
#[inline(always)]
fn reduction(depth: i32, tried: usize, history: i32) -> i32 {
    let lateness = depth.pow(2).ilog2() * (tried + 1).pow(2).ilog2();
    ((100 + lateness as i32 * 220 / 16 - history / 32) / 256).max(0)
}

/// A position, and where in the search it is.
#[derive(Clone, Copy)]
pub struct Place {
    position: Position,
    ply: usize,
    /// Since the last capture or man's move.
    quiet_plies: usize,
    /// For [`Accumulators::evaluate`].
    slot: usize,
}

impl Place {
    pub fn root(game: &Game) -> Place {
        Place { position: *game.position(), ply: 0, quiet_plies: game.earlier().len(), slot: 0 }
    }

    #[inline(always)]
    pub fn after(&self, mv: Move, was_evaluated: bool) -> Place {
        Place {
            position: self.position.play(mv),
            ply: self.ply + 1,
            quiet_plies: if self.position.is_progress(mv) { 0 } else { self.quiet_plies + 1 },
            slot: self.slot + usize::from(was_evaluated),
        }
    }
}

pub struct Worker<'a, S> {
    simd: S,
    table: &'a Table,
    weights: &'a Weights,
    history: &'a mut History,
    accumulators: &'a mut Accumulators,
    pub endgames: Option<&'a Tables>,
    pub control: Control<'a, Move>,
    /// The keys of the game's positions that could be repeated, the root's, and those of the present line.
    keys: Vec<u64>,
    root_index: usize,
    deadline_ms: Option<u64>,
    max_nodes: u64,
    next_check: u64,
    shared_nodes: u64,
    pub nodes: u64,
    pub table_hits: u64,
    pub deepest_ply: usize,
    /// Not before the first iteration has given a move.
    pub may_stop: bool,
    pub is_stopped: bool,
}

impl<'a, S: Simd> Worker<'a, S> {
    pub fn new(
        simd: S,
        searcher: &'a mut Searcher,
        game: &Game,
        limits: &Limits<Move>,
        control: Control<'a, Move>,
    ) -> Self {
        let Searcher { setup, history, accumulators } = searcher;
        let mut keys: Vec<u64> = game.earlier().iter().map(Position::key).collect();
        keys.resize(keys.len() + MAX_PLY + 1, game.position().key());
        Worker {
            simd,
            table: &setup.table,
            weights: &setup.weights,
            history,
            accumulators,
            endgames: setup.endgames.as_deref(),
            control,
            keys,
            root_index: game.earlier().len(),
            deadline_ms: limits.deadline_ms(),
            max_nodes: limits.nodes.unwrap_or(u64::MAX),
            next_check: 0,
            shared_nodes: 0,
            nodes: 0,
            table_hits: 0,
            deepest_ply: 0,
            may_stop: false,
            is_stopped: false,
        }
    }

    pub fn share_nodes(&mut self) {
        self.control.shared_nodes.inspect(|shared| _ = shared.fetch_add(self.nodes - self.shared_nodes, Relaxed));
        self.shared_nodes = self.nodes;
    }

    #[cold]
    fn check_limits(&mut self) {
        self.share_nodes();
        self.next_check = (self.nodes + NODES_BETWEEN_CLOCK_READINGS).min(self.max_nodes);
        let is_late = self.deadline_ms.is_some_and(|deadline| self.control.has_reached(deadline));
        self.is_stopped |=
            self.may_stop && (is_late || self.nodes >= self.max_nodes || self.control.stop.load(Relaxed));
    }

    /// `first`, and the best moves after it as far as the hash table remembers them.
    pub fn expected_line(&self, root: &Position, first: Move, max_length: usize) -> Vec<Move> {
        let (mut position, mut line) = (root.play(first), vec![first]);
        while line.len() < max_length {
            let (moves, entry) = (position.legal_moves(), self.table.probe::<u8>(position.key(), 0));
            let index = if moves.len() == 1 { Some(0) } else { entry.and_then(|entry| entry.mv) };
            let Some(&mv) = index.and_then(|index| moves.get(usize::from(index))) else { break };
            position = position.play(mv);
            line.push(mv);
        }
        line
    }

    /// A position's score is scaled down as the forty moves run out, so that the side that is ahead gets on with it.
    #[inline(always)]
    fn evaluate(&mut self, at: &Place) -> i32 {
        let score = self.accumulators.evaluate(self.simd, self.weights, &at.position, at.slot);
        score.clamp(-MAX_ESTIMATE, MAX_ESTIMATE) * (128 - at.quiet_plies.min(QUIET_PLY_LIMIT) as i32) / 128
    }

    #[inline(always)]
    fn probe_endgames(&mut self, at: &Place) -> Option<i32> {
        let result = self.endgames?.probe(&at.position)?;
        self.table_hits += 1;
        Some(result as i32 * (TABLEBASE_WIN - at.ply as i32))
    }

    /// One repetition counts as a draw, since what could be repeated once can be repeated twice.
    #[inline(always)]
    fn is_drawn(&mut self, at: &Place, key: u64) -> bool {
        let index = self.root_index + at.ply;
        self.keys[index] = key;
        at.quiet_plies >= 4
            && (at.quiet_plies >= QUIET_PLY_LIMIT && at.position.has_step()
                || (2..=at.quiet_plies / 2).any(|moves_ago| self.keys[index - 2 * moves_ago] == key))
    }

    /// The score for the side to move. `PRINCIPAL` says that the window is open.
    pub fn search<const PRINCIPAL: bool>(&mut self, at: &Place, depth: i32, alpha: i32, beta: i32) -> i32 {
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            || self.visit::<PRINCIPAL>(at, depth, alpha, beta),
        )
    }

    fn quiesce(&mut self, at: &Place, alpha: i32, beta: i32) -> i32 {
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            || self.play_out_captures(at, alpha, beta),
        )
    }

    /// Nobody may stand pat, since capturing is compulsory.
    #[inline(always)]
    fn play_out_captures(&mut self, at: &Place, mut alpha: i32, beta: i32) -> i32 {
        self.nodes += 1;
        if let Some(score) = self.probe_endgames(at) {
            return score;
        }
        if at.position.jumpers().is_empty() || at.ply >= MAX_PLY {
            return if at.position.has_step() { self.evaluate(at) } else { at.ply as i32 - MATE };
        }
        let (mut moves, mut best) = (MoveList::new(), -INFINITE);
        at.position.add_legal_moves(&mut moves);
        for &mv in &moves {
            best = best.max(-self.quiesce(&at.after(mv, false), -beta, -alpha));
            alpha = alpha.max(best);
            if best >= beta {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn visit<const PRINCIPAL: bool>(&mut self, at: &Place, mut depth: i32, mut alpha: i32, beta: i32) -> i32 {
        let (position, key) = (&at.position, at.position.key());
        if self.is_drawn(at, key) {
            self.nodes += 1;
            return 0;
        }
        if depth <= 0 || at.ply >= MAX_PLY {
            return self.play_out_captures(at, alpha, beta);
        }
        self.table.prefetch(key);
        self.nodes += 1;
        if self.nodes >= self.next_check {
            self.check_limits();
        }
        if PRINCIPAL {
            self.deepest_ply = self.deepest_ply.max(at.ply);
        }
        if let Some(score) = self.probe_endgames(at) {
            return score;
        }

        let is_quiet = position.jumpers().is_empty();
        let mut moves = MoveList::new();
        if !is_quiet {
            position.add_legal_moves(&mut moves);
            if let [only] = moves[..] {
                // A forced capture costs no depth.
                return -self.search::<PRINCIPAL>(&at.after(only, false), depth, -beta, -alpha);
            }
        } else if !position.has_step() {
            return at.ply as i32 - MATE;
        }

        let estimate = if is_quiet { self.evaluate(at) } else { 0 };
        let may_prune = !PRINCIPAL && is_quiet && !is_decisive(beta);
        let has_safe_lead = depth <= MAX_SAFE_LEAD_DEPTH && estimate - SAFE_LEAD * (depth + 1) >= beta;
        if may_prune && has_safe_lead && position.passed().jumpers().is_empty() {
            return (estimate + beta) / 2;
        }
        let entry = self.table.probe::<u8>(key, at.ply);
        if let Some(entry) = entry
            && !PRINCIPAL
            && entry.depth >= depth
            && entry.settles(beta)
        {
            return entry.score;
        }
        let raised = beta + PROBE_MARGIN;
        if may_prune && depth >= PROBE_REDUCTION && estimate >= raised {
            let score = self.search::<false>(at, depth - PROBE_REDUCTION, raised - 1, raised);
            if score >= raised {
                return if is_decisive(score) { score } else { score - PROBE_MARGIN };
            }
        }
        let hashed = entry.and_then(|entry| entry.mv).map(usize::from);
        depth -= i32::from(hashed.is_none() && depth >= MIN_UNKNOWN_DEPTH);

        if is_quiet {
            position.add_legal_moves(&mut moves);
        }
        // Each is a move's promise, with its place in the list in the low byte.
        let mut order = arrayvec::ArrayVec::<i32, 192>::new();
        for (index, &mv) in moves.iter().enumerate() {
            let promise = match is_quiet {
                _ if hashed == Some(index) => 4 * MAX_HISTORY,
                true => i32::from(*self.history.of(position, mv)),
                false => (mv.captured().size() + (mv.captured() & position.kings()).size()) as i32,
            };
            order.push(promise << 8 | index as i32);
        }

        let (mut best, mut best_index, mut bound) = (-INFINITE, None, Bound::Upper);
        for tried in 0..order.len() {
            for later in tried + 1..order.len() {
                (order[tried], order[later]) = (order[tried].max(order[later]), order[tried].min(order[later]));
            }
            let (index, promise) = (order[tried] as u8, order[tried] >> 8);
            let next = at.after(moves[usize::from(index)], is_quiet);
            let next_depth = depth - i32::from(order.len() > 1);
            let mut score = alpha + 1;
            if tried > 0 {
                let reduction =
                    if is_quiet && depth >= 2 { reduction(depth, tried, promise).min(next_depth) } else { 0 };
                score = -self.search::<false>(&next, next_depth - reduction, -alpha - 1, -alpha);
                if score > alpha && reduction > 0 {
                    score = -self.search::<false>(&next, next_depth, -alpha - 1, -alpha);
                }
            }
            if tried == 0 || PRINCIPAL && score > alpha {
                score = -self.search::<PRINCIPAL>(&next, next_depth, -beta, -alpha);
            }
            if self.is_stopped {
                return 0;
            }
            best = best.max(score);
            if score > alpha {
                (alpha, best_index, bound) = (score, Some(index), Bound::Exact);
            }
            if score >= beta {
                bound = Bound::Lower;
                if is_quiet {
                    let bonus = (160 * depth - 80).min(1_600);
                    self.history.reward(position, moves[usize::from(index)], bonus);
                    for &failed in &order[..tried] {
                        self.history.reward(position, moves[usize::from(failed as u8)], -bonus);
                    }
                }
                break;
            }
        }
        let entry = Entry { mv: best_index, score: best, evaluation: 0, depth, bound, was_principal: PRINCIPAL };
        self.table.store(key, at.ply, entry);
        best
    }
}
