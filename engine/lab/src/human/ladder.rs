//! Measures the clubmates' strength by games among themselves.

use anyhow::{Context, Result};

use crate::arena::{self, Conditions, Entrant, expected_score};
use crate::workers;

/// The clubmate whose rating is taken as true.
const ANCHOR: u16 = 1500;

/// Plays each clubmate against the next few, and fits ratings to all the results, with the 1500 one as the anchor.
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_delimiter = ',', default_values_t = (400..=2200).step_by(100))]
    ratings: Vec<u16>,
    /// How many of the stronger ones each plays
    #[arg(long, default_value_t = 3)]
    reach: usize,
    /// Games in each match
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    #[arg(long, default_value_t = workers::default_count())]
    concurrency: usize,
}

struct Outcome {
    players: [usize; 2],
    games: f64,
    /// The first player's share.
    score: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let anchor = args.ratings.iter().position(|&rating| rating == ANCHOR).context("the ratings must include 1500")?;
    let entrants = args.ratings.iter().map(|rating| format!("clubmate={rating}").parse::<Entrant>());
    let (entrants, mut outcomes) = (entrants.collect::<Result<Vec<_>>>()?, Vec::new());
    for lower in 0..entrants.len() {
        for upper in (lower + 1..entrants.len()).take(args.reach) {
            let conditions = Conditions::unhurried(args.games, args.concurrency, outcomes.len() as u64);
            let tally = arena::play([&entrants[upper], &entrants[lower]], &conditions, |_, _| Ok(()))?;
            println!("{} against {}: {tally}", args.ratings[upper], args.ratings[lower]);
            outcomes.push(Outcome { players: [upper, lower], games: tally.games() as f64, score: tally.score() });
        }
    }
    let fitted = fit(entrants.len(), &outcomes);
    for (rating, strength) in args.ratings.iter().zip(&fitted) {
        println!("{rating} plays as {:.0}", strength - fitted[anchor] + f64::from(ANCHOR));
    }
    Ok(())
}

/// The ratings under which each player's expected points are those that it made.
fn fit(players: usize, outcomes: &[Outcome]) -> Vec<f64> {
    let mut ratings = vec![0.0; players];
    for _ in 0..5_000 {
        let mut surplus = vec![(0.0, f64::MIN_POSITIVE); players];
        for &Outcome { players: [first, second], games, score } in outcomes {
            // One imagined draw keeps a clean sweep finite.
            let points = score * games + 0.5 - (games + 1.0) * expected_score(ratings[first] - ratings[second]);
            surplus[first] = (surplus[first].0 + points, surplus[first].1 + games);
            surplus[second] = (surplus[second].0 - points, surplus[second].1 + games);
        }
        ratings.iter_mut().zip(surplus).for_each(|(rating, (points, games))| *rating += 300.0 * points / games);
    }
    ratings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_finds_the_ratings_that_gave_the_results() {
        let truth = [0.0, 80.0, 300.0, 350.0];
        let outcomes = [[1, 0], [2, 0], [2, 1], [3, 2]].map(|players: [usize; 2]| Outcome {
            players,
            games: 1e6,
            score: expected_score(truth[players[0]] - truth[players[1]]),
        });
        let fitted = fit(4, &outcomes);
        assert!((0..4).all(|player| (fitted[player] - fitted[0] - truth[player]).abs() < 0.5), "{fitted:?}");
    }
}
