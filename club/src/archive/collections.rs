//! Collections, and who may do what with them.
//!
//! A private collection is searched by its owner alone, or by the admins if it is the club's. An admin can rename,
//! export and delete any collection, but cannot search or publish a member's private one.

use kempelen_archive::view::Collection;
use kempelen_game::UserId;
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, Row};

use super::Archive;
use super::blocks::Change;
use crate::accounts::Hidden;
use crate::store::Columns;
use crate::{Error, Forbidden, Invalid, Missing, Principal};

/// Fits a line on a phone twice over.
const MAX_NAME_CHARS: usize = 80;

/// A member's own collection holds a lifetime of online blitz, with its clocks.
const QUOTA_GAMES: u64 = 50_000;
const QUOTA_MIB: u64 = 32;

#[derive(Clone)]
pub struct CollectionRecord {
    pub id: i64,
    pub name: String,
    pub owner: Option<UserId>,
    pub public: bool,
    pub site: bool,
    pub games: u64,
    pub checkers_games: u64,
    pub bytes: u64,
}

impl CollectionRecord {
    /// The collections that the principal may know of, the club's first.
    pub async fn known_to(db: impl AnyExecutor<'_>, principal: &Principal) -> sqlx::Result<Vec<CollectionRecord>> {
        let rows = sqlx::query(
            "SELECT * FROM archive_collections WHERE public = 1 OR owner = $1 OR $2 = 1
             ORDER BY CASE WHEN owner IS NULL THEN 0 ELSE 1 END, id",
        );
        let rows = rows
            .bind(principal.user().map_or(-1, |user| user.0))
            .bind(i64::from(principal.is_admin()))
            .fetch_all(db)
            .await?;
        rows.iter().map(CollectionRecord::read).collect()
    }

    pub async fn by_id(db: impl AnyExecutor<'_>, id: i64) -> sqlx::Result<Option<CollectionRecord>> {
        let row = sqlx::query("SELECT * FROM archive_collections WHERE id = $1").bind(id).fetch_optional(db).await?;
        row.as_ref().map(CollectionRecord::read).transpose()
    }

    fn read(row: &AnyRow) -> sqlx::Result<CollectionRecord> {
        Ok(CollectionRecord {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            owner: row.number("owner")?.map(UserId),
            public: row.flag("public")?,
            site: row.flag("site")?,
            games: row.number("games")?.unwrap_or(0),
            checkers_games: row.number("checkers_games")?.unwrap_or(0),
            bytes: row.number("bytes")?.unwrap_or(0),
        })
    }

    pub fn is_out_of_bytes(&self) -> bool {
        self.owner.is_some() && self.bytes >= QUOTA_MIB << 20
    }

    /// How many more games and bytes it may take.
    pub fn room(&self) -> (u64, u64) {
        let left = (
            QUOTA_GAMES.saturating_sub(self.games + self.checkers_games),
            (QUOTA_MIB << 20).saturating_sub(self.bytes),
        );
        if self.owner.is_some() { left } else { (u64::MAX, u64::MAX) }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    pub fn is_hidden(&self, hidden: &Hidden) -> bool {
        self.owner.is_some_and(|owner| hidden.has_user(owner))
    }

    fn is_own(&self, principal: &Principal) -> bool {
        self.owner.map_or(principal.is_admin(), |owner| Some(owner) == principal.user())
    }

    pub fn is_searchable(&self, principal: &Principal) -> bool {
        self.public || self.is_own(principal)
    }

    /// To anyone who may not know of the collection, `what` does not exist.
    pub fn require_manager(&self, principal: &Principal, what: Missing) -> Result<(), Error> {
        match (principal.is_admin() || self.is_own(principal), self.public) {
            (true, _) => Ok(()),
            (false, true) => Err(Error::Forbidden(Forbidden::OthersCollection)),
            (false, false) => Err(Error::NotFound(what)),
        }
    }

    pub fn view(self, principal: &Principal) -> Collection {
        Collection {
            id: self.id,
            public: self.public,
            personal: self.owner.is_some(),
            site: self.site,
            games: self.games,
            checkers_games: self.checkers_games,
            manageable: principal.is_admin() || self.is_own(principal),
            searchable: self.is_searchable(principal),
            name: self.name,
        }
    }
}

pub fn over_quota() -> Error {
    Invalid::CollectionFull { games: QUOTA_GAMES, mib: QUOTA_MIB }.into()
}

pub fn checked_name(name: &str) -> Result<String, Error> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    // A number in a search stands for a collection's id, so a name that is one would be ambiguous.
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) || !name.contains(char::is_alphabetic) {
        return Err(Invalid::CollectionName { most: MAX_NAME_CHARS }.into());
    }
    Ok(name)
}

