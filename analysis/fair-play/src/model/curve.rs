//! What honest players score on one measure, and how widely they scatter around that.
//!
//! The expectation is a logistic regression on a move's features. Moves are not independent: a player may have a good
//! day, or be better than their rating. Either shifts each move in proportion to its `sway`, so the
//! covariance of two moves is the product of their sways times one constant within a game and another between games.

use serde::{Deserialize, Serialize};

use super::observation::{Measure, Observation};
use super::regression;
use crate::Statistic;

/// The step in rating over which a curve's rise is taken.
const RATING_STEP: f64 = 100.0;
/// With fewer players of several games, the covariance between games cannot be told from noise.
pub const MIN_REGULARS: usize = 30;
/// However the sample falls, ratings are never taken to be truer than this. Otherwise enough games would flag anyone.
const MIN_RATING_ERROR: f64 = 100.0;

/// One player's moves, game by game.
pub type Games = Vec<Vec<Observation>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    weights: Vec<f64>,
    /// A move's variance as a part of its slope.
    dispersion: f64,
    within_game: f64,
    between_games: f64,
}

/// A sum over one player's moves, with the sums of its products over pairs of moves.
#[derive(Clone, Copy, Default)]
struct Products {
    sum: f64,
    /// Each move with itself.
    same_move: f64,
    same_game: f64,
    other_games: f64,
}

impl Products {
    fn of(games: &[Vec<Observation>], term: impl Fn(&Observation) -> f64) -> Products {
        let mut products = Products::default();
        for game in games {
            let (sum, squares) =
                game.iter().map(&term).fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
            products.same_move += squares;
            products.same_game += sum * sum - squares;
            products.other_games += 2.0 * sum * products.sum;
            products.sum += sum;
        }
        products
    }
}

impl Curve {
    pub fn fit(players: &[Games], measure: Measure) -> Curve {
        let row = |seen: &Observation| (seen.features(seen.rating), seen.values[measure as usize]);
        let weights = regression::fit(&players.iter().flatten().flatten().map(row).collect::<Vec<_>>());
        let curve = Curve { weights, dispersion: 1.0, within_game: 0.0, between_games: 0.0 };
        let residual = |seen: &Observation| seen.values[measure as usize] - curve.expect(seen);
        let pairs: Vec<(Products, Products)> = players
            .iter()
            .map(|games| (Products::of(games, residual), Products::of(games, |seen| curve.sway(seen))))
            .collect();
        let ratio = |top: fn(&Products) -> f64, bottom: fn(&Products) -> f64| {
            let (top, bottom) = pairs
                .iter()
                .fold((0.0_f64, 0.0_f64), |sums, (residuals, sways)| (sums.0 + top(residuals), sums.1 + bottom(sways)));
            if bottom > 0.0 { top / bottom } else { 0.0 }
        };
        let rise: f64 = players.iter().map(|games| curve.rise(games, |_| MIN_RATING_ERROR)).sum();
        let least = (rise / pairs.iter().map(|(_, sways)| sways.sum).sum::<f64>()).powi(2);
        let within_game = ratio(|of| of.same_game, |of| of.same_game).max(least);
        let between_games = match players.iter().filter(|games| games.len() > 1).count() {
            // A game's covariance includes its player's, so this errs towards flagging nobody.
            ..MIN_REGULARS => within_game,
            _ => ratio(|of| of.other_games, |of| of.other_games).max(least),
        };
        let slopes: f64 = players.iter().flatten().flatten().map(|seen| curve.slope(seen)).sum();
        let dispersion = pairs.iter().map(|(residuals, _)| residuals.same_move).sum::<f64>() / slopes;
        Curve { dispersion, within_game: within_game.max(between_games), between_games, ..curve }
    }

    pub fn expect(&self, seen: &Observation) -> f64 {
        self.expect_at(seen, seen.rating)
    }

    fn expect_at(&self, seen: &Observation, rating: f64) -> f64 {
        regression::predict(&self.weights, &seen.features(rating))
    }

