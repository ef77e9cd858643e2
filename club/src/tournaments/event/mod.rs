//! One tournament in memory, and its rules. Nothing here does I/O.

mod arena;
mod by_hand;
mod entries;
mod progress;
mod results;
mod rounds;
mod settings;
mod table;

use kempelen_game::tournaments::{Attendance, Outcome, PersonId, Settings, Stage, TournamentId, Warning};
use kempelen_game::{BoardId, BySide, GameId, Side, Timestamp, UserId};
use kempelen_tournament::Color;
use serde::{Deserialize, Serialize};

pub use self::progress::{GameReport, Observed};
pub use self::settings::{checked, checked_details, tidy_text};
pub use self::table::Table;
use crate::{Error, Missing};

/// What a TRF file said of someone, kept for the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fide {
    pub sex: String,
    pub title: String,
    pub federation: String,
    pub id: String,
    pub birth_date: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub id: PersonId,
    pub name: String,
    pub member: Option<(UserId, String)>,
    pub birth_year: Option<u16>,
    pub fide: Fide,
}

impl Person {
    pub fn user(&self) -> Option<UserId> {
        self.member.as_ref().map(|(user, _)| *user)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entrant {
    pub person: Person,
    pub section: usize,
    /// As they entered.
    pub rating: Option<u16>,
    pub attendance: Attendance,
    /// Their place in the section's starting order, from their first round on.
    pub seed: Option<usize>,
    pub final_rank: Option<usize>,
}

/// What an arena's score needs to know of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    pub plies: usize,
    pub berserk: BySide<bool>,
    pub ended_at: Timestamp,
}

/// A game, or with no Black a bye.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairing {
    /// 0 until it is stored.
    pub id: i64,
    pub section: usize,
    pub round: usize,
    pub board: usize,
    pub white: PersonId,
    pub black: Option<PersonId>,
    pub outcome: Option<Outcome>,
    pub is_rated: bool,
    pub is_overruled: bool,
    pub game: Option<GameId>,
    pub played: Option<Played>,
    pub robot_board: Option<BoardId>,
    pub ready_until: BySide<Option<Timestamp>>,
    pub deadline: Option<Timestamp>,
    pub moves: Option<String>,
    pub archived: Option<i64>,
}

impl Pairing {
    pub fn game(section: usize, round: usize, board: usize, [white, black]: [PersonId; 2]) -> Pairing {
        Pairing { board, black: Some(black), outcome: None, ..Pairing::bye(section, round, white, Outcome::ZeroBye) }
    }

    pub fn bye(section: usize, round: usize, person: PersonId, bye: Outcome) -> Pairing {
        Pairing {
            id: 0,
            section,
            round,
            board: 0,
            white: person,
            black: None,
            outcome: Some(bye),
            is_rated: true,
            is_overruled: false,
            game: None,
            played: None,
            robot_board: None,
            ready_until: BySide::default(),
            deadline: None,
            moves: None,
            archived: None,
        }
    }

    pub fn players(&self) -> Option<BySide<PersonId>> {
        self.black.map(|black| BySide { white: self.white, black })
    }

    pub fn side_of(&self, person: PersonId) -> Option<Side> {
        BySide { white: Some(self.white), black: self.black }.find(|&player| player == Some(person))
    }

    pub fn is_requested_bye(&self) -> bool {
        self.outcome.is_some_and(Outcome::is_requested_bye)
    }

    pub fn is_pending(&self) -> bool {
        self.outcome.is_none()
    }

    /// Whether it has moves for the archive.
    pub fn has_record(&self) -> bool {
        self.moves.is_some() || self.robot_board.is_some() && self.game.is_some() && !self.is_pending()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub id: TournamentId,
    pub revision: i64,
    pub settings: Settings,
    pub organiser: (UserId, String),
    pub stage: Stage,
    pub initial_color: Color,
    pub next_round_at: Option<Timestamp>,
    pub entrants: Vec<Entrant>,
    pub pairings: Vec<Pairing>,
    /// These three come of the change that is being made.
    pub warnings: Vec<Warning>,
    pub deeds: Vec<(String, Option<PersonId>)>,
    pub is_deleted: bool,
}

impl Event {
    pub fn new(settings: Settings, organiser: (UserId, String)) -> Event {
        Event {
            id: TournamentId(0),
            revision: 0,
            settings,
            organiser,
            stage: Stage::Scheduled,
            initial_color: if rand::random() { Color::White } else { Color::Black },
            next_round_at: None,
            entrants: Vec::new(),
            pairings: Vec::new(),
            warnings: Vec::new(),
            deeds: Vec::new(),
            is_deleted: false,
        }
    }

    pub fn entrant(&self, person: PersonId) -> Result<&Entrant, Error> {
        self.entrants.iter().find(|entrant| entrant.person.id == person).ok_or(Error::NotFound(Missing::Entrant))
    }

    pub fn entrant_mut(&mut self, person: PersonId) -> Result<&mut Entrant, Error> {
        self.entrants.iter_mut().find(|entrant| entrant.person.id == person).ok_or(Error::NotFound(Missing::Entrant))
    }

    pub fn person_of(&self, user: UserId) -> Option<PersonId> {
        self.entrants.iter().find(|entrant| entrant.person.user() == Some(user)).map(|entrant| entrant.person.id)
    }

    /// On screen it is the name that their games carry.
    pub fn shown_name<'a>(&self, person: &'a Person) -> &'a str {
        person.member.as_ref().filter(|_| self.settings.is_on_screen()).map_or(&person.name, |(_, name)| name)
    }

    fn name_of(&self, person: PersonId) -> String {
        self.entrant(person).map(|entrant| self.shown_name(&entrant.person).to_owned()).unwrap_or_default()
    }

    /// Its place in `pairings`.
    fn find(&self, pairing: i64) -> Result<usize, Error> {
        self.pairings.iter().position(|it| it.id == pairing).ok_or(Error::NotFound(Missing::Pairing))
    }

    pub fn pairings_of(&self, section: usize) -> impl Iterator<Item = &Pairing> + Clone {
        self.pairings.iter().filter(move |pairing| pairing.section == section)
    }

    pub fn paired_rounds(&self, section: usize) -> usize {
        self.pairings_of(section).filter(|it| !it.is_requested_bye()).map(|it| it.round + 1).max().unwrap_or(0)
    }

    fn require_unfinished(&self) -> Result<(), Error> {
        if self.stage == Stage::Finished { Err(crate::TournamentRule::Finished.into()) } else { Ok(()) }
    }

    fn log(&mut self, deed: impl Into<String>, person: Option<PersonId>) {
        self.deeds.push((deed.into(), person));
    }

    /// For the log: " of the Juniors", where there are sections.
    fn of_section(&self, section: usize) -> String {
        self.settings.sections.get(section).map(|section| format!(" of {}", section.name)).unwrap_or_default()
    }

    /// Works out what follows from any change: starting numbers, and final ranks.
    pub fn settle(&mut self) {
        for section in 0..self.settings.section_count() {
            self.renew_seeds(section);
            let is_final = self.stage == Stage::Finished && self.paired_rounds(section) > 0;
            let ranks = if is_final { self.ranks(section) } else { Default::default() };
            for entrant in self.entrants.iter_mut().filter(|entrant| entrant.section == section) {
                entrant.final_rank = ranks.get(&entrant.person.id).copied();
            }
        }
    }
}
