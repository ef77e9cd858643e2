//! The video relay: one stream in for each board, by WHIP, and the same packets out to each viewer, by WHEP.
//! Those who cannot play them share a converted copy.

mod channel;
mod convert;
mod forward;
mod ice_servers;
mod options;
mod publisher;
mod requests;
mod routes;
mod seats;
mod stills;
mod viewer;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use kempelen_club::{Club, Resource};
use kempelen_game::BoardId;
use kempelen_webrtc::{Codec, Port};
use tokio::runtime::{Builder, Handle};

use self::channel::Channel;
pub use self::options::Options;
use self::seats::Seats;

struct Relay {
    club: Club,
    options: Options,
    port: Arc<Port>,
    /// All packets are handled on one thread of their own, so that video can take no more than a core from play.
    media: Handle,
    channels: Mutex<HashMap<(BoardId, Codec), Arc<Channel>>>,
    jobs: convert::Jobs,
    video_seats: Seats,
    still_seats: Seats,
}

impl Relay {
    /// Call it only for a board that the club has vouched for, since channels are kept.
    fn channel(&self, board: BoardId, codec: Codec) -> Arc<Channel> {
        lock(&self.channels).entry((board, codec)).or_insert_with(|| Arc::new(Channel::new(codec))).clone()
    }
}

pub async fn start(club: &Club, options: Options, listen: SocketAddr) -> Result<Router> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let media = runtime.handle().clone();
    std::thread::Builder::new().name("video".into()).spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    let port = media.spawn(bind(options.media_address(listen), options.is_port_chosen())).await??;
    if listen.ip().is_loopback() && !options.is_port_chosen() {
        port.keep_to_this_machine();
    }
    media.spawn(port.clone().run());
    tracing::info!("video uses UDP at {}", port.address());
    if options.video_ice_server.iter().any(ice_servers::IceServer::has_lasting_password) {
        tracing::warn!("viewers are not told of a TURN server that has a password; give its shared secret instead");
    }
    Ok(routes::routes(Relay {
        club: club.clone(),
        video_seats: Seats::new(Resource::Video, options.video_viewers, options.video_viewers_per_address),
        still_seats: Seats::new(Resource::Stills, options.still_viewers, options.video_viewers_per_address),
        options,
        port,
        media,
        channels: Mutex::default(),
        jobs: convert::Jobs::default(),
    }))
}

/// A port that nobody chose must not keep the site from starting.
async fn bind(address: SocketAddr, is_chosen: bool) -> Result<Arc<Port>> {
    match Port::bind(address).await {
        Err(error) if !is_chosen => {
            tracing::warn!(%error, "cannot use UDP at {address}, so video takes a free port; set --video-listen");
            Port::bind(SocketAddr::new(address.ip(), 0)).await
        }
        bound => bound,
    }
    .with_context(|| format!("cannot use UDP at {address} for video"))
}

async fn hold<T>(_kept: T, time: Duration) {
    tokio::time::sleep(time).await;
}

/// What these locks guard is sound after any single change, so one connection's panic need not end the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
