//! The archive's copies of the games played on the site.
//!
//! A game is copied once. After that the copy is the admins' to correct, and only three things still reach it: a void
//! removes it, a deleted member's name is taken off it, and a mystery opponent's is put on it. So hearing of a game
//! twice does no harm.
//! A copy that an admin has deleted comes back only with a refill.

use std::collections::HashSet;
use std::sync::Arc;

use kempelen_archive::Game;
use kempelen_archive::storage::Block;
use kempelen_game::club::ANONYMOUS;
use kempelen_game::{GameId, Side, UserId};

use super::Archive;
use super::blocks::{Change, Place};
use super::checkers::CheckersRow;
use super::collections::CollectionRecord;
use crate::games::GameFilter;
use crate::{Error, Principal};

const SITE_COLLECTION: &str = "Played here";

/// Few enough that an import, or a game that ends, does not wait long for the archive's lock.
const GAMES_REFILLED_AT_ONCE: i64 = 200;

impl Archive {
    pub(super) async fn copy_site_games(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        // Games are read under the lock, so that a slower server cannot put an older state over a newer one.
        self.copy_within(self.change().await?, ids).await.map(drop)
    }

    /// Copies again every finished game whose copy is gone, and returns their number. It goes on if the caller leaves.
    pub async fn refill_site_games(self: &Arc<Self>, principal: &Principal) -> Result<u64, Error> {
        principal.require_admin()?;
        self.log_and_commit(self.change().await?, principal, "refilled the archive with the games played here").await?;
        tokio::spawn(self.clone().refill()).await.map_err(|_| Error::Panicked)?
    }

    async fn refill(self: Arc<Self>) -> Result<u64, Error> {
        let (mut last, mut copied) = (String::new(), 0);
        loop {
            let ids =
                sqlx::query_scalar("SELECT id FROM games WHERE id > $1 AND result <> 'void' ORDER BY id LIMIT $2");
            let ids: Vec<String> =
                ids.bind(&last).bind(GAMES_REFILLED_AT_ONCE).fetch_all(self.main_store.pool()).await?;
            let Some(latest) = ids.last() else { return Ok(copied) };
            last = latest.clone();
            let (mut change, mut missing) = (self.change().await?, Vec::new());
            for id in ids.iter().filter_map(|id| id.parse().ok()) {
                if self.stored_copy(&mut change, id).await?.is_none() {
                    let unlink = sqlx::query("DELETE FROM archive_site_games WHERE game_id = $1");
                    unlink.bind(id.as_str()).execute(change.db()).await?;
                    missing.push(id);
                }
            }
            copied += self.copy_within(change, missing).await?;
        }
    }

    async fn stored_copy(&self, change: &mut Change, id: GameId) -> Result<Option<Game>, Error> {
        let Some(copy) = copy_of(change, id.as_str()).await? else { return Ok(None) };
        let Some(place) = Place::of(change.db(), copy).await? else { return Ok(None) };
        Ok(self.pack(move || place.game()).await??)
    }

    /// Commits the change, and returns the number of new copies.
    async fn copy_within(&self, mut change: Change, ids: Vec<GameId>) -> Result<u64, Error> {
        let (mut seen, mut arrivals, mut block) = (HashSet::new(), Vec::new(), Block::default());
        let mut checkers = 0;
        for id in ids.into_iter().filter(|&id| seen.insert(id)) {
            checkers += self.copy_site_checkers(&mut change, id, false).await.or_else(unless_damaged)?;
            let game = match self.games.finished(id).await {
                // It would fail for ever.
                Err(error @ (Error::NotFound(_) | Error::Database(sqlx::Error::Decode(_)))) => {
                    tracing::error!(?error, %id, "a finished game cannot be read, and stays out of the archive");
                    continue;
                }
                game => game?,
            };
            match (copy_of(&mut change, id.as_str()).await?, game) {
                (None, Some(game)) => {
                    block.push(&game);
                    arrivals.push(id);
                }
                (Some(copy), None) => self.edit_copy(&mut change, copy, |_| None).await?,
                (Some(_), Some(_)) | (None, None) => {}
            }
        }
        if !arrivals.is_empty() {
            add_copies(&mut change, &arrivals.iter().map(GameId::as_str).collect::<Vec<_>>(), &block).await?;
        }
        change.commit().await?;
        Ok(block.slots() as u64 + checkers)
    }

