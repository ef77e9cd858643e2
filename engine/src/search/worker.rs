//! The state of one running search, and the steps that every kind of node shares.

use std::sync::atomic::Ordering::Relaxed;

use super::history::{Arrival, Context, History, QuietSlot};
use super::score::MAX_PLY;
use super::{Control, Limits, Parameters, Searcher, Table, Tablebase};
use crate::board::{Checks, Game, Move, Position, Threats};
use crate::eval;
use crate::nnue::{Accumulators, Network};
use crate::simd::Simd;

/// The clock and the stop flag are read this often: well under a millisecond apart.
const NODES_BETWEEN_CHECKS: u64 = 1_024;
/// Frames before the root's, so that looking back needs no test.
const LOOK_BACK: usize = 5;
/// The evaluation fades to half as the fifty-move count runs out.
const FADE_PLIES: i32 = 200;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The move being searched from here.
    pub arrival: Arrival,
    pub was_quiet: bool,
    /// Meaningful only for a quiet move of the main search.
    pub quiet_slot: QuietSlot,
    /// The plies by which that move's search is being cut short.
    pub reduction: i32,
    /// Corrected; none in check.
    pub evaluation: Option<i32>,
    pub killer: Option<Move>,
    /// How many of this ply's nodes have failed high since their grandparent began.
    pub cutoffs: i32,
    pub double_extensions: i32,
    /// How far back a repetition could lie: a null move is a barrier, as a capture is.
    reversible_plies: usize,
}

pub(super) struct Worker<'a, S> {
    pub simd: S,
    pub table: &'a Table,
    pub tablebase: Option<&'a dyn Tablebase>,
    pub parameters: Parameters,
    pub history: &'a mut History,
    pub control: Control<'a>,
    network: &'a Network,
    accumulators: &'a mut Accumulators,
    frames: [Frame; LOOK_BACK + MAX_PLY + 2],
    /// Of every position before the present one, in the game and then in the search.
    hashes: Vec<u64>,
    /// The best line from each ply.
    pub lines: Vec<Vec<Move>>,
    pub ply: usize,
    pub root_depth: i32,
    pub deepest_ply: usize,
    pub nodes: u64,
    pub tablebase_hits: u64,
    /// Once set, every score is meaningless and nothing may be stored.
    pub stopped: bool,
    /// Whether every move is searched to the full depth, as the proof of a mate needs.
    pub exhaustive: bool,
    node_limit: u64,
    deadline_ms: Option<u64>,
    next_check: u64,
    nodes_shared: u64,
}

impl<'a, S: Simd> Worker<'a, S> {
    pub fn new(simd: S, searcher: &'a mut Searcher, game: &Game, limits: &Limits, control: Control<'a>) -> Self {
        let Searcher { setup, history, accumulators } = searcher;
        simd.run(
            #[inline(always)]
            || accumulators.start(simd, &setup.network, game.position()),
        );
        let frame = Frame {
            arrival: Arrival::NONE,
            was_quiet: false,
            quiet_slot: QuietSlot::default(),
            reduction: 0,
            evaluation: None,
            killer: None,
            cutoffs: 0,
            double_extensions: 0,
            reversible_plies: game.earlier_hashes().len(),
        };
        let node_limit = limits.nodes.unwrap_or(u64::MAX);
        Worker {
            simd,
            table: &setup.table,
            tablebase: setup.tablebase.as_deref(),
            parameters: setup.parameters,
            history,
            control,
            network: &setup.network,
            accumulators,
            frames: [frame; _],
            hashes: game.earlier_hashes().to_vec(),
            lines: vec![Vec::new(); MAX_PLY + 1],
            ply: 0,
            root_depth: 0,
            deepest_ply: 0,
            nodes: 0,
            tablebase_hits: 0,
            stopped: false,
            exhaustive: limits.proof_depth().is_some(),
            node_limit,
            deadline_ms: limits.deadline_ms(),
            next_check: node_limit.min(NODES_BETWEEN_CHECKS),
            nodes_shared: 0,
        }
    }

    /// The frame `offset` plies below the present one; above it, if negative.
    #[inline(always)]
    pub fn frame(&mut self, offset: isize) -> &mut Frame {
        &mut self.frames[(LOOK_BACK + self.ply).wrapping_add_signed(offset)]
    }

    #[inline(always)]
    pub fn last_moves(&mut self) -> [Arrival; 2] {
        [self.frame(-1).arrival, self.frame(-2).arrival]
    }

    /// The moves that the one made at `offset` continues.
    #[inline(always)]
    pub fn earlier_moves(&mut self, offset: isize) -> [Arrival; 3] {
        [self.frame(offset - 1).arrival, self.frame(offset - 2).arrival, self.frame(offset - 4).arrival]
    }

