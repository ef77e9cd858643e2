//! Pictures for other programs: a position for a link's preview, a game as a GIF, and the site's icons.
//!
//! None has a name in it, so none can give a junior's away.

mod drawing;
mod icon;

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use kempelen_club::{Club, Error, Invalid, Missing};
use kempelen_game::club::ClubProfile;
use kempelen_game::view::{GameView, Picture};
use kempelen_game::{BoardId, GameId, Ply, Side};
use serde::Deserialize;

use crate::tournaments::downloads::parse_id;
use crate::web::error::{Fields, HttpError, read};

const ICON_SIZES: [u32; 3] = [180, 192, 512];

pub fn routes() -> Router<Club> {
    Router::new()
        .route("/{id}/position.png", get(game))
        .route("/{id}/moves.gif", get(animation))
        .route("/board/{board}/position.png", get(board))
        .route("/tournaments/{id}/position.png", get(tournament))
        .route("/icons/{file}", get(icon))
}

#[derive(Deserialize)]
struct Options {
    /// The side at the bottom.
    color: Option<Side>,
    #[serde(default)]
    maskable: bool,
}

/// Only a fault in the program can keep a picture from being drawn.
fn drawn(picture: anyhow::Result<Vec<u8>>) -> Result<Vec<u8>, Error> {
    picture.inspect_err(|error| tracing::error!(?error, "could not draw a picture")).map_err(|_| Error::Panicked)
}

fn game_id(id: &str) -> Result<GameId, Error> {
    id.parse().map_err(|_| Error::NotFound(Missing::Game))
}

/// From the start to the latest.
fn positions(game: &GameView) -> Result<Vec<Picture>, Error> {
    let mut line = game.any_line().map_err(Error::invalid)?;
    let picture = |ply| {
        line.truncate(Ply(ply));
        Picture::of(&line)
    };
    Ok((0..=game.moves.len()).rev().map(picture).collect::<Vec<_>>().into_iter().rev().collect())
}

/// With no game, the pieces as they stand before one.
async fn position(club: &Club, game: Option<GameId>, seen_from: Side) -> Result<Response, HttpError> {
    let picture = match game {
        Some(game) => Picture::of(&club.games().stored(game).await?.view().any_line().map_err(Error::invalid)?),
        None => Picture::Chess { fen: Default::default(), last_move: None },
    };
    Ok(([(CONTENT_TYPE, "image/png")], drawn(drawing::png(&picture, seen_from))?).into_response())
}

async fn game(
    State(club): State<Club>,
    Path(id): Path<String>,
    options: Fields<Options>,
) -> Result<Response, HttpError> {
    position(&club, Some(game_id(&id)?), read(options)?.color.unwrap_or(Side::White)).await
}

async fn board(State(club): State<Club>, Path(id): Path<String>) -> Result<Response, HttpError> {
    let id = id.parse().map(BoardId).map_err(|_| Error::NotFound(Missing::Board))?;
    position(&club, club.boards().view(id)?.0.game, Side::White).await
}

async fn tournament(State(club): State<Club>, Path(id): Path<String>) -> Result<Response, HttpError> {
    let game = club.tournaments().featured_game(parse_id(&id)?).await?;
    // A pairing's game may be about to be made.
    let is_made = futures_util::future::OptionFuture::from(game.map(|game| club.games().stored(game)))
        .await
        .is_some_and(|it| it.is_ok());
    position(&club, game.filter(|_| is_made), Side::White).await
}

async fn animation(
    State(club): State<Club>,
    Path(id): Path<String>,
    options: Fields<Options>,
) -> Result<Response, HttpError> {
    let (game, seen_from) =
        (club.games().stored(game_id(&id)?).await?.view(), read(options)?.color.unwrap_or(Side::White));
    if game.status.ending.is_none() {
        return Err(Error::from(Invalid::GameNotOver).into());
    }
    let headers =
        [(CONTENT_TYPE, "image/gif"), (CONTENT_DISPOSITION, &format!("attachment; filename=\"{}.gif\"", game.info.id))];
    Ok((headers, drawn(drawing::gif(&positions(&game)?, seen_from))?).into_response())
}

async fn icon(
    State(club): State<Club>,
    Extension(profile): Extension<Arc<ClubProfile>>,
    Path(file): Path<String>,
    options: Fields<Options>,
) -> Result<Response, HttpError> {
    let pixels =
        ICON_SIZES.into_iter().find(|pixels| file == format!("{pixels}.png")).ok_or(Error::NotFound(Missing::Page))?;
    let icon =
        icon::png(pixels, profile.shown_colour(), club.identity().logo().await?.as_deref(), read(options)?.maskable);
    // A new logo or colour has a new address.
    Ok(([(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, "public, max-age=604800")], drawn(icon)?).into_response())
}
