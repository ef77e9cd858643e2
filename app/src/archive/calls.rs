//! The server functions behind the archive's pages.

use kempelen_archive::view::{
    Collection, Explored, Found, ImportJob, Lookalikes, PlayerName, PlayerReport, Search, StoredGame,
};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

/// All that the search page shows for one search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub search: Search,
    pub found: Found,
    /// Or why the explorer is closed, which holds up no search by names.
    pub explored: Result<Explored, String>,
}

#[server(prefix = "/form", endpoint = "archive-search", input = Json, client = crate::client::PageClient)]
pub async fn search_archive(search: Search) -> Result<Answer, Problem> {
    let (found, explored) = request::club().archive().search_and_explore(&request::principal(), &search).await?;
    Ok(Answer { found, explored: explored.map_err(|refusal| refusal.to_string()), search })
}

#[server(prefix = "/form", endpoint = "archive-explore", input = Json, client = crate::client::PageClient)]
pub async fn explore_position(fen: String) -> Result<Explored, Problem> {
    Ok(request::club().archive().explore(&request::principal(), &Search { fen, ..Search::default() }).await?)
}

#[server(prefix = "/form", endpoint = "archive-players", client = crate::client::PageClient)]
pub async fn complete_player(typed: String) -> Result<Vec<PlayerName>, Problem> {
    Ok(request::club().archive().players(&request::principal(), &Search { player: typed, ..Search::default() }).await?)
}

#[server(prefix = "/form", endpoint = "archive-game", client = crate::client::PageClient)]
pub async fn archived_game(id: String) -> Result<StoredGame, Problem> {
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Game))?;
    Ok(request::club().archive().game(&request::principal(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-correct-game", input = Json, client = crate::client::PageClient)]
pub async fn correct_game(id: i64, tags: Vec<(String, String)>, result: Option<String>) -> Result<(), Problem> {
    Ok(request::club().archive().correct_game(&request::principal(), id, tags, result).await?)
}

#[server(prefix = "/form", endpoint = "archive-delete-game", client = crate::client::PageClient)]
pub async fn delete_game(id: i64) -> Result<(), Problem> {
    Ok(request::club().archive().delete_game(&request::principal(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-collections", client = crate::client::PageClient)]
pub async fn list_collections() -> Result<Vec<Collection>, Problem> {
    Ok(request::club().archive().collections(&request::principal()).await?)
}

#[server(prefix = "/form", endpoint = "archive-rename-collection", client = crate::client::PageClient)]
pub async fn rename_collection(id: i64, name: String) -> Result<(), Problem> {
    Ok(request::club().archive().rename_collection(&request::principal(), id, &name).await?)
}

#[server(prefix = "/form", endpoint = "archive-share-collection", client = crate::client::PageClient)]
pub async fn share_collection(id: i64, public: bool) -> Result<(), Problem> {
    Ok(request::club().archive().share_collection(&request::principal(), id, public).await?)
}

#[server(prefix = "/form", endpoint = "archive-delete-collection", client = crate::client::PageClient)]
pub async fn delete_collection(id: i64) -> Result<(), Problem> {
    Ok(request::club().archive().delete_collection(&request::principal(), id).await?)
}

#[server(prefix = "/form", endpoint = "archive-imports", client = crate::client::PageClient)]
pub async fn list_imports() -> Result<Vec<ImportJob>, Problem> {
    Ok(request::club().archive().imports(&request::require_member()?).await?)
}

#[server(prefix = "/form", endpoint = "archive-cancel-import", client = crate::client::PageClient)]
pub async fn cancel_import(id: i64) -> Result<(), Problem> {
    Ok(request::club().archive().cancel_import(&request::require_member()?, id).await?)
}

#[server(prefix = "/form", endpoint = "archive-player", input = Json, client = crate::client::PageClient)]
pub async fn report_on_player(search: Search) -> Result<(Search, PlayerReport), Problem> {
    let report = request::club().archive().player_report(&request::principal(), &search).await?;
    Ok((search, report))
}

#[server(prefix = "/form", endpoint = "archive-merge-spellings", input = Json, client = crate::client::PageClient)]
pub async fn merge_spellings(name: String, spellings: Vec<String>) -> Result<(), Problem> {
    Ok(request::club().archive().merge_spellings(&request::principal(), &name, &spellings).await?)
}

#[server(prefix = "/form", endpoint = "archive-separate-spelling", client = crate::client::PageClient)]
pub async fn separate_spelling(spelling: String) -> Result<(), Problem> {
    Ok(request::club().archive().separate_spelling(&request::principal(), &spelling).await?)
}

#[server(prefix = "/form", endpoint = "archive-duplicates", client = crate::client::PageClient)]
pub async fn list_duplicates(collection: i64) -> Result<Lookalikes, Problem> {
    Ok(request::club().archive().lookalikes(&request::principal(), collection).await?)
}

#[server(prefix = "/form", endpoint = "archive-merge-games", input = Json, client = crate::client::PageClient)]
pub async fn merge_games(collection: i64, pairs: Vec<(i64, i64)>) -> Result<(), Problem> {
    Ok(request::club().archive().merge_games(&request::principal(), collection, &pairs).await?)
}

#[server(prefix = "/form", endpoint = "archive-keep-apart", input = Json, client = crate::client::PageClient)]
pub async fn keep_apart(collection: i64, pair: (i64, i64)) -> Result<(), Problem> {
    Ok(request::club().archive().keep_apart(&request::principal(), collection, pair).await?)
}

#[server(prefix = "/form", endpoint = "archive-refill", client = crate::client::PageClient)]
pub async fn refill_site_games() -> Result<u64, Problem> {
    Ok(request::club().archive().refill_site_games(&request::principal()).await?)
}
