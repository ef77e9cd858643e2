//! What a board's actor is told, and what it publishes.

use std::sync::Arc;

use kempelen_game::boards::{BoardRequest, BoardView, TableView};
use kempelen_game::bridge::{BridgeMessage, Leg, ServerMessage};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use crate::accounts::Credential;

/// The member is looked up when their turn comes, so a request that waited cannot outlast their session or role.
#[derive(Serialize, Deserialize)]
pub struct Command(pub Credential, pub BoardRequest);

/// Tells a bridge's messages from those of the connection that it replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionId(pub u64);

pub enum BridgeEvent {
    Connected(ConnectionId, mpsc::Sender<ServerMessage>),
    Message(ConnectionId, BridgeMessage),
    /// A bridge's socket has closed.
    Closed,
}

/// A part that has not changed stays the same allocation, by which watchers know it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub view: Arc<BoardView>,
    pub motion: Arc<Motion>,
}

/// The table after one more change.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Motion {
    pub serial: u64,
    pub table: Option<TableView>,
    /// The leg that led here from the previous serial, if one did.
    pub leg: Option<Leg>,
}

#[derive(Clone, Copy, Default)]
pub struct CameraUsers {
    pub video: i32,
    pub stills: i32,
    pub tools: i32,
}
