//! The opponents that play like people. Each draws its move from the policy. The stronger ones first tilt the policy
//! towards what a short search likes, which keeps them to moves that a person would think of.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Evaluator, Mover, Network, Speed, chance};
use crate::board::{Game, Move};
use crate::eval::MAX_ESTIMATE;
use crate::random::Random;
use crate::search::{Control, Limits, Line, Score, Searcher};

/// A move is considered only if its probability is this much of the cube of the likeliest destination's. So an obvious
/// recapture is made at any temperature, and errors come where people make them.
const LEAST_SHARE: f32 = 0.04;
/// The search weighs no more of the likeliest moves than this.
const MAX_WEIGHED: usize = 8;
/// The depth at which every opponent knows how it stands, to resign or to finish.
const GLANCE_DEPTH: u32 = 2;
/// Bounds the time in a position with a great many captures.
const MAX_NODES: u64 = 200_000;
/// An opponent that has had a won ending for so many plies with no progress plays the search's move, since the policy
/// has seen few such endings: people resign them.
const DITHERING_PLIES: u8 = 10;
const TECHNIQUE_DEPTH: u32 = 8;
/// For the same reason the policy is careless when this far behind, in pawns.
const HOPELESS: f32 = -8.0;

#[derive(Clone, Copy)]
struct Style {
    rating: f32,
    /// Above 1 it evens out the policy.
    temperature: f32,
    /// What the difference between a lost game and a won one adds to a move's log-odds.
    search_weight: f32,
    depth: f32,
    /// What each pawn saved adds to a move's log-odds in a hopeless position.
    stubbornness: f32,
}

/// The ratings between these are interpolated. `docs/benchmarks.md` tells how they were fitted.
const STYLES: [Style; 7] = [
    Style { rating: 400.0, temperature: 3.8, search_weight: 0.0, depth: 2.0, stubbornness: 0.0 },
    Style { rating: 600.0, temperature: 2.1, search_weight: 0.0, depth: 2.0, stubbornness: 0.0 },
    Style { rating: 800.0, temperature: 1.38, search_weight: 0.0, depth: 2.0, stubbornness: 0.0 },
    Style { rating: 1100.0, temperature: 1.0, search_weight: 0.0, depth: 2.0, stubbornness: 0.8 },
    Style { rating: 1500.0, temperature: 1.0, search_weight: 1.1, depth: 3.0, stubbornness: 0.8 },
    Style { rating: 1900.0, temperature: 0.9, search_weight: 8.0, depth: 4.0, stubbornness: 0.8 },
    Style { rating: 2200.0, temperature: 0.85, search_weight: 13.0, depth: 5.5, stubbornness: 0.8 },
];

