//! The routes and commands for physical boards.

mod bridge_socket;
pub mod simulation;
mod watch_socket;

use anyhow::Result;
use axum::Router;
use axum::routing::get;
use kempelen_club::Club;
use kempelen_game::bridge;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register a board, and print the token for its bridge
    Add { name: String },
    /// Take a board out of use, so that its token stops working
    Revoke { name: String },
}

pub async fn run(club: &Club, command: Command) -> Result<()> {
    match command {
        Command::Add { name } => println!("{}", club.add_board(&name).await?),
        Command::Revoke { name } => club.revoke_board(&name).await?,
    }
    Ok(())
}

pub fn routes() -> Router<Club> {
    Router::new()
        .route(bridge::PATH, get(bridge_socket::connect))
        .route("/socket/board/{id}", get(watch_socket::connect))
}
