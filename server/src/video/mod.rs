//! The place of the video relay. No board has a camera yet.

use std::net::SocketAddr;

use anyhow::Result;
use axum::Router;
use kempelen_club::Club;

#[derive(clap::Args)]
#[group(id = "video")]
pub struct Options {}

pub async fn start(_club: &Club, _options: Options, _listen: SocketAddr) -> Result<Router> {
    Ok(Router::new())
}
