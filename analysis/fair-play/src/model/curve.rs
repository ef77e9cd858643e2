//! What honest players score on one measure, and how widely they scatter around that.
//!
//! The expectation is a logistic regression on a move's features. Moves are not independent: a player may have a good
//! day, or be better than their rating. Either shifts each move in proportion to its sway: the curve's slope there,
//! times how far players of that rating stray. So the covariance of two moves is the product of their sways, times one
//! constant within a game and another between games.

use serde::{Deserialize, Serialize};

use super::observation::{Measure, Observation};
use super::regression;
use crate::Statistic;

/// The step in rating over which a curve's rise is taken.
const RATING_STEP: f64 = 100.0;
/// With fewer players of several games, the covariance between games cannot be told from noise.
const MIN_REGULARS: usize = 30;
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
    fn add_game(&mut self, terms: &[f64]) {
        let (sum, squares): (f64, f64) = (terms.iter().sum(), terms.iter().map(|term| term * term).sum());
        self.same_move += squares;
        self.same_game += sum * sum - squares;
        self.other_games += 2.0 * sum * self.sum;
        self.sum += sum;
    }
}

/// Sums over one player's moves.
#[derive(Default)]
struct Totals {
    moves: f64,
    expected: f64,
    residuals: Products,
    slopes: f64,
    sways: Products,
    /// How much more is expected for each point added to the rating.
    rise: f64,
    /// How much more is expected if each rating is as far too low as it is in doubt.
    doubt: f64,
    /// Of the reciprocals of the moves' tail degrees, which makes the heaviest tail count most.
    tail_weight: f64,
}

/// How far one player's moves are from what was expected, in standard deviations.
#[derive(Default)]
pub struct Deviation {
    pub size: f64,
    /// How far it would fall for each point added to the rating.
    pub sensitivity: f64,
}

impl Curve {
    pub fn fit(players: &[Games], measure: Measure) -> Curve {
        let row = |seen: &Observation| (seen.features(seen.rating), seen.values[measure as usize]);
        let weights = regression::fit(&players.iter().flatten().flatten().map(row).collect::<Vec<_>>());
        let curve = Curve { weights, dispersion: 1.0, within_game: 0.0, between_games: 0.0 };
        let totals: Vec<Totals> = players.iter().map(|games| curve.totals(games, measure)).collect();
        let ratio = |top: fn(&Totals) -> f64, bottom: fn(&Totals) -> f64| {
            let (top, bottom): (f64, f64) = (totals.iter().map(top).sum(), totals.iter().map(bottom).sum());
            if bottom > 0.0 { top / bottom } else { 0.0 }
        };
        let least = (MIN_RATING_ERROR * ratio(|of| of.rise, |of| of.sways.sum)).powi(2);
        let within_game = ratio(|of| of.residuals.same_game, |of| of.sways.same_game).max(least);
        let between_games = match players.iter().filter(|games| games.len() > 1).count() {
            // A game's covariance includes its player's, so this errs towards flagging nobody.
            ..MIN_REGULARS => within_game,
            _ => ratio(|of| of.residuals.other_games, |of| of.sways.other_games).max(least),
        };
        let dispersion = ratio(|of| of.residuals.same_move, |of| of.slopes);
        Curve { dispersion, within_game: within_game.max(between_games), between_games, ..curve }
    }

    pub fn expect(&self, seen: &Observation) -> f64 {
        regression::predict(&self.weights, &seen.features(seen.rating))
    }

    /// All zeros if there are no moves.
    pub fn compare(&self, games: &[Vec<Observation>], measure: Measure) -> Statistic {
        let totals = self.totals(games, measure);
        if totals.moves == 0.0 {
            return Statistic::default();
        }
        Statistic {
            actual: (totals.expected + totals.residuals.sum) / totals.moves,
            expected: totals.expected / totals.moves,
            z: equally_rare_z(self.deviation_of(&totals).size, totals.moves / totals.tail_weight),
        }
    }

    pub fn deviation(&self, games: &[Vec<Observation>], measure: Measure) -> Deviation {
        self.deviation_of(&self.totals(games, measure))
    }

    fn deviation_of(&self, totals: &Totals) -> Deviation {
        let variance = self.dispersion * totals.slopes
            + self.within_game * totals.sways.same_game
            + self.between_games * totals.sways.other_games
            + totals.doubt.powi(2);
        if variance <= 0.0 {
            return Deviation::default();
        }
        Deviation { size: totals.residuals.sum / variance.sqrt(), sensitivity: totals.rise.max(0.0) / variance.sqrt() }
    }

    fn totals(&self, games: &[Vec<Observation>], measure: Measure) -> Totals {
        let mut totals = Totals::default();
        for game in games {
            let (mut residuals, mut sways) = (Vec::new(), Vec::new());
            for seen in game {
                let expected = self.expect(seen);
                let if_stronger = regression::predict(&self.weights, &seen.features(seen.rating + RATING_STEP));
                let (slope, rise) = (expected * (1.0 - expected), (if_stronger - expected) / RATING_STEP);
                totals.moves += 1.0;
                totals.expected += expected;
                totals.slopes += slope;
                totals.rise += rise;
                totals.doubt += rise * seen.doubt;
                totals.tail_weight += seen.tail_degrees().recip();
                residuals.push(seen.values[measure as usize] - expected);
                sways.push(slope * seen.unsteadiness());
            }
            totals.residuals.add_game(&residuals);
            totals.sways.add_game(&sways);
        }
        totals
    }
}

/// The z that is as rare on a normal curve as so many standard deviations are on Student's, by Wallace's approximation.
fn equally_rare_z(deviations: f64, degrees: f64) -> f64 {
    let square = degrees * (deviations * deviations / (degrees - 2.0)).ln_1p();
    (square.sqrt() * (8.0 * degrees + 1.0) / (8.0 * degrees + 3.0)).copysign(deviations)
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
                (0..300).map(|_| curve.deviation(&player(&mut random, games, 0.8), Measure::MoveMatch).size).collect();
            let spread = (scores.iter().map(|z| z * z).sum::<f64>() / 300.0).sqrt();
            assert!((0.8..1.25).contains(&spread), "{spread} in {games} games");
        }
    }

    #[test]
    fn z_is_as_rare_as_the_deviation_is_in_students_curve() {
        // Its quantiles at 3.5 degrees of freedom and a variance of one, beside the normal curve's.
        for (deviations, z) in [(0.0, 0.0), (0.763, 1.0), (1.994, 2.0), (4.977, 3.0)] {
            assert!((equally_rare_z(deviations, 3.5) - z).abs() < 0.05, "{deviations}");
            assert_eq!(equally_rare_z(-deviations, 3.5), -equally_rare_z(deviations, 3.5));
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
