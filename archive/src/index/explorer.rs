//! What was played from a position, and how it went.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeMap};

use shakmaty::{Chess, Position, san::SanPlus};

use super::{
    Index,
    file::{Branch, Columns},
    keep,
    openings::opening_at,
    positions::Reached,
    query::{Query, Sort, with_replay},
    replay::Replay,
    rows_among,
};
use crate::{
    storage::MoveCode,
    view::{Explored, ExploredMove, Found, Tally},
};

const TOP_GAMES: usize = 4;

#[derive(Default)]
pub struct Sum {
    results: [u64; 4],
    rated_games: u64,
    ratings: u64,
}

impl Sum {
    /// `rating` is zero if it is unknown.
    pub fn add_game(&mut self, result: u8, rating: u16) {
        self.results[usize::from(result & 3)] += 1;
        self.rated_games += u64::from(rating > 0);
        self.ratings += u64::from(rating);
    }

    fn add(&mut self, branch: &Branch) {
        self.results.iter_mut().zip(branch.results).for_each(|(sum, games)| *sum += u64::from(games));
        self.rated_games += u64::from(branch.rated_games);
        self.ratings += u64::from(branch.rating_sum);
    }

    pub fn tally(&self) -> Tally {
        let [white, draws, black, _] = self.results;
        let mean_rating = (self.ratings + self.rated_games / 2).checked_div(self.rated_games).map(|mean| mean as u16);
        Tally { games: self.results.iter().sum(), white, draws, black, mean_rating }
    }
}

impl Index {
    /// Explores the query's position, or else the usual start, among the games that meet its other conditions.
    pub fn explore(&self, query: &Query) -> Explored {
        let query = self.settled(query);
        self.explore_filtered(&query, &self.filters(&query))
    }

    /// Both [`Index::search`] and [`Index::explore`], for little more than the cost of one.
    pub fn search_and_explore(&self, query: &Query) -> (Found, Explored) {
        let query = self.settled(query);
        let filters = self.filters(&query);
        let matching =
            |segment: usize| rows_among(&self.segments[segment].1.columns(), &query, || filters[segment].clone());
        (self.page(&query, matching), self.explore_filtered(&query, &filters))
    }

    fn filters(&self, query: &Query) -> Vec<Option<Vec<bool>>> {
        self.columns().map(|columns| query.passes(&columns)).collect()
    }

    fn explore_filtered(&self, query: &Query, filters: &[Option<Vec<bool>>]) -> Explored {
        let (position, wanted) = query.position.clone().unwrap_or_else(|| with_replay(Chess::new()));
        let (mut total, mut by_move) = (Sum::default(), BTreeMap::<u16, Sum>::new());
        let mut rows: Vec<Cow<'_, [u16]>> = Vec::new();
        for (columns, passes) in self.columns().zip(filters) {
            let reached = Reached::find(&columns, &wanted);
            let narrowed = passes.as_ref().map(|passes| reached.branches_among(passes, &columns));
            for branch in narrowed.as_deref().unwrap_or(&reached.branches) {
                total.add(branch);
                by_move.entry(branch.next).or_default().add(branch);
            }
            rows.push(
                passes.as_ref().map(|passes| keep(reached.rows.iter().copied(), passes).into()).unwrap_or(reached.rows),
            );
        }
        let explored_move = |(next, sum): (u16, Sum)| {
            let (played, mut after, tally) = (MoveCode(next).in_position(&position)?, position.clone(), sum.tally());
            Some(ExploredMove {
                san: SanPlus::from_move_and_play_unchecked(&mut after, played).to_string(),
                uci: played.to_uci(position.castles().mode()).to_string(),
                fen: crate::write_position(&after),
                transposed: self.count_reaching(&Replay::new(&after), filters).saturating_sub(tally.games),
                tally,
            })
        };
        let mut moves: Vec<_> = by_move.into_iter().filter_map(explored_move).collect();
        moves.sort_by_key(|explored| Reverse(explored.tally.games));
        let (tally, (_, top_games)) =
            (total.tally(), self.list(|segment| Cow::Borrowed(&rows[segment]), Sort::Rating, 0..TOP_GAMES));
        let passing = |(columns, passes): (Columns<'_>, &Option<Vec<bool>>)| {
            passes.as_ref().map_or(columns.ids.len(), |passes| passes.iter().filter(|&&passes| passes).count()) as u64
        };
        let all_games =
            if query.position.is_some() { tally.games } else { self.columns().zip(filters).map(passing).sum() };
        Explored { opening: opening_at(&position), tally, moves, top_games, other_starts: all_games - tally.games }
    }

    fn count_reaching(&self, wanted: &Replay, filters: &[Option<Vec<bool>>]) -> u64 {
        let count = |(columns, passes): (Columns<'_>, &Option<Vec<bool>>)| {
            let rows = Reached::find(&columns, wanted).rows;
            passes.as_ref().map_or(rows.len(), |passes| rows.iter().filter(|&&row| passes[usize::from(row)]).count())
        };
        self.columns().zip(filters).map(count).sum::<usize>() as u64
    }
}
