use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Color, Position};

use crate::Task;

/// How fast winning chances grow with this engine's centipawns. `docs/benchmarks.md` tells how it was fitted.
const CHANCES_PER_CENTIPAWN: f64 = 0.003_76;
/// A greater lead, or a mate, counts as this many centipawns.
const DECISIVE_CENTIPAWNS: i32 = 1_000;
/// No search gives a greater score or depth.
const MAX_CENTIPAWNS: u32 = 32_000;
const MAX_DEPTH: u32 = 128;
/// A move within this many centipawns of the best is a strong one.
const STRONG_MARGIN: i32 = 30;

/// From White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Score {
    #[serde(rename = "cp")]
    Centipawns(i32),
    /// Moves to mate, never zero; negative when Black mates.
    #[serde(rename = "mate")]
    Mate(i32),
}

impl Score {
    /// The same score as `side` sees it.
    pub fn for_side(self, side: Color) -> Score {
        match self {
            Score::Centipawns(lead) => Score::Centipawns(side.fold_wb(lead, -lead)),
            Score::Mate(moves) => Score::Mate(side.fold_wb(moves, -moves)),
        }
    }

    pub fn capped_centipawns(self) -> i32 {
        match self {
            Score::Centipawns(lead) => lead.clamp(-DECISIVE_CENTIPAWNS, DECISIVE_CENTIPAWNS),
            Score::Mate(moves) => DECISIVE_CENTIPAWNS * moves.signum(),
        }
    }

    /// The share of the point that this lead brings among people, from 0 to 100.
    pub fn win_percent(self) -> f64 {
        100.0 / (1.0 + (-CHANCES_PER_CENTIPAWN * f64::from(self.capped_centipawns())).exp())
    }

    /// Orders scores from Black's fastest mate to White's.
    fn rank(self) -> i32 {
        match self {
            Score::Centipawns(lead) => lead,
            Score::Mate(moves) => 2 * MAX_CENTIPAWNS as i32 * moves.signum() - moves,
        }
    }

    fn is_possible(self) -> bool {
        match self {
            Score::Centipawns(lead) => lead.unsigned_abs() <= MAX_CENTIPAWNS,
            Score::Mate(moves) => (1..=MAX_DEPTH).contains(&moves.unsigned_abs()),
        }
    }
}

/// `+0.31`, `−1.20`, `0.00` or `#−3`.
impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Score::Centipawns(lead) => {
                let sign = ["−", "", "+"][(lead.signum() + 1) as usize];
                write!(formatter, "{sign}{}.{:02}", lead.unsigned_abs() / 100, lead.unsigned_abs() % 100)
            }
            Score::Mate(moves) => write!(formatter, "#{}{}", if moves < 0 { "−" } else { "" }, moves.unsigned_abs()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variation {
    pub score: Score,
    /// Castling is written as the king taking its rook.
    pub moves: Vec<UciMove>,
}

impl Variation {
    /// The end of a longer line is too shallow to be worth its room.
    pub const MAX_PLIES: usize = 12;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evaluation {
    pub depth: u32,
    /// The mover's best first. There are none if there is no legal move.
    pub lines: Vec<Variation>,
}

/// Why no search can have given an evaluation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("The position has no legal move.")]
    GameOver,
    #[error("The result must have {0} lines, each with its own first move.")]
    LineCount(usize),
    #[error("A line must have 1 to {} moves.", Variation::MAX_PLIES)]
    LineLength,
    #[error("{0} is not a legal move in its line.")]
    IllegalMove(UciMove),
    #[error("The depth or a score is out of range.")]
    Range,
    #[error("The lines must be in order, the best first.")]
    Order,
}

impl Evaluation {
    /// Checks all that can be checked without repeating the search.
    pub fn check(&self, task: &Task) -> Result<(), Flaw> {
        let start = task.position.position();
        let wanted = start.legal_moves().len().min(task.effort.lines.into());
        if wanted == 0 {
            return Err(Flaw::GameOver);
        }
        if self.lines.len() != wanted {
            return Err(Flaw::LineCount(wanted));
        }
        if self.depth > MAX_DEPTH || !self.lines.iter().all(|line| line.score.is_possible()) {
            return Err(Flaw::Range);
        }
        let mut first_moves = Vec::new();
        for line in &self.lines {
            if !(1..=Variation::MAX_PLIES).contains(&line.moves.len()) {
                return Err(Flaw::LineLength);
            }
            let mut position = start.clone();
            for &uci in &line.moves {
                position.play_unchecked(uci.to_move(&position).map_err(|_| Flaw::IllegalMove(uci))?);
            }
            let first = line.moves[0].to_move(&start).ok();
            if first_moves.contains(&first) {
                return Err(Flaw::LineCount(wanted));
            }
            first_moves.push(first);
        }
        let is_ordered = self.lines.is_sorted_by_key(|line| -line.score.for_side(start.turn()).rank());
        is_ordered.then_some(()).ok_or(Flaw::Order)
    }

    /// How many of the lines are about as good as the best, itself included.
    pub fn strong_moves(&self) -> usize {
        let near_best = |line: &&Variation| (line.score.rank() - self.lines[0].score.rank()).abs() <= STRONG_MARGIN;
        self.lines.iter().filter(near_best).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Effort, Key};

    fn evaluation(lines: &[(i32, &str)]) -> Evaluation {
        let line = |&(lead, moves): &(i32, &str)| Variation {
            score: Score::Centipawns(lead),
            moves: moves.split_whitespace().map(|uci| uci.parse().unwrap()).collect(),
        };
        Evaluation { depth: 10, lines: lines.iter().map(line).collect() }
    }

    #[test]
    fn results_that_no_search_gives_are_refused() {
        let position = Key::try_from("4k2r/8/8/8/8/8/8/4K3 b k - 0 1".to_owned()).unwrap();
        let task = Task { position, effort: Effort { nodes: 300_000, lines: 2 } };
        let check = |lines: &[(i32, &str)]| evaluation(lines).check(&task);
        assert_eq!(check(&[(-900, "e8h8 e1e2"), (-880, "h8h2")]), Ok(()));
        assert_eq!(check(&[(-880, "h8h2"), (-900, "e8h8")]), Err(Flaw::Order));
        assert_eq!(check(&[(-900, "e8h8")]), Err(Flaw::LineCount(2)));
        assert_eq!(check(&[(-900, "e8h8"), (-900, "e8g8")]), Err(Flaw::LineCount(2)));
        assert_eq!(check(&[(-900, "e8h8"), (-880, "")]), Err(Flaw::LineLength));
        assert_eq!(check(&[(i32::MIN, "e8h8"), (0, "h8h2")]), Err(Flaw::Range));
        assert_eq!(check(&[(-900, "e8h8 e1f1"), (0, "h8h2")]), Err(Flaw::IllegalMove("e1f1".parse().unwrap())));
    }

    #[test]
    fn strong_moves_are_within_thirty_centipawns() {
        assert_eq!(evaluation(&[(-20, "e7e5"), (10, "c7c5"), (11, "a7a6")]).strong_moves(), 2);
    }

    #[test]
    fn scores_read_as_players_write_them() {
        let scores = [Score::Centipawns(31), Score::Centipawns(-105), Score::Centipawns(0), Score::Mate(-3)];
        assert_eq!(scores.map(|score| score.to_string()), ["+0.31", "−1.05", "0.00", "#−3"]);
    }
}
