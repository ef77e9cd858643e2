//! A tournament as a table of what each player did in each round. Players are known by their index in it, and rounds
//! are counted from 0.

use std::ops::RangeInclusive;

use crate::{Color, Entry, Points, Score, Scoring, System, TieBreak};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// The starting number, from 1.
    pub number: u16,
    pub name: String,
    pub rating: Option<u16>,
    pub sex: String,
    pub title: String,
    pub federation: String,
    pub fide_id: String,
    pub birth_date: String,
    /// Past the rounds that are paired, only absences that are already known. None is a round that is still open.
    pub rounds: Vec<Option<Entry>>,
}

impl Player {
    pub fn new(number: u16, name: &str) -> Player {
        Player { number, name: name.to_owned(), ..Player::default() }
    }

    pub fn set(&mut self, round: usize, entry: Entry) {
        self.rounds.resize(self.rounds.len().max(round + 1), None);
        self.rounds[round] = Some(entry);
    }

    /// In a round that has been paired, with or without them.
    pub fn entry(&self, round: usize) -> Entry {
        self.rounds.get(round).copied().flatten().unwrap_or(Entry::Absent(Score::Loss))
    }

    pub fn entries(&self, rounds: usize) -> impl DoubleEndedIterator<Item = Entry> + ExactSizeIterator + Clone {
        (0..rounds).map(|round| self.entry(round))
    }
}

/// Points that count for the pairing of some rounds only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acceleration {
    pub points: Points,
    pub rounds: RangeInclusive<usize>,
    pub players: RangeInclusive<usize>,
}

/// Players of whom no two may meet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forbidden {
    pub rounds: RangeInclusive<usize>,
    pub players: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tournament {
    pub name: String,
    pub system: System,
    /// By starting number.
    pub players: Vec<Player>,
    pub planned_rounds: Option<usize>,
    /// Of the first player in the first round.
    pub initial_color: Color,
    pub scoring: Scoring,
    pub tie_breaks: Vec<TieBreak>,
    pub accelerations: Vec<Acceleration>,
    pub forbidden: Vec<Forbidden>,
    /// The records of a TRF file that only describe the event, such as its city and arbiter, by their codes.
    pub notes: Vec<(String, String)>,
}

impl Tournament {
    pub fn new(system: System, players: Vec<Player>) -> Tournament {
        Tournament {
            name: String::new(),
            system,
            players,
            planned_rounds: None,
            initial_color: Color::White,
            scoring: Scoring::default(),
            tie_breaks: TieBreak::usual(system),
            accelerations: Vec::new(),
            forbidden: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn paired_rounds(&self) -> usize {
        let last = |player: &Player| player.rounds.iter().rposition(|it| it.is_some_and(|entry| !entry.is_absence()));
        self.players.iter().filter_map(last).max().map_or(0, |round| round + 1)
    }

    /// Who takes part in a round, whether it has been paired or not.
    pub fn present(&self, round: usize) -> Vec<usize> {
        let is_paired = round < self.paired_rounds();
        let is_present = |&index: &usize| {
            self.players[index].rounds.get(round).copied().flatten().map_or(!is_paired, |entry| !entry.is_absence())
        };
        (0..self.players.len()).filter(is_present).collect()
    }

    /// Enters a game between White and Black. Without scores it has no result yet.
    pub fn set_game(&mut self, round: usize, [white, black]: [usize; 2], scores: Option<[Score; 2]>) {
        for (player, opponent, color) in [(white, black, Color::White), (black, white, Color::Black)] {
            let score = scores.map(|scores| scores[color as usize]);
            self.players[player].set(round, Entry::Game { opponent, color, score, is_rated: true });
        }
    }
}
