//! The archive's copies of the games played on the site.
//!
//! A game is copied once. After that the copy is the admins' to correct, and only two things still reach it: a void
//! removes it, and a deleted member's name is taken off it. So hearing of a game twice does no harm.

use std::collections::HashSet;
use std::sync::Arc;

use kempelen_archive::Game;
use kempelen_archive::storage::Block;
use kempelen_game::club::ANONYMOUS;
use kempelen_game::{GameId, Side, UserId};

use super::Archive;
use super::blocks::{Change, Place};
use super::collections::CollectionRecord;
use crate::games::GameFilter;
use crate::{Error, Principal};

const SITE_COLLECTION: &str = "Played here";

impl Archive {
    pub(super) async fn copy_site_games(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        // Games are read under the lock, so that a slower server cannot put an older state over a newer one.
        let mut change = self.change().await?;
        let (mut seen, mut arrivals, mut block) = (HashSet::new(), Vec::new(), Block::default());
        for id in ids.into_iter().filter(|&id| seen.insert(id)) {
            let game = match self.games.finished(id).await {
                // It would fail for ever.
                Err(error @ (Error::NotFound(_) | Error::Database(sqlx::Error::Decode(_)))) => {
                    tracing::error!(?error, %id, "a finished game cannot be read, and stays out of the archive");
                    continue;
                }
                game => game?,
            };
            match (copy_of(&mut change, id).await?, game) {
                (None, Some(game)) => {
                    block.push(&game);
                    arrivals.push(id);
                }
                (Some(copy), None) => self.edit_copy(&mut change, copy, |_| None).await?,
                (Some(_), Some(_)) | (None, None) => {}
            }
        }
        if !arrivals.is_empty() {
            add_site_games(&mut change, arrivals, &block).await?;
        }
        Ok(change.commit().await?)
    }

    pub(super) async fn anonymise_site_games(&self, user: UserId) -> Result<(), Error> {
        let mut games = self.games.of_user(user, GameFilter::default()).await?;
        while let batch = games.next_batch().await?
            && !batch.is_empty()
        {
            let mut change = self.change().await?;
            for game in batch {
                let side = game.users().find(|&player| player == Some(user));
                if let Some((copy, side)) = copy_of(&mut change, game.view().info.id).await?.zip(side) {
                    self.edit_copy(&mut change, copy, move |game| Some(anonymised(game, side))).await?;
                }
            }
            change.commit().await?;
        }
        Ok(())
    }

    /// An admin may have deleted it.
    async fn edit_copy(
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

async fn copy_of(change: &mut Change, id: GameId) -> sqlx::Result<Option<i64>> {
    let copy = sqlx::query_scalar("SELECT archive_id FROM archive_site_games WHERE game_id = $1");
    copy.bind(id.as_str()).fetch_optional(change.db()).await
}

async fn add_site_games(change: &mut Change, ids: Vec<GameId>, block: &Block) -> sqlx::Result<()> {
    let collection =
        match CollectionRecord::known_to(change.db(), &Principal::CommandLine).await?.iter().find(|record| record.site)
        {
            Some(record) => record.id,
            None => change.create_collection(SITE_COLLECTION, None, true, true).await?,
        };
    let first = change.append(collection, block.pack()).await?;
    for (archive_id, id) in (first..).zip(ids) {
        let link = sqlx::query("INSERT INTO archive_site_games (game_id, archive_id) VALUES ($1, $2)");
        link.bind(id.as_str()).bind(archive_id).execute(change.db()).await?;
    }
    Ok(())
}
