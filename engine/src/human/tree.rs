//! A tree search guided by the actor and the critic: Gumbel AlphaZero (Danihelka and others, 2022). It improves on the
//! policy even with a few simulations, which is what makes self-play affordable on a processor.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::vectors::softmax;
use super::{Evaluator, Mover, Network, chance};
use crate::board::{Ending, Game, Move};

/// The root tries one move for so many simulations, up to `MAX_CANDIDATES`, and halves their number in each phase.
const SIMULATIONS_A_CANDIDATE: u32 = 3;
const MAX_CANDIDATES: u32 = 16;
/// A move's value counts in its log-odds as `VALUE_WEIGHT` times these visits and those of the most visited move.
const IMAGINED_VISITS: f32 = 50.0;
const VALUE_WEIGHT: f32 = 0.2;

struct Edge {
    mv: Move,
    probability: f32,
    logit: f32,
    visits: u32,
    /// For the side that makes the move.
    value_sum: f32,
    child: Option<usize>,
}

/// One with no edges is the end of the game.
struct Node {
    value: f32,
    edges: Vec<Edge>,
}

impl Node {
    /// The critic's value, mixed with what the search has found. It stands in for the moves that were never tried.
    fn mixed_value(&self) -> f32 {
        let (mut visits, mut weight, mut weighted) = (0.0, f32::MIN_POSITIVE, 0.0);
        for edge in self.edges.iter().filter(|edge| edge.visits > 0) {
            visits += edge.visits as f32;
            weight += edge.probability;
            weighted += edge.probability * edge.value_sum / edge.visits as f32;
        }
        (self.value + visits * weighted / weight) / (1.0 + visits)
    }

    /// The logits of the policy, raised for the moves that have turned out well.
    fn improved_logits(&self) -> Vec<f32> {
        let most_visits = self.edges.iter().map(|edge| edge.visits).max().unwrap_or(0);
        let (weight, untried) = ((IMAGINED_VISITS + most_visits as f32) * VALUE_WEIGHT, self.mixed_value());
        let value = |edge: &Edge| if edge.visits == 0 { untried } else { edge.value_sum / edge.visits as f32 };
        self.edges.iter().map(|edge| edge.logit + weight * value(edge)).collect()
    }

    fn improved_policy(&self) -> Vec<f32> {
        let mut logits = self.improved_logits();
        softmax(&mut logits);
        logits
    }

    /// The move whose visits lag furthest behind the improved policy.
    fn most_neglected(&self) -> usize {
        let visits = 1 + self.edges.iter().map(|edge| edge.visits).sum::<u32>();
        let policy = self.improved_policy();
        let lag = |index: usize| policy[index] - self.edges[index].visits as f32 / visits as f32;
        (0..self.edges.len()).max_by(|&a, &b| lag(a).total_cmp(&lag(b))).expect("the game goes on here")
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub mv: Move,
    /// The search's improvement on the actor, over every legal move.
    pub policy: Vec<(Move, f32)>,
    /// The search's improvement on the critic.
    pub value: f32,
}

pub struct TreeSearch {
    evaluator: Evaluator,
    nodes: Vec<Node>,
}

impl TreeSearch {
    /// Whom the network stands for when it plays as well as it can.
    pub const MOVER: Mover = Mover::rated(2400);
    /// A result counts this much less for each ply that it is away, so that a won game gets won.
    pub const DISCOUNT: f32 = 0.995;

    pub fn new(network: Arc<Network>) -> TreeSearch {
        TreeSearch { evaluator: Evaluator::new(network), nodes: Vec::new() }
    }

    /// With a `noise` of 1 the move is drawn from the improved policy, and with 0 it is the best. None if there is no
    /// legal move.
    pub fn plan(&mut self, game: &Game, simulations: u32, noise: f32, seed: u64, stop: &AtomicBool) -> Option<Plan> {
        let root = self.judge(game);
        let mut random = chance::for_turn(seed, game);
        let luck: Vec<f32> = root.edges.iter().map(|_| noise * random.gumbel()).collect();
        let mut candidates: Vec<usize> = (0..root.edges.len()).collect();
        self.nodes.clear();
        self.nodes.push(root);
        let keep_best = |candidates: &mut Vec<usize>, root: &Node, count: usize| {
            let logits = root.improved_logits();
            candidates.sort_by(|&a, &b| (logits[b] + luck[b]).total_cmp(&(logits[a] + luck[a])));
            candidates.truncate(count);
        };

        let count = (simulations / SIMULATIONS_A_CANDIDATE).clamp(1, MAX_CANDIDATES);
        keep_best(&mut candidates, &self.nodes[0], count as usize);
        let mut left = simulations as usize;
        while candidates.len() > 1 && !stop.load(Ordering::Relaxed) {
            let phases_left = candidates.len().next_power_of_two().ilog2() as usize;
            for _ in 0..(left / phases_left / candidates.len()).max(1) {
                candidates.iter().for_each(|&edge| self.simulate(game, edge));
                left = left.saturating_sub(candidates.len());
            }
            let half = candidates.len().div_ceil(2);
            keep_best(&mut candidates, &self.nodes[0], half);
        }
        let root = &self.nodes[0];
        let (chosen, policy) = (&root.edges[*candidates.first()?], root.improved_policy());
        let tried = root.edges.iter().zip(&policy).filter(|(edge, _)| edge.visits > 0);
        let gain: f32 = tried.map(|(edge, share)| share * (edge.value_sum / edge.visits as f32 - root.value)).sum();
        let policy = root.edges.iter().map(|edge| edge.mv).zip(policy).collect();
        Some(Plan { mv: chosen.mv, policy, value: root.value + gain })
    }

    /// Walks down from one of the root's moves to a new position, and carries its value back.
    fn simulate(&mut self, root: &Game, first_edge: usize) {
        let (mut game, mut path) = (root.clone(), Vec::new());
        let (mut node, mut edge) = (0, first_edge);
        let mut value = loop {
            path.push((node, edge));
            game.play(self.nodes[node].edges[edge].mv);
            let Some(child) = self.nodes[node].edges[edge].child else {
                let leaf = match game.ending() {
                    Some(Ending::Checkmate) => Node { value: -1.0, edges: Vec::new() },
                    Some(_) => Node { value: 0.0, edges: Vec::new() },
                    None => self.judge(&game),
                };
                let value = leaf.value;
                self.nodes[node].edges[edge].child = Some(self.nodes.len());
                self.nodes.push(leaf);
                break value;
            };
            if self.nodes[child].edges.is_empty() {
                break self.nodes[child].value;
            }
            (node, edge) = (child, self.nodes[child].most_neglected());
        };
        for (node, edge) in path.into_iter().rev() {
            value *= -TreeSearch::DISCOUNT;
            let edge = &mut self.nodes[node].edges[edge];
            edge.visits += 1;
            edge.value_sum += value;
        }
    }

    fn judge(&mut self, game: &Game) -> Node {
        let judgement = self.evaluator.judge(game, TreeSearch::MOVER);
        let edges = judgement.policy.into_iter().map(|(mv, probability)| {
            let logit = probability.max(f32::MIN_POSITIVE).ln();
            Edge { mv, probability, logit, visits: 0, value_sum: 0.0, child: None }
        });
        Node { value: judgement.value, edges: edges.collect() }
    }
}
