//! The table: points, and then the announced tie-breaks.

mod direct_encounter;
mod opponents;
mod values;

use self::values::Table;
use crate::tie_break::Kind;
use crate::{System, Tournament, keizer, knockout};

#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub player: usize,
    /// From 1. Those whom nothing separates share one.
    pub rank: usize,
    /// On a Keizer ladder its score, and in a knockout the stages won.
    pub points: f64,
    /// One for each of the tournament's. A mean over no opponents, or over unrated ones, has no value.
    pub tie_breaks: Vec<Option<f64>>,
}

/// Splits groups of tied players, keeping the highest values first.
fn separate(groups: Vec<Vec<usize>>, value: impl Fn(usize) -> Option<f64>) -> Vec<Vec<usize>> {
    let split = |mut group: Vec<usize>| {
        group.sort_by(|&a, &b| value(b).unwrap_or(f64::MIN).total_cmp(&value(a).unwrap_or(f64::MIN)).then(a.cmp(&b)));
        group.chunk_by(|&a, &b| value(a) == value(b)).map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    groups.into_iter().flat_map(split).collect()
}

impl Tournament {
    /// After so many rounds, from the top, by FIDE's tie-break rules (C.07) of 1 March 2026.
    pub fn standings(&self, rounds: usize) -> Vec<Standing> {
        let (table, players) = (Table::new(self, rounds), self.players.len());
        let points: Vec<f64> = match self.system {
            System::Keizer => keizer::scores(self, rounds),
            System::Knockout => knockout::Bracket::after(self, rounds).stages_won.iter().map(|&it| it as f64).collect(),
            _ => table.points.clone(),
        };
        let mut groups = separate(vec![(0..players).collect()], |player| Some(points[player]));
        let mut columns = Vec::new();
        for &tie_break in &self.tie_breaks {
            let is_place = tie_break.kind == Kind::DirectEncounter;
            let column = if is_place { table.direct_encounter(&groups) } else { table.column(tie_break) };
            groups = separate(groups, |player| column[player].map(|value| if is_place { -value } else { value }));
            columns.push(column);
        }
        let mut standings = Vec::new();
        for group in groups {
            let rank = standings.len() + 1;
            standings.extend(group.into_iter().map(|player| {
                let tie_breaks = columns.iter().map(|column| column[player]).collect();
                Standing { player, rank, points: points[player], tie_breaks }
            }));
        }
        standings
    }
}
