use serde::{Deserialize, Serialize};

use super::clubhouse::ClubSetting;
use super::members::{Detail, MemberDetails};
use super::safety::Report;
use crate::boards::BoardView;
use crate::page::Page;
use crate::protocol::ChatLine;
use crate::view::GameSummary;
use crate::{BoardId, GameId, Millis, Timestamp, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Registration {
    Open,
    /// Anyone may ask, and cannot log in until an admin has approved them.
    Approval,
    Invitation,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AdminAction {
    SetAdmin {
        member: UserId,
        admin: bool,
    },
    SetOrganiser {
        member: UserId,
        organiser: bool,
    },
    /// Changes these, and leaves the others.
    SetDetails {
        member: UserId,
        details: Vec<Detail>,
    },
    SetUpClub {
        settings: Vec<ClubSetting>,
    },
    CloseReport {
        id: i64,
        closed: bool,
    },
    BackUp,
    /// Ends the member's sessions, sockets and tokens.
    Suspend {
        member: UserId,
        suspended: bool,
    },
    Mute {
        member: UserId,
        muted: bool,
    },
    /// Answers with the path of a link that works once.
    ResetPassword {
        member: UserId,
    },
    Delete {
        member: UserId,
    },
    SetRegistration {
        registration: Registration,
    },
    /// Games in progress are played out either way.
    OfferCheckers {
        offered: bool,
    },
    /// Answers with the path of a link that works once.
    Invite,
    /// Ends a game with no result, unless it has ended by itself.
    AbortGame {
        id: GameId,
    },
    /// Strikes out a finished game's result, and refunds its rating.
    VoidGame {
        id: GameId,
    },
    /// Answers with the bridge's token.
    AddBoard {
        name: String,
    },
    RevokeBoard {
        board: BoardId,
    },
    RemoveChatLine {
        id: i64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberRow {
    pub id: UserId,
    pub name: String,
    pub admin: bool,
    pub organiser: bool,
    pub suspended: bool,
    pub muted: bool,
    pub bot: bool,
    pub online: bool,
    pub details: MemberDetails,
    pub membership: Membership,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Membership {
    /// From a roster, and has not used their link yet.
    Invited,
    /// Cannot log in until they are approved.
    Waiting,
    Joined,
}

/// What the site does by itself, and an admin must hear of if it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    Backup,
    Certificate,
    Mail,
}

/// Something that needs an admin's attention.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    Unnamed,
    Applicants(i64),
    Reports(i64),
    Failure(Duty, String),
    BackupOverdue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditEntry {
    /// Absent for the command line.
    pub admin: Option<LoggedMember>,
    pub action: String,
    pub subject: Option<LoggedMember>,
    pub at: Timestamp,
}

/// Someone whom the audit log mentions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoggedMember {
    Current(String),
    /// The number tells them from anyone who has taken the name since.
    Deleted {
        id: UserId,
        name: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overview {
    pub version: String,
    pub uptime: Millis,
    pub database: String,
    pub database_microseconds: u64,
    pub members: i64,
    pub online: usize,
    pub live_games: i64,
    pub games_today: i64,
    pub registration: Registration,
    pub offers_checkers: bool,
    pub concerns: Vec<Concern>,
    pub last_backup: Option<Timestamp>,
    /// None if daily backups are turned off.
    pub backup_folder: Option<String>,
    pub sends_mail: bool,
    pub boards: Vec<BoardView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdminSection {
    Overview(Overview),
    Members(Page<MemberRow>),
    Games(Page<GameSummary>),
    Chat(Page<(GameId, ChatLine)>),
    Reports(Page<Report>),
    Audit(Page<AuditEntry>),
}
