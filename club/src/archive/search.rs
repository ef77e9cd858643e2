//! Searching, exploring and exporting the games that a principal may see.

use std::sync::Arc;
use std::time::Duration;
use std::vec;

use kempelen_archive::index::{Index, Query};
use kempelen_archive::storage::{Block, Unreadable};
use kempelen_archive::view::{Explored, Found, PlayerName, PlayerReport, Search};

use super::Archive;
use super::collections::CollectionRecord;
use super::games::has_hidden_player;
use crate::accounts::Hidden;
use crate::limits::Source;
use crate::store::damaged;
use crate::{Error, Member, Missing, Principal};

/// An export gives its text in parts of about this size, however large a block's games are.
const PART_BYTES: usize = 256 << 10;
/// A download cannot be refused halfway, so it tries again when there is no room among the searches.
const RETRY_PAUSE: Duration = Duration::from_millis(200);

/// How long to wait for the index during a large import.
enum Patience {
    Short,
    Endless,
}

impl Archive {
    pub async fn search(&self, principal: &Principal, search: &Search) -> Result<Found, Error> {
        let (found, unindexed) = self.ask(principal, search, Patience::Short, Index::search).await?;
        Ok(Found { unindexed, ..found })
    }

    /// With the explorer's answer, unless a rated game of the principal's closes that.
    pub async fn search_and_explore(
        &self,
        principal: &Principal,
        search: &Search,
    ) -> Result<(Found, Result<Explored, Error>), Error> {
        match self.games.require_no_rated_game(principal).await {
            Err(refusal @ Error::Forbidden(_)) => return Ok((self.search(principal, search).await?, Err(refusal))),
            allowed => allowed?,
        }
        let ((found, explored), unindexed) =
            self.ask(principal, search, Patience::Short, Index::search_and_explore).await?;
        Ok((Found { unindexed, ..found }, Ok(explored)))
    }

    pub async fn count(&self, principal: &Principal, search: &Search) -> Result<u64, Error> {
        Ok(self.ask(principal, search, Patience::Endless, Index::count).await?.0)
    }

    /// The results and openings of the search's `player`.
    pub async fn player_report(&self, principal: &Principal, search: &Search) -> Result<PlayerReport, Error> {
        Ok(self.ask(principal, search, Patience::Endless, Index::report).await?.0)
    }

    pub async fn explore(&self, principal: &Principal, search: &Search) -> Result<Explored, Error> {
        self.games.require_no_rated_game(principal).await?;
        Ok(self.ask(principal, search, Patience::Short, Index::explore).await?.0)
    }

    /// Completes the search's `player`.
    pub async fn players(&self, principal: &Principal, search: &Search) -> Result<Vec<PlayerName>, Error> {
        let typed = search.player.clone();
        Ok(self.ask(principal, search, Patience::Short, move |index, _| index.players(&typed)).await?.0)
    }

    /// The index of all that the principal may search, for a caller that asks it many things.
    pub async fn index(&self, principal: &Principal, collection: &str) -> Result<Index, Error> {
        let (collections, hidden) = self.chosen_collections(principal, collection, false).await?;
        let index = self.indexer.catch_up().await?.within(&ids(&collections));
        self.read(principal.source(), move || hidden.without_games(index)).await
    }

    /// The matching games in the order of their import. An admin may also export a member's whole collection.
    pub async fn export(self: &Arc<Self>, principal: &Principal, search: &Search) -> Result<Export, Error> {
        // Whole collections are exported without the index, so that this works even when it cannot be built.
        let is_whole = search.fields().all(|(name, _)| matches!(name, "collection" | "sort" | "page"));
        let (collections, hidden) = self.chosen_collections(principal, &search.collection, is_whole).await?;
        let collections = ids(&collections);
        let games =
            if is_whole { None } else { Some(self.ask(principal, search, Patience::Endless, Index::ids).await?.0) };
        let blocks = sqlx::query_as("SELECT collection, id FROM archive_blocks ORDER BY collection, id");
        let blocks: Vec<(i64, i64)> = blocks.fetch_all(self.db()).await?;
        let mut blocks: Vec<i64> =
            blocks.into_iter().filter(|(collection, _)| collections.contains(collection)).map(|(_, id)| id).collect();
        blocks.sort_unstable();
        let games = games.map(Vec::into_iter);
        Ok(Export {
            archive: self.clone(),
            source: principal.source(),
            hidden,
            blocks: blocks.into_iter(),
            games,
            open: None,
        })
    }

    /// All that is in the member's own collection.
    pub(crate) async fn export_own(self: &Arc<Self>, member: &Member) -> Result<Export, Error> {
        let blocks = sqlx::query_scalar(
            "SELECT id FROM archive_blocks WHERE collection IN (SELECT id FROM archive_collections WHERE owner = $1)
             ORDER BY id",
        );
        let blocks = blocks.bind(member.id.0).fetch_all(self.db()).await?.into_iter();
        Ok(Export {
            archive: self.clone(),
            source: member.into(),
            hidden: Hidden::default(),
            blocks,
            games: None,
            open: None,
        })
    }

