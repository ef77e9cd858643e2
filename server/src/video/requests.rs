//! Reads what video and stills both send.

use std::time::Duration;

use axum::body::{Bytes, to_bytes};
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use kempelen_club::Error;
use kempelen_game::BoardId;
use tokio::time::timeout;

use super::Relay;
use crate::web::error::HttpError;
use crate::web::guards::bearer_token;

/// Enough for a still on a poor line. A slower sender is holding a connection for nothing.
const BODY_WAIT: Duration = Duration::from_secs(10);

pub async fn board_of_token(relay: &Relay, headers: &HeaderMap) -> Result<BoardId, Error> {
    Ok(relay.club.boards().bridge_pass(bearer_token(headers).ok_or(Error::BadToken)?).await?.board())
}

pub async fn read_body(request: Request, media_type: &str, most_kib: usize) -> Result<Bytes, HttpError> {
    let declared = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    let is_declared = declared.is_some_and(|declared| declared.trim().eq_ignore_ascii_case(media_type));
    match timeout(BODY_WAIT, to_bytes(request.into_body(), most_kib * 1024)).await {
        Ok(Ok(body)) if is_declared => Ok(body),
        Ok(Ok(_)) => {
            Err(HttpError(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("The content type must be {media_type}.")))
        }
        Ok(Err(_)) => Err(HttpError(StatusCode::PAYLOAD_TOO_LARGE, format!("The body may hold {most_kib} KiB."))),
        Err(_) => Err(HttpError(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time.".to_owned())),
    }
}