    /// How far these moves' z would fall for each point added to the rating.
    pub fn sensitivity(&self, games: &[Vec<Observation>]) -> f64 {
        let variance = self.variance(games);
        if variance <= 0.0 { 0.0 } else { self.rise(games, |_| 1.0).max(0.0) / variance.sqrt() }
    }

    /// How much more is expected of these moves if their ratings rise by `points`.
    fn rise(&self, games: &[Vec<Observation>], points: impl Fn(&Observation) -> f64) -> f64 {
        let per_point =
            |seen: &Observation| (self.expect_at(seen, seen.rating + RATING_STEP) - self.expect(seen)) / RATING_STEP;
        games.iter().flatten().map(|seen| per_point(seen) * points(seen)).sum()
    }

    fn variance(&self, games: &[Vec<Observation>]) -> f64 {
        let sways = Products::of(games, |seen| self.sway(seen));
        self.dispersion * games.iter().flatten().map(|seen| self.slope(seen)).sum::<f64>()
            + self.within_game * sways.same_game
            + self.between_games * sways.other_games
            + self.rise(games, |seen| seen.doubt).powi(2)
    }

    /// All zeros if there are no moves.
    pub fn compare(&self, games: &[Vec<Observation>], measure: Measure) -> Statistic {
        let moves = || games.iter().flatten();
        let actual: f64 = moves().map(|seen| seen.values[measure as usize]).sum();
        let expected: f64 = moves().map(|seen| self.expect(seen)).sum();
        let variance = self.variance(games);
        if variance <= 0.0 {
            return Statistic::default();
        }
        let count = moves().count() as f64;
        Statistic { actual: actual / count, expected: expected / count, z: (actual - expected) / variance.sqrt() }
    }

    fn slope(&self, seen: &Observation) -> f64 {
        let expected = self.expect(seen);
        expected * (1.0 - expected)
    }

    fn sway(&self, seen: &Observation) -> f64 {
        self.slope(seen) * seen.unsteadiness()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Someone whose true strength is up to `spread` logits from their rating, in games of ten moves.
    fn player(random: &mut StdRng, games: usize, spread: f64) -> Games {
        let talent = random.random_range(-spread..=spread);
        let mut one_move = || {
            let mut seen = Observation { rating: 2000.0, ..Observation::default() };
            seen.setting.preparation = random.random_range(-2.0..2.0);
            let chance = 1.0 / (1.0 + (0.3 - seen.setting.preparation - talent).exp());
            Observation { values: [f64::from(u8::from(random.random_bool(chance))); 5], ..seen }
        };
        (0..games).map(|_| (0..10).map(|_| one_move()).collect()).collect()
    }

    #[test]
    fn unseen_players_scatter_by_one_however_many_games_they_have() {
        let mut random = StdRng::seed_from_u64(1);
        let sample: Vec<Games> = (0..200).map(|_| player(&mut random, 4, 0.8)).collect();
        let curve = Curve::fit(&sample, Measure::MoveMatch);
        assert!((curve.weights[0] + 0.3).abs() < 0.12 && (curve.weights[6] - 1.0).abs() < 0.12, "{curve:?}");
        for games in [1, 30] {
            let scores: Vec<f64> =
                (0..300).map(|_| curve.compare(&player(&mut random, games, 0.8), Measure::MoveMatch).z).collect();
            let spread = (scores.iter().map(|z| z * z).sum::<f64>() / 300.0).sqrt();
            assert!((0.8..1.25).contains(&spread), "{spread} in {games} games");
        }
    }

    #[test]
    fn single_games_leave_the_widest_allowance_for_wrong_ratings() {
        let mut random = StdRng::seed_from_u64(2);
        let sample: Vec<Games> = (0..300).map(|_| player(&mut random, 1, 1.0)).collect();
        let curve = Curve::fit(&sample, Measure::MoveMatch);
        assert!(curve.between_games > 0.1 && curve.between_games == curve.within_game, "{curve:?}");
        assert_eq!(curve.compare(&[], Measure::MoveMatch), Statistic::default());
    }
}
