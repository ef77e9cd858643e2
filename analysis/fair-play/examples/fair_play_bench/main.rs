//! Fits the shipped baseline and measures its error rates. `docs/benchmarks.md` has the commands.

mod bench;
mod figures;
mod players;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use kempelen_fair_play::{Baseline, DEFAULT_NODES, Referee, Scoring};

use self::bench::Bench;
use self::players::Player;

const PLAY: &str = "rated games on Lichess, and slow ones over the board";
const FITTED_ONLINE_GAMES: usize = 1_700;
const FITTED_SLOW_PLAYERS: usize = 100;
/// Single games cannot show how far people play from their ratings. These players do.
const FITTED_ONLINE_PLAYERS: usize = 200;
/// So many of those are tried with help.
const FIT_HELPED_ONLINE_PLAYERS: usize = 20;
/// The evidence is learnt from those, and from one in this many of the others, with help and without. It is a prime, so
/// that the paces and bands, which take turns, all have their share.
const FIT_HELPED_EVERY: usize = 7;

/// All files are plain PGN.
#[derive(Parser)]
struct Options {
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
    #[command(subcommand)]
    stage: Stage,
}

#[derive(Subcommand)]
enum Stage {
    /// Fit a baseline, and try it on the games of the fit, which is all that a change to the model may be tuned on
    Fit {
        output: PathBuf,
        /// Games over the board, with names
        #[arg(long)]
        slow: PathBuf,
        /// The files that the network of people's moves was trained on, in the same order
        #[arg(long, num_args = 1..)]
        online: Vec<PathBuf>,
        /// Online games with names
        #[arg(long)]
        named: PathBuf,
        #[arg(long, default_value_t = DEFAULT_NODES)]
        nodes: u64,
    },
    /// Measure a baseline on other players
    Test {
        baseline: PathBuf,
        games: PathBuf,
        /// The games are those that the fit was given as slow, and not as named
        #[arg(long)]
        slow: bool,
        #[arg(long, default_value_t = 300)]
        players: usize,
        /// How many of them are also tried with help
        #[arg(long, default_value_t = 50)]
        helped: usize,
    },
}

fn main() -> Result<()> {
    let options = Options::parse();
    let helper = Referee::new(Some(&options.helper), options.helper_nodes)?.terms().clone();
    let bench = |referee| Bench::open(&options.work, referee, helper.clone(), options.threads);
    let (baseline, players) = match &options.stage {
        Stage::Fit { output, slow, online, named, nodes } => {
            let referee = Referee::new(None, *nodes)?.terms().clone();
            let mut fit = players::online_sample(online, FITTED_ONLINE_GAMES)?;
            fit.extend(players::slow_players(slow, FITTED_SLOW_PLAYERS, 0)?.0);
            fit.iter_mut().step_by(FIT_HELPED_EVERY).for_each(|player| player.is_helped = true);
            let mut regulars = players::online_players(named, FITTED_ONLINE_PLAYERS, 0)?.0;
            regulars.iter_mut().take(FIT_HELPED_ONLINE_PLAYERS).for_each(|player| player.is_helped = true);
            fit.extend(regulars);
            let judged = bench(referee.clone())?.judge(&fit)?;
            let pairs = judged.iter().filter_map(|player| Some(player.own.iter().zip(player.helped.as_ref()?)));
            let (own, helped): (Vec<_>, Vec<_>) =
                pairs.flatten().map(|(own, helped)| (own.clone(), helped.clone())).unzip();
            let honest: Vec<_> = judged.iter().map(|player| player.own.clone()).collect();
            let baseline = Baseline::fit(PLAY, &referee, &Scoring::fit(&own, &helped), &honest)?;
            fs::write(output, baseline.to_json() + "\n")?;
            (baseline, judged.into_iter().filter(|player| player.own.len() > 1).collect())
        }
        Stage::Test { baseline, games, slow, players, helped } => {
            let json = fs::read_to_string(baseline).with_context(|| format!("cannot read {}", baseline.display()))?;
            let baseline = Baseline::from_json(&json)?;
            let mut players: Vec<Player> = match slow {
                true => players::slow_players(games, FITTED_SLOW_PLAYERS, *players)?.1,
                false => players::online_players(games, FITTED_ONLINE_PLAYERS, *players)?.1,
            };
            players.iter_mut().take(*helped).for_each(|player| player.is_helped = true);
            let judged = bench(baseline.provenance().referee.clone())?.judge(&players)?;
            (baseline, judged)
        }
    };
    println!("{}\nThe helper is {helper}.", baseline.provenance());
    figures::print(&baseline, &players, matches!(options.stage, Stage::Test { .. }));
    Ok(())
}
