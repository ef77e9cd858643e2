//! What the pages ask of the server.

use kempelen_game::checkers::{CheckersEvaluation, CheckersFound, ReviewedMove};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request::{club, principal};

#[cfg(feature = "ssr")]
fn subject_named(name: &str) -> Result<kempelen_game::checkers::CheckersSubject, kempelen_club::Error> {
    name.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Game))
}

/// The game as PDN, or with no subject nothing.
#[server(prefix = "/data", endpoint = "checkers-game", input = GetUrl)]
pub async fn load_game(subject: Option<String>) -> Result<Option<String>, Problem> {
    club().checkers().require_offered().await?;
    let Some(subject) = subject else { return Ok(None) };
    Ok(Some(club().checkers().game(&principal(), subject_named(&subject)?).await?.to_string()))
}

#[server(prefix = "/data", endpoint = "checkers-evaluation", input = GetUrl)]
pub async fn evaluate(fen: String, moves: Option<String>, deep: bool) -> Result<CheckersEvaluation, Problem> {
    Ok(club().checkers().evaluate(&principal(), &fen, &moves.unwrap_or_default(), deep).await?)
}

#[server(prefix = "/data", endpoint = "checkers-review", input = GetUrl)]
pub async fn review_game(subject: String) -> Result<Vec<ReviewedMove>, Problem> {
    Ok(club().checkers().review(&principal(), subject_named(&subject)?).await?)
}

#[server(prefix = "/data", endpoint = "checkers-search", input = GetUrl)]
pub async fn search(
    player: Option<String>,
    fen: Option<String>,
    collection: Option<String>,
    page: u32,
) -> Result<CheckersFound, Problem> {
    let [player, fen, collection] = [player, fen, collection].map(Option::unwrap_or_default);
    Ok(club()
        .archive()
        .search_checkers(&principal(), &kempelen_game::checkers::CheckersSearch { player, fen, collection }, page)
        .await?)
}

#[server(prefix = "/form", endpoint = "checkers-delete-game", client = crate::client::PageClient)]
pub async fn delete_game(id: i64) -> Result<(), Problem> {
    Ok(club().archive().delete_checkers_game(&principal(), id).await?)
}
