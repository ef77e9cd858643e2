//! Self-play, training and matches for Kempelen's engine.

mod arena;
mod data;
mod files;
mod ladder;
mod openings;
mod progress;
mod round;
mod train;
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
    Levels(ladder::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Import(args) => data::import::run(&args),
        Command::Generate(args) => data::self_play::run(&args),
        Command::Match(args) => arena::run(&args),
        Command::Round(args) => round::run(&args),
        Command::Levels(args) => ladder::run(&args),
        Command::Train(args) => train::run(&args),
    }
}
