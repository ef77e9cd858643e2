//! Supervised training: the actor learns what people played, and the critic what came of it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use kempelen_engine::human::learning::{self, Course, HumanGame, Lesson, Losses, Settings, Trainer};
use kempelen_engine::human::{Network, Speed};

use super::games::{self, BANDS, OPENING_PLIES};
use crate::{files, progress};

/// One game in this many is held out, to judge the network by.
const VALIDATION_EVERY: usize = 40;
const VALIDATION_POSITIONS: usize = 12_000;
/// The validation bands reach this far to each side, since the held-out games are few.
const VALIDATION_MARGIN: u16 = 100;

/// Trains the actor-critic network on people's rated games. Run again with the same arguments, it goes on from its last
/// report.
#[derive(clap::Args)]
pub struct Args {
    /// PGN files, plain or packed as .zst
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The network's file
    #[arg(long)]
    out: PathBuf,
    /// A network to go on from [default: random weights]
    #[arg(long)]
    from: Option<PathBuf>,
    /// Passes over the games; it may be a fraction
    #[arg(long, default_value_t = 3.0)]
    epochs: f32,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.002)]
    rate: f32,
    #[arg(long, default_value_t = 0.1)]
    weight_decay: f32,
    /// How much the critic's error counts beside the actor's
    #[arg(long, default_value_t = 0.3)]
    value_weight: f32,
    #[arg(long, default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    batch_size: u32,
    /// How many times it measures the held-out games and saves its state
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    reports: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let checkpoint = args.out.with_added_extension("checkpoint");
    let mut trainer = match (&args.from, checkpoint.exists()) {
        (_, true) => Trainer::from_bytes(&files::read(&checkpoint)?)
            .with_context(|| format!("cannot resume from {}", checkpoint.display()))?,
        (Some(from), false) => Trainer::new(files::read_actor(from)?),
        (None, false) => Trainer::new(Network::random(args.seed)),
    };
    let (training, held_out) = split(games::read(&args.files)?);
    let validation = BANDS.map(|band| {
        games::test_positions(&held_out, band - VALIDATION_MARGIN..band + 100 + VALIDATION_MARGIN, VALIDATION_POSITIONS)
    });
    let course = Course::new(&training, args.epochs, args.seed, weight);
    println!("{} games, {} lessons; {} games held out", training.len(), course.len(), held_out.len());

    let Args { rate, weight_decay, value_weight, .. } = *args;
    let (batch_size, settings) =
        (args.batch_size as usize, Settings { rate, warm_up_steps: 100, weight_decay, value_weight });
    let steps = course.len().div_ceil(batch_size);
    let bar = progress::bar(steps as u64, "batches").with_position(trainer.steps());
    let (mut losses, mut since) = (Losses::default(), Instant::now());
    for step in trainer.steps() as usize..steps {
        trainer.step(course.batch(step, batch_size), settings, step as f32 / steps as f32, &mut losses);
        bar.inc(1);
        if (steps - step - 1).is_multiple_of(steps.div_ceil(args.reports as usize)) {
            let speed = losses.lessons as f64 / since.elapsed().as_secs_f64();
            let (percent, held_out) = (100 * (step + 1) / steps, describe(trainer.network(), &validation));
            bar.suspend(|| println!("{percent}%: log loss {:.4}, {speed:.0} a second{held_out}", losses.log_loss()));
            files::write_whole(&checkpoint, &trainer.to_bytes())?;
            (losses, since) = (Losses::default(), Instant::now());
        }
    }
    bar.finish_and_clear();
    files::write_whole(&args.out, &trainer.network().to_bytes())?;
    if checkpoint.exists() {
        std::fs::remove_file(checkpoint)?;
    }
    Ok(())
}

/// The games to train on, and those that are held out.
pub fn split(games: Vec<HumanGame>) -> (Vec<HumanGame>, Vec<HumanGame>) {
    let mut number = 0;
    games.into_iter().partition(|_| {
        number += 1;
        number % VALIDATION_EVERY != 0
    })
}

/// Openings repeat and bullet is mostly reflexes, so they come up less often. The rare ratings come up more.
fn weight(game: &HumanGame, ply: usize) -> f32 {
    let opening = ((ply + 1) as f32 / OPENING_PLIES as f32).min(1.0);
    let speed = if game.speed == Some(Speed::Bullet) { 0.5 } else { 1.0 };
    let rating = if game.ratings[game.turn_at(ply).index()].is_some_and(|rating| rating < 1200) { 1.5 } else { 1.0 };
    opening * speed * rating
}

fn describe(network: &Network, validation: &[Vec<Lesson>; 3]) -> String {
    let bands = BANDS.iter().zip(validation).filter(|(_, lessons)| !lessons.is_empty());
    let described = bands.map(|(band, lessons)| {
        let losses = learning::examine(network, lessons.iter().cloned());
        let (matching, log_loss, value) = (losses.move_matching(), losses.log_loss(), losses.squared_value_error());
        format!("; {band}: {matching:.1}%, log loss {log_loss:.4}, value error {value:.3}")
    });
    described.collect()
}