    #[inline(always)]
    pub fn context(&mut self, position: &Position) -> Context {
        Context { threats: position.threats(), checks: position.checks(), ..self.noisy_context() }
    }

    /// Cheaper, for where quiet moves hardly count.
    #[inline(always)]
    pub fn noisy_context(&mut self) -> Context {
        let Parameters { continuation_weight, check_bonus, escape_bonus, .. } = self.parameters;
        let (threats, checks) = (Threats::NONE, Checks::NONE);
        Context { threats, checks, check_bonus, escape_bonus, earlier: self.earlier_moves(0), continuation_weight }
    }

    /// Turns `child`, a copy of the present position, into the one after `mv`, and descends to it.
    #[inline(always)]
    pub fn play(&mut self, position: &Position, mv: Move, child: &mut Position) {
        let change = position.change(mv);
        child.apply(&change);
        self.accumulators.push(change, child);
        let frame = self.frame(0);
        (frame.arrival, frame.was_quiet) = (Arrival::of(position, mv), !position.is_noisy(mv));
        let reversible_plies = (frame.reversible_plies + 1).min(usize::from(child.halfmove_clock()));
        self.descend(position, reversible_plies);
    }

    #[inline(always)]
    pub fn take_back(&mut self) {
        self.accumulators.pop();
        self.ascend();
    }

    /// Descends by a null move; return with [`Worker::ascend`].
    #[inline(always)]
    pub fn pass(&mut self, position: &Position, child: &mut Position) {
        child.pass_turn();
        self.table.prefetch(child.hash());
        let frame = self.frame(0);
        (frame.arrival, frame.was_quiet) = (Arrival::NONE, false);
        self.descend(position, 0);
    }

    #[inline(always)]
    fn descend(&mut self, from: &Position, reversible_plies: usize) {
        self.hashes.push(from.hash());
        self.ply += 1;
        self.frame(0).reversible_plies = reversible_plies;
        self.nodes += u64::from(!self.stopped);
        if self.nodes >= self.next_check {
            self.check_limits();
        }
    }

    #[inline(always)]
    pub fn ascend(&mut self) {
        self.hashes.pop();
        self.ply -= 1;
    }

    #[cold]
    #[inline(never)]
    pub fn check_limits(&mut self) {
        self.next_check = self.node_limit.min(self.nodes + NODES_BETWEEN_CHECKS);
        let fresh = self.nodes - std::mem::replace(&mut self.nodes_shared, self.nodes);
        let all_nodes = self.control.shared_nodes.map_or(self.nodes, |total| total.fetch_add(fresh, Relaxed) + fresh);
        self.stopped |= all_nodes >= self.node_limit
            || self.control.stop.load(Relaxed)
            || self.deadline_ms.is_some_and(|deadline| self.control.has_reached(deadline));
    }

    /// One repetition is a draw if it lies within the search, since it could be repeated again.
    #[inline(always)]
    pub fn is_draw(&mut self, position: &Position) -> bool {
        if position.halfmove_clock() >= 100 {
            return !position.in_check() || !position.legal_moves().is_empty();
        }
        let (mut distance, mut seen) = (4, false);
        while distance <= self.frame(0).reversible_plies {
            if self.hashes[self.hashes.len() - distance] == position.hash() {
                if seen || distance < self.ply {
                    return true;
                }
                seen = true;
            }
            distance += 2;
        }
        position.has_insufficient_material()
    }

    /// The evaluation as the table stores it, free of anything that depends on the path here.
    #[inline(always)]
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        if let Some(score) = eval::known_ending(position) {
            return score;
        }
        eval::temper(position, self.accumulators.evaluate(self.simd, self.network, position))
    }

    #[inline(always)]
    pub fn corrected(&mut self, position: &Position, evaluation: i32) -> i32 {
        if evaluation.abs() > eval::MAX_ESTIMATE {
            return evaluation;
        }
        let last_moves = self.last_moves();
        let correction = self.history.correction(position, last_moves) * self.parameters.correction_weight / 1024;
        evaluation * (FADE_PLIES - i32::from(position.halfmove_clock()).min(100)) / FADE_PLIES + correction
    }

    /// Makes `mv` and the child's line the best line from here.
    pub fn extend_line(&mut self, mv: Move) {
        let (own, deeper) = self.lines.split_at_mut(self.ply + 1);
        let line = &mut own[self.ply];
        line.clear();
        line.push(mv);
        line.extend_from_slice(&deeper[0]);
    }
}
