//! The tie-breaks that need only a player's own results and the opponents' ratings.

use crate::tie_break::{Kind, TieBreak};
use crate::{Color, Entry, Score, Tournament};

/// FIDE's table of the rating difference that scores from 50 to 100 per cent stand for.
const RATING_DIFFERENCES: [i32; 51] = [
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149, 158, 166, 175, 184, 193,
    202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336, 351, 366, 383, 401, 422, 444, 470, 501, 538, 589,
    677, 800,
];

pub struct Table<'a> {
    pub tournament: &'a Tournament,
    pub rounds: usize,
    /// By player.
    pub points: Vec<f64>,
}

/// Sums of tenths are not exact in binary, and ties must stay ties.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals) + 1e-6).round() / 10f64.powi(decimals)
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn without_ends(mut values: Vec<f64>, [low, high]: [usize; 2]) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values.truncate(values.len().saturating_sub(high));
    values.split_off(low.min(values.len()))
}

impl<'a> Table<'a> {
    pub fn new(tournament: &'a Tournament, rounds: usize) -> Table<'a> {
        let total =
            |it: &crate::Player| it.entries(rounds).map(|entry| tournament.scoring.of(entry)).sum::<crate::Points>();
        Table { tournament, rounds, points: tournament.players.iter().map(|it| total(it).to_f64()).collect() }
    }

    pub fn entries(&self, player: usize) -> impl Iterator<Item = Entry> + Clone {
        self.tournament.players[player].entries(self.rounds)
    }

    pub fn worth(&self, entry: Entry) -> f64 {
        self.tournament.scoring.of(entry).to_f64()
    }

    /// The opponent, if the round counts as a game. In a round robin a forfeit does.
    pub fn met(&self, entry: Entry) -> Option<usize> {
        entry.opponent().filter(|_| entry.played().is_some() || self.tournament.system.is_round_robin())
    }

    pub fn column(&self, TieBreak { kind, cut }: TieBreak) -> Vec<Option<f64>> {
        let each = |value: &dyn Fn(usize) -> Option<f64>| {
            (0..self.points.len()).map(|player| value(player).map(|value| rounded(value, 5))).collect()
        };
        let count =
            |counts: &dyn Fn(Entry) -> bool| each(&|it| Some(self.entries(it).filter(|&it| counts(it)).count() as f64));
        let is_win = |entry: Entry| self.tournament.scoring.of(entry) == self.tournament.scoring.win;
        let is_black = |entry: Entry| entry.played().is_some_and(|(_, color)| color == Color::Black);
        match kind {
            Kind::Wins => count(&is_win),
            Kind::GamesWon => count(&|entry| is_win(entry) && entry.played().is_some()),
            Kind::BlackGames => count(&is_black),
            Kind::BlackWins => count(&|entry| is_win(entry) && is_black(entry)),
            Kind::Progressive => each(&|player| Some(self.progressive(player, cut))),
            Kind::OpponentsRating => each(&|player| self.opponents_rating(player, cut)),
            Kind::Performance => each(&|player| self.performance(player)),
            Kind::Koya => {
                let half = self.half_of_the_points();
                let counts = |entry: &Entry| entry.opponent().is_some_and(|opponent| self.points[opponent] >= half);
                each(&|player| Some(self.entries(player).filter(counts).map(|entry| self.worth(entry)).sum()))
            }
            _ => {
                let values = self.by_opponents_scores(kind, cut);
                each(&|player| values[player])
            }
        }
    }

    fn progressive(&self, player: usize, cut: [usize; 2]) -> f64 {
        let running = self.entries(player).scan(0.0, |sum, entry| {
            *sum += self.worth(entry);
            Some(*sum)
        });
        without_ends(running.collect(), cut).iter().sum()
    }

    /// The rules drop the tie-breaks by rating if anyone has none.
    fn opponents_rating(&self, player: usize, cut: [usize; 2]) -> Option<f64> {
        let players = &self.tournament.players;
        players.iter().all(|it| it.rating.is_some()).then_some(())?;
        let ratings = self.entries(player).filter_map(|entry| players[entry.played()?.0].rating).map(f64::from);
        Some(rounded(mean(&without_ends(ratings.collect(), cut))?, 0))
    }

    fn performance(&self, player: usize) -> Option<f64> {
        let games = self.entries(player).filter(|entry| entry.played().is_some());
        let shares: Vec<f64> = games.map(|entry| entry.score().map_or(0.5, Score::share)).collect();
        let lead = rounded(100.0 * mean(&shares)?, 0) as i32 - 50;
        let difference = lead.signum() * RATING_DIFFERENCES[lead.unsigned_abs() as usize];
        Some(self.opponents_rating(player, [0, 0])? + f64::from(difference))
    }

    fn half_of_the_points(&self) -> f64 {
        let games = |player: usize| self.entries(player).filter(|entry| entry.opponent().is_some()).count();
        let most = (0..self.points.len()).map(games).max().filter(|_| self.tournament.system.is_round_robin());
        most.unwrap_or(self.rounds) as f64 * self.tournament.scoring.win.to_f64() / 2.0
    }
}
