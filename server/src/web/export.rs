use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, HOST};
use axum::response::IntoResponse;
use kempelen_club::{Club, Error};

use super::error::HttpError;

pub async fn game(
    State(club): State<Club>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, HttpError> {
    let id = id.parse().map_err(|_| Error::NotFound("game"))?;
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    let pgn = club.game_pgn(id, &format!("http://{host}")).await?;
    let file_name = format!("attachment; filename=\"kempelen-{id}.pgn\"");
    Ok(([(CONTENT_TYPE, "application/x-chess-pgn; charset=utf-8".to_owned()), (CONTENT_DISPOSITION, file_name)], pgn))
}
