//! What a member's games have in common.

use std::collections::BTreeMap;

use kempelen_analysis::tactics::Motif;
use kempelen_game::{GameId, Side};
use serde::{Deserialize, Serialize};

const ROWS_SHOWN: usize = 10;

/// One player's part in one game. It is stored, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub game: GameId,
    pub side: Side,
    pub half_points: u8,
    /// Without its variation.
    pub opening: String,
    /// The ply after the move that left known play, and that move, if it was this player's.
    pub departure: Option<(usize, String)>,
    pub mistakes: Vec<Mistake>,
    pub has_clock: bool,
    /// The ply from which the player was short of time.
    pub time_trouble: Option<usize>,
    pub lost_on_time: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mistake {
    /// After the move.
    pub ply: usize,
    pub motif: Option<Motif>,
    /// The player could have made the tactic. Otherwise they allowed it.
    pub was_missed: bool,
}

/// The games of one kind, the latest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    /// Losses, draws and wins.
    pub results: [usize; 3],
    /// Each with the ply to look at.
    pub games: Vec<(GameId, usize)>,
    /// What to practise.
    pub motif: Option<Motif>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Insights {
    pub games: usize,
    pub waiting_games: i64,
    pub colours: Vec<Row>,
    pub openings: Vec<Row>,
    pub departures: Vec<Row>,
    pub mistakes: Vec<Row>,
    pub clock: Vec<Row>,
}

/// A row that a game belongs in: its label, the ply and a motif.
type Entry = (String, usize, Option<Motif>);

impl Insights {
    /// Of games that are listed the latest first.
    pub fn new(games: &[Facts], waiting_games: i64) -> Insights {
        let opening = |facts: &Facts| format!("{}, as {}", facts.opening, facts.side);
        Insights {
            games: games.len(),
            waiting_games,
            colours: rows(games, |facts| vec![(format!("As {}", facts.side), 0, None)]),
            openings: rows(games, |facts| vec![(opening(facts), 0, None)]),
            departures: rows(games, |facts| {
                facts
                    .departure
                    .iter()
                    .map(|(ply, played)| (format!("{played} · {}", opening(facts)), *ply, None))
                    .collect()
            }),
            mistakes: rows(games, |facts| facts.mistakes.iter().map(Mistake::entry).collect()),
            clock: rows(games, Facts::clock_entries),
        }
    }
}

impl Mistake {
    fn entry(&self) -> Entry {
        let label = match self.motif {
            Some(motif) => format!("{} {}", motif.name(), if self.was_missed { "missed" } else { "allowed" }),
            None => "Other mistakes".to_owned(),
        };
        (label, self.ply, self.motif)
    }
}

impl Facts {
    fn clock_entries(&self) -> Vec<Entry> {
        let hurried = self.mistakes.iter().find(|mistake| self.time_trouble.is_some_and(|from| mistake.ply >= from));
        let entries = [
            ("Never short of time", (self.has_clock && self.time_trouble.is_none()).then_some(0)),
            ("Short of time", self.time_trouble),
            ("A mistake while short of time", hurried.map(|mistake| mistake.ply)),
            ("Lost on time", self.lost_on_time.then(|| self.time_trouble.unwrap_or(0))),
        ];
        entries.into_iter().filter_map(|(label, ply)| Some((label.to_owned(), ply?, None))).collect()
    }
}

/// The commonest first. A game counts once in a row.
fn rows(games: &[Facts], entries: impl Fn(&Facts) -> Vec<Entry>) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for facts in games {
        for (label, ply, motif) in entries(facts) {
            let row = rows.entry(label.clone()).or_insert(Row { label, results: [0; 3], games: Vec::new(), motif });
            if row.games.last().is_none_or(|&(game, _)| game != facts.game) {
                row.games.push((facts.game, ply));
                row.results[usize::from(facts.half_points.min(2))] += 1;
            }
        }
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.games.len()));
    rows.truncate(ROWS_SHOWN);
    rows
}
