//! The stored games. Every change to them goes through a [`Change`].

use kempelen_archive::Game;
use kempelen_archive::storage::{Block, Packed};
use sqlx::{AnyConnection, AnyExecutor};

use super::Archive;
use crate::Error;
use crate::store::{Transaction, damaged};

/// A transaction that holds the archive's one write lock, on either database.
pub struct Change {
    transaction: Transaction,
    /// Never given out twice, so it also serves as the id of whatever the change creates.
    pub revision: i64,
    next_game: i64,
}

/// The block that holds a game.
pub struct Place {
    pub collection: i64,
    block: i64,
    slot: usize,
    data: Vec<u8>,
}

impl Place {
    pub async fn of(db: impl AnyExecutor<'_>, game: i64) -> sqlx::Result<Option<Place>> {
        let found: Option<(i64, i64, i64, Vec<u8>)> = sqlx::query_as(
            "SELECT id, collection, slots, data FROM archive_blocks WHERE id <= $1 ORDER BY id DESC LIMIT 1",
        )
        .bind(game)
        .fetch_optional(db)
        .await?;
        let found = found.filter(|&(block, _, slots, _)| game < block + slots);
        Ok(found.map(|(block, collection, _, data)| Place { collection, block, slot: (game - block) as usize, data }))
    }

    /// `None` if the game was deleted.
    pub fn game(&self) -> sqlx::Result<Option<Game>> {
        Block::unpack(&self.data).and_then(|block| block.game(self.slot)).map_err(damaged)
    }
}

impl Archive {
    pub(super) async fn change(&self) -> sqlx::Result<Change> {
        let mut transaction = self.store.begin_write().await?;
        let (revision, next_game) =
            sqlx::query_as("UPDATE archive_log SET revision = revision + 1 RETURNING revision, next_game")
                .fetch_one(&mut *transaction)
                .await?;
        Ok(Change { transaction, revision, next_game })
    }
}

impl Change {
    pub fn db(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }

    /// Stores a block of new games, and returns the first one's id.
    pub async fn append(&mut self, collection: i64, block: Packed) -> sqlx::Result<i64> {
        let (id, games, bytes) = (self.next_game, block.fingerprints.len() as i64, block.data.len() as i64);
        sqlx::query(
            "INSERT INTO archive_blocks (id, collection, revision, slots, weight, digest, fingerprints, data)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(id)
        .bind(collection)
        .bind(self.revision)
        .bind(games)
        .bind(i64::from(block.weight))
        .bind(block.digest)
        .bind(block.fingerprints.into_flattened())
        .bind(block.data)
        .execute(self.db())
        .await?;
        self.next_game += games;
        self.grow(collection, games, bytes).await?;
        Ok(id)
    }

    /// Replaces a game with what `edit` makes of it, or with `None` deletes it. False if it was already deleted.
    ///
    /// The block keeps its weight, so that only its own segment of the index changes.
    pub async fn edit(
        &mut self,
        archive: &Archive,
        place: Place,
        edit: impl FnOnce(Game) -> Result<Option<Game>, Error> + Send + 'static,
    ) -> Result<bool, Error> {
        let Place { collection, block: id, slot, data } = place;
        let old_bytes = data.len() as i64;
        let repack = move || {
            let mut block = Block::unpack(&data).map_err(damaged)?;
            let Some(game) = block.game(slot).map_err(damaged)? else { return Ok(None) };
            let edited = edit(game)?;
            block.replace(slot, edited.as_ref());
            Ok::<_, Error>(Some((block.pack(), edited.is_none())))
        };
        let Some((block, is_deleted)) = archive.pack(repack).await?? else { return Ok(false) };
        self.grow(collection, -i64::from(is_deleted), block.data.len() as i64 - old_bytes).await?;
        sqlx::query("UPDATE archive_blocks SET revision = $1, digest = $2, fingerprints = $3, data = $4 WHERE id = $5")
            .bind(self.revision)
            .bind(block.digest)
            .bind(block.fingerprints.into_flattened())
            .bind(block.data)
            .bind(id)
            .execute(self.db())
            .await?;
        Ok(true)
    }

    async fn grow(&mut self, collection: i64, games: i64, bytes: i64) -> sqlx::Result<()> {
        let grow = sqlx::query("UPDATE archive_collections SET games = games + $1, bytes = bytes + $2 WHERE id = $3");
        grow.bind(games).bind(bytes).bind(collection).execute(self.db()).await?;
        Ok(())
    }

    pub async fn commit(mut self) -> sqlx::Result<()> {
        sqlx::query("UPDATE archive_log SET next_game = $1").bind(self.next_game).execute(self.db()).await?;
        self.transaction.commit().await
    }
}
