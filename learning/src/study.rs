//! A study as its pages see it, and what they ask of it.

use kempelen_archive::tree::Path;
use kempelen_archive::view::Step;
use kempelen_game::{Side, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Nonce;
use crate::edit::Edit;

/// Who may read it, besides those with whom it is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Private,
    Members,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Right {
    Read,
    Edit,
    Own,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Read,
    Guess,
    PlayOut,
    Repertoire,
}

impl Mode {
    pub const ALL: [Mode; 4] = [Mode::Read, Mode::Guess, Mode::PlayOut, Mode::Repertoire];

    pub fn name(self) -> &'static str {
        ["Moves to read", "Guess the move", "Play it out against an engine", "Repertoire to drill"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StudyCard {
    pub id: i64,
    pub name: String,
    pub owner: String,
    pub audience: Audience,
    pub right: Right,
    /// With the viewer by name, or with a group of theirs.
    pub is_shared: bool,
    pub changed_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StudyView {
    pub card: StudyCard,
    /// Never empty.
    pub chapters: Vec<ChapterCard>,
    pub spot: Option<Spot>,
    /// Only its owner is told these, and each says whether they may edit.
    pub shares: Vec<(Guest, bool)>,
    /// The groups with which its owner may share it.
    pub groups: Vec<String>,
    /// What editors can bring back, the latest first, by id and description.
    pub deletions: Vec<(i64, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChapterCard {
    pub id: i64,
    pub name: String,
    pub mode: Mode,
    /// At the bottom of the board, and the pupil's in an exercise.
    pub side: Side,
    pub revision: i64,
    /// By the viewer.
    pub is_done: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chapter {
    pub id: i64,
    pub revision: i64,
    pub steps: Vec<Step>,
    /// Those of the latest edits, which the steps include.
    pub nonces: Vec<Nonce>,
}

/// Where the board of whoever leads stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub chapter: i64,
    pub path: Path,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Guest {
    Member(String),
    Group(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Rename {
        name: String,
    },
    SetAudience {
        audience: Audience,
    },
    Share {
        guest: Guest,
        can_edit: bool,
    },
    Unshare {
        guest: Guest,
    },
    Delete,
    AddChapter {
        nonce: Nonce,
        name: String,
        fen: String,
    },
    RenameChapter {
        chapter: i64,
        name: String,
    },
    SetMode {
        chapter: i64,
        mode: Mode,
    },
    SetSide {
        chapter: i64,
        side: Side,
    },
    /// To the end, if there is no chapter to go before.
    MoveChapter {
        chapter: i64,
        before: Option<i64>,
    },
    DeleteChapter {
        chapter: i64,
    },
    Restore {
        deletion: i64,
    },
}

/// What a study's socket sends. The first message is the state, or a refusal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StudyNews {
    State { study: Box<StudyView> },
    Edited { chapter: i64, revision: i64, edit: Edit },
    Led { spot: Option<Spot> },
    Refused { message: String },
    Pong,
}
