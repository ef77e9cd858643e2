//! Collections, and who may do what with them.
//!
//! A private collection is searched by its owner alone, or by the admins if it is the club's. An admin can rename,
//! export and delete any collection, but cannot search or publish a member's private one.

use kempelen_archive::view::Collection;
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, Row};

use super::Actor;
use super::blocks::Change;
use crate::store::Columns;
use crate::{Club, Error};

/// Fits a line on a phone twice over.
const MAX_NAME_CHARS: usize = 80;

#[derive(Clone)]
pub struct Record {
    pub id: i64,
    pub name: String,
    pub owner: Option<i64>,
    pub public: bool,
    pub site: bool,
    pub games: u64,
    pub bytes: u64,
}

impl Record {
    /// The collections that the actor may know of, the club's first.
    pub async fn known_to(db: impl AnyExecutor<'_>, actor: &Actor) -> sqlx::Result<Vec<Record>> {
        let rows = sqlx::query(
            "SELECT * FROM archive_collections WHERE public = 1 OR owner = $1 OR $2 = 1
             ORDER BY CASE WHEN owner IS NULL THEN 0 ELSE 1 END, id",
        );
        let rows = rows.bind(actor.user().unwrap_or(-1)).bind(i64::from(actor.admin)).fetch_all(db).await?;
        rows.iter().map(Record::read).collect()
    }

    pub async fn by_id(db: impl AnyExecutor<'_>, id: i64) -> sqlx::Result<Option<Record>> {
        let row = sqlx::query("SELECT * FROM archive_collections WHERE id = $1").bind(id).fetch_optional(db).await?;
        row.as_ref().map(Record::read).transpose()
    }

    fn read(row: &AnyRow) -> sqlx::Result<Record> {
        Ok(Record {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            owner: row.try_get("owner")?,
            public: row.flag("public")?,
            site: row.flag("site")?,
            games: row.number("games")?.unwrap_or(0),
            bytes: row.number("bytes")?.unwrap_or(0),
        })
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    fn is_own(&self, actor: &Actor) -> bool {
        self.owner.map_or(actor.admin, |owner| Some(owner) == actor.user())
    }

    pub fn is_searchable(&self, actor: &Actor) -> bool {
        self.public || self.is_own(actor)
    }

    /// To anyone who may not know of the collection, `what` does not exist.
    pub fn require_manager(&self, actor: &Actor, what: &'static str) -> Result<(), Error> {
        match (actor.admin || self.is_own(actor), self.public) {
            (true, _) => Ok(()),
            (false, true) => Err(Error::Forbidden("Only its owner or an admin can change this collection.")),
            (false, false) => Err(Error::NotFound(what)),
        }
    }

    pub fn view(self, actor: &Actor) -> Collection {
        Collection {
            id: self.id,
            public: self.public,
            personal: self.owner.is_some(),
            games: self.games,
            manageable: actor.admin || self.is_own(actor),
            searchable: self.is_searchable(actor),
            name: self.name,
        }
    }
}

pub fn checked_name(name: &str) -> Result<String, Error> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    // A number in a search stands for a collection's id, so a name that is one would be ambiguous.
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) || !name.contains(char::is_alphabetic) {
        return Err(Error::Invalid(format!(
            "A collection's name has up to {MAX_NAME_CHARS} characters, and at least one letter."
        )));
    }
    Ok(name)
}

impl Change {
    /// One change can create one collection.
    pub async fn create_collection(
        &mut self,
        name: &str,
        owner: Option<i64>,
        public: bool,
        site: bool,
    ) -> sqlx::Result<i64> {
        sqlx::query("INSERT INTO archive_collections (id, name, owner, public, site) VALUES ($1, $2, $3, $4, $5)")
            .bind(self.revision)
            .bind(name)
            .bind(owner)
            .bind(i64::from(public))
            .bind(i64::from(site))
            .execute(self.db())
            .await?;
        Ok(self.revision)
    }
}

impl Club {
    pub async fn collections(&self, actor: &Actor) -> Result<Vec<Collection>, Error> {
        let records = Record::known_to(self.0.archive.db(), actor).await?;
        Ok(records.into_iter().map(|record| record.view(actor)).collect())
    }

    pub async fn update_collection(&self, actor: &Actor, id: i64, name: &str, public: bool) -> Result<(), Error> {
        let (mut change, record) = self.manage_collection(actor, id).await?;
        let name = checked_name(name)?;
        if public && !record.is_searchable(actor) {
            return Err(Error::Forbidden("Only its owner can make a member's collection public."));
        }
        let others = Record::known_to(change.db(), actor).await?;
        if others.iter().any(|other| other.id != id && other.owner.is_none() && other.is_named(&name)) {
            return Err(Error::Invalid(format!("There is already a collection named \"{name}\".")));
        }
        let update = sqlx::query("UPDATE archive_collections SET name = $1, public = $2 WHERE id = $3");
        update.bind(name).bind(i64::from(public)).bind(id).execute(change.db()).await?;
        change.commit().await?;
        self.audit_archive(actor, &format!("changed the name or visibility of collection {id}")).await
    }

    /// Deletes it with all its games.
    pub async fn delete_collection(&self, actor: &Actor, id: i64) -> Result<(), Error> {
        self.remove_collection(self.manage_collection(actor, id).await?.0, id).await?;
        self.audit_archive(actor, &format!("deleted collection {id}")).await
    }

    /// A member's collection bears their name, so it goes with their account.
    pub(crate) async fn delete_collections_of(&self, user: crate::accounts::UserId) -> Result<(), Error> {
        let owned = sqlx::query_scalar("SELECT id FROM archive_collections WHERE owner = $1").bind(user.0);
        for id in owned.fetch_all(self.0.archive.db()).await? {
            self.remove_collection(self.0.archive.change().await?, id).await?;
        }
        Ok(())
    }

    async fn remove_collection(&self, mut change: Change, id: i64) -> Result<(), Error> {
        sqlx::query("DELETE FROM archive_blocks WHERE collection = $1").bind(id).execute(change.db()).await?;
        sqlx::query("DELETE FROM archive_collections WHERE id = $1").bind(id).execute(change.db()).await?;
        change.commit().await?;
        self.0.archive.indexer.catch_up_or_log().await;
        Ok(())
    }

    async fn manage_collection(&self, actor: &Actor, id: i64) -> Result<(Change, Record), Error> {
        actor.require_login()?;
        let mut change = self.0.archive.change().await?;
        let record = Record::by_id(change.db(), id).await?.ok_or(Error::NotFound("collection"))?;
        record.require_manager(actor, "collection")?;
        Ok((change, record))
    }
}
