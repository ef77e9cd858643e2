//! Finding games of checkers, by player and by position.

use kempelen_archive::index::folded;
use kempelen_checkers::Position;
use kempelen_checkers::pdn::{self, Outcome, Record};
use kempelen_game::checkers::{ArchivedCheckers, CheckersFound, CheckersSearch};
use sqlx::any::AnyRow;
use sqlx::{AnyPool, AssertSqlSafe, Row};

use crate::accounts::Hidden;
use crate::archive::Archive;
use crate::archive::collections::CollectionRecord;
use crate::paging::Paging;
use crate::store::{damaged, id_list};
use crate::{Error, Member, Missing, Principal, accounts};

/// A search for more spellings than this finds the first of them in the alphabet.
const MAX_SPELLINGS: usize = 2_000;
const MAX_TYPED_WORDS: usize = 8;
const EXPORT_BATCH: i64 = 100;

/// What picks the games out: a query's `FROM` and `WHERE`, and the names that it binds.
struct Filter {
    clauses: String,
    names: Vec<String>,
}

impl Filter {
    fn in_collections(ids: impl Iterator<Item = i64>, position: Option<Position>) -> Filter {
        let from = match position {
            Some(it) => format!("JOIN checkers_positions ON game = id AND position = {}", it.key().cast_signed()),
            None => "CROSS JOIN (SELECT CAST(0 AS BIGINT) AS ply) start".to_owned(),
        };
        let clauses = format!("FROM checkers_games {from} WHERE collection IN ({})", id_list(ids));
        Filter { clauses, names: Vec::new() }
    }

    /// Adds the names, and returns their places for an `IN` list.
    fn list(&mut self, names: Vec<String>) -> String {
        let places: Vec<String> = (1..=names.len()).map(|place| format!("${}", self.names.len() + place)).collect();
        self.names.extend(names);
        if places.is_empty() { "NULL".to_owned() } else { places.join(", ") }
    }

    async fn rows(&self, db: &AnyPool, columns: &str, ending: &str) -> sqlx::Result<Vec<AnyRow>> {
        let query = sqlx::query(AssertSqlSafe(format!("SELECT {columns} {} {ending}", self.clauses))).persistent(false);
        self.names.iter().fold(query, |query, name| query.bind(name)).fetch_all(db).await
    }
}

/// The games of a search as PDN, in the order of import.
pub struct CheckersExport {
    db: AnyPool,
    filter: Filter,
    last: i64,
}

impl CheckersExport {
    pub async fn next_games(&mut self) -> Result<Option<Vec<String>>, Error> {
        let ending = format!("AND id > {} ORDER BY id LIMIT {EXPORT_BATCH}", self.last);
        let rows = self.filter.rows(&self.db, "id, pdn", &ending).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        self.last = last.try_get("id")?;
        Ok(Some(rows.iter().map(|row| row.try_get("pdn")).collect::<Result<_, _>>()?))
    }
}

/// Whether what was typed could be this name. "Marion Tinsley" finds "MF Tinsley" and "Tinsley, M.", but not "E Tinsley".
fn is_meant(typed: &[&str], stored: &str) -> bool {
    let stored = folded(stored);
    let begins_a_word = |word: &&str| stored.split(' ').any(|stored| stored.starts_with(word));
    let is_initial =
        |word: &&str| stored.split(' ').any(|stored| stored.len() <= 2 && word.get(..1) == stored.get(..1));
    typed.iter().any(begins_a_word) && typed.iter().all(|word| begins_a_word(word) || is_initial(word))
}

fn read(stored: &str) -> sqlx::Result<Record> {
    pdn::read(stored).next().ok_or_else(|| damaged("a game of checkers is empty"))?.map_err(damaged)
}

impl Archive {
    async fn checkers_players(&self) -> sqlx::Result<Vec<String>> {
        let names =
            sqlx::query_scalar("SELECT black FROM checkers_games UNION SELECT white FROM checkers_games ORDER BY 1");
        names.fetch_all(self.db()).await
    }

