//! Scores are for the side to move, in the network's units.

use super::Setup;
use crate::board::Position;
use crate::eval;

/// The longest line that the search follows.
pub const MAX_PLY: usize = 128;

pub(crate) const DRAW: i32 = 0;
pub const MATE: i32 = 32_000;
pub const INFINITE: i32 = MATE + 1;
const SLOWEST_MATE: i32 = MATE - 2 * MAX_PLY as i32;
pub const TABLEBASE_WIN: i32 = SLOWEST_MATE - 1;
/// From here up a score is proved, and counts plies from the root.
pub const DECISIVE: i32 = TABLEBASE_WIN - 2 * MAX_PLY as i32;

/// The score that is shown as one pawn. It stays as networks change, so that stored evaluations compare with new ones.
const PAWN: i32 = 215;
/// The score at which the engine wins half of its games against itself.
const EVEN_ODDS_OF_WINNING: i32 = 250;
/// The rise in score that doubles the odds of winning.
const DOUBLING_STEP: i32 = 120;

#[inline(always)]
pub fn is_decisive(score: i32) -> bool {
    score.abs() >= DECISIVE
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub(crate) i32);

impl Score {
    pub const DRAW: Score = Score(DRAW);

    /// From what [`Score::raw`] gives.
    pub fn new(raw: i32) -> Score {
        Score(raw)
    }

    /// The reverse of [`Score::centipawns`], but for rounding.
    pub fn from_centipawns(centipawns: i32) -> Score {
        Score(if is_decisive(centipawns) { centipawns } else { centipawns * PAWN / 100 })
    }

    /// With no search.
    pub fn of_network(setup: &Setup, position: &Position) -> Score {
        Score(eval::temper(position, setup.network.evaluate(setup.instruction_set, position)))
    }

    /// In the network's units, which training labels use.
    pub fn raw(self) -> i32 {
        self.0
    }

    /// Moves until mate: negative when the side to move is the one mated, and zero when it already is.
    pub fn mate_in(self) -> Option<i32> {
        let plies = MATE - self.0.abs();
        (self.0.abs() >= SLOWEST_MATE).then_some((plies + 1) / 2 * self.0.signum())
    }

    pub fn centipawns(self) -> i32 {
        if is_decisive(self.0) { self.0 } else { self.0 * 100 / PAWN }
    }

    /// The chances of a win, a draw and a loss, in thousandths that sum to 1000.
    pub fn win_draw_loss(self) -> [u32; 3] {
        let (win, loss) = (winning_chance(self.0), winning_chance(-self.0));
        [win, 1000 - win - loss, loss]
    }
}

/// A logistic curve in integers: the odds double at each step, along a parabola in between.
fn winning_chance(score: i32) -> u32 {
    const ONE: i64 = 1 << 16;
    let lead = score - EVEN_ODDS_OF_WINNING;
    let (doublings, rest) = (lead.abs() / DOUBLING_STEP, lead.abs() % DOUBLING_STEP);
    let part = i64::from(rest) * ONE / i64::from(DOUBLING_STEP);
    let odds = (ONE + (2 * part + part * part / ONE) / 3) << doublings.min(20);
    let outsider = (1000 * ONE / (odds + ONE)) as u32;
    if lead >= 0 { 1000 - outsider } else { outsider }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_rise_with_the_score_and_are_even_where_calibrated() {
        let mut last = [0, 0, 1000];
        for score in -MATE..=MATE {
            let chances = Score(score).win_draw_loss();
            assert!(chances[0] >= last[0] && chances[2] <= last[2], "at {score}");
            last = chances;
        }
        assert_eq!(last, [1000, 0, 0]);
        assert_eq!((Score(PAWN).centipawns(), Score(EVEN_ODDS_OF_WINNING).win_draw_loss()[0]), (100, 500));
    }

    #[test]
    fn mates_count_whole_moves() {
        let mates = [MATE - 1, MATE - 3, 2 - MATE, -MATE, TABLEBASE_WIN].map(|score| Score(score).mate_in());
        assert_eq!(mates, [Some(1), Some(2), Some(-1), Some(0), None]);
    }
}
