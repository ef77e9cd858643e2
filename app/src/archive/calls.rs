//! The server functions behind the archive's pages.

use kempelen_archive::view::{Collection, Explored, Found, ImportJob, PlayerName, Search, StoredGame};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

#[cfg(feature = "ssr")]
fn actor() -> kempelen_club::archive::Actor {
    (&request::caller()).into()
}

/// All that the search page shows for one search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub search: Search,
    pub found: Found,
    pub explored: Explored,
}

#[server(prefix = "/form", endpoint = "archive-search", input = Json)]
pub async fn search_archive(search: Search) -> Result<Answer, Problem> {
    let (club, actor) = (request::club(), actor());
    let found = club.search_archive(&actor, &search).await?;
    Ok(Answer { found, explored: club.explore_archive(&actor, &search).await?, search })
}

#[server(prefix = "/form", endpoint = "archive-explore", input = Json)]
pub async fn explore_position(fen: String) -> Result<Explored, Problem> {
    Ok(request::club().explore_archive(&actor(), &Search { fen, ..Search::default() }).await?)
}

#[server(prefix = "/form", endpoint = "archive-players")]
pub async fn complete_player(typed: String) -> Result<Vec<PlayerName>, Problem> {
    Ok(request::club().archive_players(&actor(), &Search { player: typed, ..Search::default() }).await?)
}

#[server(prefix = "/form", endpoint = "archive-game")]
pub async fn archived_game(id: String) -> Result<StoredGame, Problem> {
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound("game"))?;
    Ok(request::club().archived_game(&actor(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-correct-game", input = Json)]
pub async fn correct_game(id: i64, tags: Vec<(String, String)>, result: String) -> Result<(), Problem> {
    Ok(request::club().correct_archived_game(&actor(), id, tags, result).await?)
}

#[server(prefix = "/form", endpoint = "archive-delete-game")]
pub async fn delete_game(id: i64) -> Result<(), Problem> {
    Ok(request::club().delete_archived_game(&actor(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-collections")]
pub async fn list_collections() -> Result<Vec<Collection>, Problem> {
    Ok(request::club().collections(&actor()).await?)
}

#[server(prefix = "/form", endpoint = "archive-update-collection")]
pub async fn update_collection(id: i64, name: String, public: bool) -> Result<(), Problem> {
    Ok(request::club().update_collection(&actor(), id, &name, public).await?)
}

#[server(prefix = "/form", endpoint = "archive-delete-collection")]
pub async fn delete_collection(id: i64) -> Result<(), Problem> {
    Ok(request::club().delete_collection(&actor(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-imports")]
pub async fn list_imports() -> Result<Vec<ImportJob>, Problem> {
    Ok(request::club().import_jobs(&request::require_member()?).await?)
}

#[server(prefix = "/form", endpoint = "archive-cancel-import")]
pub async fn cancel_import(id: i64) -> Result<(), Problem> {
    Ok(request::club().cancel_import(&request::require_member()?, id).await?)
}
