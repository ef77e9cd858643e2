//! One round of improvement: generate, train, quantise, play the reigning network, and promote only a winner.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use kempelen_engine::search::Parameters;

use crate::arena::{self, Conditions, Entrant};
use crate::data::self_play;
use crate::{files, train};

const VERDICT_FILE: &str = "verdict.txt";

/// Runs one round. Run again after an interruption, it goes on where it stopped; after a verdict, it starts the next.
#[derive(clap::Args)]
pub struct Args {
    /// Where the rounds keep their games and candidates. Training uses the games of all rounds so far
    #[arg(long)]
    work: PathBuf,
    /// The reigning network, as BEST.nnue and BEST.floats; a winner replaces both
    #[arg(long, default_value = "engine/networks/kempelen")]
    best: PathBuf,
    /// More shards to train on, or folders of them
    #[arg(long)]
    extra_data: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Self-play")]
    self_play: self_play::Settings,
    #[command(flatten)]
    starts: self_play::Starts,
    #[command(flatten, next_help_heading = "Training")]
    training: train::Settings,
    #[command(flatten)]
    labels: train::Labels,
    #[command(flatten, next_help_heading = "Match")]
    conditions: Conditions,
}

pub fn run(args: &Args) -> Result<()> {
    let folder_of = |number: u32| args.work.join(format!("round-{number}"));
    let number = (1..).find(|&number| !folder_of(number).join(VERDICT_FILE).exists()).expect("the rounds are finite");
    let (folder, candidate) = (folder_of(number), folder_of(number).join("candidate"));
    let [network, floats] = ["nnue", "floats"].map(|extension| move |stem: &Path| stem.with_added_extension(extension));

    if !network(&candidate).exists() {
        println!("round {number}: self-play");
        let settings = args.self_play.clone();
        let games = self_play::Args { out: folder.clone(), network: Some(network(&args.best)), seed: number, settings };
        self_play::run(&games, &args.starts)?;
        println!("round {number}: training");
        let data = (1..=number).map(folder_of).chain(args.extra_data.iter().cloned()).collect();
        let settings = args.training.clone();
        let job = train::Job { data, out: candidate.clone(), from: Some(floats(&args.best)), settings };
        train::run(&train::Args { job, labels: args.labels.clone() })?;
    }

    let enter = |name, stem| {
        anyhow::Ok(Entrant::own(name, Arc::new(files::read_network(&network(stem))?), Parameters::default()))
    };
    let (challenger, holder) = (enter("candidate", &candidate)?, enter("best", &args.best)?);
    let tally = arena::play([&challenger, &holder], &args.conditions, |_, _| Ok(()))?;
    // A lead within the error bars is no win.
    let wins = args.conditions.sprt.and_then(|sprt| sprt.verdict(&tally)).unwrap_or(tally.interval()[0] > 0.0);
    if wins {
        for file in [floats, network] {
            files::write_whole(&file(&args.best), &files::read(&file(&candidate))?)?;
        }
    }
    let verdict = format!("round {number}: {tally}: {}\n", if wins { "promoted" } else { "not promoted" });
    print!("{verdict}");
    files::write_whole(&folder.join(VERDICT_FILE), verdict.as_bytes())
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use kempelen_engine::nnue::{Network, Shape};

    use super::*;
    use crate::Command;

    #[test]
    fn only_a_winner_is_promoted_and_each_run_is_the_next_round() {
        let work = tempfile::tempdir().unwrap();
        let best = work.path().join("best");
        // The reigning network is blind, but the floats to continue from are the shipped ones.
        let blind = Network::from_weights(Shape::CHESS, 64, &vec![0; Shape::CHESS.layers(64).head_biases.end]).unwrap();
        files::write_whole(&best.with_extension("nnue"), &blind.to_bytes()).unwrap();
        let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../networks/kempelen.floats");
        std::fs::copy(shipped, best.with_extension("floats")).unwrap();
        let play_round = |number: u32, rate: &str| {
            let small = "--positions 500 --soft-nodes 100 --epochs 1 --batch-size 16 --games 16 --pace 300 --rate";
            let paths = ["lab", "round", "--work", work.path().to_str().unwrap(), "--best", best.to_str().unwrap()];
            let Command::Round(args) = Command::parse_from(paths.into_iter().chain(small.split(' ')).chain([rate]))
            else {
                unreachable!()
            };
            run(&args).unwrap();
            files::read_text(&work.path().join(format!("round-{number}/{VERDICT_FILE}"))).unwrap()
        };
        let reigning = || files::read_network(&best.with_extension("nnue")).unwrap();

        assert!(play_round(1, "0").ends_with(": promoted\n"));
        assert!(reigning() == *Network::embedded());
        assert!(play_round(2, "1").ends_with(": not promoted\n"));
        assert!(reigning() == *Network::embedded());
    }
}
