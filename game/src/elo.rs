//! Elo ratings with FIDE's K factors.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{GameKind, Speed, TimeControl};

/// A rating is marked with "?" until its owner has played this many games.
pub const PROVISIONAL_GAMES: u32 = 10;
const NEWCOMER_GAMES: u32 = 30;
const MASTER: Rating = Rating(2400);
/// Between people, wider gaps count as this, so that a win is never worth nothing.
const WIDEST_GAP: i32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rating(pub i32);

/// The games that count towards one rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RatingPool {
    Online(Speed),
    /// At any speed.
    Engines,
    /// Between people, at any speed.
    Checkers,
    /// Chess with days for each move.
    Correspondence,
}

impl RatingPool {
    pub fn all() -> impl Iterator<Item = RatingPool> {
        Speed::ALL.map(RatingPool::Online).into_iter().chain([
            RatingPool::Engines,
            RatingPool::Checkers,
            RatingPool::Correspondence,
        ])
    }

    /// For a game between two people. An untimed one has none.
    pub fn between_people(kind: GameKind, clock: Option<TimeControl>, days: Option<u8>) -> Option<RatingPool> {
        let of_chess =
            clock.map(|clock| RatingPool::Online(clock.speed())).or(days.map(|_| RatingPool::Correspondence))?;
        Some(if kind.is_chess() { of_chess } else { RatingPool::Checkers })
    }

    pub fn kind(self) -> GameKind {
        if self == RatingPool::Checkers { GameKind::Checkers } else { GameKind::Chess }
    }

    /// As it is stored.
    pub fn key(self) -> &'static str {
        match self {
            RatingPool::Online(speed) => speed.key(),
            RatingPool::Engines => "engines",
            RatingPool::Checkers => "checkers",
            RatingPool::Correspondence => "correspondence",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            RatingPool::Online(speed) => speed.name(),
            RatingPool::Engines => "Engines",
            RatingPool::Checkers => "Checkers",
            RatingPool::Correspondence => "Correspondence",
        }
    }
}

impl Rating {
    /// The share of the points that it would take from `opponent`.
    pub fn expected_score(self, opponent: Rating) -> f64 {
        1.0 / (1.0 + 10_f64.powf(f64::from(opponent.0 - self.0) / 400.0))
    }
}

/// A member's record in one pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub rating: Rating,
    pub peak: Rating,
    pub games: u32,
}

impl Default for Standing {
    fn default() -> Standing {
        Standing::starting_at(Rating(1500))
    }
}

impl Standing {
    pub fn starting_at(rating: Rating) -> Standing {
        Standing { rating, peak: rating, games: 0 }
    }
    pub fn shown(self) -> ShownRating {
        ShownRating { rating: self.rating, provisional: self.games < PROVISIONAL_GAMES }
    }

    /// The record after scoring 1, ½ or 0 against `opponent`.
    pub fn after(self, pool: RatingPool, opponent: Rating, score: f64) -> Standing {
        let (k_factor, opponent) = match pool {
            // An engine plays as often as it is asked, so a win against a far weaker one has to be worth nothing.
            // Its rating is known, so a newcomer's can move faster.
            RatingPool::Engines => ((400.0 / f64::from(self.games + 3)).max(self.k_factor()), opponent),
            _ => (self.k_factor(), Rating(opponent.0.clamp(self.rating.0 - WIDEST_GAP, self.rating.0 + WIDEST_GAP))),
        };
        let rating = Rating(self.rating.0 + (k_factor * (score - self.rating.expected_score(opponent))).round() as i32);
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

    const BLITZ: RatingPool = RatingPool::Online(Speed::Blitz);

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
            assert_eq!(
                [1.0, 0.5, 0.0].map(|score| before.after(BLITZ, Rating(opponent), score).rating.0 - rating),
                changes
            );
        }
    }

    #[test]
    fn beating_a_weak_engine_again_and_again_gains_nothing() {
        let win = |standing: Standing, _| standing.after(RatingPool::Engines, Rating(400), 1.0);
        assert_eq!((0..500).fold(Standing::default(), win).rating, Standing::default().rating);
    }

    #[test]
    fn a_rating_is_provisional_for_ten_games() {
        let after =
            |games| (0..games).fold(Standing::default(), |standing, _| standing.after(BLITZ, Rating(1500), 0.5));
        assert_eq!(after(9).shown().to_string(), "1500?");
        assert_eq!(after(10).shown().to_string(), "1500");
    }
}
