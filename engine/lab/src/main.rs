//! Self-play, training and matches for Kempelen's engine.

mod arena;
mod data;
mod files;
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
    Generate(data::self_play::Args),
    Train(train::Args),
    Match(arena::Args),
    Round(round::Args),
    Tune(tune::Args),
    Levels(measure::ladder::Args),
    Speed(measure::speed::Args),
    Suite(measure::suite::Args),
    Calibrate(measure::calibration::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Import(args) => data::import::run(&args),
        Command::Generate(args) => data::self_play::run(&args),
        Command::Match(args) => arena::run(&args),
        Command::Round(args) => round::run(&args),
        Command::Tune(args) => tune::run(&args),
        Command::Levels(args) => measure::ladder::run(&args),
        Command::Speed(args) => measure::speed::run(&args),
        Command::Suite(args) => measure::suite::run(&args),
        Command::Calibrate(args) => measure::calibration::run(&args),
        Command::Train(args) => train::run(&args),
    }
}