    async fn leave_out_hidden(&self, filter: &mut Filter, principal: &Principal, hidden: Hidden) -> Result<(), Error> {
        if !hidden.is_anyone() {
            return Ok(());
        }
        let names = self.checkers_players().await?.into_iter();
        let names: Vec<String> =
            self.read(principal.source(), move || names.filter(|it| hidden.has_person(it)).collect()).await?;
        if !names.is_empty() {
            let places = filter.list(names);
            filter.clauses += &format!(" AND black NOT IN ({places}) AND white NOT IN ({places})");
        }
        Ok(())
    }
    async fn checkers_filter(&self, principal: &Principal, search: &CheckersSearch) -> Result<Filter, Error> {
        let (mut collections, hidden) = self.visible_collections(principal).await?;
        let wanted = search.collection.trim();
        // An admin may take out a member's private collection, as with chess, but only by naming it.
        collections.retain(|it| {
            if wanted.is_empty() {
                it.is_searchable(principal)
            } else {
                it.id.to_string() == wanted || it.is_named(wanted)
            }
        });
        if collections.is_empty() && !wanted.is_empty() {
            return Err(Error::NotFound(Missing::Collection));
        }
        let position = Some(search.fen.trim())
            .filter(|fen| !fen.is_empty())
            .map(Position::from_fen)
            .transpose()
            .map_err(Error::invalid)?;
        if position.is_some() {
            self.games.require_no_rated_game(principal).await?;
        }
        let mut filter = Filter::in_collections(collections.iter().map(|it| it.id), position);
        self.leave_out_hidden(&mut filter, principal, hidden).await?;
        if !search.player.trim().is_empty() {
            let (names, typed) = (self.checkers_players().await?, folded(&search.player));
            let pick = move || {
                let words: Vec<&str> = typed.split_whitespace().take(MAX_TYPED_WORDS).collect();
                names.into_iter().filter(|name| is_meant(&words, name)).take(MAX_SPELLINGS).collect()
            };
            let places = filter.list(self.read(principal.source(), pick).await?);
            filter.clauses += &format!(" AND (black IN ({places}) OR white IN ({places}))");
        }
        Ok(filter)
    }

    /// The latest to be added come first.
    pub async fn search_checkers(
        &self,
        principal: &Principal,
        search: &CheckersSearch,
        page: u32,
    ) -> Result<CheckersFound, Error> {
        accounts::require_checkers(self.main_store.pool()).await?;
        let (filter, paging) = (self.checkers_filter(principal, search).await?, Paging::new(page));
        let total = filter.rows(self.db(), "COUNT(*)", "").await?[0].try_get(0)?;
        let mut managed = CollectionRecord::known_to(self.db(), principal).await?;
        managed.retain(|it| it.require_manager(principal, Missing::Game).is_ok());
        let ending = format!("ORDER BY id DESC LIMIT {} OFFSET {}", paging.limit(), paging.offset());
        let rows = filter.rows(self.db(), "id, collection, black, white, pdn, ply", &ending).await?;
        let describe = move |row: &AnyRow| {
            let (record, collection): (_, i64) = (read(row.try_get("pdn")?)?, row.try_get("collection")?);
            let (tag, positions) =
                (|name| record.tag(name).unwrap_or_default().chars().take(200).collect(), record.positions());
            Ok::<_, sqlx::Error>(ArchivedCheckers {
                id: row.try_get("id")?,
                black: row.try_get("black")?,
                white: row.try_get("white")?,
                event: tag("Event"),
                date: tag("Date"),
                result: record.outcome.map_or("*", Outcome::as_str).to_owned(),
                plies: positions.len() as i64 - 1,
                ply: row.try_get("ply")?,
                last_position: positions[positions.len() - 1],
                manageable: managed.iter().any(|it| it.id == collection),
            })
        };
        let games =
            self.read(principal.source(), move || rows.iter().map(describe).collect::<Result<_, _>>()).await??;
        Ok(CheckersFound { total, games: paging.page(games) })
    }

    /// It works with checkers turned off too, so that nobody's games are locked in.
    pub async fn export_checkers(
        &self,
        principal: &Principal,
        search: &CheckersSearch,
    ) -> Result<CheckersExport, Error> {
        Ok(CheckersExport { db: self.db().clone(), filter: self.checkers_filter(principal, search).await?, last: 0 })
    }

    pub(crate) async fn export_own_checkers(&self, member: &Member) -> Result<CheckersExport, Error> {
        let own = sqlx::query_scalar("SELECT id FROM archive_collections WHERE owner = $1").bind(member.id.0);
        let filter = Filter::in_collections(own.fetch_all(self.db()).await?.into_iter(), None);
        Ok(CheckersExport { db: self.db().clone(), filter, last: 0 })
    }

    pub(crate) async fn checkers_game(&self, principal: &Principal, id: i64) -> Result<Record, Error> {
        let (known, hidden) = self.visible_collections(principal).await?;
        let mut filter = Filter::in_collections(known.iter().map(|it| it.id), None);
        self.leave_out_hidden(&mut filter, principal, hidden).await?;
        let row = filter
            .rows(self.db(), "pdn", &format!("AND id = {id}"))
            .await?
            .pop()
            .ok_or(Error::NotFound(Missing::Game))?;
        Ok(self.read(principal.source(), move || read(row.try_get("pdn")?)).await??)
    }

    /// Doing it twice changes nothing.
    pub async fn delete_checkers_game(&self, principal: &Principal, id: i64) -> Result<(), Error> {
        principal.require_login()?;
        let collection = sqlx::query_scalar("SELECT collection FROM checkers_games WHERE id = $1").bind(id);
        let Some(collection) = collection.fetch_optional(self.db()).await? else { return Ok(()) };
        let (mut change, _) = self.manage_collection(principal, collection).await?;
        change.remove_checkers(id).await?;
        self.log_and_commit(change, principal, &format!("deleted the archived game of checkers {id}")).await
    }
}
