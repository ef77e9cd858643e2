//! The JSON messages on a game's WebSocket. `docs/api.md` describes the conversation.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::view::{GameUpdate, GameView};
use crate::{Action, BySide, Millis, MoveCode, Ply, Refusal, Side, UserId};

/// Room for the longest chat line, even with every character escaped.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 2048;

/// All that a junior may write and read in a chat, unless a guardian or an admin allows more.
pub const PRESET_PHRASES: [&str; 7] =
    ["Hello", "Good luck", "Have fun", "Well played", "Good game", "Thank you", "I have to go"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    Ping,
    /// Asks for a fresh snapshot.
    Sync,
    Move {
        ply: Ply,
        uci: MoveCode,
        /// The player's thinking time by their own device, from which lag is worked out.
        #[serde(default)]
        thinking: Option<Millis>,
        /// Whether the player's tab has lost focus since their last move.
        #[serde(default)]
        lost_focus: bool,
    },
    /// Offers a rematch, or accepts one. The engine accepts at once.
    Rematch,
    DeclineRematch,
    Chat {
        text: String,
    },
    /// Any action but a move, whose lag is for the server to measure.
    #[serde(skip)]
    Action(Action),
}

impl Serialize for ClientMessage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            ClientMessage::Action(action) => action.serialize(serializer),
            message => ClientMessage::serialize(message, serializer),
        }
    }
}

/// An untagged variant would do the same, but would answer every mistake with "no variant matched".
impl<'de> Deserialize<'de> for ClientMessage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<ClientMessage, D::Error> {
        let message = serde_json::Value::deserialize(deserializer)?;
        let fault = match ClientMessage::deserialize(&message) {
            Ok(message) => return Ok(message),
            Err(fault) => fault.to_string(),
        };
        match Action::deserialize(&message).map_err(|fault| fault.to_string()) {
            Ok(Action::Move { .. }) => Err(de::Error::custom(fault)),
            Ok(action) => Ok(ClientMessage::Action(action)),
            Err(as_action) => Err(de::Error::custom(match as_action.split_once("expected one of") {
                Some((_, actions)) if fault.contains("expected one of") => format!("{fault}, or the actions{actions}"),
                _ => fault,
            })),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    Snapshot {
        game: Box<GameView>,
        you: Option<Side>,
    },
    Update(GameUpdate),
    /// New lines in the visitor's room, or with `replace` all of them.
    Chat {
        lines: Vec<ChatLine>,
        replace: bool,
    },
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Room {
    Player,
    Spectator,
}

impl Room {
    /// The room of someone who plays this side, or none.
    pub fn of(side: Option<Side>) -> Room {
        side.map_or(Room::Spectator, |_| Room::Player)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    pub id: i64,
    pub room: Room,
    pub author: UserId,
    pub name: String,
    pub text: String,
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
