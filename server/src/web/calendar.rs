//! The club's calendar, for calendar programs.

use axum::Extension;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use kempelen_app::request::Arrival;
use kempelen_club::Club;
use serde::Deserialize;

use super::asker::Asker;
use super::error::{Fields, HttpError, read};

#[derive(Deserialize)]
pub struct Key {
    #[serde(default)]
    key: String,
}

pub async fn feed(
    State(club): State<Club>,
    Asker(asker): Asker,
    Extension(arrival): Extension<Arrival>,
    key: Fields<Key>,
) -> Result<impl IntoResponse, HttpError> {
    let calendar = club.clubhouse().feed(&asker, &read(key)?.key, &arrival.site).await?;
    Ok(([(CONTENT_TYPE, "text/calendar; charset=utf-8")], calendar))
}
