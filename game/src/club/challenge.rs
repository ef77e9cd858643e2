use serde::{Deserialize, Serialize};

use crate::view::PlayerView;
use crate::{BySide, GameId, Side, Terms, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChallengeKind {
    /// Listed in the lobby while its maker is online.
    Seek,
    /// For whoever has the link.
    Link,
    Direct,
    /// For any two who have the link. The first to join becomes its maker, and it a link or a direct challenge.
    Open,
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
    /// Of an open challenge that is for these two alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reserved_for: Option<BySide<UserId>>,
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
    /// Takes a place in an open challenge. The second to do so accepts it.
    Join {
        side: Option<Side>,
    },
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
        /// One of those, in a tournament.
        summons: Option<GameId>,
        /// While there is one, the member gets no help from engines or the archive.
        rated_game: Option<GameId>,
        /// Notifications.
        #[serde(default)]
        unread: usize,
    },
    Declined {
        challenge: Challenge,
    },
    /// The page's member is no longer logged in in this browser. The socket then closes.
    SessionEnded,
    Pong,
}
