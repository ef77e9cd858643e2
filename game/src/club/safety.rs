use serde::{Deserialize, Serialize};

use super::members::MemberDetails;
use crate::view::GameSummary;
use crate::{GameId, Timestamp, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportReason {
    ChildSafety,
    Abuse,
    Cheating,
    Other,
}

impl ReportReason {
    pub const ALL: [ReportReason; 4] =
        [ReportReason::ChildSafety, ReportReason::Abuse, ReportReason::Cheating, ReportReason::Other];

    pub fn label(self) -> &'static str {
        ["A child's safety", "Insults or bullying", "Cheating", "Something else"][self as usize]
    }
}

/// It names a member, a game or both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewReport {
    pub member: Option<String>,
    pub game: Option<GameId>,
    pub reason: ReportReason,
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub id: i64,
    /// None for a visitor.
    pub reporter: Option<String>,
    pub subject: Option<(UserId, String)>,
    pub reason: ReportReason,
    pub note: String,
    pub game: Option<GameSummary>,
    /// As it was when the report was made, oldest first.
    pub chat: Vec<QuotedLine>,
    pub created_at: Timestamp,
    pub is_closed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuotedLine {
    pub name: String,
    pub text: String,
    pub at: Timestamp,
}

/// A junior, as their guardian sees them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Child {
    pub id: UserId,
    pub name: String,
    pub details: MemberDetails,
    pub has_joined: bool,
    pub blocked: Vec<String>,
    pub games: Vec<GameSummary>,
    /// What they and their opponents have lately written, oldest first.
    pub chat: Vec<QuotedLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GuardianAction {
    AllowFreeChat {
        allowed: bool,
    },
    Block {
        name: String,
        blocked: bool,
    },
    /// Answers with the path of a link that works once.
    ResetPassword,
    Delete,
}