impl Style {
    fn at(rating: u16) -> Style {
        let rating = f32::from(rating);
        let upper = STYLES.iter().position(|style| style.rating >= rating).unwrap_or(STYLES.len() - 1).max(1);
        let (low, high) = (STYLES[upper - 1], STYLES[upper]);
        let share = ((rating - low.rating) / (high.rating - low.rating)).clamp(0.0, 1.0);
        let between = |low: f32, high: f32| low + share * (high - low);
        Style {
            rating,
            temperature: between(low.temperature, high.temperature),
            search_weight: between(low.search_weight, high.search_weight),
            depth: between(low.depth, high.depth),
            stubbornness: between(low.stubbornness, high.stubbornness),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub mv: Move,
    /// The best that the opponent sees in the position.
    pub score: Score,
    /// The entropy of the policy in nats: 0 for an obvious move, and about 2.5 for a quiet position.
    pub doubt: f32,
}

pub struct Clubmate {
    evaluator: Evaluator,
    mover: Mover,
    style: Style,
    /// Scales how far it strays from its first choice. At 0 it never does.
    pub temperature: f32,
}

impl Clubmate {
    pub const RATINGS: RangeInclusive<u16> = 400..=2200;

    pub fn new(network: Arc<Network>, rating: u16, speed: Option<Speed>) -> Clubmate {
        let mover = Mover { rating, speed };
        Clubmate { evaluator: Evaluator::new(network), mover, style: Style::at(rating), temperature: 1.0 }
    }

    pub fn rating(&self) -> u16 {
        self.mover.rating
    }

    /// A draw from the policy as it is, with no search. `allowed` narrows the choice, unless it is empty.
    pub fn choose_by_policy(&mut self, game: &Game, allowed: &[Move], seed: u64) -> Option<Move> {
        let logits = self.policy(game, allowed).into_iter().map(|(mv, probability)| (mv, probability.ln()));
        self.draw(logits, &mut chance::for_turn(seed, game))
    }

    /// None if there is no legal move. Equal turns with equal seeds get equal moves, unless the search is stopped.
    pub fn choose(
        &mut self,
        game: &Game,
        allowed: &[Move],
        searcher: &mut Searcher,
        control: Control<'_>,
        seed: u64,
    ) -> Option<Choice> {
        let (mut policy, mut random) = (self.policy(game, allowed), chance::for_turn(seed, game));
        let doubt = -policy.iter().map(|&(_, share)| share * share.max(f32::MIN_POSITIVE).ln()).sum::<f32>();
        let destination = policy.first()?.0.to();
        let obviousness: f32 = policy.iter().filter(|(mv, _)| mv.to() == destination).map(|&(_, share)| share).sum();
        policy.retain(|&(_, share)| share >= obviousness.powi(3) * LEAST_SHARE);

        // What is left in the table from a stronger opponent would make this one play above itself.
        searcher.reset();
        let mut search = |depth: u32, root_moves: Vec<Move>, lines: usize| {
            let limits = Limits { depth: Some(depth), nodes: Some(MAX_NODES), root_moves, lines, ..Limits::default() };
            searcher.search(game, &limits, control).lines
        };
        let score = search(GLANCE_DEPTH, allowed.to_vec(), 1).first()?.score;
        if score.raw() > MAX_ESTIMATE && game.position().material(!game.position().turn()) == 0 {
            // Against a bare king, nobody gives away the last piece or stalemates.
            let lines = search(GLANCE_DEPTH, policy.iter().map(|&(mv, _)| mv).collect(), policy.len());
            policy.retain(|&(mv, _)| lines.iter().any(|line| line.moves[0] == mv && line.score.raw() > MAX_ESTIMATE));
        }
        if policy.is_empty() || score.raw() > MAX_ESTIMATE && game.position().halfmove_clock() >= DITHERING_PLIES {
            let mv = search(TECHNIQUE_DEPTH, allowed.to_vec(), 1).first()?.moves[0];
            return Some(Choice { mv, score, doubt: 0.0 });
        }
        let mut weighed: Vec<Line> = Vec::new();
        let stubbornness = if pawns(score) < HOPELESS { self.style.stubbornness } else { 0.0 };
        if self.style.search_weight + stubbornness > 0.0 && policy.len() > 1 {
            policy.truncate(MAX_WEIGHED);
            let depth = (self.style.depth + random.fraction()) as u32;
            weighed = search(depth, policy.iter().map(|&(mv, _)| mv).collect(), policy.len());
        }
        let logits = policy.into_iter().map(|(mv, probability)| {
            let lead = weighed.iter().find(|line| line.moves[0] == mv).map_or(0.0, |line| pawns(line.score));
            let tilt = self.style.search_weight * worth(lead) + stubbornness * lead;
            (mv, probability.ln() / self.style.temperature + tilt)
        });
        Some(Choice { mv: self.draw(logits, &mut random)?, score, doubt })
    }

    fn policy(&mut self, game: &Game, allowed: &[Move]) -> Vec<(Move, f32)> {
        let mut policy = self.evaluator.judge(game, self.mover).likeliest_first();
        policy.retain(|(mv, _)| allowed.is_empty() || allowed.contains(mv));
        policy
    }

    fn draw(&self, logits: impl Iterator<Item = (Move, f32)>, random: &mut Random) -> Option<Move> {
        let noisy = logits.map(|(mv, logit)| (mv, logit + self.temperature * random.gumbel()));
        noisy.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(mv, _)| mv)
    }
}

fn pawns(score: Score) -> f32 {
    score.centipawns().clamp(-3_000, 3_000) as f32 / 100.0
}

/// About the chance of winning between club players, but it never levels off, so that a piece still matters in a game
/// that is lost or won.
fn worth(pawns: f32) -> f32 {
    0.4 * (pawns / 3.0).tanh() + 0.02 * pawns
}
