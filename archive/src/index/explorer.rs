//! What was played from a position, and how it went.

use std::{cmp::Reverse, collections::BTreeMap};

use shakmaty::{Chess, Position, san::SanPlus};

use super::{
    Index,
    file::Branch,
    openings::opening_at,
    positions::Reached,
    query::{Query, Sort, with_key},
};
use crate::{
    storage::MoveCode,
    view::{Explored, ExploredMove, Tally},
};

const TOP_GAMES: usize = 4;

#[derive(Default)]
struct Sum {
    results: [u64; 4],
    rated_games: u64,
    ratings: u64,
}

impl Sum {
    fn add(&mut self, branch: &Branch) {
        self.results.iter_mut().zip(branch.results).for_each(|(sum, games)| *sum += u64::from(games));
        self.rated_games += u64::from(branch.rated_games);
        self.ratings += u64::from(branch.rating_sum);
    }

    fn tally(&self) -> Tally {
        let [white, draws, black, _] = self.results;
        let mean_rating = (self.ratings + self.rated_games / 2).checked_div(self.rated_games).map(|mean| mean as u16);
        Tally { games: self.results.iter().sum(), white, draws, black, mean_rating }
    }
}

impl Index {
    /// Explores the query's position, or else the usual start, among the games that meet its other conditions.
    pub fn explore(&self, query: &Query) -> Explored {
        let mut query = query.clone();
        let (position, key) = query.position.get_or_insert_with(|| with_key(Chess::new())).clone();
        let (mut total, mut by_move) = (Sum::default(), BTreeMap::<u16, Sum>::new());
        for (_, segment) in &self.segments {
            let columns = segment.columns();
            let reached = Reached::find(&columns, key);
            let passes = if reached.rows.is_empty() { None } else { query.passes(&columns) };
            let narrowed = passes.map(|passes| reached.branches_among(&passes, &columns));
            for branch in narrowed.as_deref().unwrap_or(&reached.branches) {
                total.add(branch);
                by_move.entry(branch.next).or_default().add(branch);
            }
        }
        let explored_move = |(next, sum): (u16, Sum)| {
            let (played, mut after) = (MoveCode(next).in_position(&position)?, position.clone());
            Some(ExploredMove {
                san: SanPlus::from_move_and_play_unchecked(&mut after, played).to_string(),
                uci: played.to_uci(position.castles().mode()).to_string(),
                fen: crate::write_position(&after),
                tally: sum.tally(),
            })
        };
        let mut moves: Vec<_> = by_move.into_iter().filter_map(explored_move).collect();
        moves.sort_by_key(|explored| Reverse(explored.tally.games));
        let (_, top_games) = self.list(&query, Sort::Rating, 0..TOP_GAMES);
        Explored { opening: opening_at(&position), tally: total.tally(), moves, top_games }
    }
}
