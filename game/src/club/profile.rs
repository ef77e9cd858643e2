use serde::{Deserialize, Serialize};

use super::{ListedMember, Page};
use crate::Timestamp;
use crate::elo::{Rating, RatingPool, Standing};
use crate::view::GameSummary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub won: i64,
    pub drawn: i64,
    pub lost: i64,
}

impl Tally {
    pub fn games(self) -> i64 {
        self.won + self.drawn + self.lost
    }
}

/// What anyone may know of an account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberCard {
    pub name: String,
    pub bot: bool,
    pub online: bool,
    pub suspended: bool,
    pub created_at: Timestamp,
    pub standings: Vec<(RatingPool, Standing)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RatingHistory {
    pub pool: RatingPool,
    /// Oldest first.
    pub points: Vec<(Timestamp, Rating)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    pub overall: Tally,
    pub as_white: Tally,
    pub as_black: Tally,
    pub against_engine: Tally,
    pub on_robot: Tally,
    /// No other tally counts these.
    pub checkers: Tally,
    /// Against the viewer, and then against the most frequent opponents.
    pub head_to_head: Vec<(String, Tally)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub card: MemberCard,
    pub listing: ListedMember,
    /// By the viewer.
    pub is_blocked: bool,
    pub history: Vec<RatingHistory>,
    pub results: Results,
    /// `you` in each is the side of the profile's owner.
    pub games: Page<GameSummary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directory {
    pub leaderboards: Vec<(RatingPool, Vec<(String, Rating)>)>,
    /// Those who are online come first. Without a search, only approved members are shown the others.
    pub members: Vec<ListedMember>,
    pub has_more: bool,
    pub groups: Vec<String>,
}
