use kempelen_checkers::Position;
use serde::{Deserialize, Serialize};

use crate::page::Page;

/// What the engine or the tables make of a position. Wins and leads are Black's when positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// In hundredths of a man.
    Lead(i32),
    BlackWins,
    WhiteWins,
    /// By the tables or the rules.
    Draw,
}

impl Verdict {
    /// The share of the points that Black can expect.
    pub fn expected_score(self) -> f64 {
        match self {
            Verdict::Lead(lead) => 1.0 / (1.0 + (-f64::from(lead) / 80.0).exp()),
            Verdict::BlackWins => 1.0,
            Verdict::WhiteWins => 0.0,
            Verdict::Draw => 0.5,
        }
    }

    pub fn label(self) -> String {
        match self {
            Verdict::Lead(lead) => {
                format!("{}{}.{:02}", if lead < 0 { "−" } else { "+" }, lead.abs() / 100, lead.abs() % 100)
            }
            Verdict::BlackWins => "Black wins".to_owned(),
            Verdict::WhiteWins => "White wins".to_owned(),
            Verdict::Draw => "Draw".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckersEvaluation {
    /// Best first, each with its moves in notation.
    pub lines: Vec<(Verdict, Vec<String>)>,
    /// None when the endgame tables have the answer.
    pub depth: Option<u32>,
    /// While the server is making the tables, how far it has got.
    pub tables_percent: Option<u8>,
}

/// What a review says of one move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewedMove {
    pub after: Verdict,
    /// For an error: its glyph (6 for `?!`, 2 for `?`, 4 for `??`), and the line that was better.
    pub fault: Option<(u8, Vec<String>)>,
}

/// A game that can be replayed and reviewed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckersSubject {
    Archived(i64),
    Played(crate::GameId),
}

impl std::str::FromStr for CheckersSubject {
    type Err = crate::InvalidGameId;

    /// A game's id, or `archive-` and its number.
    fn from_str(text: &str) -> Result<CheckersSubject, crate::InvalidGameId> {
        match text.strip_prefix("archive-").and_then(|number| number.parse().ok()) {
            Some(number) => Ok(CheckersSubject::Archived(number)),
            None => text.parse().map(CheckersSubject::Played),
        }
    }
}

/// Which of the archive's checkers games to list. An empty field matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckersSearch {
    pub player: String,
    /// A position that the game went through.
    pub fen: String,
    pub collection: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArchivedCheckers {
    pub id: i64,
    pub black: String,
    pub white: String,
    pub event: String,
    pub date: String,
    /// As PDN writes it, with Black's score first.
    pub result: String,
    pub plies: i64,
    /// Where the position that was searched for stands.
    pub ply: i64,
    pub last_position: Position,
    /// The viewer may delete it.
    pub manageable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckersFound {
    pub total: i64,
    pub games: Page<ArchivedCheckers>,
}
