//! The JSON messages on a game's WebSocket. `docs/protocol.md` describes the conversation.

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;

use crate::view::{GameUpdate, GameView};
use crate::{BySide, Millis, Ply, Refusal, Side};

/// Several times the size of the longest valid client message.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    Ping,
    /// Asks for a fresh snapshot.
    Sync,
    Move {
        ply: Ply,
        uci: UciMove,
        /// The player's thinking time by their own device, from which lag is worked out.
        #[serde(default)]
        thinking: Option<Millis>,
    },
    Abort,
    Resign,
    Draw,
    DeclineDraw,
    Takeback,
    DeclineTakeback,
    Flag,
    Rematch,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    Snapshot {
        game: Box<GameView>,
        you: Option<Side>,
    },
    Update(GameUpdate),
    /// The move at this ply is on disk.
    Ack {
        ply: Ply,
    },
    Pong {
        version: u64,
        audience: Audience,
    },
    Refused {
        cause: Cause,
        message: String,
    },
}

/// Who is connected to a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    pub players: BySide<bool>,
    pub spectators: u32,
}

/// Why a message was refused, for programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Malformed,
    TooLarge,
    TooFast,
    NotAllowed,
    /// The server could not do it just now. Sending it again is safe.
    Unavailable,
    #[serde(untagged)]
    Rules(Refusal),
}
