use serde::{Deserialize, Serialize};

use super::{Attendance, Details, Outcome, PersonId, Settings, Stage, TournamentId};
use crate::elo::ShownRating;
use crate::view::GameSummary;
use crate::{BoardId, BySide, GameId, Side, Timestamp};

/// A tournament in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentCard {
    pub id: TournamentId,
    pub settings: Settings,
    pub stage: Stage,
    pub organiser: String,
    pub entrants: usize,
    /// These two are about the member for whom the list was made.
    pub is_entered: bool,
    pub placing: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntrantView {
    pub id: PersonId,
    /// The year of birth is for organisers only.
    pub details: Details,
    pub member: Option<String>,
    pub attendance: Attendance,
    /// None until they have been in the draw for a round.
    pub rank: Option<usize>,
    pub points: f64,
    pub tie_breaks: Vec<Option<f64>>,
    /// In an arena, the points from each game.
    pub sheet: Vec<u8>,
    pub is_on_a_streak: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairingView {
    pub id: i64,
    pub round: usize,
    /// From 1. A bye has none.
    pub board: usize,
    pub white: PersonId,
    pub black: Option<PersonId>,
    pub outcome: Option<Outcome>,
    pub game: Option<GameId>,
    pub archived: Option<i64>,
    pub robot_board: Option<BoardId>,
    pub ready_until: BySide<Option<Timestamp>>,
    pub deadline: Option<Timestamp>,
}

impl PairingView {
    pub fn player(&self, side: Side) -> Option<PersonId> {
        if side == Side::White { Some(self.white) } else { self.black }
    }

    pub fn side_of(&self, person: PersonId) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.player(side) == Some(person))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SectionView {
    /// Each one's code and name.
    pub tie_breaks: Vec<(String, String)>,
    /// The names of those that have been paired.
    pub rounds: Vec<String>,
    pub has_more_rounds: bool,
    /// From the top of the table.
    pub entrants: Vec<EntrantView>,
    /// By round and board.
    pub pairings: Vec<PairingView>,
}

impl SectionView {
    pub fn entrant(&self, person: PersonId) -> Option<&EntrantView> {
        self.entrants.iter().find(|entrant| entrant.id == person)
    }

    /// The first with a game that has no result, or else the last.
    pub fn current_round(&self, settings: &Settings) -> Option<usize> {
        let open = self.pairings.iter().find(|pairing| pairing.outcome.is_none() && settings.format.is_round_robin());
        open.map(|pairing| pairing.round).or(self.rounds.len().checked_sub(1))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TournamentView {
    pub card: TournamentCard,
    pub revision: i64,
    /// When the next round begins online.
    pub next_round_at: Option<Timestamp>,
    pub sections: Vec<SectionView>,
    pub you: Option<PersonId>,
    pub can_organise: bool,
    /// What organisers have changed, newest first.
    pub log: Vec<(Timestamp, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentLine {
    pub id: i64,
    pub name: String,
    pub text: String,
}

/// All that a tournament's page shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TournamentNews {
    /// Left out if the page already has this revision.
    pub view: Option<TournamentView>,
    pub chat: Vec<TournamentLine>,
    /// The top boards, and any on a physical board.
    pub live: Vec<GameSummary>,
    pub now: Timestamp,
}

/// A row of the club's rating list for games over the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClubRating {
    pub name: String,
    pub member: Option<String>,
    pub rating: ShownRating,
    pub games: u32,
}

/// Such as 3½.
pub fn show_points(points: f64) -> String {
    match (points.trunc(), points.fract()) {
        (0.0, 0.5) => "½".to_owned(),
        (whole, 0.5) => format!("{whole}½"),
        // Adding zero turns the -0 of an empty sum into 0.
        _ => (points + 0.0).to_string(),
    }
}
