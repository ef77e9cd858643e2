//! SPSA over the search's parameters: push them all at random, play that against the opposite push, follow the winner.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use kempelen_engine::nnue::Network;
use kempelen_engine::search::{Parameters, Score, Tunable};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::arena::{self, Conditions, Entrant, Pace, PlayedGame, Rules};
use crate::data::{GameRecord, ScoredMove, Source, write_shard};
use crate::{files, progress, workers};

/// The last step's push, as a share of a parameter's range.
const FINAL_PUSH: f64 = 0.12;
/// Spall's exponents, by which pushes and moves shrink over a run.
const PUSH_DECAY: f64 = 0.101;
const RATE_DECAY: f64 = 0.602;
const STEP_KEY: &str = "steps_done";

/// Tunes the search's parameters by self-play. Run again, it goes on from its state file.
#[derive(clap::Args)]
pub struct Args {
    /// Holds the values after each step, a name and a number on each line
    #[arg(long)]
    state: PathBuf,
    /// The parameters to tune [default: all but the depth limits]
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[arg(long, default_value_t = 2_000)]
    steps: u32,
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    games_per_step: u64,
    /// At the end, each game won moves a parameter by this share of its push
    #[arg(long, default_value_t = 0.004)]
    rate: f64,
    /// Seconds and increment, as in 2+0.02, or nodes a move
    #[arg(long, default_value = "10000")]
    pace: Pace,
    /// Let the clocks count so many nodes as a millisecond, so that a busy machine changes nothing
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    nodes_per_ms: Option<u64>,
    /// The network that plays [default: the embedded one]
    #[arg(long)]
    network: Option<PathBuf>,
    /// A folder in which to keep the games as training data
    #[arg(long)]
    out: Option<PathBuf>,
    /// Openings, an EPD or FEN on each line
    #[arg(long)]
    book: Option<PathBuf>,
    #[arg(long, default_value_t = workers::default_count())]
    concurrency: usize,
}

struct Spsa {
    values: Vec<(Tunable, f64)>,
    steps_done: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let mut spsa = Spsa::new(&args.only)?;
    if args.state.exists() {
        spsa.restore(&files::read_text(&args.state)?)
            .with_context(|| format!("cannot use {}", args.state.display()))?;
    }
    let network = files::network_or_embedded(args.network.as_deref())?;
    let bar = progress::bar(args.steps.into(), "steps").with_position(spsa.steps_done.into());
    while spsa.steps_done < args.steps {
        let conditions = Conditions {
            games: args.games_per_step,
            pace: args.pace,
            book: args.book.clone(),
            rules: Rules { adjudicate: true, nodes_per_ms: args.nodes_per_ms, ..Rules::default() },
            sprt: None,
            concurrency: args.concurrency,
            match_seed: spsa.steps_done.into(),
        };
        let mut games = Vec::new();
        spsa.step(args.steps, args.rate, |[up, down]| {
            let entrants = [&entrant(&network, up)?, &entrant(&network, down)?];
            let tally =
                arena::play_quietly(entrants, &conditions, |game, _| record(game).map(|game| games.push(game)))?;
            Ok((2.0 * tally.score() - 1.0) * args.games_per_step as f64)
        })?;
        if let Some(folder) = &args.out {
            write_shard(folder, &format!("step-{:05}", spsa.steps_done), Source::SelfPlay, &games)?;
        }
        files::write_whole(&args.state, spsa.to_text().as_bytes())?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    let settings: String = spsa.values.iter().map(|(tunable, value)| format!(",{}={value:.0}", tunable.name)).collect();
    println!("self{settings}");
    Ok(())
}

fn record(game: &PlayedGame) -> Result<GameRecord> {
    let (mut position, mut moves) = (game.start.position().clone(), Vec::new());
    for (uci, centipawns) in game.moves.iter().zip(&game.scores) {
        let (mv, centipawns) = position.parse_move(uci).zip(*centipawns).context("a move has no score")?;
        moves.push(ScoredMove { mv, score: Score::from_centipawns(centipawns).raw() as i16 });
        position = position.play(mv);
    }
    Ok(GameRecord { start: game.start.position().clone(), moves, outcome: game.outcome })
}

fn entrant(network: &Arc<Network>, values: &[(Tunable, i32)]) -> Result<Entrant> {
    let mut parameters = Parameters::default();
    values.iter().try_for_each(|(tunable, value)| parameters.set(tunable.name, *value))?;
    Ok(Entrant::own("tuned", Arc::clone(network), parameters))
}

impl Spsa {
    fn new(names: &[String]) -> Result<Spsa> {
        for name in names {
            ensure!(Parameters::TUNABLES.iter().any(|tunable| tunable.name == name), "there is no parameter {name:?}");
        }
        let wanted = |tunable: &&Tunable| match names {
            [] => !tunable.name.ends_with("_depth"),
            _ => names.iter().any(|name| name == tunable.name),
        };
        let values = Parameters::TUNABLES.iter().filter(wanted).map(|&tunable| (tunable, tunable.default.into()));
        Ok(Spsa { values: values.collect(), steps_done: 0 })
    }

