//! An arena: for a fixed time, whoever is free is paired again at once. It scores as on Lichess.

use crate::colors::seat;
use crate::{Color, Matchings, Score};

const WINS_FOR_A_STREAK: usize = 2;
const MOVES_FOR_A_BERSERK_POINT: usize = 7;
/// A draw within so many moves scores nothing.
const QUICK_DRAW_MOVES: usize = 10;
/// After a draw, and until a win, further draws need so many moves to score.
const LONG_DRAW_MOVES: usize = 30;
/// Only those this near among the waiting are thought of as opponents.
const NEIGHBOURS: usize = 12;
const COST_OF_A_RANK: u32 = 300;
/// Two who have both had one colour this often running do not meet.
const LONG_RUN: i32 = 3;

/// A finished game, as one player had it.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub score: Score,
    /// Their own.
    pub moves: usize,
    pub went_berserk: bool,
    pub color: Color,
    pub opponents_rating: i32,
}

/// One player's results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sheet {
    /// For each game.
    pub points: Vec<u8>,
    wins_running: usize,
    has_drawn_since_a_win: bool,
    performances: i64,
    /// Whites running, or below zero blacks.
    color_run: i32,
}

impl Sheet {
    pub fn add(&mut self, game: Outcome) {
        let doubling = if self.is_on_a_streak() { 2 } else { 1 };
        let least_draw = if self.has_drawn_since_a_win { LONG_DRAW_MOVES } else { QUICK_DRAW_MOVES + 1 };
        self.points.push(match game.score {
            Score::Win => 2 * doubling + u8::from(game.went_berserk && game.moves >= MOVES_FOR_A_BERSERK_POINT),
            Score::Draw if game.moves >= least_draw => doubling,
            Score::Draw | Score::Loss => 0,
        });
        self.wins_running = if game.score == Score::Win { self.wins_running + 1 } else { 0 };
        self.has_drawn_since_a_win =
            game.score == Score::Draw || self.has_drawn_since_a_win && game.score == Score::Loss;
        self.performances += i64::from(game.opponents_rating) + 500 * (game.score as i64 - 1);
        self.color_run = if game.color == Color::White { self.color_run.max(0) + 1 } else { self.color_run.min(0) - 1 };
    }

    pub fn total(&self) -> u32 {
        self.points.iter().copied().map(u32::from).sum()
    }

    /// Whether the next game counts double.
    pub fn is_on_a_streak(&self) -> bool {
        self.wins_running >= WINS_FOR_A_STREAK
    }

    /// It breaks ties.
    pub fn performance(&self) -> Option<i64> {
        self.performances.checked_div(self.points.len() as i64)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Waiting<'a> {
    pub player: usize,
    pub rank: usize,
    pub rating: i32,
    pub last_opponent: Option<usize>,
    pub sheet: &'a Sheet,
}

/// White and Black for as many games as can begin. `waiting` has whoever has waited longest first, and `active` also
/// counts those who are playing.
pub fn pair(waiting: &[Waiting<'_>], active: usize) -> Vec<[usize; 2]> {
    let mut field: Vec<(usize, &Waiting<'_>)> = waiting.iter().enumerate().collect();
    field.sort_by_key(|(_, it)| it.rank);
    let may_meet = |a: usize, b: usize| {
        field.get(b).is_some_and(|&(_, second)| {
            let first = field[a].1;
            let is_rematch = first.last_opponent == Some(second.player) && second.last_opponent == Some(first.player);
            let runs = [first.sheet.color_run, second.sheet.color_run];
            active <= 2
                || !(is_rematch || runs.iter().all(|&run| run >= LONG_RUN) || runs.iter().all(|&run| run <= -LONG_RUN))
        })
    };
    // With an odd number, a last vertex takes whoever has to wait.
    let pairings = Matchings::new(field.len().next_multiple_of(2), |a, b| b - a <= NEIGHBOURS || b == field.len());
    let mut pairings = pairings.expect("neighbours can be paired");
    pairings.minimise(|a, b| u32::from(b < field.len() && !may_meet(a, b)));
    pairings.minimise(|a, b| if b == field.len() { (field.len() - field[a].0) as u32 } else { 0 });
    pairings.minimise(|a, b| {
        let gap = |(_, second): &(usize, &Waiting<'_>)| {
            field[a].1.rank.abs_diff(second.rank) as u32 * COST_OF_A_RANK + field[a].1.rating.abs_diff(second.rating)
        };
        field.get(b).map_or(0, gap)
    });
    let seat = |[a, b]: [usize; 2]| {
        let (first, second) = (field[a].1, field[b].1);
        let is_white = (first.sheet.color_run, a / 2 % 2) < (second.sheet.color_run, 1);
        seat(first.player, if is_white { Color::White } else { Color::Black }, second.player)
    };
    pairings.pairs().filter(|&[a, b]| may_meet(a, b)).map(seat).collect()
}
