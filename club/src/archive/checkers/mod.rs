//! The games of checkers. They share the collections with chess, and have tables of their own, so no search mixes them.
//! There are few enough in the world for SQL's own indexes to find them.

mod search;

use std::collections::HashSet;

use kempelen_checkers::pdn::Record;
use sha2::{Digest, Sha256};
use sqlx::AssertSqlSafe;

pub use self::search::CheckersExport;
use super::blocks::Change;

/// What a position takes in its table and that table's index.
const POSITION_BYTES: u64 = 32;
/// Far more than any name, and little enough for an index to hold.
const MAX_NAME_CHARS: usize = 100;

/// A game as it is stored.
pub struct CheckersRow {
    pub fingerprint: Vec<u8>,
    pub black: String,
    pub white: String,
    pub pdn: String,
    /// Each position's key, and the first ply at which it stands.
    pub positions: Vec<(i64, usize)>,
}

impl CheckersRow {
    pub fn new(record: &Record) -> CheckersRow {
        let name = |tag| {
            record.tag(tag).unwrap_or_default().chars().filter(|it| !it.is_control()).take(MAX_NAME_CHARS).collect()
        };
        let (pdn, mut seen) = (record.to_string().replace('\0', " "), HashSet::new());
        let keys = record.positions().into_iter().map(|position| position.key().cast_signed());
        let positions = keys.zip(0..).filter(|&(key, _)| seen.insert(key)).collect();
        CheckersRow {
            fingerprint: Sha256::digest(&pdn)[..16].to_vec(),
            black: name("Black"),
            white: name("White"),
            pdn,
            positions,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pdn.len() as u64 + POSITION_BYTES * self.positions.len() as u64
    }
}

impl Change {
    pub async fn checkers_with(&mut self, collection: i64, fingerprint: &[u8]) -> sqlx::Result<Option<i64>> {
        let id = sqlx::query_scalar("SELECT id FROM checkers_games WHERE collection = $1 AND fingerprint = $2");
        id.bind(collection).bind(fingerprint).fetch_optional(self.db()).await
    }

    pub async fn add_checkers(&mut self, collection: i64, row: CheckersRow) -> sqlx::Result<()> {
        let (id, bytes) = (self.next_game, row.bytes() as i64);
        self.next_game += 1;
        sqlx::query("INSERT INTO checkers_games (id, collection, fingerprint, black, white, bytes, pdn) VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(id)
            .bind(collection)
            .bind(row.fingerprint)
            .bind(row.black)
            .bind(row.white)
            .bind(bytes)
            .bind(row.pdn)
            .execute(self.db())
            .await?;
        let values: Vec<String> = row.positions.iter().map(|(key, ply)| format!("({key}, {id}, {ply})")).collect();
        let insert = format!("INSERT INTO checkers_positions (position, game, ply) VALUES {}", values.join(", "));
        sqlx::query(AssertSqlSafe(insert)).persistent(false).execute(self.db()).await?;
        self.count_checkers(collection, 1, bytes).await
    }

    /// For the same moves under other tags.
    pub async fn rewrite_checkers(&mut self, id: i64, row: CheckersRow) -> sqlx::Result<()> {
        let rewrite = sqlx::query("UPDATE checkers_games SET black = $1, white = $2, pdn = $3 WHERE id = $4");
        rewrite.bind(row.black).bind(row.white).bind(row.pdn).bind(id).execute(self.db()).await.map(drop)
    }

    pub async fn remove_checkers(&mut self, id: i64) -> sqlx::Result<()> {
        sqlx::query("DELETE FROM checkers_positions WHERE game = $1").bind(id).execute(self.db()).await?;
        let removal = sqlx::query_as("DELETE FROM checkers_games WHERE id = $1 RETURNING collection, bytes").bind(id);
        let removed: Vec<(i64, i64)> = removal.fetch_all(self.db()).await?;
        for (collection, bytes) in removed {
            self.count_checkers(collection, -1, -bytes).await?;
        }
        Ok(())
    }

    async fn count_checkers(&mut self, collection: i64, games: i64, bytes: i64) -> sqlx::Result<()> {
        let count = sqlx::query(
            "UPDATE archive_collections SET checkers_games = checkers_games + $1, bytes = bytes + $2 WHERE id = $3",
        );
        count.bind(games).bind(bytes).bind(collection).execute(self.db()).await.map(drop)
    }
}
