//! WHIP (RFC 9725) for publishers, and WHEP for viewers.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, HOST, LINK, LOCATION};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{delete, get, post};
use kempelen_club::{Error, Missing};
use kempelen_game::BoardId;
use kempelen_game::boards::CameraUse;
use kempelen_game::bridge::{STILL_PATH, WHIP_PATH};
use kempelen_webrtc::{Answer, Codec, Connection, Flow};
use serde::Deserialize;

use super::options::ip_of;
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
    let offer = Offer::read(request, client).await?;
    let channel = relay.channel(board, Codec::H264);
    let place = channel.publishers.clone().try_acquire_owned().map_err(|_| {
        HttpError(StatusCode::TOO_MANY_REQUESTS, "Too many are trying to publish this board's video.".to_owned())
    })?;
    let (connection, response) = answer(&relay, board, Flow::Receive, &offer).await?;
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
    let offer = Offer::read(request, client).await?;
    let seat = relay.video_seats.take(client.ip())?;
    let (connection, response) = answer(&relay, board, Flow::Send, &offer).await?;
    let mut permit = Box::pin(relay.club.boards().use_camera(board, CameraUse::WatchVideo)?);
    let channel = relay.channel(board, connection.codec());
    let conversion = (connection.codec() == Codec::Vp8).then(|| relay.convert_to_vp8(board));
    relay.media.spawn(async move {
        tokio::select! {
            () = viewer::serve(connection, &channel) => {}
            () = &mut permit => return,
        }
        drop(seat);
        hold((permit, conversion), LINGER).await;
    });
    Ok(response)
}

struct Offer {
    text: String,
    client: IpAddr,
    /// The name or address by which the client reached the site.
    host: String,
}

impl Offer {
    async fn read(request: Request, client: SocketAddr) -> Result<Offer, HttpError> {
        let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default().to_owned();
        let text = String::from_utf8_lossy(&read_body(request, SDP, LARGEST_OFFER_KIB).await?).into_owned();
        Ok(Offer { text, client: client.ip(), host })
    }
}

async fn answer(relay: &Relay, board: BoardId, flow: Flow, offer: &Offer) -> Result<(Connection, Response), HttpError> {
    let mut own = relay.port.local_addresses();
    if relay.port.is_for_this_machine() && !ip_of(&offer.host).is_some_and(|ip| ip.is_loopback()) {
        own.retain(|address| address.ip().is_loopback());
    }
    let addresses = relay.options.addresses_for(offer.client, &offer.host, own).await;
    let (connection, Answer { text, name }) = relay
        .port
        .answer(flow, &offer.text, &addresses)
        .map_err(|error| HttpError(StatusCode::BAD_REQUEST, format!("The offer is refused, because {error}.")))?;
    let headers = [(CONTENT_TYPE, SDP.to_owned()), (LOCATION, format!("/video/connection/{name}?board={board}"))];
    let servers = relay.options.video_ice_server.iter();
    let links = AppendHeaders(
        servers.filter_map(|server| Some((LINK, server.link(flow == Flow::Receive, jiff::Timestamp::now())?))),
    );
    Ok((connection, (StatusCode::CREATED, headers, links, text).into_response()))
}

async fn describe() -> impl IntoResponse {
    (StatusCode::NO_CONTENT, [("accept-post", SDP)])
}

async fn hang_up(State(relay): State<Arc<Relay>>, Path(name): Path<String>) -> Result<(), HttpError> {
    if relay.port.hang_up(&name) { Ok(()) } else { Err(Error::NotFound(Missing::Connection).into()) }
}
