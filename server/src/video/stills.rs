//! JPEG pictures over HTTP, for viewers whom the video cannot reach.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{ConnectInfo, Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use kempelen_game::BoardId;
use kempelen_game::boards::{Camera, CameraUse};
use kempelen_game::bridge::STILL_INTERVAL;
use kempelen_webrtc::Codec;
use tokio::time::timeout;

use super::channel::Still;
use super::requests::{board_of_token, read_body};
use super::{Relay, hold};
use crate::web::error::HttpError;

const JPEG: &str = "image/jpeg";
const JPEG_MAGIC: [u8; 3] = [0xff, 0xd8, 0xff];
/// Room for a noisy picture in full HD.
pub const LARGEST_STILL_KIB: usize = 1024;
/// An older picture would show a position that the digital board has left behind.
const FRESHNESS: Duration = Duration::from_secs(2);
/// Time for a bridge to hear that stills are wanted and to upload one. It goes on for as long after each request.
const PATIENCE: Duration = Duration::from_secs(6);

pub async fn receive(State(relay): State<Arc<Relay>>, request: Request) -> Result<StatusCode, HttpError> {
    let board = board_of_token(&relay, request.headers()).await?;
    let jpeg = read_body(request, JPEG, LARGEST_STILL_KIB).await?;
    let _permit = relay.club.boards().use_camera(board, CameraUse::BridgeSends)?;
    if !jpeg.starts_with(&JPEG_MAGIC) {
        return Err(HttpError(StatusCode::BAD_REQUEST, "The still is not a JPEG picture.".to_owned()));
    }
    relay.channel(board, Codec::H264).still.send_replace(Some(Still { jpeg, received_at: Instant::now() }));
    Ok(StatusCode::NO_CONTENT)
}

pub async fn serve(
    State(relay): State<Arc<Relay>>,
    Path(board): Path<BoardId>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
) -> Result<impl IntoResponse, HttpError> {
    let permit = relay.club.boards().use_camera(board, CameraUse::WatchStills)?;
    let seat = Arc::new(relay.still_seats.take(client.ip())?);
    // A seat is good for one picture an interval, even if the client hangs up on it.
    tokio::spawn(hold(seat.clone(), STILL_INTERVAL));
    tokio::spawn(timeout(PATIENCE, permit));
    if relay.club.boards().view(board)?.0.camera == (Camera::Live { is_bridges: false }) {
        tokio::spawn(hold(relay.convert_to_stills(board), PATIENCE));
    }
    let mut stills = relay.channel(board, Codec::H264).still.subscribe();
    let fresh = stills.wait_for(|still| still.as_ref().is_some_and(|still| still.received_at.elapsed() < FRESHNESS));
    let still = timeout(PATIENCE, fresh).await.ok().and_then(|still| still.ok()?.clone());
    let still =
        still.ok_or_else(|| HttpError(StatusCode::GATEWAY_TIMEOUT, "The camera sent no picture.".to_owned()))?;
    Ok(([(CONTENT_TYPE, JPEG)], still.jpeg))
}
