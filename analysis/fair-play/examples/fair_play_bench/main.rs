//! Fits the shipped baseline and measures its error rates. `docs/benchmarks.md` has the commands.

mod bench;
mod figures;
mod players;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use kempelen_fair_play::{Baseline, DEFAULT_NODES, Referee};

use self::bench::Bench;
use self::players::Players;

const PLAY: &str = "over-the-board tournament games at slow time controls";

#[derive(Parser)]
struct Options {
    /// Plain PGN
    games: PathBuf,
    /// A folder that keeps every search, so that a run can be stopped and repeated
    #[arg(long)]
    work: PathBuf,
    /// The engine that helps
    #[arg(long, default_value = "/usr/games/stockfish")]
    helper: String,
    #[arg(long, default_value_t = 30_000)]
    helper_nodes: u64,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// Use only the first so many players
    #[arg(long, default_value_t = usize::MAX, hide_default_value = true)]
    players: usize,
    #[command(subcommand)]
    stage: Stage,
}

#[derive(Subcommand)]
enum Stage {
    /// Fit a baseline, and try it on the players of the fit, which is all that a change to the model may be tuned on
    Fit {
        output: PathBuf,
        #[arg(long, default_value_t = DEFAULT_NODES)]
        nodes: u64,
        /// How many of them are also given help
        #[arg(long, default_value_t = 15)]
        helped: usize,
    },
    /// Measure a baseline on the players who were kept out of the fit
    Test { baseline: PathBuf },
    /// Score single games of another kind, ten to a made-up player
    Elsewhere { baseline: PathBuf },
}

fn main() -> Result<()> {
    let options = Options::parse();
    let helper = Referee::new(Some(&options.helper), options.helper_nodes)?.terms().clone();
    let bench = |referee| Bench::open(&options.work, referee, helper.clone(), options.threads);
    let read = |path: &PathBuf| -> Result<Baseline> {
        Ok(Baseline::from_json(&fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?)?)
    };
    let (baseline, players) = match &options.stage {
        Stage::Fit { output, nodes, helped } => {
            let referee = Referee::new(None, *nodes)?.terms().clone();
            let mut fit = Players::draw(&options.games)?.fit;
            fit.truncate(options.players);
            fit.iter_mut().take(*helped).for_each(|player| player.is_helped = true);
            let judged = bench(referee.clone())?.judge(&fit)?;
            let honest: Vec<_> = judged.iter().map(|player| player.own.clone()).collect();
            let baseline = Baseline::fit(PLAY, &referee, &honest)?;
            fs::write(output, baseline.to_json() + "\n")?;
            (baseline, judged)
        }
        Stage::Test { baseline } | Stage::Elsewhere { baseline } => {
            let baseline = read(baseline)?;
            let mut players = match options.stage {
                Stage::Test { .. } => Players::draw(&options.games)?.test,
                _ => players::made_up(&options.games)?,
            };
            players.truncate(options.players);
            let judged = bench(baseline.provenance().referee.clone())?.judge(&players)?;
            (baseline, judged)
        }
    };
    println!("{}\nThe helper is {helper}.", baseline.provenance());
    figures::print(&baseline, &players);
    Ok(())
}
