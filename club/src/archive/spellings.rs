//! Spellings that an admin has merged into one player. No game is changed, so a merge can be undone.

use kempelen_archive::index::Merges;

use super::Archive;
use super::blocks::Change;
use crate::{Error, Invalid, Principal};

/// As much of a name as the index keeps.
const MAX_NAME_BYTES: usize = 255;

/// Every search by name reads them all.
const MAX_SPELLINGS: usize = 10_000;

impl Archive {
    /// A spelling may also be the name of an earlier merge, whose spellings then join this one.
    pub async fn merge_spellings(&self, principal: &Principal, name: &str, spellings: &[String]) -> Result<(), Error> {
        principal.require_admin()?;
        let name = name.trim();
        let is_name = |text: &str| (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        if !is_name(name) || spellings.is_empty() || !spellings.iter().all(|spelling| is_name(spelling)) {
            return Err(Invalid::PlayerName { most: MAX_NAME_BYTES }.into());
        }
        let mut change = self.change().await?;
        let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM archive_spellings").fetch_one(change.db()).await?;
        if count as usize + spellings.len() > MAX_SPELLINGS {
            return Err(Invalid::TooManySpellings { most: MAX_SPELLINGS }.into());
        }
        for spelling in spellings {
            for merge in [
                "UPDATE archive_spellings SET name = $1 WHERE name = $2",
                "INSERT INTO archive_spellings (name, spelling) VALUES ($1, $2) ON CONFLICT (spelling) DO UPDATE SET name = $1",
            ] {
                sqlx::query(merge).bind(name).bind(spelling).execute(change.db()).await?;
            }
        }
        sqlx::query("DELETE FROM archive_spellings WHERE spelling = $1").bind(name).execute(change.db()).await?;
        self.log_and_commit(change, principal, "merged spellings of a player in the archive").await
    }

    pub async fn separate_spelling(&self, principal: &Principal, spelling: &str) -> Result<(), Error> {
        principal.require_admin()?;
        let mut change = self.change().await?;
        // PostgreSQL refuses a zero character, which no spelling has.
        let delete = sqlx::query("DELETE FROM archive_spellings WHERE spelling = $1").bind(spelling.replace('\0', ""));
        delete.execute(change.db()).await?;
        self.log_and_commit(change, principal, "separated a spelling from a player in the archive").await
    }

    pub(super) async fn merges(&self) -> sqlx::Result<Merges> {
        let rows = sqlx::query_as("SELECT spelling, name FROM archive_spellings").fetch_all(self.db()).await?;
        Ok(rows.into_iter().collect::<Merges>())
    }
}

impl Change {
    /// For a deleted member's name, which must not stay linked to another.
    pub async fn forget_spelling(&mut self, name: &str) -> sqlx::Result<()> {
        let delete = sqlx::query("DELETE FROM archive_spellings WHERE spelling = $1 OR name = $1");
        delete.bind(name).execute(self.db()).await.map(drop)
    }
}
