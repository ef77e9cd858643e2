//! The review queue, as pages are told of it.

use kempelen_game::Timestamp;
use kempelen_game::UserId;
use kempelen_game::elo::Rating;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// About half a minute of one core.
pub const DEFAULT_GAMES: u32 = 50;
pub const MAX_GAMES: u32 = 200;
/// A member is screened once for this many rated games, and on those alone, so no game raises two alarms.
pub const SCREENED_GAMES: u32 = 20;

/// A change to a case's note. It is refused if another admin has changed the note since it was `seen`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteEdit {
    pub seen: String,
    pub typed: String,
}

/// A request for a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inquiry {
    /// An account, or else a name in the archive.
    pub player: String,
    /// Given when the admin chose a member from a list. The name then counts for nothing.
    pub member: Option<UserId>,
    /// Replaces the ratings of the games.
    pub rating: Option<Rating>,
    /// How many of the latest games to look at.
    pub games: u32,
    /// Whether a member's casual games count too, in which the site's own engine may be used.
    #[serde(default)]
    pub with_casual: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Admin,
    CommandLine,
    Screening,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseState {
    /// For the referee.
    Waiting,
    /// An admin has yet to look at it.
    Open,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Scored { z: f64, moves: usize, verdict: Verdict },
    Failed { reason: String },
}

/// Games judged so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    /// How many of the total are other members', which give the scale of the site's ratings.
    pub for_comparison: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub id: i64,
    pub player: String,
    pub member: Option<UserId>,
    pub is_suspended: bool,
    pub origin: Origin,
    pub state: CaseState,
    pub outcome: Option<Outcome>,
    /// While the referee is at it.
    pub progress: Option<Progress>,
    /// The cases about this player, this one included. Each is a chance of a false alarm.
    pub looks: i64,
    /// What the admin who closed it wrote.
    pub note: String,
    pub created_at: Timestamp,
}
