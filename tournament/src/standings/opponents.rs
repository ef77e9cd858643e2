//! Buchholz, Sonneborn-Berger and their kin, with the rules for rounds that were not played.

use super::values::{Table, mean, rounded};
use crate::tie_break::Kind;
use crate::{Entry, Score};

/// What one round adds.
#[derive(Clone, Copy)]
struct Part {
    opponents_score: f64,
    value: f64,
    /// A requested bye, or a forfeit that was lost.
    is_missed_by_choice: bool,
}

fn is_missed_by_choice(entry: Entry) -> bool {
    entry.played().is_none() && entry.score() != Some(Score::Win)
}

/// The opponent with the lowest score goes, unless a round that was missed by choice is worth as much.
fn cut_lowest(parts: &mut Vec<Part>) {
    let lowest = |key: fn(&Part) -> [f64; 2], only_missed: bool| {
        let candidates = (0..parts.len()).filter(|&index| parts[index].is_missed_by_choice || !only_missed);
        candidates.min_by(|&a, &b| key(&parts[a]).partial_cmp(&key(&parts[b])).expect("scores are numbers"))
    };
    let Some(weakest) = lowest(|part| [part.opponents_score, part.value], false) else { return };
    let missed = lowest(|part| [part.value, part.opponents_score], true);
    parts.remove(missed.filter(|&missed| parts[missed].value >= parts[weakest].value).unwrap_or(weakest));
}

impl Table<'_> {
    pub fn by_opponents_scores(&self, kind: Kind, [low, high]: [usize; 2]) -> Vec<Option<f64>> {
        let players = 0..self.points.len();
        if kind == Kind::OpponentsBuchholz {
            let buchholz = self.by_opponents_scores(Kind::Buchholz, [0, 0]);
            let of = |player| self.entries(player).filter_map(|entry| buchholz[entry.played()?.0]).collect::<Vec<_>>();
            // Enough decimals to tell any two means apart.
            let decimals = 2 + [9, 27].iter().filter(|&&rounds| self.rounds >= rounds).count() as i32;
            return players.map(|player| mean(&of(player)).map(|mean| rounded(mean, decimals))).collect();
        }
        let records: Vec<Vec<Entry>> = players.map(|player| self.record(player, kind == Kind::ForeBuchholz)).collect();
        let adjusted: Vec<f64> = records.iter().map(|record| self.adjusted_score(record)).collect();
        let total = |record: &Vec<Entry>| {
            let mut parts = self.parts(record, &adjusted, kind == Kind::SonnebornBerger);
            (0..low).for_each(|_| cut_lowest(&mut parts));
            parts.sort_by(|a, b| a.opponents_score.total_cmp(&b.opponents_score).then(a.value.total_cmp(&b.value)));
            Some(parts.iter().rev().skip(high).map(|part| part.value).sum())
        };
        records.iter().map(total).collect()
    }

    fn record(&self, player: usize, is_last_round_drawn: bool) -> Vec<Entry> {
        let mut record: Vec<Entry> = self.entries(player).collect();
        if let Some(last) = record.last_mut().filter(|_| is_last_round_drawn)
            && let Some(opponent) = last.opponent()
        {
            *last = Entry::Game { opponent, color: crate::Color::White, score: Some(Score::Draw), is_rated: false };
        }
        record
    }

    /// What a player is worth to their opponents: absences after they last took part count as draws.
    fn adjusted_score(&self, record: &[Entry]) -> f64 {
        let last = record.iter().rposition(|&entry| !is_missed_by_choice(entry));
        let worth = |(round, &entry): (usize, &Entry)| {
            let is_gone = entry.is_absence() && Some(round) > last && !self.tournament.system.is_round_robin();
            self.worth(if is_gone { Entry::Absent(Score::Draw) } else { entry })
        };
        record.iter().enumerate().map(worth).sum()
    }

    /// A round that was not played is one against a dummy with one's own score, up to a limit.
    fn parts(&self, record: &[Entry], adjusted: &[f64], is_weighted: bool) -> Vec<Part> {
        let own_score: f64 = record.iter().map(|&entry| self.worth(entry)).sum();
        let all_draws = self.tournament.scoring.draw.to_f64() * self.rounds as f64;
        let part = |&entry: &Entry| {
            let opponents_score = match (self.met(entry), entry.opponent()) {
                (Some(opponent), _) => adjusted[opponent],
                _ if self.tournament.system.is_round_robin() => return None,
                (None, scheduled) => own_score.min(scheduled.map_or(all_draws, |opponent| adjusted[opponent])),
            };
            let value = opponents_score * if is_weighted { self.worth(entry) } else { 1.0 };
            let is_missed_by_choice = self.met(entry).is_none() && is_missed_by_choice(entry);
            Some(Part { opponents_score, value, is_missed_by_choice })
        };
        record.iter().filter_map(part).collect()
    }
}
