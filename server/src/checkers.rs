//! The archive's games of checkers, for programs and the command line.

use std::io::Write;

use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use futures_util::stream;
use kempelen_club::{Club, Error, Principal};
use kempelen_game::checkers::{CheckersFound, CheckersSearch};
use serde::Deserialize;

use crate::web::asker::Asker;
use crate::web::error::{Fields, HttpError, read};

pub fn routes() -> Router<Club> {
    Router::new().route("/api/checkers/search", get(search)).route("/api/checkers/export", get(export))
}

#[derive(Deserialize)]
struct Paging {
    page: Option<u32>,
}

async fn search(
    State(club): State<Club>,
    Asker(principal): Asker,
    search: Fields<CheckersSearch>,
    paging: Fields<Paging>,
) -> Result<Json<CheckersFound>, HttpError> {
    Ok(Json(club.archive().search_checkers(&principal, &read(search)?, read(paging)?.page.unwrap_or(1)).await?))
}

async fn export(
    State(club): State<Club>,
    Asker(principal): Asker,
    search: Fields<CheckersSearch>,
) -> Result<impl IntoResponse, HttpError> {
    let export = club.archive().export_checkers(&principal, &read(search)?).await?;
    let parts = stream::try_unfold(export, async |mut export| {
        Ok::<_, Error>(export.next_games().await?.map(|games| (games.concat(), export)))
    });
    Ok(download("games", Body::from_stream(parts)))
}

pub fn download(name: &str, pdn: Body) -> impl IntoResponse + use<> {
    let file_name = format!("attachment; filename=\"kempelen-{name}.pdn\"");
    ([(CONTENT_TYPE, "text/plain; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, file_name)], pdn)
}

#[derive(clap::Args)]
pub struct Filters {
    /// A player's name, or the start of it
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// A position that the games went through, such as B:W18,24,K10:B12,16
    #[arg(long)]
    fen: Option<String>,
    /// A collection's name or number
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
}

pub async fn print(club: &Club, Filters { player, fen, collection }: Filters) -> Result<()> {
    let [player, fen, collection] = [player, fen, collection].map(Option::unwrap_or_default);
    let mut export =
        club.archive().export_checkers(&Principal::CommandLine, &CheckersSearch { player, fen, collection }).await?;
    while let Some(games) = export.next_games().await? {
        match std::io::stdout().write_all(games.concat().as_bytes()) {
            // Whoever reads has seen enough.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}
