//! Elo and sequential tests. The unit is the pair of games, since two games from one opening are not independent.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// Standard errors on each side of a 95% interval.
const Z_95: f64 = 1.96;
/// The sequential test's chance of each kind of error.
const ERROR_RATE: f64 = 0.05;
/// One imagined pair, spread over the five results, keeps the variance of a short or one-sided match above zero.
const PRIOR: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// By the first player's half-points: losses, draws and wins.
    games: [u64; 3],
    /// By the first player's half-points in the pair.
    pairs: [u64; 5],
}

pub fn elo(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    400.0 * (score / (1.0 - score)).log10()
}

pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

impl Tally {
    pub fn add(&mut self, half_points: [u8; 2]) {
        self.pairs[usize::from(half_points[0] + half_points[1])] += 1;
        for points in half_points {
            self.games[usize::from(points)] += 1;
        }
    }

    pub fn games(&self) -> u64 {
        self.games.iter().sum()
    }

    fn pair_count(&self) -> f64 {
        self.pairs.iter().sum::<u64>() as f64
    }

    /// The first player's share of the points.
    pub fn score(&self) -> f64 {
        (self.games[1] + 2 * self.games[2]) as f64 / (4.0 * self.pair_count())
    }

    fn elo(&self) -> f64 {
        elo(self.score())
    }

    /// The variance of the mean score.
    fn variance(&self) -> f64 {
        let squared =
            |(points, count): (usize, u64)| (count as f64 + PRIOR) * (points as f64 / 4.0 - self.score()).powi(2);
        self.pairs.into_iter().enumerate().map(squared).sum::<f64>()
            / (self.pair_count() + 5.0 * PRIOR)
            / self.pair_count()
    }

    /// The 95% interval of the Elo difference.
    pub fn interval(&self) -> [f64; 2] {
        [-Z_95, Z_95].map(|errors| elo(self.score() + errors * self.variance().sqrt()))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([losses, draws, wins], [low, high]) = (self.games, self.interval());
        let (percent, elo) = (100.0 * self.score(), self.elo());
        write!(f, "+{wins} ={draws} -{losses}, {percent:.1}%, Elo {elo:+.0} (95%: {low:+.0} to {high:+.0})")
    }
}

/// A sequential probability ratio test between two Elo differences, in its normal approximation.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    lower: f64,
    upper: f64,
}

impl FromStr for Sprt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Sprt> {
        let parsed = text.split_once(',').and_then(|(lower, upper)| lower.parse().ok().zip(upper.parse().ok()));
        let sprt = parsed.map(|(lower, upper)| Sprt { lower, upper }).filter(|sprt| sprt.lower < sprt.upper);
        sprt.context("give two rising Elo differences, as in 0,10")
    }
}

impl Sprt {
    fn log_likelihood_ratio(&self, tally: &Tally) -> f64 {
        let (lower, upper) = (expected_score(self.lower), expected_score(self.upper));
        (upper - lower) * (2.0 * tally.score() - lower - upper) / (2.0 * tally.variance())
    }

    /// Whether the upper difference holds, once the games are enough to say.
    pub fn verdict(&self, tally: &Tally) -> Option<bool> {
        let ratio = self.log_likelihood_ratio(tally);
        (ratio.abs() >= ((1.0 - ERROR_RATE) / ERROR_RATE).ln()).then_some(ratio > 0.0)
    }

    pub fn describe(&self, tally: &Tally) -> String {
        let verdict = self.verdict(tally).map_or("undecided", |passed| if passed { "passed" } else { "failed" });
        format!("SPRT [{}, {}]: {verdict}, LLR {:.2}", self.lower, self.upper, self.log_likelihood_ratio(tally))
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    /// A pair between players `difference` apart, with two games in five drawn.
    fn simulated_pair(difference: f64, random: &mut StdRng) -> [u8; 2] {
        let wins = expected_score(difference) - 0.2;
        [(); 2].map(|()| random.random::<f64>()).map(|roll| u8::from(roll < wins) + u8::from(roll < wins + 0.4))
    }

    #[test]
    fn three_quarters_of_the_points_is_191_elo() {
        let mut tally = Tally::default();
        tally.add([2, 1]);
        assert!(tally.to_string().starts_with("+1 =1 -0, 75.0%, Elo +191 "), "{tally}");
    }

    #[test]
    fn the_interval_holds_the_truth_19_times_in_20() {
        let mut random = StdRng::seed_from_u64(1);
        let holds = |_: &u32| {
            let mut tally = Tally::default();
            (0..200).for_each(|_| tally.add(simulated_pair(50.0, &mut random)));
            (tally.interval()[0]..tally.interval()[1]).contains(&50.0)
        };
        let covered = (0..1_000).filter(holds).count();
        assert!((930..=970).contains(&covered), "{covered}");
    }

    #[test]
    fn the_sequential_test_errs_about_one_time_in_20() {
        let (sprt, mut random) = ("0,20".parse::<Sprt>().unwrap(), StdRng::seed_from_u64(2));
        for (difference, expected) in [(0.0, 5..=35), (20.0, 365..=395)] {
            let passes = |_: &u32| {
                let mut tally = Tally::default();
                loop {
                    tally.add(simulated_pair(difference, &mut random));
                    if let Some(passed) = sprt.verdict(&tally) {
                        return passed;
                    }
                }
            };
            let passed = (0..400).filter(passes).count();
            assert!(expected.contains(&passed), "{passed} of 400 passed at {difference}");
        }
    }
}
