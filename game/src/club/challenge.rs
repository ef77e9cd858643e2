use serde::{Deserialize, Serialize};

use crate::view::{GameId, PlayerView};
use crate::{Millis, Side, TimeControl};

/// The game that someone asks for. One with no clock, with odds or from a set-up position is always casual.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub time_control: Option<TimeControl>,
    pub rated: bool,
    /// The asker's side, drawn by lot if absent.
    pub side: Option<Side>,
    pub chess960: bool,
    pub fen: Option<String>,
    /// Time odds: the asker starts with this instead of the base time.
    pub own_clock: Option<Millis>,
}

impl Terms {
    /// Such as "Casual blitz · 3+2 · Chess960".
    pub fn describe(&self) -> String {
        let stakes = if self.rated { "Rated" } else { "Casual" };
        let clock = match self.time_control {
            Some(control) => format!("{stakes} {} · {}", control.speed().key(), control.label()),
            None => format!("{stakes} · untimed"),
        };
        let extras = [
            (self.chess960, "Chess960"),
            (self.fen.is_some() && !self.chess960, "from a position"),
            (self.own_clock.is_some(), "time odds"),
        ];
        extras.into_iter().filter(|(applies, _)| *applies).fold(clock, |text, (_, extra)| format!("{text} · {extra}"))
    }
}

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
    /// All that the member has made or been sent.
    Challenges {
        challenges: Vec<Challenge>,
    },
    Declined {
        challenge: Challenge,
    },
    Started {
        game: GameId,
    },
    Pong,
}