    /// The answer, and how many games it had to do without.
    async fn ask<T: Send + 'static>(
        &self,
        principal: &Principal,
        search: &Search,
        patience: Patience,
        ask: impl FnOnce(&Index, &Query) -> T + Send + 'static,
    ) -> Result<(T, u64), Error> {
        let query = Query::new(search).map_err(Error::invalid)?;
        if search.fields().any(|(name, _)| matches!(name, "fen" | "material" | "pieces")) {
            self.games.require_no_rated_game(principal).await?;
        }
        let (collections, hidden) = self.chosen_collections(principal, &search.collection, false).await?;
        let (index, is_whole) = match patience {
            Patience::Short => self.indexer.index().await?,
            Patience::Endless => (self.indexer.catch_up().await?, true),
        };
        let mut index = index.within(&ids(&collections));
        let stored: u64 = collections.iter().map(|record| record.games).sum();
        let unindexed = if is_whole { 0 } else { stored.saturating_sub(index.games()) };
        if search.fields().any(|(name, _)| matches!(name, "player" | "opponent" | "white" | "black")) {
            let mut merges = self.merges().await?;
            merges.retain(|spelling, name| !hidden.has_person(spelling) && !hidden.has_person(name));
            index = index.with_merges(merges);
        }
        Ok((self.read(principal.source(), move || ask(&hidden.without_games(index), &query)).await?, unindexed))
    }

    /// Read anew for every request, so that making a collection private takes effect at once.
    async fn chosen_collections(
        &self,
        principal: &Principal,
        choice: &str,
        as_manager: bool,
    ) -> Result<(Vec<CollectionRecord>, Hidden), Error> {
        let (known, hidden) = self.visible_collections(principal).await?;
        let mut known = known.into_iter();
        if choice.trim().is_empty() {
            return Ok((known.filter(|record| record.is_searchable(principal)).collect(), hidden));
        }
        let is_chosen = |record: &CollectionRecord| choice.trim().parse() == Ok(record.id) || record.is_named(choice);
        let chosen = known.find(|record| is_chosen(record) && (as_manager || record.is_searchable(principal)));
        Ok((vec![chosen.ok_or(Error::NotFound(Missing::Collection))?], hidden))
    }
}

fn ids(collections: &[CollectionRecord]) -> Vec<i64> {
    collections.iter().map(|record| record.id).collect()
}

/// PGN, read a block at a time so that any number of games takes little memory.
pub struct Export {
    archive: Arc<Archive>,
    source: Source,
    hidden: Hidden,
    blocks: vec::IntoIter<i64>,
    /// The ids still to come, or `None` for every game of the blocks.
    games: Option<vec::IntoIter<i64>>,
    open: Option<OpenBlock>,
}

/// A block, and its slots that are still to be written.
#[derive(Clone)]
struct OpenBlock {
    block: Arc<Block>,
    slots: vec::IntoIter<usize>,
}

impl Export {
    /// Some whole games.
    pub async fn next(&mut self) -> Result<Option<String>, Error> {
        Ok(self.next_games().await?.map(|games| games.concat()))
    }

    /// The same, each by itself.
    pub(crate) async fn next_games(&mut self) -> Result<Option<Vec<String>>, Error> {
        let open = match self.open.take() {
            Some(open) => Some(open),
            None => self.open_next_block().await?,
        };
        let Some(open) = open else { return Ok(None) };
        let hidden = self.hidden.clone();
        let (games, rest) = self.work(move || open.write_part(&hidden)).await?;
        self.open = Some(rest).filter(|rest| rest.slots.len() > 0);
        Ok(Some(games))
    }

    async fn open_next_block(&mut self) -> Result<Option<OpenBlock>, Error> {
        while let Some(block) = self.blocks.next() {
            let next_block = self.blocks.as_slice().first().copied().unwrap_or(i64::MAX);
            let slots: Option<Vec<usize>> = self.games.as_mut().map(|games| {
                let count = games.as_slice().partition_point(|&id| id < next_block);
                games.take(count).filter_map(|id| usize::try_from(id - block).ok()).collect()
            });
            if slots.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let data = sqlx::query_scalar("SELECT data FROM archive_blocks WHERE id = $1").bind(block);
            if let Some::<Vec<u8>>(data) = data.fetch_optional(self.archive.db()).await? {
                let block = self.work(move || Block::unpack(&data)).await?;
                let slots = slots.unwrap_or_else(|| (0..block.slots()).collect());
                return Ok(Some(OpenBlock { block: Arc::new(block), slots: slots.into_iter() }));
            }
        }
        Ok(None)
    }

    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Unreadable> + Clone + Send + 'static,
    ) -> Result<T, Error> {
        loop {
            match self.archive.read(self.source, work.clone()).await {
                Err(Error::Busy | Error::TooMany { .. }) => tokio::time::sleep(RETRY_PAUSE).await,
                outcome => return Ok(outcome?.map_err(damaged)?),
            }
        }
    }
}

impl OpenBlock {
    fn write_part(mut self, hidden: &Hidden) -> Result<(Vec<String>, OpenBlock), Unreadable> {
        let (mut games, mut bytes) = (Vec::new(), 0);
        while bytes < PART_BYTES
            && let Some(slot) = self.slots.next()
        {
            if let Some(pgn) =
                self.block.game(slot)?.filter(|game| !has_hidden_player(game, hidden)).map(|game| game.to_pgn())
            {
                bytes += pgn.len();
                games.push(pgn);
            }
        }
        Ok((games, self))
    }
}
