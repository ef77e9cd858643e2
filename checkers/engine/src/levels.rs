//! The site's eight opponents.

use std::sync::Arc;

use kempelen_checkers::{Game, Move};
use kempelen_engine::search::{Clock, Control, Limits, is_decisive};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::tables::Tables;
use crate::{Searcher, book};

/// Strength is set by nodes, not time, so it is the same on every machine fast enough to reach them.
#[derive(Clone, Copy)]
struct Style {
    depth: u32,
    /// No new iteration starts after this many.
    nodes: u64,
    /// The most by which it misjudges a move, in score units.
    misjudgement: i32,
    /// The share of its moves that it makes without looking.
    careless_percent: u32,
}

const STYLES: [Style; 8] = [
    Style { depth: 1, nodes: 1_000, misjudgement: 1_500, careless_percent: 60 },
    Style { depth: 1, nodes: 1_000, misjudgement: 1_200, careless_percent: 15 },
    Style { depth: 2, nodes: 1_000, misjudgement: 800, careless_percent: 3 },
    Style { depth: 3, nodes: 2_000, misjudgement: 450, careless_percent: 0 },
    Style { depth: 5, nodes: 5_000, misjudgement: 250, careless_percent: 0 },
    Style { depth: 8, nodes: 20_000, misjudgement: 110, careless_percent: 0 },
    Style { depth: 14, nodes: 30_000, misjudgement: 0, careless_percent: 0 },
    Style { depth: 100, nodes: 3_000_000, misjudgement: 0, careless_percent: 0 },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    /// Level 1 is for a small child, and 8 is the engine at full strength.
    pub fn new(number: u8) -> Option<Level> {
        (1..=STYLES.len()).contains(&usize::from(number)).then_some(Level(number))
    }

    /// Only the levels that misjudge nothing use the book and the endgame tables.
    pub fn uses_tables(self) -> bool {
        STYLES[usize::from(self.0) - 1].misjudgement == 0
    }

    /// None if there is no legal move.
    pub fn choose(
        self,
        searcher: &mut Searcher,
        endgames: Option<Arc<Tables>>,
        game: &Game,
        (clock, control): (Option<Clock>, Control<'_, Move>),
        random: &mut impl Rng,
    ) -> Option<Move> {
        let (style, moves) = (STYLES[usize::from(self.0) - 1], game.position().legal_moves());
        let is_exact = self.uses_tables();
        if moves.len() <= 1 || random.random_ratio(style.careless_percent, 100) {
            return moves.choose(random).copied();
        }
        if let Some(mv) = book::choose(game.position(), random).filter(|_| is_exact) {
            return Some(mv);
        }
        // What is left in the table from a higher level would make this one play above itself.
        searcher.reset();
        searcher.use_endgames(endgames.filter(|_| is_exact));
        let lines = if is_exact { 1 } else { moves.len() };
        let (soft_nodes, nodes) = (Some(style.nodes), Some(4 * style.nodes));
        let limits = Limits { depth: Some(style.depth), soft_nodes, nodes, clock, lines, ..Limits::default() };
        let felt =
            |score: i32| if is_decisive(score) { score } else { score + random.random_range(0..=style.misjudgement) };
        let lines = searcher.search(game, &limits, control).lines;
        let scores = lines.iter().map(|line| line.score.raw()).map(felt);
        scores.zip(&lines).max_by_key(|&(score, _)| score).map(|(_, line)| line.moves[0])
    }
}
