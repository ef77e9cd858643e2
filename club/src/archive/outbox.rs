//! Brings games played on the site into the archive.
//!
//! A row of the outbox says only that a game has changed. The archive copies the game as it then is, so handling a row
//! twice, as happens after a crash, does no harm.

use std::collections::HashSet;
use std::time::Duration;

use kempelen_archive::Game;
use kempelen_archive::storage::Block;

use super::Actor;
use super::blocks::{Change, Place};
use super::collections::Record;
use crate::{Club, Error};

const SITE_COLLECTION: &str = "Played here";
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

/// The archive's write lock is held while this many games are read.
const ROWS_AT_ONCE: i64 = 100;

impl Club {
    pub(super) async fn keep_draining_outbox(&self) {
        loop {
            match self.drain_outbox().await {
                Ok(true) => {}
                Ok(false) => tokio::time::sleep(POLL_INTERVAL).await,
                Err(error) => {
                    tracing::warn!(?error, "could not move finished games into the archive");
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
        }
    }

    /// Says whether more rows may be waiting.
    async fn drain_outbox(&self) -> Result<bool, Error> {
        let rows = sqlx::query_as("SELECT id, game_id FROM archive_outbox ORDER BY id LIMIT $1");
        let rows: Vec<(i64, String)> = rows.bind(ROWS_AT_ONCE).fetch_all(self.db()).await?;
        if rows.is_empty() {
            return Ok(false);
        }
        // Games are read under the lock, so that a slower server cannot put an older state over a newer one.
        let mut change = self.0.archive.change().await?;
        let (mut seen, mut arrivals, mut block) = (HashSet::new(), Vec::new(), Block::default());
        for (_, id) in &rows {
            if !seen.insert(id) {
                continue;
            }
            let game = self.game_to_archive(id).await?;
            let copy = sqlx::query_scalar("SELECT archive_id FROM archive_site_games WHERE game_id = $1");
            match (copy.bind(id).fetch_optional(change.db()).await?, game) {
                (Some(copy), game) => {
                    if let Some(place) = Place::of(change.db(), copy).await? {
                        change.edit(&self.0.archive, place, |_| Ok(game)).await?;
                    }
                }
                (None, Some(game)) => {
                    block.push(&game);
                    arrivals.push(id.clone());
                }
                (None, None) => {}
            }
        }
        if !arrivals.is_empty() {
            add_site_games(&mut change, arrivals, &block).await?;
        }
        change.commit().await?;

        // Ids are not given out in commit order, so a range might take in rows that were not read.
        let ids: Vec<String> = rows.iter().map(|(id, _)| id.to_string()).collect();
        let delete = format!("DELETE FROM archive_outbox WHERE id IN ({})", ids.join(", "));
        sqlx::raw_sql(sqlx::AssertSqlSafe(delete)).execute(&mut *self.writer().await?).await?;
        Ok(rows.len() as i64 == ROWS_AT_ONCE)
    }

    /// A game that cannot be read is passed over, or it would hold up all those behind it.
    async fn game_to_archive(&self, id: &str) -> Result<Option<Game>, Error> {
        let Ok(parsed) = id.parse() else { return Ok(None) };
        match self.finished_game(parsed).await {
            Err(error @ (Error::NotFound(_) | Error::Database(sqlx::Error::Decode(_)))) => {
                tracing::error!(?error, id, "a finished game cannot be read, and stays out of the archive");
                Ok(None)
            }
            game => game,
        }
    }
}

async fn add_site_games(change: &mut Change, ids: Vec<String>, block: &Block) -> sqlx::Result<()> {
    let collection = match Record::known_to(change.db(), &Actor::OPERATOR).await?.iter().find(|record| record.site) {
        Some(record) => record.id,
        None => change.create_collection(SITE_COLLECTION, None, true, true).await?,
    };
    let first = change.append(collection, block.pack()).await?;
    for (archive_id, id) in (first..).zip(ids) {
        let link = sqlx::query("INSERT INTO archive_site_games (game_id, archive_id) VALUES ($1, $2)");
        link.bind(id).bind(archive_id).execute(change.db()).await?;
    }
    Ok(())
}
