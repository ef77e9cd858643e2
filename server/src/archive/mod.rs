//! The archive's commands and routes.

use anyhow::Result;
use axum::Router;
use kempelen_club::Club;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(_club: &Club, command: Command) -> Result<()> {
    match command {}
}

/// These get the member and the origin check, but no limit on their bodies.
pub fn routes() -> Router<Club> {
    Router::new()
}
