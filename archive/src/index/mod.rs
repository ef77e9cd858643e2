//! Finds games by their tags, positions and material, in mapped files that are derived from the stored blocks.

mod build;
mod explorer;
mod file;
mod headers;
mod material;
mod openings;
mod plan;
mod positions;
mod query;
mod ranking;
mod replay;
mod texts;

use std::{borrow::Cow, cmp::Reverse, ops::Range, sync::Arc};

use foldhash::HashMap;

pub use self::{
    build::BuildError,
    file::Segment,
    openings::opening_of,
    plan::{BlockInfo, file_name, plan},
    query::{BadSearch, Query},
    texts::folded,
};
use self::{
    file::Columns,
    positions::Reached,
    query::{MAX_PAGE, Sort},
    ranking::Ranking,
    texts::{Needle, Texts},
};
use crate::{
    storage::RESULTS,
    view::{Found, GameSummary, PlayerName},
};

const PAGE_GAMES: usize = 25;
const COMPLETIONS: usize = 10;

/// The segments that a search covers, each with its collection. Counts are kept by segment, so a collection that is
/// left out leaves no trace.
#[derive(Clone, Default)]
pub struct Index {
    segments: Vec<(i64, Arc<Segment>)>,
}

impl FromIterator<(i64, Arc<Segment>)> for Index {
    fn from_iter<I: IntoIterator<Item = (i64, Arc<Segment>)>>(segments: I) -> Index {
        Index { segments: segments.into_iter().collect() }
    }
}

impl Index {
    pub fn within(&self, collections: &[i64]) -> Index {
        self.segments.iter().filter(|(collection, _)| collections.contains(collection)).cloned().collect()
    }

    pub fn count(&self, query: &Query) -> u64 {
        self.segments.iter().map(|(_, segment)| rows(&segment.columns(), query).len() as u64).sum()
    }

    /// The query's page of games, in its order.
    pub fn search(&self, query: &Query) -> Found {
        let end = query.page as usize * PAGE_GAMES;
        let (total, games) = self.list(query, query.sort, end - PAGE_GAMES..end);
        Found { total, page: query.page, pages: total.div_ceil(PAGE_GAMES as u64).min(MAX_PAGE.into()) as u32, games }
    }

    /// All matching games, in the order of their import.
    pub fn ids(&self, query: &Query) -> Vec<i64> {
        let mut ids = Vec::new();
        for (_, segment) in &self.segments {
            let columns = segment.columns();
            ids.extend(rows(&columns, query).iter().map(|&row| columns.ids[usize::from(row)]));
        }
        ids.sort_unstable();
        ids
    }

    /// The names that a search for the typed text would match, those with the most games first.
    pub fn players(&self, typed: &str) -> Vec<PlayerName> {
        let (needle, mut games) = (Needle::name(typed), HashMap::<&str, u64>::default());
        for (_, segment) in &self.segments {
            let columns = segment.columns();
            let names = Texts::new(columns.player_texts);
            for (place, _) in names.matching(&needle).into_iter().enumerate().filter(|&(_, matches)| matches) {
                *games.entry(names.get(place as u16)).or_default() += u64::from(columns.player_games[place]);
            }
        }
        let mut names: Vec<_> = games.into_iter().collect();
        names.sort_unstable_by_key(|&(name, games)| (Reverse(games), name));
        names.into_iter().take(COMPLETIONS).map(|(name, games)| PlayerName { name: name.to_owned(), games }).collect()
    }

    /// The number of matching games, and those at the given places in the order.
    fn list(&self, query: &Query, sort: Sort, places: Range<usize>) -> (u64, Vec<GameSummary>) {
        let (mut total, mut ranking) = (0, Ranking::new(sort, places.end));
        let mut segments: Vec<_> = self.segments.iter().enumerate().collect();
        if ranking.prefers_late_games() {
            segments.reverse();
        }
        for (at, (_, segment)) in segments {
            let columns = segment.columns();
            let rows = rows(&columns, query);
            total += rows.len() as u64;
            ranking.offer(at, &columns, &rows);
        }
        (total, ranking.finish().skip(places.start).map(|(segment, row)| self.summary(segment, row)).collect())
    }

    fn summary(&self, segment: usize, row: usize) -> GameSummary {
        let (collection, segment) = &self.segments[segment];
        let columns = segment.columns();
        let text = |table, places: &[u16]| Texts::new(table).get(places[row]).to_owned();
        GameSummary {
            id: columns.ids[row],
            collection: *collection,
            white: text(columns.player_texts, columns.whites),
            black: text(columns.player_texts, columns.blacks),
            white_rating: Some(columns.white_ratings[row]).filter(|&rating| rating > 0),
            black_rating: Some(columns.black_ratings[row]).filter(|&rating| rating > 0),
            result: RESULTS[usize::from(columns.results[row])].to_string(),
            date: headers::date_text(columns.dates[row]),
            event: text(columns.event_texts, columns.events),
            eco: headers::eco_text(columns.ecos[row]),
            opening: text(columns.opening_texts, columns.openings),
            plies: (columns.move_starts[row + 1] - columns.move_starts[row]) / 2,
        }
    }
}

/// The matching games of one segment. For a common position alone, this reads no row.
fn rows<'a>(columns: &Columns<'a>, query: &Query) -> Cow<'a, [u16]> {
    let Some((_, key)) = query.position else {
        let all = 0..columns.ids.len() as u16;
        return query.passes(columns).map_or_else(|| all.clone().collect(), |passes| keep(all.clone(), &passes)).into();
    };
    let rows = Reached::find(columns, key).rows;
    let passes = if rows.is_empty() { None } else { query.passes(columns) };
    passes.map(|passes| keep(rows.iter().copied(), &passes).into()).unwrap_or(rows)
}

/// Writes every row and moves on only past those that pass, as a branch here would often be mispredicted.
fn keep(rows: impl ExactSizeIterator<Item = u16>, passes: &[bool]) -> Vec<u16> {
    let (mut kept, mut len) = (vec![0; rows.len()], 0);
    for row in rows {
        kept[len] = row;
        len += usize::from(passes[usize::from(row)]);
    }
    kept.truncate(len);
    kept
}
