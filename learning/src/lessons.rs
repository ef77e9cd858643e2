//! Work that a coach sets for a group, and worksheets.

use kempelen_analysis::tactics::Motif;
use kempelen_game::{GameId, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Nonce;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LessonRequest {
    SetStudy { nonce: Nonce, group: String, study: i64 },
    SetPuzzles { nonce: Nonce, group: String, motif: Option<Motif>, rating: u16, count: usize },
    Remove { lesson: i64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub id: i64,
    pub title: String,
    pub group: String,
    pub set_at: Timestamp,
    /// Where the work is done.
    pub path: String,
    /// The chapters or puzzles.
    pub items: Vec<String>,
    /// The whole group for the coach, and for a pupil only themselves.
    pub pupils: Vec<Pupil>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pupil {
    pub name: String,
    /// For each item.
    pub results: Vec<Option<Achievement>>,
}

/// It is always the first attempt's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Achievement {
    Done { mistakes: u32 },
    Failed,
    Played { game: GameId },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lessons {
    pub to_do: Vec<Lesson>,
    pub set: Vec<Lesson>,
    /// For which the viewer may set work.
    pub groups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worksheet {
    pub title: String,
    pub diagrams: Vec<Diagram>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagram {
    pub caption: String,
    pub fen: String,
    pub answer: String,
}
