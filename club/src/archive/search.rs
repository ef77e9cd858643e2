//! Searching, exploring and exporting the games that an actor may see.

use std::sync::Arc;
use std::time::Duration;
use std::vec;

use kempelen_archive::index::{Index, Query};
use kempelen_archive::storage::{Block, Unreadable};
use kempelen_archive::view::{Explored, Found, PlayerName, Search};

use super::Actor;
use super::collections::Record;
use crate::limits::Source;
use crate::store::damaged;
use crate::{Club, Error};

/// An export gives its text in parts of about this size, however large a block's games are.
const PART_BYTES: usize = 256 << 10;
/// A download cannot be refused halfway, so it tries again when there is no room among the searches.
const RETRY_PAUSE: Duration = Duration::from_millis(200);

impl Club {
    pub async fn search_archive(&self, actor: &Actor, search: &Search) -> Result<Found, Error> {
        self.ask_index(actor, search, Index::search).await
    }

    pub async fn count_archive(&self, actor: &Actor, search: &Search) -> Result<u64, Error> {
        self.ask_index(actor, search, Index::count).await
    }

    pub async fn explore_archive(&self, actor: &Actor, search: &Search) -> Result<Explored, Error> {
        self.ask_index(actor, search, Index::explore).await
    }

    /// Completes the search's `player`.
    pub async fn archive_players(&self, actor: &Actor, search: &Search) -> Result<Vec<PlayerName>, Error> {
        let typed = search.player.clone();
        self.ask_index(actor, search, move |index, _| index.players(&typed)).await
    }

    /// The index of all that the actor may search, for a caller that asks it many things.
    pub async fn archive_index(&self, actor: &Actor, collection: &str) -> Result<Index, Error> {
        let collections = self.chosen_collections(actor, collection, false).await?;
        Ok(self.0.archive.indexer.index().await?.within(&collections))
    }

    /// The matching games in the order of their import. An admin may also export a member's whole collection.
    pub async fn export_archive(&self, actor: &Actor, search: &Search) -> Result<Export, Error> {
        // Whole collections are exported without the index, so that this works even when it cannot be built.
        let is_whole = search.fields().all(|(name, _)| matches!(name, "collection" | "sort" | "page"));
        let collections = self.chosen_collections(actor, &search.collection, is_whole).await?;
        let games = if is_whole { None } else { Some(self.ask_index(actor, search, Index::ids).await?) };
        let blocks = sqlx::query_as("SELECT collection, id FROM archive_blocks ORDER BY collection, id");
        let blocks: Vec<(i64, i64)> = blocks.fetch_all(self.0.archive.db()).await?;
        let mut blocks: Vec<i64> =
            blocks.into_iter().filter(|(collection, _)| collections.contains(collection)).map(|(_, id)| id).collect();
        blocks.sort_unstable();
        let games = games.map(Vec::into_iter);
        Ok(Export { club: self.clone(), source: actor.source, blocks: blocks.into_iter(), games, open: None })
    }

    async fn ask_index<T: Send + 'static>(
        &self,
        actor: &Actor,
        search: &Search,
        ask: impl FnOnce(&Index, &Query) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let query = Query::new(search).map_err(Error::invalid)?;
        let index = self.archive_index(actor, &search.collection).await?;
        self.0.archive.read(actor.source, move || ask(&index, &query)).await
    }

    /// Read anew for every request, so that making a collection private takes effect at once.
    async fn chosen_collections(&self, actor: &Actor, choice: &str, as_manager: bool) -> Result<Vec<i64>, Error> {
        let mut known = Record::known_to(self.0.archive.db(), actor).await?.into_iter();
        if choice.trim().is_empty() {
            return Ok(known.filter(|record| record.is_searchable(actor)).map(|record| record.id).collect());
        }
        let is_chosen = |record: &Record| choice.trim().parse() == Ok(record.id) || record.is_named(choice);
        let chosen = known.find(|record| is_chosen(record) && (as_manager || record.is_searchable(actor)));
        Ok(vec![chosen.ok_or(Error::NotFound("collection"))?.id])
    }
}

/// PGN, read a block at a time so that any number of games takes little memory.
pub struct Export {
    club: Club,
    source: Source,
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
        let open = match self.open.take() {
            Some(open) => Some(open),
            None => self.open_next_block().await?,
        };
        let Some(open) = open else { return Ok(None) };
        let (pgn, rest) = self.work(move || open.write_part()).await?;
        self.open = Some(rest).filter(|rest| rest.slots.len() > 0);
        Ok(Some(pgn))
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
            if let Some::<Vec<u8>>(data) = data.fetch_optional(self.club.0.archive.db()).await? {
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
            match self.club.0.archive.read(self.source, work.clone()).await {
                Err(Error::Busy | Error::TooMany { .. }) => tokio::time::sleep(RETRY_PAUSE).await,
                outcome => return Ok(outcome?.map_err(damaged)?),
            }
        }
    }
}

impl OpenBlock {
    fn write_part(mut self) -> Result<(String, OpenBlock), Unreadable> {
        let mut pgn = String::new();
        while pgn.len() < PART_BYTES
            && let Some(slot) = self.slots.next()
        {
            if let Some(game) = self.block.game(slot)? {
                game.write_pgn(&mut pgn);
            }
        }
        Ok((pgn, self))
    }
}