    /// Brings the copy of a game of checkers up to date, and says 1 if it is new. With `only_renew`, none is made.
    async fn copy_site_checkers(&self, change: &mut Change, id: GameId, only_renew: bool) -> Result<u64, Error> {
        let stored = self.games.stored(id).await?;
        if stored.kind().is_chess() {
            return Ok(0);
        }
        let (collection, fingerprint) = (site_collection(change).await?, id.as_str().as_bytes().to_vec());
        let (copy, record) = (change.checkers_with(collection, &fingerprint).await?, stored.finished_checkers()?);
        let row = record.map(|record| CheckersRow { fingerprint, ..CheckersRow::new(&record) });
        match (copy, row) {
            (Some(copy), Some(row)) => change.rewrite_checkers(copy, row).await?,
            (Some(copy), None) => change.remove_checkers(copy).await?,
            (None, Some(row)) if !only_renew => return Ok(change.add_checkers(collection, row).await.map(|()| 1)?),
            (None, _) => {}
        }
        Ok(0)
    }

    pub(super) async fn anonymise_site_games(&self, user: UserId) -> Result<(), Error> {
        let mut games = self.games.of_user(user, GameFilter::default()).await?;
        while let batch = games.next_batch().await?
            && !batch.is_empty()
        {
            let mut change = self.change().await?;
            for game in batch {
                if !game.kind().is_chess() {
                    self.copy_site_checkers(&mut change, game.view().info.id, true).await?;
                }
                let side = game.users().find(|&player| player == Some(user));
                if let Some((copy, side)) = copy_of(&mut change, game.view().info.id.as_str()).await?.zip(side) {
                    let stored = self.stored_copy(&mut change, game.view().info.id).await?;
                    if let Some(name) = stored.as_ref().and_then(|stored| stored.tags.get(&side.to_string())) {
                        change.forget_spelling(name).await?;
                    }
                    self.edit_copy(&mut change, copy, move |game| Some(anonymised(game, side))).await?;
                }
            }
            change.commit().await?;
        }
        Ok(())
    }

    pub(super) async fn name_engines(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        let mut change = self.change().await?;
        for id in ids {
            let info = self.games.stored(id).await?.view().info;
            if let Some((copy, side)) =
                copy_of(&mut change, id.as_str()).await?.zip(info.rules.engines.find(|&is_engine| is_engine))
            {
                let named = move |mut game: Game| {
                    let engine = &info.players[side];
                    game.tags.set(&side.to_string(), &engine.identity.to_string());
                    engine.rating.iter().for_each(|rating| game.tags.set(&format!("{side}Elo"), &rating.to_string()));
                    Some(game)
                };
                self.edit_copy(&mut change, copy, named).await?;
            }
        }
        Ok(change.commit().await?)
    }

    /// An admin may have deleted it.
    pub(super) async fn edit_copy(
        &self,
        change: &mut Change,
        copy: i64,
        edit: impl FnOnce(Game) -> Option<Game> + Send + 'static,
    ) -> Result<(), Error> {
        if let Some(place) = Place::of(change.db(), copy).await? {
            change.edit(self, place, |game| Ok(edit(game))).await?;
        }
        Ok(())
    }
}

fn anonymised(mut game: Game, side: Side) -> Game {
    game.tags.set(&side.to_string(), ANONYMOUS);
    game
}

/// `key` is a game's id, or names a tournament's pairing.
pub(super) async fn copy_of(change: &mut Change, key: &str) -> sqlx::Result<Option<i64>> {
    let copy = sqlx::query_scalar("SELECT archive_id FROM archive_site_games WHERE game_id = $1");
    copy.bind(key).fetch_optional(change.db()).await
}

/// The game is then passed over, and the reason logged, where its copy as a game of chess would be made.
fn unless_damaged(error: Error) -> Result<u64, Error> {
    if matches!(error, Error::NotFound(_) | Error::Database(sqlx::Error::Decode(_))) { Ok(0) } else { Err(error) }
}

async fn site_collection(change: &mut Change) -> sqlx::Result<i64> {
    match CollectionRecord::known_to(change.db(), &Principal::CommandLine).await?.iter().find(|record| record.site) {
        Some(record) => Ok(record.id),
        None => change.create_collection(SITE_COLLECTION, None, true, true).await,
    }
}

pub(super) async fn add_copies(change: &mut Change, keys: &[&str], block: &Block) -> sqlx::Result<()> {
    let collection = site_collection(change).await?;
    let first = change.append(collection, block.pack()).await?;
    for (archive_id, key) in (first..).zip(keys) {
        let link = sqlx::query("INSERT INTO archive_site_games (game_id, archive_id) VALUES ($1, $2)");
        link.bind(*key).bind(archive_id).execute(change.db()).await?;
    }
    Ok(())
}
