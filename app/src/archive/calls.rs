//! The server functions behind the archive's pages.

use kempelen_archive::view::{Collection, Explored, Found, ImportJob, PlayerName, Search, StoredGame};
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
    let (club, principal) = (request::club(), request::principal());
    let found = club.archive().search(&principal, &search).await?;
    let explored = match club.archive().explore(&principal, &search).await {
        Err(refusal @ kempelen_club::Error::Forbidden(_)) => Err(refusal.to_string()),
        explored => Ok(explored?),
    };
    Ok(Answer { found, explored, search })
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