    /// `play` gives the first setting's wins less its losses against the second.
    fn step(&mut self, steps: u32, rate: f64, play: impl FnOnce([&[(Tunable, i32)]; 2]) -> Result<f64>) -> Result<()> {
        let mut random = StdRng::seed_from_u64(self.steps_done.into());
        let progress = f64::from(self.steps_done + 1) / f64::from(steps);
        let widening = progress.powf(-PUSH_DECAY);
        // Counting from a tenth of the run before its start keeps the first moves from being wild.
        let gain = rate * ((progress + 0.1) / 1.1).powf(-RATE_DECAY) / (widening * widening);
        let mut push = |Tunable { min, max, .. }: Tunable| {
            (f64::from(max - min) * FINAL_PUSH * widening).max(0.5) * if random.random() { 1.0 } else { -1.0 }
        };
        let pushes: Vec<f64> = self.values.iter().map(|&(tunable, _)| push(tunable)).collect();
        let pushed = |sign: f64| -> Vec<_> {
            let values =
                self.values.iter().zip(&pushes).map(|(&(tunable, value), push)| (tunable, value + sign * push));
            values.map(|(tunable, value)| (tunable, (value.round() as i32).clamp(tunable.min, tunable.max))).collect()
        };
        let lead = play([&pushed(1.0), &pushed(-1.0)])?;
        for ((tunable, value), push) in self.values.iter_mut().zip(pushes) {
            *value = (*value + gain * lead * push).clamp(tunable.min.into(), tunable.max.into());
        }
        self.steps_done += 1;
        Ok(())
    }

    fn to_text(&self) -> String {
        let mut text = format!("{STEP_KEY} {}\n", self.steps_done);
        for (tunable, value) in &self.values {
            writeln!(text, "{} {value}", tunable.name).expect("writing to a string cannot fail");
        }
        text
    }

    fn restore(&mut self, text: &str) -> Result<()> {
        for line in text.lines() {
            match line.split_once(' ').with_context(|| format!("{line:?} is not a name and a number"))? {
                (STEP_KEY, steps) => self.steps_done = steps.parse()?,
                (name, value) => {
                    let slot = self.values.iter_mut().find(|(tunable, _)| tunable.name == name);
                    slot.with_context(|| format!("{name} is not being tuned"))?.1 = value.parse()?;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_a_known_optimum_through_noise_and_restarts() {
        let (names, optimum) = (["futility_margin".to_owned(), "probcut_margin".to_owned()], [200, 150]);
        let weakness = |values: &[(Tunable, i32)]| -> f64 {
            let miss = |(tunable, value): &(Tunable, i32)| {
                let best = optimum[usize::from(tunable.name == names[1])];
                (f64::from(value - best) / f64::from(tunable.max - tunable.min)).powi(2)
            };
            values.iter().map(miss).sum()
        };
        let (mut random, mut state) = (StdRng::seed_from_u64(1), String::new());
        for _ in 0..2_000 {
            let mut spsa = Spsa::new(&names).unwrap();
            spsa.restore(&state).unwrap();
            let noise = random.random_range(-2.0..2.0);
            spsa.step(2_000, 0.004, |[up, down]| Ok(10.0 * (weakness(down) - weakness(up)) + noise)).unwrap();
            state = spsa.to_text();
        }
        let mut spsa = Spsa::new(&names).unwrap();
        spsa.restore(&state).unwrap();
        let found: Vec<_> = spsa.values.iter().map(|&(tunable, value)| (tunable, value as i32)).collect();
        assert!(spsa.steps_done == 2_000 && weakness(&found) < 0.005, "{state}");
    }
}
