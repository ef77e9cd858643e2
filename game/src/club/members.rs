use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// What the club knows of a member, for them, their guardian and the admins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberDetails {
    pub real_name: String,
    pub email: String,
    pub starting_rating: Option<i32>,
    pub groups: Vec<String>,
    pub junior: bool,
    /// The name of their account, or empty.
    pub guardian: String,
    pub free_chat: bool,
    /// The club knows who this is. Only such members see juniors and real names.
    pub approved: bool,
}

/// One of the [`MemberDetails`]. They change one at a time, so that an old tab cannot undo the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    RealName(String),
    Email(String),
    StartingRating(Option<i32>),
    Groups(Vec<String>),
    Junior(bool),
    Guardian(String),
    FreeChat(bool),
    Approved(bool),
}

impl MemberDetails {
    pub fn changes_since(&self, seen: &MemberDetails) -> Vec<Detail> {
        let seen = seen.clone().one_by_one();
        self.clone().one_by_one().into_iter().filter(|detail| !seen.contains(detail)).collect()
    }

    fn one_by_one(self) -> [Detail; 8] {
        [
            Detail::RealName(self.real_name),
            Detail::Email(self.email),
            Detail::StartingRating(self.starting_rating),
            Detail::Groups(self.groups),
            Detail::Approved(self.approved),
            Detail::Junior(self.junior),
            Detail::Guardian(self.guardian),
            Detail::FreeChat(self.free_chat),
        ]
    }
}

/// A row of the directory. Outsiders get only the name, and whether they are online.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedMember {
    pub name: String,
    pub real_name: String,
    pub groups: Vec<String>,
    pub online: bool,
}

/// What the form for signing up has to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Welcome {
    Anyone,
    /// They are asked for their real name, and then wait for an admin.
    Applicant,
    /// By a link that was made for them. `name` is a suggestion.
    Invitee {
        name: String,
        real_name: String,
        junior: bool,
    },
}

/// What an import does, or would do, with one row of a roster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterRow {
    /// In the file, from 1.
    pub line: usize,
    pub details: MemberDetails,
    pub outcome: RosterOutcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RosterOutcome {
    New,
    Updated,
    Unchanged,
    /// For this reason.
    LeftOut(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RosterImport {
    pub rows: Vec<RosterRow>,
    /// Their headings.
    pub ignored_columns: Vec<String>,
    /// For the new members. A preview has none.
    pub invitations: Vec<Invitation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    pub real_name: String,
    pub path: String,
    pub expires_at: Timestamp,
}
