//! Fits the curve that turns a score into chances of winning.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kempelen_engine::board::Color;

use crate::data::{Source, find_shards, read_shard};

/// Scores beyond this are nearly all wins, and say nothing about the curve's middle.
const MAX_SCORE: i32 = 1_200;
const SEARCH_STEP: usize = 5;

/// Finds the score that wins half of the games in self-play data, and the rise that doubles the odds.
#[derive(clap::Args)]
pub struct Args {
    /// Self-play shards, or folders of them
    #[arg(required = true)]
    data: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    // By score: how often it led to no win, and to a win.
    let mut counts = vec![[0.0; 2]; 2 * MAX_SCORE as usize + 1];
    for path in find_shards(&args.data)? {
        let (source, games) = read_shard(&path)?;
        ensure!(source == Source::SelfPlay, "{} is not from self-play", path.display());
        for (game, scored) in games.iter().flat_map(|game| game.moves.iter().map(move |scored| (game, scored))) {
            for (color, score) in [(Color::White, i32::from(scored.score)), (Color::Black, -i32::from(scored.score))] {
                if score.abs() <= MAX_SCORE {
                    counts[(score + MAX_SCORE) as usize][usize::from(game.outcome.half_points(color) == 2)] += 1.0;
                }
            }
        }
    }
    ensure!(counts.iter().any(|count| count[1] > 0.0), "the data holds no won games");
    let grid = || (SEARCH_STEP as i32..MAX_SCORE / 2).step_by(SEARCH_STEP);
    let curves = grid().flat_map(|even| grid().map(move |doubling| (even, doubling)));
    let scored = curves.map(|(even, doubling)| (log_likelihood(&counts, even, doubling), even, doubling));
    let (_, even, doubling) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).context("there is no curve to try")?;
    println!("even odds of winning at {even}; the odds double every {doubling}");
    Ok(())
}

fn log_likelihood(counts: &[[f64; 2]], even: i32, doubling: i32) -> f64 {
    let at_score = |(score, &[others, wins]): (i32, &[f64; 2])| {
        let log_odds = f64::from(score - even) / f64::from(doubling);
        wins * log_odds - (wins + others) * (1.0 + log_odds.exp2()).log2()
    };
    (-MAX_SCORE..).zip(counts).map(at_score).sum()
}
