//! The first games in some order, found without sorting them all.

use std::cmp::Reverse;

use super::{file::Columns, query::Sort};

/// A rank holds what is sorted by above the game's id, which breaks ties.
const ID_BITS: u32 = 40;

pub struct Ranking {
    sort: Sort,
    wanted: usize,
    /// Rank, segment and row. Cut back to `wanted` whenever it has grown well past that.
    best: Vec<(u64, u32, u16)>,
    /// No game at or below this rank can be among the wanted.
    bar: u64,
}

impl Ranking {
    pub fn new(sort: Sort, wanted: usize) -> Ranking {
        Ranking { sort, wanted, best: Vec::new(), bar: 0 }
    }

    /// Files mostly run from old to new, so offering the likely winners first raises the bar at once.
    pub fn prefers_late_games(&self) -> bool {
        self.sort != Sort::Oldest
    }

    pub fn offer(&mut self, segment: usize, columns: &Columns<'_>, rows: &[u16]) {
        let id = |row: usize| columns.ids[row] as u64;
        let by = |value: u32, row| u64::from(value) << ID_BITS | id(row);
        let length = |row: usize| columns.plies(row);
        match self.sort {
            Sort::Newest => self.offer_by(segment, rows, |row| by(columns.dates[row], row)),
            // Games without a date come last in both directions.
            Sort::Oldest => self.offer_by(segment, rows, |row| !by(columns.dates[row].wrapping_sub(1), row)),
            Sort::Rating => self.offer_by(segment, rows, |row| by(columns.mean_ratings[row].into(), row)),
            Sort::Longest => self.offer_by(segment, rows, |row| by(length(row), row)),
            Sort::Shortest => self.offer_by(segment, rows, |row| !by(length(row), row)),
            Sort::Added => self.offer_by(segment, rows, id),
        }
    }

    fn offer_by(&mut self, segment: usize, rows: &[u16], rank: impl Fn(usize) -> u64) {
        for &row in rows {
            let rank = rank(row.into());
            if rank > self.bar {
                self.best.push((rank, segment as u32, row));
                if self.best.len() > 2 * self.wanted + 64 {
                    self.bar = self.best.select_nth_unstable_by_key(self.wanted, |best| Reverse(best.0)).1.0;
                    self.best.truncate(self.wanted);
                }
            }
        }
    }

    /// The segment and row of each wanted game, best first.
    pub fn finish(mut self) -> impl Iterator<Item = (usize, usize)> {
        self.best.sort_unstable_by_key(|best| Reverse(best.0));
        self.best.into_iter().take(self.wanted).map(|(_, segment, row)| (segment as usize, row.into()))
    }
}
