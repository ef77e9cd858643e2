//! The archive's copies of the games of tournaments over the board.

use kempelen_archive::Game;
use kempelen_archive::storage::Block;

use super::Archive;
use super::blocks::Place;
use super::site_games::{add_copies, copy_of};
use crate::Error;

impl Archive {
    /// Makes, renews or removes the copy that is known by `key`, and returns its number. One that an admin has deleted
    /// stays deleted. `game` is read under the archive's lock, so that an older state cannot be put over a newer.
    pub(crate) async fn keep_event_game(
        &self,
        key: &str,
        game: impl Future<Output = Result<Option<Game>, Error>>,
    ) -> Result<Option<i64>, Error> {
        let mut change = self.change().await?;
        match (copy_of(&mut change, key).await?, game.await?) {
            (None, Some(game)) => {
                let mut block = Block::default();
                block.push(&game);
                add_copies(&mut change, &[key], &block).await?;
            }
            (Some(copy), None) => {
                self.edit_copy(&mut change, copy, |_| None).await?;
                sqlx::query("DELETE FROM archive_site_games WHERE game_id = $1").bind(key).execute(change.db()).await?;
            }
            (Some(copy), game) => self.edit_copy(&mut change, copy, |_| game).await?,
            (None, None) => {}
        }
        let mut copy = copy_of(&mut change, key).await?;
        if let Some(number) = copy {
            copy = Place::of(change.db(), number).await?.map(|_| number);
        }
        change.commit().await?;
        Ok(copy)
    }
}
