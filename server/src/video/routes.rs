//! WHIP (RFC 9725) for publishers, and WHEP for viewers.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, LINK, LOCATION};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{delete, get, post};
use kempelen_club::{Error, Missing};
use kempelen_game::BoardId;
use kempelen_game::boards::CameraUse;
use kempelen_game::bridge::{STILL_PATH, WHIP_PATH};
use kempelen_webrtc::{Answer, Connection, Flow};
use serde::Deserialize;

use super::requests::{board_of_token, read_body};
use super::{Relay, forward, hold, publisher, stills, viewer};
use crate::web::error::HttpError;

const SDP: &str = "application/sdp";
/// A browser's offer, with all its codecs and candidates, is about 10 KiB.
const LARGEST_OFFER_KIB: usize = 32;
/// The bridge goes on sending for a moment, since a viewer who leaves one page often opens another.
const LINGER: Duration = Duration::from_secs(3);

pub fn routes(relay: Relay) -> Router {
    let relay = Arc::new(relay);
    let routes = Router::new()
        .route(WHIP_PATH, post(publish).get(describe).options(describe))
        .route(STILL_PATH, post(stills::receive))
        .route("/video/{board}/whep", post(watch).get(describe).options(describe))
        .route("/video/{board}/still", get(stills::serve))
        .route("/video/connection/{name}", delete(hang_up).get(StatusCode::NO_CONTENT))
        .with_state(relay.clone());
    if relay.club.cluster().has_joined() { forward::around(routes, relay) } else { routes }
}

#[derive(Deserialize)]
struct Publisher {
    #[serde(default)]
    bridge: bool,
}

async fn publish(
    State(relay): State<Arc<Relay>>,
    Query(Publisher { bridge }): Query<Publisher>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, HttpError> {
    let board = board_of_token(&relay, request.headers()).await?;
    let offer = read_body(request, SDP, LARGEST_OFFER_KIB).await?;
    let channel = relay.channel(board);
    let place = channel.publishers.clone().try_acquire_owned().map_err(|_| {
        HttpError(StatusCode::TOO_MANY_REQUESTS, "Too many are trying to publish this board's video.".to_owned())
    })?;
    let (connection, response) = answer(&relay, board, Flow::Receive, &offer, client).await?;
    let permit =
        relay.club.boards().use_camera(board, if bridge { CameraUse::BridgeSends } else { CameraUse::ToolSends })?;
    relay.media.spawn(async move {
        tokio::select! {
            () = publisher::serve(connection, &channel, bridge) => {}
            () = permit => {}
        }
        drop(place);
    });
    Ok(response)
}

async fn watch(
    State(relay): State<Arc<Relay>>,
    Path(board): Path<BoardId>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, HttpError> {
    let offer = read_body(request, SDP, LARGEST_OFFER_KIB).await?;
    let seat = relay.video_seats.take(client.ip())?;
    let (connection, response) = answer(&relay, board, Flow::Send, &offer, client).await?;
    let mut permit = Box::pin(relay.club.boards().use_camera(board, CameraUse::WatchVideo)?);
    let channel = relay.channel(board);
    relay.media.spawn(async move {
        tokio::select! {
            () = viewer::serve(connection, &channel) => {}
            () = &mut permit => return,
        }
        drop(seat);
        hold(permit, LINGER).await;
    });
    Ok(response)
}

async fn answer(
    relay: &Relay,
    board: BoardId,
    flow: Flow,
    offer: &[u8],
    client: SocketAddr,
) -> Result<(Connection, Response), HttpError> {
    let addresses = relay.options.addresses_for(client.ip(), &relay.port).await;
    let (connection, Answer { text, name }) = relay
        .port
        .answer(flow, &String::from_utf8_lossy(offer), &addresses)
        .map_err(|error| HttpError(StatusCode::BAD_REQUEST, format!("The offer is refused, because {error}.")))?;
    let headers = [(CONTENT_TYPE, SDP.to_owned()), (LOCATION, format!("/video/connection/{name}?board={board}"))];
    let links = AppendHeaders(relay.options.video_ice_server.iter().map(|link| (LINK, link.clone())));
    Ok((connection, (StatusCode::CREATED, headers, links, text).into_response()))
}

async fn describe() -> impl IntoResponse {
    (StatusCode::NO_CONTENT, [("accept-post", SDP)])
}

async fn hang_up(State(relay): State<Arc<Relay>>, Path(name): Path<String>) -> Result<(), HttpError> {
    if relay.port.hang_up(&name) { Ok(()) } else { Err(Error::NotFound(Missing::Connection).into()) }
}
