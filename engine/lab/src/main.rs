//! Self-play, training and matches for Kempelen's engine.

mod arena;
mod checkers;
mod data;
mod files;
mod human;
mod measure;
mod openings;
mod progress;
mod round;
mod train;
mod tune;
mod workers;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    Import(data::import::Args),
    /// Plays the engine against itself for training data. Run again, it makes only the shards that are missing
    Generate {
        #[command(flatten)]
        args: data::self_play::Args,
        #[command(flatten)]
        starts: data::self_play::Starts,
    },
    Train(train::Args),
    Imitate(human::imitate::Args),
    Reinforce(human::reinforce::Args),
    Match(arena::Args),
    Round(round::Args),
    Tune(tune::Args),
    Levels(measure::ladder::Args),
    Clubmates(human::ladder::Args),
    Likeness(human::likeness::Args),
    Curves(human::curves::Args),
    Speed(measure::speed::Args),
    Suite(measure::suite::Args),
    Calibrate(measure::calibration::Args),
    /// Self-play, training and matches for checkers
    #[command(subcommand)]
    Checkers(checkers::Command),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Import(args) => data::import::run(&args),
        Command::Generate { args, starts } => data::self_play::run(&args, &starts),
        Command::Imitate(args) => human::imitate::run(&args),
        Command::Reinforce(args) => human::reinforce::run(&args),
        Command::Clubmates(args) => human::ladder::run(&args),
        Command::Likeness(args) => human::likeness::run(&args),
        Command::Curves(args) => human::curves::run(&args),
        Command::Match(args) => arena::run(&args),
        Command::Round(args) => round::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Levels(args) => measure::ladder::run(&args),
        Command::Speed(args) => measure::speed::run(&args),
        Command::Suite(args) => measure::suite::run(&args),
        Command::Calibrate(args) => measure::calibration::run(&args),
        Command::Checkers(command) => command.run(),
        Command::Train(args) => train::run(&args),
    }
}
