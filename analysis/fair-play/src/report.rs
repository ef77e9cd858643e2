//! A player's report. This is the JSON that the command prints and that a case keeps.

use kempelen_game::GameId;
use kempelen_game::Side;
use kempelen_game::elo::Rating;
use serde::{Deserialize, Serialize};

use crate::Provenance;

/// One honest player in 740 is expected to reach this.
pub const FLAG_Z: f64 = 3.0;
/// In fewer moves, one well prepared game could carry the score.
pub const MIN_MOVES: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub player: String,
    /// Those that count.
    pub moves: usize,
    /// The combined score. Higher is more like an engine.
    pub z: f64,
    pub flagged: bool,
    pub verdict: Verdict,
    /// The mean over the games.
    pub rating: Rating,
    pub rating_source: RatingSource,
    /// What was added to it to reach the baseline's scale, by how the site's other members play.
    #[serde(default)]
    pub rating_offset: i32,
    pub overall: Tally,
    /// Only those that the games have the records for.
    pub splits: Vec<Split>,
    pub left_out: LeftOut,
    /// Newest first.
    pub games: Vec<GameReport>,
    pub baseline: Provenance,
}

impl Report {
    /// The first lacks the fields that have a default.
    pub const VERSION: u32 = 2;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Flagged,
    NotFlagged,
    TooFewMoves,
    ProvisionalRating,
    NoRating,
    BeyondBaseline,
    /// No baseline was fitted on games like these.
    NoBaseline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RatingSource {
    Games,
    Provisional,
    Given,
    /// The games have none, so a newcomer's stands in.
    Assumed,
}

/// The statistics of some moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub moves: usize,
    pub z: f64,
    pub move_match: Statistic,
    pub equal_top: Statistic,
    pub scaled_error: Statistic,
    /// The share of moves made at the player's usual speed, if there are clock times. It is no part of `z`.
    #[serde(default)]
    pub even_time: Option<Statistic>,
}

/// Means over moves. `z` is positive for play that is better than expected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistic {
    pub actual: f64,
    pub expected: f64,
    pub z: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Situation {
    TimePressure,
    TimeInHand,
    AfterLostFocus,
    FocusKept,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub situation: Situation,
    pub tally: Tally,
}

/// The player's moves that do not count, by the first reason that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub opening: usize,
    pub late: usize,
    pub repetition: usize,
    pub forced: usize,
    pub decided: usize,
    /// Whole games, of a kind that the baseline was not fitted on.
    #[serde(default)]
    pub unlike_games: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GameLink {
    Site(GameId),
    Archive(i64),
}

/// Which game it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading {
    pub link: Option<GameLink>,
    pub side: Side,
    pub opponent: String,
    pub event: String,
    pub date: String,
    pub result: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameReport {
    #[serde(flatten)]
    pub heading: Heading,
    pub rating: Rating,
    pub tally: Tally,
    pub moves: Vec<MoveReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveReport {
    pub number: u32,
    pub played: String,
    /// The referee's first choice.
    pub best: String,
    /// That move's worth to the player, in centipawns.
    pub value: i32,
    pub loss: i32,
    /// How often a player of this rating is expected to find the first choice.
    pub chance: f64,
    /// How likely a strong club player is to choose the move played.
    #[serde(default)]
    pub likelihood: Option<f64>,
    /// The thinking time, if the game's clock times tell it.
    #[serde(default)]
    pub seconds: Option<u32>,
    /// Unknown in a game without clock times.
    pub time_pressure: Option<bool>,
    /// Known only in the site's rated games.
    pub lost_focus: Option<bool>,
}