impl Change {
    /// One change can create one collection.
    pub async fn create_collection(
        &mut self,
        name: &str,
        owner: Option<UserId>,
        public: bool,
        site: bool,
    ) -> sqlx::Result<i64> {
        sqlx::query("INSERT INTO archive_collections (id, name, owner, public, site) VALUES ($1, $2, $3, $4, $5)")
            .bind(self.revision)
            .bind(name)
            .bind(owner.map(|owner| owner.0))
            .bind(i64::from(public))
            .bind(i64::from(site))
            .execute(self.db())
            .await?;
        Ok(self.revision)
    }

    pub async fn remove_collection(&mut self, id: i64) -> sqlx::Result<()> {
        for contents in [
            "DELETE FROM checkers_positions WHERE game IN (SELECT id FROM checkers_games WHERE collection = $1)",
            "DELETE FROM checkers_games WHERE collection = $1",
            "DELETE FROM archive_blocks WHERE collection = $1",
            "DELETE FROM archive_withdrawn WHERE collection = $1",
            "DELETE FROM archive_distinct_games WHERE collection = $1",
        ] {
            sqlx::query(contents).bind(id).execute(self.db()).await?;
        }
        sqlx::query("DELETE FROM archive_collections WHERE id = $1").bind(id).execute(self.db()).await.map(drop)
    }
}

impl Archive {
    pub async fn collections(&self, principal: &Principal) -> Result<Vec<Collection>, Error> {
        let (records, _) = self.visible_collections(principal).await?;
        Ok(records.into_iter().map(|record| record.view(principal)).collect())
    }

    pub(crate) async fn own_collection(&self, member: &crate::Member) -> sqlx::Result<Option<i64>> {
        let own = sqlx::query_scalar("SELECT id FROM archive_collections WHERE owner = $1");
        own.bind(member.id.0).fetch_optional(self.db()).await
    }

    /// Those that the principal may know of, less any junior's that is hidden from them.
    pub(super) async fn visible_collections(
        &self,
        principal: &Principal,
    ) -> Result<(Vec<CollectionRecord>, Hidden), Error> {
        let hidden = self.accounts.hidden_from_principal(principal).await?;
        let mut records = CollectionRecord::known_to(self.db(), principal).await?;
        records.retain(|record| !record.is_hidden(&hidden));
        Ok((records, hidden))
    }

    pub async fn rename_collection(&self, principal: &Principal, id: i64, name: &str) -> Result<(), Error> {
        let (mut change, _) = self.manage_collection(principal, id).await?;
        let name = checked_name(name)?;
        let others = CollectionRecord::known_to(change.db(), principal).await?;
        if others.iter().any(|other| other.id != id && other.owner.is_none() && other.is_named(&name)) {
            return Err(Invalid::CollectionNameTaken(name).into());
        }
        sqlx::query("UPDATE archive_collections SET name = $1 WHERE id = $2")
            .bind(name)
            .bind(id)
            .execute(change.db())
            .await?;
        self.log_and_commit(change, principal, &format!("renamed collection {id}")).await
    }

    pub async fn share_collection(&self, principal: &Principal, id: i64, public: bool) -> Result<(), Error> {
        let (mut change, record) = self.manage_collection(principal, id).await?;
        if public && !record.is_searchable(principal) {
            return Err(Forbidden::PublishingOthersCollection.into());
        }
        let update = sqlx::query("UPDATE archive_collections SET public = $1 WHERE id = $2");
        update.bind(i64::from(public)).bind(id).execute(change.db()).await?;
        let deed = format!("made collection {id} {}", if public { "public" } else { "private" });
        self.log_and_commit(change, principal, &deed).await
    }

    /// Deletes it with all its games.
    pub async fn delete_collection(&self, principal: &Principal, id: i64) -> Result<(), Error> {
        let (mut change, _) = self.manage_collection(principal, id).await?;
        change.remove_collection(id).await?;
        self.log_and_commit(change, principal, &format!("deleted collection {id}")).await?;
        self.indexer.catch_up_or_log().await;
        Ok(())
    }

    pub(super) async fn manage_collection(
        &self,
        principal: &Principal,
        id: i64,
    ) -> Result<(Change, CollectionRecord), Error> {
        principal.require_login()?;
        let mut change = self.change().await?;
        let record = CollectionRecord::by_id(change.db(), id).await?.ok_or(Error::NotFound(Missing::Collection))?;
        record.require_manager(principal, Missing::Collection)?;
        Ok((change, record))
    }
}
