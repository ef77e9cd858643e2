//! The puzzle trainer's questions and answers.

use kempelen_analysis::tactics::Motif;
use kempelen_archive::view::Step;
use serde::{Deserialize, Serialize};

/// Which puzzle is wanted, as a page's address says it. An empty field asks for nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wish {
    /// Ids with commas between, of which the first that has not been tried is wanted.
    pub list: String,
    /// As [`Motif::theme`] gives it.
    pub theme: String,
    /// `mine`, or a collection's id.
    pub from: String,
    /// A game's id, or `archive-` and that of one in the archive.
    pub game: String,
    /// The ids of the last few that were shown, with commas between.
    pub seen: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PuzzleView {
    pub id: i64,
    /// The first move is the opponent's.
    pub steps: Vec<Step>,
    pub rating: i32,
    pub motifs: Vec<Motif>,
    /// The game that it is from, named as in a [`Wish`], and the ply at which the solver moves.
    pub source: Option<(String, usize)>,
    /// It was failed before, and is due.
    pub is_repeat: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrainerView {
    pub puzzle: Option<PuzzleView>,
    /// A visitor has none.
    pub rating: Option<i32>,
    /// Of the games asked about, those still to be searched.
    pub waiting_games: i64,
    pub collections: Vec<PuzzleCollection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PuzzleCollection {
    pub id: i64,
    pub name: String,
    /// The viewer may have it searched for puzzles.
    pub is_manageable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    Solved,
    /// It moves no rating, and the puzzle comes again.
    Hinted,
    Failed,
}

/// What a try at a better move in a review was worth.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retry {
    pub is_good: bool,
    pub sentence: String,
}
