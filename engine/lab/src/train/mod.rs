//! The trainer.

mod choices;
mod lessons;
mod loss;
mod model;
mod optimiser;
mod sample;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kempelen_engine::InstructionSet;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use self::lessons::{Labels, Lessons, Samples};
use self::model::Model;
use self::optimiser::{Optimiser, Step};
use crate::{files, progress};

const DEFAULT_HIDDEN: usize = 128;
/// The rate ends at this share of its peak.
const FINAL_RATE_SHARE: f32 = 0.01;
/// The rate climbs over these first steps, while Adam's moments are still guesses.
const WARM_UP_STEPS: f32 = 100.0;

/// Trains a network. Run again with the same arguments, it goes on after the last finished epoch.
#[derive(clap::Args)]
pub struct Args {
    /// Shards, or folders of them
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// Writes OUT.nnue and OUT.floats
    #[arg(long)]
    pub out: PathBuf,
    /// Float weights to continue from
    #[arg(long)]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone, Debug, clap::Args)]
#[group(id = "training")]
pub struct Settings {
    /// Neurons for each side; more than the starting weights have grows the network [default: theirs, or 128]
    #[arg(long)]
    hidden: Option<usize>,
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    epochs: u64,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.002)]
    rate: f32,
    #[arg(long, default_value_t = 0.02)]
    weight_decay: f32,
    /// How hard weights are drawn towards those of neighbouring squares
    #[arg(long, default_value_t = 0.05)]
    smoothing: f32,
    #[arg(long, default_value_t = 8192, value_parser = clap::value_parser!(u32).range(1..))]
    batch_size: u32,
    #[arg(long, default_value_t = 1)]
    training_seed: u64,
    #[command(flatten)]
    labels: Labels,
}

pub fn run(args: &Args) -> Result<()> {
    let checkpoint = args.out.with_added_extension("checkpoint");
    let mut optimiser = if checkpoint.exists() {
        Optimiser::from_bytes(&files::read(&checkpoint)?)
            .with_context(|| format!("cannot resume from {}", checkpoint.display()))?
    } else {
        Optimiser::new(starting_model(args.from.as_deref(), &args.settings)?)
    };
    let mut random = StdRng::seed_from_u64(args.settings.training_seed);
    let mut samples = lessons::load(&args.data, &args.settings.labels, &mut random)?;
    let (positions, choices) = (samples.training.samples.len(), samples.training.choices.len());
    println!("{positions} positions and {choices} choices to train on");
    fit(&mut optimiser, &mut samples, &args.settings, |state| files::write_whole(&checkpoint, &state.to_bytes()))?;
    files::write_whole(&args.out.with_added_extension("floats"), &optimiser.model.to_bytes())?;
    files::write_whole(&args.out.with_added_extension("nnue"), &optimiser.model.quantise()?.to_bytes())?;
    Ok(std::fs::remove_file(checkpoint)?)
}

fn starting_model(from: Option<&Path>, settings: &Settings) -> Result<Model> {
    let mut random = StdRng::seed_from_u64(settings.training_seed);
    let earlier = from.map(Model::read).transpose()?;
    let hidden = settings.hidden.or(earlier.as_ref().map(Model::hidden)).unwrap_or(DEFAULT_HIDDEN);
    model::check_hidden(hidden)?;
    let Some(earlier) = earlier else { return Ok(Model::random(hidden, &mut random)) };
    ensure!(hidden >= earlier.hidden(), "a network of {} neurons cannot shrink to {hidden}", earlier.hidden());
    Ok(earlier.grown(hidden, &mut random))
}

fn fit(
    optimiser: &mut Optimiser,
    samples: &mut Samples,
    settings: &Settings,
    mut after_epoch: impl FnMut(&Optimiser) -> Result<()>,
) -> Result<()> {
    let (set, batch_size) = (InstructionSet::fastest(), settings.batch_size as usize);
    let steps_per_epoch = samples.training.samples.len().div_ceil(batch_size) as u64;
    let choices_per_step = samples.training.choices.len().div_ceil(steps_per_epoch as usize).max(1);
    let preference = settings.labels.preference;
    let total_steps = steps_per_epoch * settings.epochs;
    let bar = progress::bar(total_steps, "batches").with_position(optimiser.steps);
    let mut gradient = Model::zeroed(optimiser.model.hidden());
    let mut random = StdRng::seed_from_u64(settings.training_seed);
    let finished_epochs = optimiser.steps / steps_per_epoch;
    for epoch in 1..=settings.epochs {
        // Finished epochs are shuffled too, so that a resumed run ends with the same weights.
        samples.training.samples.shuffle(&mut random);
        samples.training.choices.shuffle(&mut random);
        if epoch <= finished_epochs {
            continue;
        }
        let (mut losses, mut choices) = ([0.0; 2], samples.training.choices.chunks(choices_per_step));
        for batch in samples.training.samples.chunks(batch_size) {
            losses[0] += optimiser.model.label_loss(set, batch, Some(&mut gradient));
            losses[1] +=
                optimiser.model.choice_loss(set, choices.next().unwrap_or_default(), preference, Some(&mut gradient));
            let rate = settings.rate * rate_share(optimiser.steps, total_steps);
            let Settings { weight_decay, smoothing, .. } = *settings;
            optimiser.step(set, &mut gradient, Step { rate, weight_decay, smoothing, batch_size });
            bar.inc(1);
        }
        let (model, held_out) = (&optimiser.model, &samples.held_out);
        let unseen = [
            model.label_loss(set, &held_out.samples, None),
            model.choice_loss(set, &held_out.choices, preference, None),
        ];
        let (training, held_out) = (describe(losses, &samples.training), describe(unseen, held_out));
        bar.suspend(|| println!("epoch {epoch}: loss {training}, held out {held_out}"));
        after_epoch(optimiser)?;
    }
    bar.finish_and_clear();
    Ok(())
}

fn describe([by_label, by_choice]: [f64; 2], lessons: &Lessons) -> String {
    let by_label = by_label / lessons.samples.len() as f64;
    match lessons.choices.len() {
        0 => format!("{by_label:.6}"),
        count => format!("{by_label:.6} (choices {:.4})", by_choice / count as f64),
    }
}

/// A short warm-up, then a cosine decay.
fn rate_share(step: u64, total_steps: u64) -> f32 {
    let cosine = (1.0 + (PI * step as f32 / total_steps as f32).cos()) / 2.0;
    ((step + 1) as f32 / WARM_UP_STEPS).min(1.0) * (FINAL_RATE_SHARE + (1.0 - FINAL_RATE_SHARE) * cosine)
}
