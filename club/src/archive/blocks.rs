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
    pub next_game: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// The game had been deleted.
    Missed,
    Needless,
    Made,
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

    /// Replaces a game with what `edit` makes of it, or with `None` deletes it. No import then brings the old one back.
    pub async fn edit(
        &mut self,
        archive: &Archive,
        place: Place,
        edit: impl FnOnce(Game) -> Result<Option<Game>, Error> + Send + 'static,
    ) -> Result<Edit, Error> {
        self.edit_or_merge(archive, place, None, edit).await
    }

    /// Deletes a game that another one now stands for.
    pub async fn merge_away(&mut self, archive: &Archive, place: Place, into: i64) -> Result<Edit, Error> {
        self.edit_or_merge(archive, place, Some(into), |_| Ok(None)).await
    }

    async fn edit_or_merge(
        &mut self,
        archive: &Archive,
        Place { collection, block: block_id, slot, data }: Place,
        merged_into: Option<i64>,
        edit: impl FnOnce(Game) -> Result<Option<Game>, Error> + Send + 'static,
    ) -> Result<Edit, Error> {
        let (id, old_bytes) = (block_id + slot as i64, data.len());
        let repack = move || {
            let mut block = Block::unpack(&data).map_err(damaged)?;
            let Some((game, fingerprint)) = block.game(slot).map_err(damaged)?.zip(block.fingerprint(slot)) else {
                return Ok(Err(Edit::Missed));
            };
            let edited = edit(game.clone())?;
            if edited == Some(game) {
                return Ok(Err(Edit::Needless));
            }
            block.replace(slot, edited.as_ref());
            Ok::<_, Error>(Ok((block.pack(), fingerprint, edited.is_none())))
        };
        let (block, fingerprint, is_deleted) = match archive.pack(repack).await?? {
            Ok(repacked) => repacked,
            Err(nothing) => return Ok(nothing),
        };
        self.rewrite(collection, block_id, old_bytes, block, is_deleted.into()).await?;
        let successor = if is_deleted { merged_into } else { Some(id) };
        let pass_on = sqlx::query("UPDATE archive_withdrawn SET successor = $1, revision = $2 WHERE successor = $3");
        pass_on.bind(successor).bind(self.revision).bind(id).execute(self.db()).await?;
        sqlx::query(
            "INSERT INTO archive_withdrawn (collection, fingerprint, revision, successor) VALUES ($1, $2, $3, $4)
             ON CONFLICT (collection, fingerprint) DO UPDATE SET revision = $3, successor = $4",
        )
        .bind(collection)
        .bind(fingerprint.to_vec())
        .bind(self.revision)
        .bind(successor)
        .execute(self.db())
        .await?;
        Ok(Edit::Made)
    }

    /// Stores a changed block. It keeps its weight, so that only its own segment of the index changes.
    pub async fn rewrite(
        &mut self,
        collection: i64,
        id: i64,
        old_bytes: usize,
        block: Packed,
        removed_games: i64,
    ) -> sqlx::Result<()> {
        self.grow(collection, -removed_games, block.data.len() as i64 - old_bytes as i64).await?;
        sqlx::query("UPDATE archive_blocks SET revision = $1, digest = $2, fingerprints = $3, data = $4 WHERE id = $5")
            .bind(self.revision)
            .bind(block.digest)
            .bind(block.fingerprints.into_flattened())
            .bind(block.data)
            .bind(id)
            .execute(self.db())
            .await
            .map(drop)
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
