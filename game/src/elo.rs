//! Elo ratings with FIDE's K factors.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A rating is marked with "?" until its owner has played this many games.
pub const PROVISIONAL_GAMES: u32 = 10;
const NEWCOMER_GAMES: u32 = 30;
const MASTER: Rating = Rating(2400);
/// Wider gaps count as this, so that a win is never worth nothing.
const WIDEST_GAP: i32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rating(pub i32);

/// A member's record at one speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub rating: Rating,
    pub peak: Rating,
    pub games: u32,
}

impl Default for Standing {
    fn default() -> Standing {
        Standing { rating: Rating(1500), peak: Rating(1500), games: 0 }
    }
}

impl Standing {
    pub fn shown(self) -> ShownRating {
        ShownRating { rating: self.rating, provisional: self.games < PROVISIONAL_GAMES }
    }

    /// The record after scoring 1, ½ or 0 against `opponent`.
    pub fn after(self, opponent: Rating, score: f64) -> Standing {
        let gap = (opponent.0 - self.rating.0).clamp(-WIDEST_GAP, WIDEST_GAP);
        let expected = 1.0 / (1.0 + 10_f64.powf(f64::from(gap) / 400.0));
        let rating = Rating(self.rating.0 + (self.k_factor() * (score - expected)).round() as i32);
        Standing { rating, peak: self.peak.max(rating), games: self.games + 1 }
    }

    fn k_factor(self) -> f64 {
        if self.games < NEWCOMER_GAMES {
            40.0
        } else if self.peak < MASTER {
            20.0
        } else {
            10.0
        }
    }
}

/// A rating as it stands beside a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownRating {
    pub rating: Rating,
    pub provisional: bool,
}

impl fmt::Display for ShownRating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.rating.0, if self.provisional { "?" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_match_worked_examples() {
        // Rating, peak, games played, opponent, and the change for a win, a draw and a loss.
        for (rating, peak, games, opponent, changes) in [
            (1600, 1600, 30, 1400, [5, -5, -15]),
            (1500, 1500, 29, 1500, [20, 0, -20]),
            (2300, 2400, 99, 2300, [5, 0, -5]),
            (1500, 1500, 0, 1900, [36, 16, -4]),
            (1500, 1500, 0, 3000, [36, 16, -4]),
        ] {
            let before = Standing { rating: Rating(rating), peak: Rating(peak), games };
            assert_eq!([1.0, 0.5, 0.0].map(|score| before.after(Rating(opponent), score).rating.0 - rating), changes);
        }
    }

    #[test]
    fn a_rating_is_provisional_for_ten_games() {
        let after = |games| (0..games).fold(Standing::default(), |standing, _| standing.after(Rating(1500), 0.5));
        assert_eq!(after(9).shown().to_string(), "1500?");
        assert_eq!(after(10).shown().to_string(), "1500");
    }
}
