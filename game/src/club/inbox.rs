use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NotificationKind {
    Challenge,
    YourTurn,
    TimeShort,
    GameOver,
    BoardFree,
    Paired,
    /// These two are for admins.
    Report,
    Applicant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notification {
    pub id: i64,
    pub kind: NotificationKind,
    /// The id of the challenge, game, board, tournament, report or member.
    pub subject: String,
    /// The name of the other member, the board or the tournament.
    pub about: String,
    pub at: Timestamp,
    pub is_read: bool,
}

impl Notification {
    pub fn words(&self) -> String {
        let about = &self.about;
        match self.kind {
            NotificationKind::Challenge => format!("{about} challenges you"),
            NotificationKind::YourTurn => format!("It is your turn against {about}"),
            NotificationKind::TimeShort => format!("Your time is running out against {about}"),
            NotificationKind::GameOver => format!("Your game against {about} is over"),
            NotificationKind::BoardFree => format!("{about} is free, and it is your turn to play"),
            NotificationKind::Paired => format!("A round of {about} is paired"),
            NotificationKind::Report => "A report is waiting".to_owned(),
            NotificationKind::Applicant => format!("{about} asks to join"),
        }
    }

    pub fn path(&self) -> String {
        let subject = &self.subject;
        match self.kind {
            NotificationKind::Challenge => format!("/challenge/{subject}"),
            NotificationKind::YourTurn | NotificationKind::TimeShort | NotificationKind::GameOver => {
                format!("/{subject}")
            }
            NotificationKind::BoardFree => format!("/board/{subject}"),
            NotificationKind::Paired => format!("/tournaments/{subject}"),
            NotificationKind::Report => "/admin/reports".to_owned(),
            NotificationKind::Applicant => "/admin/members".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InboxView {
    /// Newest first.
    pub notifications: Vec<Notification>,
    /// The site's public key for Web Push, in URL-safe base64.
    pub push_key: String,
    /// In the browser that asks.
    pub is_push_on: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum InboxRequest {
    /// Those that the member has seen, which are as old as this or older.
    MarkRead {
        up_to: Timestamp,
    },
    /// The keys are in URL-safe base64, as a browser gives them.
    StartPush {
        endpoint: String,
        public_key: String,
        auth: String,
    },
    StopPush,
}
