//! The routes and commands for physical boards.

mod bridge_socket;
pub mod simulation;
mod watch_socket;

use anyhow::Result;
use axum::Router;
use axum::routing::get;
use kempelen_club::{Club, Principal};
use kempelen_game::bridge;
use kempelen_game::club::AdminAction;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register a board, and print the token for its bridge
    Add { name: String },
    /// Take a board out of use, so that its token stops working
    Revoke { name: String },
}

pub async fn run(club: &Club, command: Command) -> Result<()> {
    let action = match command {
        Command::Add { name } => AdminAction::AddBoard { name },
        Command::Revoke { name } => AdminAction::RevokeBoard { board: club.boards().named(&name).await? },
    };
    if let Some(token) = club.admin().act(&Principal::CommandLine, action).await? {
        println!("{token}");
    }
    Ok(())
}

pub fn routes() -> Router<Club> {
    Router::new()
        .route(bridge::PATH, get(bridge_socket::connect))
        .route("/socket/board/{id}", get(watch_socket::connect))
}
