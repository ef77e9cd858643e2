//! Finds games by their tags, positions and material, in mapped files that are derived from the stored blocks.

mod build;
mod explorer;
mod file;
mod folding;
mod headers;
mod hidden;
mod lookalikes;
mod material;
mod moves;
mod names;
mod openings;
mod plan;
mod players;
mod positions;
mod query;
mod ranking;
mod replay;
mod scan;
mod texts;

use std::{borrow::Cow, ops::Range, sync::Arc};

pub use self::{
    build::BuildError,
    file::Segment,
    folding::folded,
    hidden::HiddenNames,
    names::Merges,
    openings::{opening_at, opening_of},
    plan::{BlockInfo, file_name, plan},
    query::{BadSearch, Query},
};
use self::{
    file::Columns,
    names::TypedName,
    openings::CATALOGUE,
    positions::Reached,
    query::{HiddenPlaces, MAX_PAGE, Sort},
    ranking::Ranking,
    texts::Texts,
};
use crate::{
    storage::RESULTS,
    view::{Found, GameSummary},
};

const PAGE_GAMES: usize = 25;

/// The segments that a search covers, each with its collection. Counts are kept by segment, so a collection that is
/// left out leaves no trace.
#[derive(Clone, Default)]
pub struct Index {
    segments: Vec<(i64, Arc<Segment>)>,
    merges: Arc<Merges>,
    /// By the first game of each segment that has hidden players, which places they have.
    hidden: Arc<HiddenPlaces>,
}

impl FromIterator<(i64, Arc<Segment>)> for Index {
    fn from_iter<I: IntoIterator<Item = (i64, Arc<Segment>)>>(segments: I) -> Index {
        Index { segments: segments.into_iter().collect(), ..Index::default() }
    }
}

impl Index {
    pub fn within(&self, collections: &[i64]) -> Index {
        self.segments.iter().filter(|(collection, _)| collections.contains(collection)).cloned().collect()
    }

    /// From now on a name also finds the other spellings of its player.
    pub fn with_merges(self, merges: Merges) -> Index {
        Index { merges: Arc::new(merges), ..self }
    }

    /// From now on no query finds these players or their games. The first time, it reads every name.
    pub fn without(self, names: &HiddenNames) -> Index {
        if names.is_empty() {
            return self;
        }
        let places = |(_, segment): &(i64, Arc<Segment>)| Some((*segment.columns().ids.first()?, names.mask(segment)?));
        Index { hidden: Arc::new(self.segments.iter().filter_map(places).collect()), ..self }
    }

    pub fn games(&self) -> u64 {
        self.columns().map(|columns| columns.ids.len() as u64).sum()
    }

    pub fn count(&self, query: &Query) -> u64 {
        let query = self.settled(query);
        self.columns().map(|columns| rows(&columns, &query).len() as u64).sum()
    }

    /// The query's page of games, in its order.
    pub fn search(&self, query: &Query) -> Found {
        let query = self.settled(query);
        self.page(&query, |segment| rows(&self.segments[segment].1.columns(), &query))
    }

    fn page<'a>(&self, query: &Query, matching: impl Fn(usize) -> Cow<'a, [u16]>) -> Found {
        let end = query.page as usize * PAGE_GAMES;
        let (total, games) = self.list(matching, query.sort, end - PAGE_GAMES..end);
        let pages = total.div_ceil(PAGE_GAMES as u64).min(MAX_PAGE.into()) as u32;
        Found { total, page: query.page, pages, games, unindexed: 0 }
    }

    /// All matching games, in the order of their import.
    pub fn ids(&self, query: &Query) -> Vec<i64> {
        let (query, mut ids) = (self.settled(query), Vec::new());
        for columns in self.columns() {
            ids.extend(rows(&columns, &query).iter().map(|&row| columns.ids[usize::from(row)]));
        }
        ids.sort_unstable();
        ids
    }

    fn columns(&self) -> impl Iterator<Item = Columns<'_>> {
        self.segments.iter().map(|(_, segment)| segment.columns())
    }

    /// The query, with what its names mean among these games.
    fn settled(&self, query: &Query) -> Query {
        let mut query = query.clone();
        query.names_mut().for_each(|name| self.settle(name));
        query.hidden = self.hidden.clone();
        query
    }

    fn settle(&self, name: &mut TypedName) {
        name.settle(self.columns().map(|columns| Texts::new(columns.player_texts)));
        name.add_merges(&self.merges);
    }

    /// The number of games that `matching` gives for all segments, and those at the given places in the order.
    fn list<'a>(
        &self,
        matching: impl Fn(usize) -> Cow<'a, [u16]>,
        sort: Sort,
        places: Range<usize>,
    ) -> (u64, Vec<GameSummary>) {
        let (mut total, mut ranking) = (0, Ranking::new(sort, places.end));
        let mut segments: Vec<_> = self.columns().enumerate().collect();
        if ranking.prefers_late_games() {
            segments.reverse();
        }
        for (at, columns) in segments {
            let rows = matching(at);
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
            opening: match CATALOGUE.get(columns.openings[row]) {
                Some(listed) => listed.name.to_owned(),
                None => text(columns.opening_texts, columns.tagged_openings),
            },
            plies: columns.plies(row),
        }
    }
}

/// The matching games of one segment. For a common position alone, this reads no row.
fn rows<'a>(columns: &Columns<'a>, query: &Query) -> Cow<'a, [u16]> {
    rows_among(columns, query, || query.passes(columns))
}

fn rows_among<'a>(columns: &Columns<'a>, query: &Query, passes: impl FnOnce() -> Option<Vec<bool>>) -> Cow<'a, [u16]> {
    let Some((_, wanted)) = &query.position else {
        let all = 0..columns.ids.len() as u16;
        return passes().map_or_else(|| all.clone().collect(), |passes| keep(all.clone(), &passes)).into();
    };
    let rows = Reached::find(columns, wanted).rows;
    let passes = if rows.is_empty() { None } else { passes() };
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
