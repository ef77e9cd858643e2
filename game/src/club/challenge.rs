use serde::{Deserialize, Serialize};

use crate::view::PlayerView;
use crate::{GameId, Side, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChallengeKind {
    /// Listed in the lobby while its maker is online.
    Seek,
    /// For whoever has the link.
    Link,
    Direct,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenge {
    /// The game gets the same id.
    pub id: GameId,
    pub kind: ChallengeKind,
    pub from: PlayerView,
    pub to: Option<PlayerView>,
    pub terms: Terms,
    /// The maker's side, after any drawing of lots.
    pub side: Side,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChallengeAnswer {
    Accept,
    /// The reason is one of Lichess's keys, such as `tooFast`.
    Decline {
        reason: Option<String>,
    },
    Cancel,
}

/// What the server sends on a member's own WebSocket. A page sends only pings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MemberNews {
    /// First, and after any change.
    State {
        /// All that the member has made or been sent.
        challenges: Vec<Challenge>,
        /// Games against other members, on screen, in which this one has yet to make a move.
        starting: Vec<GameId>,
        /// While there is one, the member gets no help from engines or the archive.
        rated_game: Option<GameId>,
    },
    Declined {
        challenge: Challenge,
    },
    /// The page's member is no longer logged in in this browser. The socket then closes.
    SessionEnded,
    Pong,
}
